package org.pocketderm.demo

import android.graphics.Bitmap
import android.graphics.BitmapShader
import android.graphics.Canvas
import android.graphics.Color
import android.graphics.Paint
import android.graphics.Shader.TileMode
import java.io.ByteArrayOutputStream
import kotlin.math.ceil
import kotlin.random.Random
import kotlin.system.measureNanoTime
import org.pocketderm.Model
import org.pocketderm.PhotoFile
import org.pocketderm.VectorCheck

private const val WARM_UP = 5

/** Batch-1 latency, in milliseconds. */
class Timing(times: List<Double>) {
    private val sorted = times.sorted()
    val runs = times.size
    val median = percentile(50)
    val p95 = percentile(95)

    /** By nearest rank. */
    private fun percentile(percent: Int) = sorted[ceil(runs * percent / 100.0).toInt() - 1]
}

class DeviceReport(val vectors: List<VectorCheck>, val network: Timing, val whole: Timing)

/** Runs the test vectors and times the model. It takes some seconds. */
fun testDevice(model: Model): DeviceReport {
    val vectors = model.verify()
    val file = PhotoFile(grainyJpeg(4032, 3024))
    val photo = model.prepare(file)
    return DeviceReport(
        vectors,
        network = time(runs = 100) { model.judge(photo) },
        whole = time(runs = 20) { model.predict(file) }
    )
}

private fun time(runs: Int, call: () -> Unit) =
    Timing(List(WARM_UP + runs) { measureNanoTime(call) / 1e6 }.drop(WARM_UP))

/** Decoding time follows a file's size, and grain makes this one as large as a camera's. */
private fun grainyJpeg(width: Int, height: Int): ByteArray {
    val random = Random(0)
    val side = 250
    val grain = IntArray(side * side) {
        random.nextInt(12).let { Color.rgb(200 + it, 150 + it, 130 + it) }
    }
    val tile = Bitmap.createBitmap(grain, side, side, Bitmap.Config.ARGB_8888)
    val picture = Bitmap.createBitmap(width, height, Bitmap.Config.ARGB_8888)
    val paint = Paint().apply { shader = BitmapShader(tile, TileMode.REPEAT, TileMode.REPEAT) }
    Canvas(picture).drawPaint(paint)
    val file = ByteArrayOutputStream()
    picture.compress(Bitmap.CompressFormat.JPEG, 92, file)
    picture.recycle()
    return file.toByteArray()
}
