package org.pocketderm.demo

import android.net.Uri
import android.os.Bundle
import org.pocketderm.PhotoFile
import org.pocketderm.PocketdermException

private const val PREVIEW_SIDE = 2048 // at full zoom, still ample for a model

/**
 * One person's way through the app: warning signs, a photo, the result.
 *
 * It outlives the activity's recreation, as a ViewModel would. Call it on the main thread.
 */
class Session(private val app: DemoApplication, saved: Bundle?) {
    val advice = app.advice
    private val captures = Captures(app)

    /** Where a camera app is writing, while one is open. */
    private var capture: Uri? = saved?.getString("capture")?.let(Uri::parse)

    /** Counts moves, so that work which ends after the person has moved on is dropped. */
    private var attempt = 0

    var onChange: ((State) -> Unit)? = null

    var state = State(
        step = saved?.getString("step")?.let(Step::valueOf) ?: Step.SIGNS,
        ticked = saved?.getStringArray("ticked").orEmpty().toSet()
    )
        private set(value) {
            field = value
            onChange?.invoke(value)
        }

    init {
        captures.deleteAllBut(capture) // what a crash or a killed process left behind
        inBackground({ app.model.description }) { description, error ->
            state = state.copy(description = description, modelError = error)
        }
    }

    /** What survives the death of the process. A photo is never written down, nor its result. */
    fun save() = Bundle().apply {
        putString("step", (if (state.prediction == null) state.step else Step.PHOTO).name)
        putStringArray("ticked", state.ticked.toTypedArray())
        putString("capture", capture?.toString())
    }

    /** Goes to a step that shows no photo, and forgets the last one. */
    fun go(step: Step, error: String? = null) {
        attempt++
        state = State(step, state.ticked, state.description, state.modelError, error = error)
    }

    /** Where Back leads, or null if it leaves the app. */
    val previous: Step?
        get() = when {
            state.chosen != null -> Step.PHOTO
            state.step != Step.SIGNS -> Step.SIGNS
            else -> null
        }

    fun tick(sign: String, applies: Boolean) {
        state = state.copy(ticked = if (applies) state.ticked + sign else state.ticked - sign)
    }

    /** The answers get their advice at once, without a photo. */
    fun submitSigns() = go(if (state.ticked.isEmpty()) Step.PHOTO else Step.RESULT)

    fun beginCapture(): Uri = capture ?: captures.newUri().also { capture = it }

    fun endCapture(taken: Boolean) {
        val uri = capture ?: return
        capture = null
        if (taken) open { captures.take(uri) } else captures.delete(uri)
    }

    fun pick(uri: Uri) = open { PhotoFile.read(app, uri) }

    fun crop(crop: Crop) {
        // While a check runs, the picture must stay the one that is being judged.
        if (state.busy == null) state = state.copy(crop = crop)
    }

    fun check() {
        val chosen = state.chosen ?: return
        val crop = state.crop
        whileBusy(
            R.string.photo_checking,
            work = {
                with(app.model) {
                    if (crop.isWhole) predict(chosen.file) else predict(crop.cut(chosen.preview))
                }
            },
            then = { copy(step = Step.RESULT, prediction = it) }
        )
    }

    fun showHeatmap(shown: Boolean) {
        state = state.copy(showsHeatmap = shown)
    }

    fun testDevice() {
        go(Step.DEVICE)
        whileBusy(R.string.device_running, { testDevice(app.model) }) { copy(report = it) }
    }

    private fun open(read: () -> PhotoFile) {
        go(Step.PHOTO)
        whileBusy(
            R.string.photo_opening,
            work = { read().let { Chosen(it, it.preview(PREVIEW_SIDE)) } },
            then = { copy(chosen = it) }
        )
    }

    private fun <T : Any> whileBusy(message: Int, work: () -> T, then: State.(T) -> State) {
        val mine = ++attempt
        state = state.copy(busy = message)
        inBackground(work) { value, error ->
            if (mine != attempt) return@inBackground
            if (value ==
                null
            ) {
                go(state.step, error)
            } else {
                state = state.copy(busy = null).then(value)
            }
        }
    }

    /** Hands [then], on the main thread, either the value or why there is none. */
    private fun <T : Any> inBackground(work: () -> T, then: (T?, error: String?) -> Unit) =
        app.worker.execute {
            val (value, message) = try {
                work() to null
            } catch (error: PocketdermException) {
                null to error.message
            }
            app.mainExecutor.execute { then(value, message) }
        }
}
