package org.pocketderm.demo

import android.graphics.Typeface
import android.text.SpannableStringBuilder
import android.text.style.StyleSpan
import android.view.View
import android.view.ViewGroup
import android.widget.CompoundButton
import android.widget.TextView
import org.pocketderm.Prediction
import org.pocketderm.Verdict

/** What to do next, and under it what the model made of the photo, if there is one. */
class ResultScreen(parent: ViewGroup, session: Session) : Screen(parent, R.layout.result) {
    private val advice = session.advice
    private val again = button(R.id.again) { session.go(Step.PHOTO) }
    private val heatmap = view<CompoundButton>(R.id.heatmap)

    init {
        show(R.id.disclaimer, advice.disclaimer)
        show(R.id.always, bullets(advice.always))
        button(R.id.to_signs) { session.go(Step.SIGNS) }
        heatmap.setOnCheckedChangeListener { _, checked -> session.showHeatmap(checked) }
    }

    override fun render(state: State) {
        val prediction = state.prediction
        val candidates = prediction?.candidates.orEmpty()
        val next = advice.nextStep(state.ticked, prediction?.verdict, candidates)
        view<View>(R.id.next_card).setBackgroundResource(next.level.card)
        show(R.id.title, next.title)
        view<TextView>(R.id.title).setTextColor(context.getColor(next.level.ink))
        announceTitle()
        show(R.id.next_text, next.paragraphs.joinToString("\n\n"))
        show(R.id.reasons, bullets(next.reasons))
        again.setText(if (prediction == null) R.string.result_add_photo else R.string.result_again)
        again.isActivated = next.level == Level.ROUTINE

        showIf(R.id.finding, prediction != null)
        if (prediction != null) renderFinding(state, prediction, next.level)
    }

    private fun renderFinding(state: State, prediction: Prediction, level: Level) {
        val verdict = advice.about(prediction.verdict)
        // Then the card above already has the verdict's title.
        val retakeOnly = prediction.verdict == Verdict.RETAKE && level == Level.ROUTINE
        show(R.id.verdict_title, if (retakeOnly) advice.retakeTipsTitle else verdict.title)
        show(R.id.verdict_text, verdict.text)
        val details = prediction.candidates.map { label ->
            styled(state.description?.displayName(label) ?: label, StyleSpan(Typeface.BOLD))
                .append(advice.condition(label)?.let { "\n${it.text}" }.orEmpty())
        } + prediction.problems.map(advice::about)
        show(R.id.details, details.joinTo(SpannableStringBuilder(), "\n\n"))
        show(R.id.expects, expects(state))

        // With no candidates, the map would show the evidence for a guess that was rejected.
        showIf(R.id.heatmap_choice, prediction.candidates.isNotEmpty())
        heatmap.isChecked = state.showsHeatmap
        with(view<PhotoView>(R.id.picture)) {
            show(
                state.chosen?.preview,
                state.crop,
                prediction.heatmap.takeIf {
                    state.showsHeatmap
                }
            )
            contentDescription = context.getString(
                if (state.showsHeatmap) R.string.result_photo_tinted else R.string.result_photo
            )
        }
    }
}

private val Level.ink: Int
    get() = when (this) {
        Level.EMERGENCY -> R.color.emergency
        Level.TODAY -> R.color.today
        Level.ROUTINE -> R.color.ink
    }
