package org.pocketderm

import java.io.ByteArrayOutputStream
import java.nio.ByteBuffer

private const val SIGNATURE_BYTES = 8
private const val FRAME_BYTES = 12 // a chunk's length, name and checksum

// Android obeys the first three, but training read colour from an ICC profile alone. It ignores
// the orientation in the last, which is applied here, and must not be applied twice if that changes.
private val DROPPED = listOf("gAMA", "cHRM", "cICP", "eXIf")

internal val ByteArray.isPng get() = hasAt(0, "\u0089PNG")

/** A PNG file without the chunks that Android and Python would read differently. */
internal fun plainPng(file: ByteArray): ByteArray {
    val kept = ByteArrayOutputStream(file.size)
    val numbers = ByteBuffer.wrap(file)
    var pending = 0 // the first byte that is neither copied nor dropped yet
    var chunk = SIGNATURE_BYTES
    while (chunk + FRAME_BYTES <= file.size) {
        val length = numbers.getInt(chunk)
        if (length !in 0..file.size - chunk - FRAME_BYTES) break // for the decoder to refuse
        val next = chunk + FRAME_BYTES + length
        if (DROPPED.any { file.hasAt(chunk + 4, it) }) {
            kept.write(file, pending, chunk - pending)
            pending = next
        }
        chunk = next
    }
    if (pending == 0) return file
    kept.write(file, pending, file.size - pending)
    return kept.toByteArray()
}
