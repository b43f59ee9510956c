package org.pocketderm.demo

import android.content.Context
import android.util.AttributeSet
import android.widget.LinearLayout

/** A column that stays narrow enough to read on a tablet, or on a phone held sideways. */
class PageLayout(context: Context, attributes: AttributeSet?) : LinearLayout(context, attributes) {
    private val maxWidth = resources.getDimensionPixelSize(R.dimen.page_width)

    override fun onMeasure(widthSpec: Int, heightSpec: Int) {
        val width = minOf(MeasureSpec.getSize(widthSpec), maxWidth)
        super.onMeasure(MeasureSpec.makeMeasureSpec(width, MeasureSpec.EXACTLY), heightSpec)
    }
}
