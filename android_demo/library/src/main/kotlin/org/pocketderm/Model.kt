package org.pocketderm

import android.content.Context
import android.graphics.Bitmap
import android.net.Uri
import java.io.Closeable
import java.io.File

/**
 * A loaded model, from [Pocketderm.load]. Keep one for as long as photos may come.
 *
 * Any number of threads may call it. Every call blocks, so keep them off the main thread.
 */
class Model internal constructor(private val context: Context, private val classifier: Classifier) :
    Closeable by classifier {
    val description: Description get() = classifier.description
    val labels: List<String> get() = description.labels
    val inputSize: Int get() = description.inputSize

    /** Answers for a photo from a picker, a camera or any other provider. */
    @Throws(PhotoException::class)
    fun predict(photo: Uri): Prediction = predict(PhotoFile.read(context, photo))

    @Throws(PhotoException::class)
    fun predict(photo: File): Prediction = predict(PhotoFile.read(photo))

    /** Answers for the bytes of a photo's file. */
    @Throws(PhotoException::class)
    fun predict(photo: ByteArray): Prediction = predict(PhotoFile(photo))

    @Throws(PhotoException::class)
    fun predict(photo: PhotoFile): Prediction = judge(prepare(photo))

    /** Answers for a bitmap that is already upright. Don't scale it down first. */
    @Throws(PhotoException::class)
    fun predict(photo: Bitmap): Prediction = judge(photo.prepare(inputSize))

    /** The first half of [predict]: decodes and resizes. */
    @Throws(PhotoException::class)
    fun prepare(photo: PhotoFile): Photo = photo.prepare(inputSize)

    /** The second half of [predict]: runs the network. */
    fun judge(photo: Photo): Prediction = classifier.judge(photo)

    /** Runs the model's test vectors, from a [folder] of the app's assets, on this device. */
    @JvmOverloads
    @Throws(ModelException::class)
    fun verify(folder: String = "vectors"): List<VectorCheck> = verifyVectors(
        description,
        read = { name -> context.assets.open("$folder/$name").use { it.readBytes() } },
        predict = ::predict
    )
}
