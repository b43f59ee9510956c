package org.pocketderm.demo

import android.view.ViewGroup
import android.widget.SeekBar
import android.widget.TextView
import java.io.File
import org.junit.Assert.assertTrue
import org.junit.Test
import org.robolectric.annotation.Config

/** Leaves a picture of each screen in app/build/screens. */
class LayoutTest : AppTest() {
    @Test
    fun `every screen fits`() = tour("light")

    @Test
    @Config(qualifiers = "w320dp-h640dp-night-xhdpi", fontScale = 2f)
    fun `every screen fits a small phone at twice the text size`() = tour("dark-large")

    private fun tour(name: String) {
        script("verdict" to floatArrayOf(0f, 1f, 0f, 0f), "candidates" to floatArrayOf(1f, 1f, 0f))
        start()
        tick("pain")
        inspect("$name-signs")
        tap("See what to do")
        tap("Check a photo as well")
        inspect("$name-photo")
        pick(halves)
        inspect("$name-crop")
        tap("Check this photo")
        tap("Show where the model looked")
        inspect("$name-result")
        tap("Change my answers")
        tap("Test this phone")
        inspect("$name-device")
    }

    private fun inspect(name: String) {
        val page = activity.requireViewById<ViewGroup>(R.id.scroller).getChildAt(0)
        save(draw(page), File("build/screens").apply { mkdirs() }.resolve("$name.png"))
        for (view in views(page)) {
            val what = "$name: ${(view as? TextView)?.text ?: view}"
            assertTrue("$what is off the page", view.width > 0 && view.right <= page.width)
            if (view is TextView) assertTrue("$what is cut off", view.layout.height <= view.height)
            if (view.isClickable || view is SeekBar) {
                val least = 48 * view.resources.displayMetrics.density
                assertTrue("$what is hard to touch", minOf(view.width, view.height) >= least)
            }
        }
    }
}
