package org.pocketderm

import android.content.Context
import android.graphics.Bitmap
import android.net.Uri
import java.io.File
import java.io.FileNotFoundException
import java.io.IOException
import java.io.InputStream
import kotlin.math.roundToInt
import org.pocketderm.PhotoException.Reason

/**
 * A photo's file, held in memory. Read one to show a photo before it is judged, or to keep it
 * after its Uri has expired. Its format is told by its content, never by its name.
 */
class PhotoFile
@Throws(PhotoException::class)
constructor(internal val bytes: ByteArray) {
    init {
        if (bytes.isEmpty()) throw PhotoException(Reason.EMPTY, "the file is empty")
        if (bytes.size > MAX_BYTES) throw PhotoException(Reason.TOO_LARGE, OVER_THE_LIMIT)
    }

    /** The upright photo to show, with no side over [longestSide]. The heat map covers all of it. */
    @Throws(PhotoException::class)
    fun preview(longestSide: Int): Bitmap {
        require(longestSide > 0) { "longestSide must be at least 1, not $longestSide" }
        return decode(bytes) { size ->
            val scale = longestSide.toDouble() / maxOf(size.width, size.height)
            fun scaled(length: Int) = (length * scale).roundToInt().coerceAtLeast(1)
            if (scale < 1) setTargetSize(scaled(size.width), scaled(size.height))
        }.bitmap
    }

    companion object {
        @JvmStatic
        @Throws(PhotoException::class)
        fun read(context: Context, uri: Uri): PhotoFile = read {
            context.contentResolver.openInputStream(uri)
                ?: throw FileNotFoundException("its provider has stopped")
        }

        @JvmStatic
        @Throws(PhotoException::class)
        fun read(file: File): PhotoFile = read(file::inputStream)

        private fun read(open: () -> InputStream): PhotoFile {
            val bytes = try {
                withinMemory { open().use { it.readWithinLimit() } }
            } catch (error: IOException) {
                throw unreadable(error)
            } catch (error: RuntimeException) {
                // A lapsed permission, or whatever the Uri's provider throws in its own process.
                throw unreadable(error)
            }
            return PhotoFile(bytes ?: throw PhotoException(Reason.TOO_LARGE, OVER_THE_LIMIT))
        }

        private fun unreadable(error: Exception) =
            PhotoException(Reason.UNREADABLE, "the file can't be read (${error.message})", error)
    }
}
