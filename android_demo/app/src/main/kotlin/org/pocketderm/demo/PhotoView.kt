package org.pocketderm.demo

import android.annotation.SuppressLint
import android.content.Context
import android.graphics.Bitmap
import android.graphics.Canvas
import android.graphics.Color
import android.graphics.Paint
import android.graphics.PointF
import android.graphics.Rect
import android.util.AttributeSet
import android.view.MotionEvent
import android.view.View
import kotlin.math.ceil
import kotlin.math.min

private const val MAX_OPACITY = 0.6f

/** Part of a photo, under its heat map if one is given. */
class PhotoView(context: Context, attributes: AttributeSet?) : View(context, attributes) {
    private val maxHeight = resources.getDimension(R.dimen.photo_height)
    private val smooth = Paint(Paint.FILTER_BITMAP_FLAG)
    private val frame = Rect()
    private val finger = PointF()
    private var photo: Bitmap? = null
    private var crop = Crop()
    private var tint: Bitmap? = null

    /** Gets the crop that a drag asks for. Without it, the view takes no touches. */
    var onDrag: ((Crop) -> Unit)? = null

    fun show(photo: Bitmap?, crop: Crop, heatmap: List<List<Float>>? = null) {
        if (photo !== this.photo) requestLayout()
        this.photo = photo
        this.crop = crop
        tint = heatmap?.let(::tintOf)
        invalidate()
    }

    override fun onMeasure(widthSpec: Int, heightSpec: Int) {
        val photo = photo ?: return setMeasuredDimension(0, 0)
        val room = MeasureSpec.getSize(widthSpec)
        val scale = min(room.toFloat() / photo.width, maxHeight / photo.height)
        val (width, height) = listOf(photo.width, photo.height).map { ceil(it * scale).toInt() }
        setMeasuredDimension(min(width, room), height)
    }

    override fun onDraw(canvas: Canvas) {
        val photo = photo ?: return
        frame.set(0, 0, width, height)
        canvas.drawBitmap(photo, crop.boundsIn(photo), frame, smooth)
        tint?.let { canvas.drawBitmap(it, null, frame, smooth) }
    }

    @SuppressLint("ClickableViewAccessibility") // the sliders do all that a drag does
    override fun onTouchEvent(event: MotionEvent): Boolean {
        val onDrag = onDrag?.takeUnless { crop.isWhole } ?: return false
        when (event.actionMasked) {
            MotionEvent.ACTION_DOWN -> parent.requestDisallowInterceptTouchEvent(true)

            MotionEvent.ACTION_MOVE ->
                onDrag(crop.dragged((event.x - finger.x) / width, (event.y - finger.y) / height))
        }
        finger.set(event.x, event.y)
        return true
    }
}

/** One pixel a cell, in a colour that skin never has, so that it can't be taken for redness. */
private fun tintOf(heatmap: List<List<Float>>): Bitmap {
    val cells = heatmap.flatten().map {
        Color.argb((it.coerceIn(0f, 1f) * MAX_OPACITY * 255).toInt(), 0, 200, 255)
    }
    val side = heatmap.size
    return Bitmap.createBitmap(cells.toIntArray(), side, side, Bitmap.Config.ARGB_8888)
}
