package org.pocketderm

import android.content.Context
import java.io.File
import java.io.IOException
import java.io.InputStream
import org.pocketderm.ModelException.Reason

/**
 * Loads the `.tflite` file that `pocketderm export` wrote.
 *
 * ```
 * val model = Pocketderm.load(context)
 * val prediction = model.predict(uri)
 * ```
 */
object Pocketderm {
    /** Loads a model from the app's assets. It blocks, so keep it off the main thread. */
    @JvmStatic
    @JvmOverloads
    @Throws(ModelException::class)
    fun load(
        context: Context,
        asset: String = "model.tflite",
        threads: Int = 1,
        engine: Engine.Factory = LiteRtEngine
    ): Model = load(context, "assets/$asset", threads, engine) { context.assets.open(asset) }

    /** Loads a model from a file. It blocks, so keep it off the main thread. */
    @JvmStatic
    @JvmOverloads
    @Throws(ModelException::class)
    fun load(
        context: Context,
        file: File,
        threads: Int = 1,
        engine: Engine.Factory = LiteRtEngine
    ): Model = load(context, file.path, threads, engine, file::inputStream)

    private fun load(
        context: Context,
        name: String,
        threads: Int,
        engine: Engine.Factory,
        open: () -> InputStream
    ): Model = try {
        val bytes = open().use { it.readWithinLimit() }
            ?: throw ModelException(Reason.FOREIGN, OVER_THE_LIMIT)
        Model(context.applicationContext, Classifier.start(bytes, engine, threads))
    } catch (error: IOException) {
        throw ModelException(Reason.UNREADABLE, "$name: no such file, or it can't be read", error)
    } catch (error: OutOfMemoryError) {
        throw ModelException(Reason.UNREADABLE, "$name: too large for this device's memory", error)
    } catch (error: ModelException) {
        throw ModelException(error.reason, "$name: ${error.message}", error.cause)
    }
}
