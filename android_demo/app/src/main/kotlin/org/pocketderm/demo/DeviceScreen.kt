package org.pocketderm.demo

import android.os.Build
import android.view.View
import android.view.ViewGroup

/** The test vectors and the model's latency on this phone, as text that can be copied. */
class DeviceScreen(parent: ViewGroup, session: Session) : Screen(parent, R.layout.device) {
    private val run = button(R.id.run, primary = true, session::testDevice)

    init {
        announceTitle()
        button(R.id.to_signs) { session.go(Step.SIGNS) }
    }

    override fun render(state: State) {
        run.isEnabled = state.busy == null
        show(R.id.busy, state.busy?.let(context::getString))
        show(R.id.error, state.error?.let { context.getString(R.string.device_failed, it) })
        show(R.id.report, state.report?.let { describe(it, state) })
        val passed = state.report?.vectors.orEmpty().all { it.passed }
        view<View>(R.id.report)
            .setBackgroundResource(if (passed) R.drawable.card else R.drawable.card_today)
    }

    private fun describe(report: DeviceReport, state: State): String {
        val identity = context.getString(
            R.string.device_identity,
            Build.MANUFACTURER,
            Build.MODEL,
            Build.VERSION.RELEASE,
            state.description?.name,
            state.description?.modelId
        )
        val (passed, failed) = report.vectors.partition { it.passed }
        return buildList {
            add(identity)
            add(context.getString(R.string.device_vectors, passed.size, report.vectors.size))
            failed.mapTo(this) {
                context.getString(R.string.device_fault, it.picture, it.faults.joinToString("; "))
            }
            add(describe(R.string.device_network, report.network))
            add(describe(R.string.device_whole, report.whole))
        }.joinToString("\n\n")
    }

    private fun describe(what: Int, timing: Timing) = with(timing) {
        context.getString(R.string.device_timing, context.getString(what), median, p95, runs)
    }
}
