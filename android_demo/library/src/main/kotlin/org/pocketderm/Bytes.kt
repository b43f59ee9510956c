package org.pocketderm

import java.io.ByteArrayOutputStream
import java.io.InputStream

/** The limit for a photo, as in Python, and for a model, which is read into the app's heap. */
internal const val MAX_BYTES = 200 shl 20
internal const val OVER_THE_LIMIT = "the file is over the limit of ${MAX_BYTES shr 20} MB"

/** All of a stream, or null if that is over [MAX_BYTES]. A stream need not know its length. */
internal fun InputStream.readWithinLimit(): ByteArray? {
    val expected = available()
    if (expected > MAX_BYTES) return null
    val bytes = ByteArrayOutputStream(expected.coerceAtLeast(0))
    val chunk = ByteArray(1 shl 16)
    while (true) {
        val count = read(chunk)
        if (count < 0) return bytes.toByteArray()
        if (bytes.size() + count > MAX_BYTES) return null
        bytes.write(chunk, 0, count)
    }
}

/** Whether a format's [signature], in Latin-1, stands at [offset]. */
internal fun ByteArray.hasAt(offset: Int, signature: String) =
    signature.indices.all { getOrNull(offset + it) == signature[it].code.toByte() }
