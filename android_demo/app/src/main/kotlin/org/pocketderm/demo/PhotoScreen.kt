package org.pocketderm.demo

import android.graphics.Typeface
import android.text.style.StyleSpan
import android.view.View
import android.view.ViewGroup
import android.widget.SeekBar
import kotlin.math.roundToInt

/** Taking or choosing a photo, and then the part of it to check. */
class PhotoScreen(
    parent: ViewGroup,
    private val session: Session,
    take: () -> Unit,
    pick: () -> Unit
) : Screen(parent, R.layout.photo) {
    private val picture = view<PhotoView>(R.id.picture)
    private val zoom = slider(R.id.zoom) { copy(zoom = it) }
    private val panX = slider(R.id.pan_x) { copy(x = it) }
    private val panY = slider(R.id.pan_y) { copy(y = it) }
    private val check = button(R.id.check, primary = true, session::check)

    init {
        announceTitle()
        show(R.id.tips, bullets(session.advice.tips))
        button(R.id.take, primary = true, take)
        button(R.id.pick, action = pick)
        button(R.id.another) { session.go(Step.PHOTO) }
        button(R.id.to_signs) { session.go(Step.SIGNS) }
        picture.onDrag = session::crop
    }

    override fun render(state: State) {
        val next = session.advice.nextStep(state.ticked)
        val reminder = styled("${next.title}. ", StyleSpan(Typeface.BOLD))
            .append(next.paragraphs.joinToString(" "))
        show(R.id.reminder, reminder.takeIf { next.level != Level.ROUTINE })
        view<View>(R.id.reminder).setBackgroundResource(next.level.card)
        show(R.id.error, state.error?.let { context.getString(R.string.photo_failed, it) })
        show(R.id.expects, expects(state))
        show(R.id.busy, state.busy?.let(context::getString))

        showIf(R.id.chooser, state.chosen == null)
        showIf(R.id.cropper, state.chosen != null)
        showIf(R.id.panning, !state.crop.isWhole)
        picture.show(state.chosen?.preview, state.crop)
        for ((slider, value) in state.crop.let {
            mapOf(zoom to it.zoom, panX to it.x, panY to it.y)
        }) {
            slider.progress = (value * slider.max).roundToInt()
            slider.isEnabled = state.busy == null
        }
        check.isEnabled = state.busy == null
    }

    private fun slider(id: Int, change: Crop.(Float) -> Crop) = view<SeekBar>(id).apply {
        setOnSeekBarChangeListener(
            object : SeekBar.OnSeekBarChangeListener {
                override fun onProgressChanged(bar: SeekBar, progress: Int, fromUser: Boolean) {
                    if (fromUser) session.crop(session.state.crop.change(progress.toFloat() / max))
                }

                override fun onStartTrackingTouch(bar: SeekBar) = Unit

                override fun onStopTrackingTouch(bar: SeekBar) = Unit
            }
        )
    }
}
