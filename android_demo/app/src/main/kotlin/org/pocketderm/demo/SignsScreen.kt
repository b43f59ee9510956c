package org.pocketderm.demo

import android.view.LayoutInflater
import android.view.ViewGroup
import android.widget.CheckBox

/** The warning signs, which outrank any photo. */
class SignsScreen(parent: ViewGroup, session: Session) : Screen(parent, R.layout.signs) {
    private val boxes = session.advice.signs.mapValues { (id, sign) ->
        val urgent = sign.level == Level.EMERGENCY
        val group = view<ViewGroup>(if (urgent) R.id.emergency_signs else R.id.other_signs)
        (LayoutInflater.from(context).inflate(R.layout.sign, group, false) as CheckBox).apply {
            text = sign.text
            setOnClickListener { session.tick(id, isChecked) }
            group.addView(this)
        }
    }

    init {
        announceTitle()
        button(R.id.next, primary = true, session::submitSigns)
        button(R.id.to_device) { session.go(Step.DEVICE) }
    }

    override fun render(state: State) {
        boxes.forEach { (id, box) -> box.isChecked = id in state.ticked }
        val next = if (state.ticked.isEmpty()) R.string.signs_none else R.string.signs_some
        show(R.id.next, context.getString(next))
    }
}
