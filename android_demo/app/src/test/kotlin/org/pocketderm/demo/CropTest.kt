package org.pocketderm.demo

import android.os.Bundle
import android.view.MotionEvent
import android.view.View
import android.view.accessibility.AccessibilityNodeInfo
import android.view.accessibility.AccessibilityNodeInfo.AccessibilityAction
import org.junit.Assert.assertEquals
import org.junit.Before
import org.junit.Test

class CropTest : AppTest() {
    @Before
    fun zoomIn() {
        script()
        start()
        tap("None of these apply")
        pick(halves)
        slide(R.id.zoom, 100f)
    }

    private fun slide(id: Int, to: Float) {
        val value = Bundle()
        value.putFloat(AccessibilityNodeInfo.ACTION_ARGUMENT_PROGRESS_VALUE, to)
        activity.requireViewById<View>(id)
            .performAccessibilityAction(AccessibilityAction.ACTION_SET_PROGRESS.id, value)
        settle()
    }

    private fun coloursJudged(): Set<List<Int>> {
        tap("Check this photo")
        return app.runs.last().first.map { it.toUByte().toInt() }.chunked(3).toSet()
    }

    @Test
    fun `the sliders choose what is judged, and rotation keeps it`() {
        slide(R.id.pan_x, 0f)
        controller.recreate()
        assertEquals(setOf(listOf(255, 0, 0)), coloursJudged())
    }

    @Test
    fun `a drag to the left shows the right`() {
        val picture = activity.requireViewById<View>(R.id.picture)
        val width = picture.width.toFloat()
        for ((action, x) in mapOf(
            MotionEvent.ACTION_DOWN to width,
            MotionEvent.ACTION_MOVE to 0f
        )) {
            picture.dispatchTouchEvent(MotionEvent.obtain(0, 0, action, x, 0f, 0))
        }
        assertEquals(setOf(listOf(0, 255, 0)), coloursJudged())
    }
}
