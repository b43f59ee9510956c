package org.pocketderm.demo

import android.graphics.Bitmap
import org.pocketderm.Description
import org.pocketderm.PhotoFile
import org.pocketderm.Prediction

enum class Step { SIGNS, PHOTO, RESULT, DEVICE }

/** A photo that is held in memory only. */
class Chosen(val file: PhotoFile, val preview: Bitmap)

/** All that the screen shows. */
data class State(
    val step: Step = Step.SIGNS,
    val ticked: Set<String> = emptySet(),
    /** Null until the model has loaded. The questions work without it. */
    val description: Description? = null,
    val modelError: String? = null,
    val chosen: Chosen? = null,
    val crop: Crop = Crop(),
    val prediction: Prediction? = null,
    val showsHeatmap: Boolean = false,
    val report: DeviceReport? = null,
    /** The string resource that names the work under way. */
    val busy: Int? = null,
    /** Why the last work failed. */
    val error: String? = null
)
