package org.pocketderm

import kotlin.random.Random
import org.json.JSONArray
import org.json.JSONObject
import org.junit.Assert.assertEquals
import org.junit.Assert.assertThrows
import org.junit.Test
import org.pocketderm.ModelException.Reason
import org.pocketderm.testing.Python
import org.pocketderm.testing.assertRefused
import org.pocketderm.testing.inventedDescription
import org.pocketderm.testing.onnxModel
import org.pocketderm.testing.sealedFile
import org.pocketderm.testing.tfliteModel

class SealTest {
    @Test
    fun `both formats hold the description that Python reads`() {
        val expected = Python.call("describe")
        for (file in listOf(tfliteModel, onnxModel)) {
            with(readDescription(file.readBytes())) {
                assertEquals(parseDescription(expected.toString()), this)
                assertEquals(expected.getString("model_id"), modelId)
                assertEquals(expected.getJSONArray("labels"), JSONArray(labels))
                assertEquals(expected.getInt("min_side"), minSide)
            }
        }
    }

    @Test
    fun `unknown fields are ignored, and text is kept whole`() {
        val fields = inventedDescription().put("later", 1).put("name", "Hautflöte \"2\"\n")
        val description = readDescription(sealedFile(fields))
        assertEquals("Hautflöte \"2\"\n", description.name)
        assertEquals(5_000_000_000, description.macs)
        assertEquals("BEE", description.displayName("bee"))
    }

    @Test
    fun `each way to be a bad file has its reason`() {
        val whole = tfliteModel.readBytes()
        assertRefused(Reason.FOREIGN, "empty") { readDescription(ByteArray(0)) }
        assertRefused(Reason.FOREIGN, "not a pocketderm") { readDescription(ByteArray(999)) }
        assertRefused(Reason.NEWER, "version 2") { readDescription(sealedFile(version = 2)) }
        assertRefused(Reason.DAMAGED, "version") { readDescription(sealedFile(version = 0)) }
        assertRefused(Reason.TRUNCATED, "of ${whole.size} bytes") {
            readDescription(whole.copyOf(whole.size - 1))
        }
        assertRefused(Reason.DAMAGED, "checksum") { readDescription(whole + 0) }
    }

    @Test
    fun `no cut and no changed byte goes unnoticed`() {
        val whole = sealedFile()
        val random = Random(0)
        for (index in whole.indices) {
            val changed = whole.clone()
            changed[index] = (whole[index] + random.nextInt(1, 256)).toByte()
            assertThrows(ModelException::class.java) { readDescription(changed) }
            assertThrows(ModelException::class.java) { readDescription(whole.copyOf(index)) }
        }
    }

    @Test
    fun `a missing or mistyped field is named`() {
        for (name in inventedDescription().keys().asSequence().map { it.toString() }) {
            for (value in listOf(null, JSONObject.NULL, true, JSONArray(listOf(1)))) {
                val file = sealedFile(inventedDescription().put(name, value))
                assertRefused(Reason.DAMAGED, "'$name'") { readDescription(file) }
            }
        }
    }

    @Test
    fun `an impossible description is refused`() {
        val impossible = listOf(
            inventedDescription(listOf("ant")),
            inventedDescription(listOf("ant", "ant")),
            inventedDescription().put("display_names", JSONArray(listOf("one"))),
            inventedDescription().put("input_size", 1025),
            inventedDescription().put("input_size", "8"),
            inventedDescription().put("heatmap_size", 0)
        )
        for (fields in impossible) {
            assertRefused(Reason.DAMAGED, "description") { readDescription(sealedFile(fields)) }
        }
    }
}
