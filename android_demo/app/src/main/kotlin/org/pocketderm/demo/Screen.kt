package org.pocketderm.demo

import android.content.Context
import android.text.SpannableStringBuilder
import android.text.Spanned
import android.text.TextUtils
import android.text.style.BulletSpan
import android.view.LayoutInflater
import android.view.View
import android.view.ViewGroup
import android.widget.TextView

/** One step's views. They hold no state: [render] may be called with any. */
abstract class Screen(parent: ViewGroup, layout: Int) {
    protected val context: Context = parent.context
    private val root = LayoutInflater.from(context).inflate(layout, parent, false)

    init {
        parent.addView(root)
    }

    abstract fun render(state: State)

    protected fun <T : View> view(id: Int): T = root.requireViewById(id)

    protected fun show(id: Int, text: CharSequence?) = view<TextView>(id).show(text)

    protected fun showIf(id: Int, wanted: Boolean) {
        view<View>(id).visibility = if (wanted) View.VISIBLE else View.GONE
    }

    /** Has a screen reader say which screen this is, as it appears. */
    protected fun announceTitle() {
        root.accessibilityPaneTitle = view<TextView>(R.id.title).text
    }

    protected fun button(id: Int, primary: Boolean = false, action: () -> Unit): TextView =
        view<TextView>(id).apply {
            isActivated = primary
            setOnClickListener { action() }
        }

    protected fun expects(state: State) =
        state.description?.let { context.getString(R.string.expects, it.expects) }

    protected fun bullets(items: List<String>): CharSequence {
        val gap = context.resources.getDimensionPixelSize(R.dimen.bullet_gap)
        return items.map { styled(it, BulletSpan(gap)) }.joinTo(SpannableStringBuilder(), "\n")
    }
}

/** Shows [words], or hides the view if there are none. */
fun TextView.show(words: CharSequence?) {
    if (!TextUtils.equals(text, words ?: "")) text = words // or a live region would repeat itself
    visibility = if (words.isNullOrEmpty()) View.GONE else View.VISIBLE
}

fun styled(text: String, span: Any): SpannableStringBuilder =
    SpannableStringBuilder().append(text, span, Spanned.SPAN_EXCLUSIVE_EXCLUSIVE)

val Level.card: Int
    get() = when (this) {
        Level.EMERGENCY -> R.drawable.card_emergency
        Level.TODAY -> R.drawable.card_today
        Level.ROUTINE -> R.drawable.card
    }
