package org.pocketderm.demo

import android.os.Bundle
import android.widget.Checkable
import android.widget.ScrollView
import android.window.OnBackInvokedCallback
import java.util.concurrent.CountDownLatch
import org.junit.Assert.assertEquals
import org.junit.Assert.assertNotSame
import org.junit.Assert.assertTrue
import org.junit.Before
import org.junit.Test
import org.robolectric.RuntimeEnvironment
import org.robolectric.util.ReflectionHelpers.callInstanceMethod

class LifecycleTest : AppTest() {
    private val fever get() = app.advice.signs.getValue("fever").text

    @Before
    fun chooseAPhoto() {
        script()
        start()
        tick("fever")
        tap("See what to do")
        tap("Check a photo as well")
        pick(halves)
    }

    private fun rotate() {
        val before = activity
        RuntimeEnvironment.setQualifiers("+land")
        controller.recreate()
        assertNotSame(before, activity)
    }

    private fun whileChecking(action: () -> Unit) {
        val gate = CountDownLatch(1)
        app.worker.execute(gate::await)
        tap("Check this photo", wait = false)
        action()
        gate.countDown()
        settle()
    }

    @Test
    fun `a check under way carries on through a rotation`() {
        whileChecking {
            rotate()
            assertShown("Checking…")
        }
        assertShown("ACNE", fever)
        assertEquals("the trial run on loading, and one photo", 2, app.runs.size)
    }

    @Test
    fun `rotation keeps the result, the heat map, the scroll and the answers`() {
        tap("Check this photo")
        tap("Show where the model looked")
        activity.requireViewById<ScrollView>(R.id.scroller).scrollTo(0, 300)
        rotate()
        settle()
        assertShown("ACNE")
        assertTrue((find("Show where the model looked") as Checkable).isChecked)
        assertEquals(300, activity.requireViewById<ScrollView>(R.id.scroller).scrollY)
        tap("Change my answers")
        assertTrue((find(fever) as Checkable).isChecked)
    }

    @Test
    fun `a result that comes after the person moved on is dropped`() {
        whileChecking { tap("Use another photo", wait = false) }
        assertShown("Take a photo")
        assertHidden("ACNE", "Checking…")
    }

    @Test
    fun `the death of the process keeps the answers, and asks for the photo again`() {
        tap("Check this photo")
        start(saved = Bundle().also(controller::saveInstanceState))
        assertShown("Take a photo", "Call your doctor")
    }

    @Test
    fun `back retraces the steps, and then leaves`() = goBack {
        val dispatcher = activity.window.decorView.findOnBackInvokedDispatcher()
        callInstanceMethod<OnBackInvokedCallback>(dispatcher, "getTopCallback").onBackInvoked()
    }

    @Test
    @Suppress("DEPRECATION")
    fun `and so it does the way that Android 12 calls it`() = goBack { activity.onBackPressed() }

    private fun goBack(press: () -> Unit) {
        tap("Check this photo")
        press()
        assertShown("Take a photo")
        press()
        assertShown("First, do any of these apply?")
        press()
        assertTrue(activity.isFinishing)
    }
}
