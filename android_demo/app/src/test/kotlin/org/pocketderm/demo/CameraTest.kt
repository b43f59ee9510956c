package org.pocketderm.demo

import android.app.Activity
import android.net.Uri
import android.os.Bundle
import android.provider.MediaStore
import java.io.File
import java.io.FileNotFoundException
import java.io.FileOutputStream
import org.junit.Assert.assertEquals
import org.junit.Assert.assertThrows
import org.junit.Before
import org.junit.Test
import org.robolectric.Shadows.shadowOf
import org.robolectric.shadows.ShadowActivity.IntentForResult

class CameraTest : AppTest() {
    private val kept get() = app.cacheDir.walk().filter(File::isFile).count()

    @Before
    fun reachThePhotoStep() {
        script()
        start()
        tap("None of these apply")
    }

    /** Does what a camera app does, short of returning. */
    private fun shoot(photo: ByteArray = halves.readBytes()): IntentForResult {
        tap("Take a photo")
        return launched().apply {
            assertEquals(MediaStore.ACTION_IMAGE_CAPTURE, intent.action)
            assertEquals(CAPTURE_ACCESS, intent.flags)
            val uri = intent.getParcelableExtra(MediaStore.EXTRA_OUTPUT, Uri::class.java)!!
            app.contentResolver.openFileDescriptor(uri, "w")!!.use {
                FileOutputStream(it.fileDescriptor).write(photo)
            }
            assertEquals(1, kept)
        }
    }

    @Test
    fun `a photo is deleted as soon as it is read`() {
        answer(shoot(), Activity.RESULT_OK)
        assertEquals(0, kept)
        tap("Check this photo")
        assertShown("ACNE")
    }

    @Test
    fun `and so is a cancelled or a broken one`() {
        answer(shoot(), Activity.RESULT_CANCELED)
        assertEquals(0, kept)
        answer(shoot(halves.readBytes().copyOf(200)), Activity.RESULT_OK)
        assertEquals(0, kept)
        assertShown("cut short")
    }

    @Test
    fun `a photo arrives though the process died behind the camera`() {
        val request = shoot()
        start(saved = Bundle().also(controller::saveInstanceState))
        answer(request, Activity.RESULT_OK)
        assertShown("Check this photo")
        assertEquals(0, kept)
    }

    @Test
    fun `one that never arrived is deleted at the next start`() {
        shoot()
        start()
        assertEquals(0, kept)
    }

    @Test
    fun `the provider serves no other file`() {
        for (path in listOf("", "..%2Fother.jpg", "other.jpg")) {
            val uri = Uri.parse("content://${app.packageName}.captures/$path")
            assertThrows(FileNotFoundException::class.java) {
                app.contentResolver.openFileDescriptor(uri, "w")
            }
        }
    }

    @Test
    fun `a phone with no camera app is told so`() {
        shadowOf(app).checkActivities(true)
        tap("Take a photo")
        assertShown("no camera app")
    }
}
