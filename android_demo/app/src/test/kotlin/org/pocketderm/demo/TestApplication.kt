package org.pocketderm.demo

import java.io.File
import org.pocketderm.Engine
import org.pocketderm.Model
import org.pocketderm.Pocketderm
import org.pocketderm.testing.OnnxEngine
import org.pocketderm.testing.onnxModel

/** The app with the real model on an engine that loads here, unless a test chooses otherwise. */
class TestApplication : DemoApplication() {
    var file: File = onnxModel
    var factory: Engine.Factory = OnnxEngine

    /** Each input that the engine was given, with the thread that gave it. */
    val runs = mutableListOf<Pair<ByteArray, Thread>>()

    override fun loadModel(): Model = Pocketderm.load(this, file) { model, threads ->
        val engine = factory.start(model, threads)
        object : Engine by engine {
            override fun run(pixels: ByteArray) =
                engine.run(pixels).also { runs += pixels to Thread.currentThread() }
        }
    }
}
