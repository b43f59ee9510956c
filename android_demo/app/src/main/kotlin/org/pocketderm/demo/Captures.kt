package org.pocketderm.demo

import android.content.ContentResolver
import android.content.Context
import android.content.Intent
import android.net.Uri
import java.io.File
import java.io.FileNotFoundException
import java.util.UUID
import org.pocketderm.PhotoFile

private val NAME = Regex("""[0-9a-f-]{36}\.jpg""")

/** What a camera app may do with the one Uri that it is given. */
const val CAPTURE_ACCESS =
    Intent.FLAG_GRANT_READ_URI_PERMISSION or Intent.FLAG_GRANT_WRITE_URI_PERMISSION

/** The private files that a camera app writes into. Each is deleted as soon as it is read. */
class Captures(private val context: Context) {
    private val folder get() = File(context.cacheDir, "captures").apply { mkdirs() }

    fun newUri(): Uri = Uri.Builder()
        .scheme(ContentResolver.SCHEME_CONTENT)
        .authority("${context.packageName}.captures")
        .appendPath("${UUID.randomUUID()}.jpg")
        .build()

    /** Only a name that [newUri] could have made leads to a file. */
    fun file(uri: Uri): File {
        val name = uri.pathSegments.singleOrNull()?.takeIf(NAME::matches)
        return File(folder, name ?: throw FileNotFoundException("$uri is no capture"))
    }

    fun take(uri: Uri): PhotoFile = try {
        PhotoFile.read(file(uri))
    } finally {
        delete(uri)
    }

    fun delete(uri: Uri) {
        context.revokeUriPermission(uri, CAPTURE_ACCESS)
        file(uri).delete()
    }

    fun deleteAllBut(awaited: Uri?) {
        folder.listFiles()?.filter { it.name != awaited?.lastPathSegment }?.forEach(File::delete)
    }
}
