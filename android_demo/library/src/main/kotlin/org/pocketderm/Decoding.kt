package org.pocketderm

import android.graphics.Bitmap
import android.graphics.ColorSpace
import android.graphics.ImageDecoder
import android.graphics.ImageDecoder.DecodeException
import android.util.Size
import java.io.IOException
import java.nio.ByteBuffer
import kotlin.math.min
import org.pocketderm.PhotoException.Reason

private const val MAX_PIXELS = 250_000_000L // above a 200 MP phone photo

// A JPEG is decoded to at least this multiple of the target, so that the anti-aliasing filter,
// not the decoder's scaling, shapes the result.
private const val HEADROOM = 1.5

// Other formats are reduced by skipping pixels, which aliases, so only to fit in 64 MB.
private const val DECODED_PIXELS = 16_000_000L

/** An upright sRGB [bitmap] of a photo that, upright and at full size, is of [size]. */
internal class Decoded(val bitmap: Bitmap, val size: Size)

/** Photo pixels to each decoded pixel, along a side, for a model with an input of [side]. */
internal fun reduction(file: ByteArray, size: Size, side: Int): Int {
    val shortSide = min(size.width, size.height)
    var reduction = 1
    while (file.isJpeg && reduction < 8 && shortSide >= 2 * reduction * HEADROOM * side) {
        reduction *= 2
    }
    while (size.area / reduction / reduction > DECODED_PIXELS) reduction *= 2
    return reduction
}

/** Decodes the whole of a file's main picture, at the size that [chooseSize] sets. */
internal fun decode(file: ByteArray, chooseSize: ImageDecoder.(Size) -> Unit): Decoded = try {
    withinMemory {
        when {
            file.isPng -> decodePng(file, chooseSize)
            file.isJpeg -> decodeJpeg(file, chooseSize)
            else -> runDecoder(file, chooseSize)
        }
    }
} catch (error: IOException) {
    throw explain(error, file)
}

private fun decodePng(file: ByteArray, chooseSize: ImageDecoder.(Size) -> Unit): Decoded {
    val plain = plainPng(file)
    val stored = runDecoder(plain, chooseSize)
    val orientation = if (plain === file) Orientation.NORMAL else Orientation.of(file)
    return Decoded(orientation.upright(stored.bitmap), orientation.upright(stored.size))
}

private fun decodeJpeg(file: ByteArray, chooseSize: ImageDecoder.(Size) -> Unit): Decoded {
    val decoded = runDecoder(file, chooseSize)
    if (decoded.bitmap.hasGreyCorner()) {
        // This throws if the grey is the decoder's, and not the photo's.
        withoutEndMarker(file)?.let { runDecoder(it, chooseSize).bitmap.recycle() }
    }
    return decoded
}

/** ImageDecoder turns all but a PNG upright, and unlike BitmapFactory refuses half a file. */
private fun runDecoder(file: ByteArray, chooseSize: ImageDecoder.(Size) -> Unit): Decoded {
    lateinit var size: Size
    val source = ImageDecoder.createSource(ByteBuffer.wrap(file))
    val bitmap = ImageDecoder.decodeBitmap(source) { decoder, info, _ ->
        size = info.size
        if (size.area > MAX_PIXELS) {
            val message = "$size pixels is over the limit of ${MAX_PIXELS / 1_000_000} MP"
            throw PhotoException(Reason.TOO_LARGE, message)
        }
        decoder.allocator = ImageDecoder.ALLOCATOR_SOFTWARE
        decoder.setTargetColorSpace(ColorSpace.get(ColorSpace.Named.SRGB))
        decoder.chooseSize(size)
    }
    return Decoded(bitmap, size)
}

private fun explain(error: IOException, bytes: ByteArray): PhotoException {
    val (reason, message) = when {
        bytes.hasAt(4, "ftyp") ->
            Reason.NOT_A_PHOTO to "this device can't decode this HEIC or AVIF file, or it is " +
                "damaged or a video: save the photo as a JPEG"

        !bytes.looksLikeAPhoto() ->
            Reason.NOT_A_PHOTO to "not a photo: expected JPEG, HEIC, PNG, WebP, AVIF, GIF or BMP"

        (error as? DecodeException)?.error == DecodeException.SOURCE_INCOMPLETE ->
            Reason.DAMAGED to "the picture is cut short"

        else -> Reason.DAMAGED to "the picture is cut short or damaged"
    }
    return PhotoException(reason, message, error)
}

private fun ByteArray.looksLikeAPhoto() =
    isJpeg || isPng || hasAt(8, "WEBP") || hasAt(0, "GIF8") || hasAt(0, "BM")

private val Size.area get() = width.toLong() * height

/** One photo's buffers are garbage as soon as this fails, so the app can carry on. */
internal inline fun <T> withinMemory(action: () -> T): T = try {
    action()
} catch (error: OutOfMemoryError) {
    throw PhotoException(Reason.TOO_LARGE, "the photo is too large for this device's memory", error)
}
