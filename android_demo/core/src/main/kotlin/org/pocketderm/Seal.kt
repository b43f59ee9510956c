package org.pocketderm

import java.security.MessageDigest
import org.pocketderm.ModelException.Reason

private const val OPENING = "{\"pocketderm_format\":"
private val VERSION = Regex("""(\d{1,9}),""")
private val SEAL = Regex(""""file_size":"(\d{12})","sha256":"([0-9a-f]{64})"""")
private const val HEADER_LENGTH = 160 // the opening, the version and the seal fit in this
private const val DIGEST_LENGTH = 64

/**
 * The description of a model file that is whole and unchanged since export.
 *
 * It is found by a byte search, so the file is checked before an engine parses any of it.
 */
internal fun readDescription(file: ByteArray): Description {
    if (file.isEmpty()) throw ModelException(Reason.FOREIGN, "the file is empty")
    val start = file.indexOf(OPENING) ?: throw ModelException(
        Reason.FOREIGN,
        "not a pocketderm model (it holds no description): make one with `pocketderm export`"
    )
    // In Latin-1 a character is a byte, so positions in the text are positions in the file.
    val header = String(file, start, minOf(HEADER_LENGTH, file.size - start), Charsets.ISO_8859_1)
    val version = VERSION.matchAt(header, OPENING.length)
    version?.let { checkFormatVersion(it.groupValues[1].toInt()) }
    val seal = version?.let { SEAL.matchAt(header, it.range.last + 1) }
        ?: throw damaged("its checksum can't be read, or is cut off; copy it again")

    val (size, digest) = seal.destructured
    if (file.size < size.toLong()) {
        throw ModelException(
            Reason.TRUNCATED,
            "truncated: it has ${file.size} of ${size.toLong()} bytes; copy it again"
        )
    }
    if (checksum(file, digestStart = start + seal.range.last - DIGEST_LENGTH) != digest) {
        throw damaged("its checksum is wrong, so it has changed since export; copy it again")
    }
    val end = file.indexOf("\n", start) ?: throw damaged("its description has no end")
    return parseDescription(file.decodeToString(start, end))
}

/** The file's SHA-256, with zeros in place of the digest that it holds. */
private fun checksum(file: ByteArray, digestStart: Int): String {
    val digestEnd = digestStart + DIGEST_LENGTH
    val hash = MessageDigest.getInstance("SHA-256")
    hash.update(file, 0, digestStart)
    hash.update("0".repeat(DIGEST_LENGTH).toByteArray())
    hash.update(file, digestEnd, file.size - digestEnd)
    return hash.digest().toHexString()
}

private fun ByteArray.indexOf(ascii: String, from: Int = 0): Int? {
    for (start in from..size - ascii.length) {
        var matched = 0
        while (matched < ascii.length && this[start + matched].toInt() == ascii[matched].code) {
            matched++
        }
        if (matched == ascii.length) return start
    }
    return null
}
