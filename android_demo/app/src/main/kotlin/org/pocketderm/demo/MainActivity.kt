package org.pocketderm.demo

import android.app.Activity
import android.content.ActivityNotFoundException
import android.content.ClipData
import android.content.Intent
import android.os.Build
import android.os.Bundle
import android.provider.MediaStore
import android.view.ViewGroup
import android.widget.ScrollView
import android.widget.TextView
import android.window.OnBackInvokedCallback
import android.window.OnBackInvokedDispatcher

private const val TAKE = 1
private const val PICK = 2
private const val SESSION = "session"

/** Shows the [Session]'s state, and opens the camera and the photo picker. */
class MainActivity : Activity() {
    private lateinit var session: Session
    private var shown: Pair<Step, Screen>? = null
    private var interceptBack: (Boolean) -> Unit = {}

    override fun onCreate(savedInstanceState: Bundle?) {
        super.onCreate(savedInstanceState)
        session = lastNonConfigurationInstance as Session?
            ?: Session(application as DemoApplication, savedInstanceState?.getBundle(SESSION))
        if (Build.VERSION.SDK_INT >= Build.VERSION_CODES.TIRAMISU) {
            setRecentsScreenshotEnabled(false) // the system would keep a picture of the photo
            val callback = OnBackInvokedCallback { session.previous?.let(session::go) }
            interceptBack = { wanted ->
                with(onBackInvokedDispatcher) {
                    unregisterOnBackInvokedCallback(callback)
                    val priority = OnBackInvokedDispatcher.PRIORITY_DEFAULT
                    if (wanted) registerOnBackInvokedCallback(priority, callback)
                }
            }
        }
        setContentView(R.layout.main)
        requireViewById<TextView>(R.id.basis).text = session.advice.basis
        session.onChange = ::render
        render(session.state)
    }

    override fun onRetainNonConfigurationInstance(): Any = session

    override fun onSaveInstanceState(outState: Bundle) {
        super.onSaveInstanceState(outState)
        outState.putBundle(SESSION, session.save())
    }

    override fun onDestroy() {
        session.onChange = null
        if (isFinishing) session.endCapture(taken = false)
        super.onDestroy()
    }

    @Deprecated("Called only before Android 13")
    @Suppress("DEPRECATION")
    override fun onBackPressed() = session.previous?.let(session::go) ?: super.onBackPressed()

    override fun onActivityResult(requestCode: Int, resultCode: Int, data: Intent?) {
        when (requestCode) {
            TAKE -> session.endCapture(taken = resultCode == RESULT_OK)
            PICK -> if (resultCode == RESULT_OK) data?.data?.let(session::pick)
        }
    }

    private fun render(state: State) {
        val screen = shown?.takeIf { it.first == state.step }?.second ?: open(state.step)
        screen.render(state)
        requireViewById<TextView>(R.id.terms).show(
            state.modelError?.let { getString(R.string.model_failed, it) }
                ?: state.description?.run { getString(R.string.terms, name, terms) }
        )
    }

    private fun open(step: Step): Screen {
        val parent = requireViewById<ViewGroup>(R.id.screen).apply { removeAllViews() }
        requireViewById<ScrollView>(R.id.scroller).scrollTo(0, 0)
        interceptBack(session.previous != null)
        return when (step) {
            Step.SIGNS -> SignsScreen(parent, session)
            Step.PHOTO -> PhotoScreen(parent, session, ::takePhoto, ::pickPhoto)
            Step.RESULT -> ResultScreen(parent, session)
            Step.DEVICE -> DeviceScreen(parent, session)
        }.also { shown = step to it }
    }

    // Both hand the job to another app, so neither needs a permission.

    private fun takePhoto() {
        val uri = session.beginCapture()
        val intent = Intent(MediaStore.ACTION_IMAGE_CAPTURE).apply {
            putExtra(MediaStore.EXTRA_OUTPUT, uri)
            clipData = ClipData.newRawUri(null, uri)
            addFlags(CAPTURE_ACCESS)
        }
        launch(intent, TAKE, R.string.no_camera)
    }

    private fun pickPhoto() {
        val intent = if (Build.VERSION.SDK_INT >= Build.VERSION_CODES.TIRAMISU) {
            Intent(MediaStore.ACTION_PICK_IMAGES)
        } else {
            Intent(Intent.ACTION_GET_CONTENT).addCategory(Intent.CATEGORY_OPENABLE)
        }
        launch(intent.setType("image/*"), PICK, R.string.no_picker)
    }

    private fun launch(intent: Intent, request: Int, failure: Int) = try {
        startActivityForResult(intent, request)
    } catch (_: ActivityNotFoundException) {
        session.go(Step.PHOTO, getString(failure))
    }
}
