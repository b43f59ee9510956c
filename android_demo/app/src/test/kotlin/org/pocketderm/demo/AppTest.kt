package org.pocketderm.demo

import android.app.Activity
import android.content.Intent
import android.graphics.Bitmap
import android.graphics.Canvas
import android.graphics.Color
import android.net.Uri
import android.os.Bundle
import android.os.Looper
import android.view.View
import android.view.ViewGroup
import android.widget.TextView
import java.io.File
import java.util.concurrent.FutureTask
import java.util.concurrent.TimeUnit
import org.junit.Assert.assertFalse
import org.junit.Assert.assertTrue
import org.junit.Rule
import org.junit.rules.TemporaryFolder
import org.junit.runner.RunWith
import org.pocketderm.testing.ScriptedEngine
import org.pocketderm.testing.inventedDescription
import org.pocketderm.testing.sealedFile
import org.robolectric.Robolectric
import org.robolectric.RobolectricTestRunner
import org.robolectric.RuntimeEnvironment
import org.robolectric.Shadows.shadowOf
import org.robolectric.android.controller.ActivityController
import org.robolectric.shadows.ShadowActivity.IntentForResult

/** Drives the real activity as a person would: by the words on the screen. */
@RunWith(RobolectricTestRunner::class)
abstract class AppTest {
    @get:Rule val folder = TemporaryFolder()

    protected val app get() = RuntimeEnvironment.getApplication() as TestApplication
    protected lateinit var controller: ActivityController<MainActivity>
    protected val activity: MainActivity get() = controller.get()

    /** Red on the left and green on the right. */
    protected val halves: File by lazy {
        val pixels = IntArray(400 * 300) { if (it % 400 < 200) Color.RED else Color.GREEN }
        save(Bitmap.createBitmap(pixels, 400, 300, Bitmap.Config.ARGB_8888), folder.newFile())
    }

    /** Swaps in a model of acne, zoster and a label of its own, whose answer is [outputs]. */
    protected fun script(vararg outputs: Pair<String, FloatArray>) {
        val description = inventedDescription(listOf("acne", "Zoster", "own"))
        app.file = folder.newFile().apply { writeBytes(sealedFile(description)) }
        app.factory = ScriptedEngine(*outputs)
    }

    protected fun start(saved: Bundle? = null) {
        controller = Robolectric.buildActivity(MainActivity::class.java)
        if (saved == null) controller.setup() else controller.setup(saved)
        settle()
    }

    /** Waits for the worker, and then for the main thread. */
    protected fun settle() {
        FutureTask {}.also(app.worker::execute).get(2, TimeUnit.MINUTES)
        shadowOf(Looper.getMainLooper()).idle()
    }

    protected fun views(root: View = activity.window.decorView): List<View> = when {
        root.visibility != View.VISIBLE -> emptyList()
        root is ViewGroup -> (0 until root.childCount).flatMap { views(root.getChildAt(it)) }
        else -> listOf(root)
    }

    private val words get() = views().filterIsInstance<TextView>().joinToString("\n") { it.text }

    protected fun find(text: String) = views().filterIsInstance<TextView>()
        .single { it.isClickable && it.text.toString() == text }

    protected fun tap(text: String, wait: Boolean = true) {
        find(text).also { assertTrue(text, it.isEnabled) }.performClick()
        if (wait) settle()
    }

    protected fun tick(sign: String) = tap(app.advice.signs.getValue(sign).text)

    protected fun pick(photo: File) {
        tap("Choose a photo")
        answer(launched(), Activity.RESULT_OK, Intent().setData(Uri.fromFile(photo)))
    }

    protected fun launched() = checkNotNull(shadowOf(activity).nextStartedActivityForResult)

    @Suppress("DEPRECATION") // its successor forgets a request when the activity is recreated
    protected fun answer(
        request: IntentForResult,
        code: Int,
        data: Intent? = null
    ) {
        shadowOf(activity).callOnActivityResult(request.requestCode, code, data)
        settle()
    }

    protected fun checkWithNoSigns(photo: File = halves) {
        start()
        tap("None of these apply")
        pick(photo)
        tap("Check this photo")
    }

    protected fun assertShown(vararg texts: String) =
        texts.forEach { assertTrue("'$it' is not in:\n$words", it in words) }

    protected fun assertHidden(vararg texts: String) =
        texts.forEach { assertFalse("'$it' is in:\n$words", it in words) }

    protected fun draw(view: View): Bitmap =
        Bitmap.createBitmap(view.width, view.height, Bitmap.Config.ARGB_8888).also {
            it.eraseColor(activity.getColor(R.color.page))
            view.jumpDrawablesToCurrentState()
            view.draw(Canvas(it))
        }

    protected fun save(picture: Bitmap, file: File) = file.apply {
        outputStream().use { picture.compress(Bitmap.CompressFormat.PNG, 0, it) }
    }
}
