package org.pocketderm.testing

import java.io.File
import java.util.Base64
import org.json.JSONArray
import org.json.JSONObject
import org.junit.Assume.assumeTrue

/** The Python runtime, in a process of its own, as the reference. Without one, tests skip. */
object Python {
    private val executable: String = System.getProperty("pocketderm.python")
    private val process by lazy {
        ProcessBuilder(executable, System.getProperty("pocketderm.reference"), modelFolder.path)
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start()
    }
    private val requests by lazy { process.outputStream.bufferedWriter() }
    private val replies by lazy { process.inputStream.bufferedReader() }

    /** Calls a method of `Reference` in tools/reference.py. */
    @Synchronized
    fun call(method: String, vararg arguments: Any): JSONObject {
        assumeTrue("POCKETDERM_PYTHON names no Python with pocketderm", executable.isNotEmpty())
        requests.appendLine(JSONArray(listOf(method, *arguments)).toString())
        requests.flush()
        return JSONObject(checkNotNull(replies.readLine()) { "Python failed on $method" })
    }

    /** The side × side × 3 pixels that Python would give a model. */
    fun pixels(photo: File, side: Int): ByteArray =
        Base64.getDecoder().decode(call("pixels", photo.path, side).getString("pixels"))
}
