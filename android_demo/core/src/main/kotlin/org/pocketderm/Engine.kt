package org.pocketderm

import java.io.Closeable

/** Runs a model's graph, in float32. It is called by one thread at a time. */
interface Engine : Closeable {
    /** Takes S × S × 3 RGB bytes, rows from the top, and gives each output under its name. */
    fun run(pixels: ByteArray): Map<String, FloatArray>

    fun interface Factory {
        /** Starts an engine on a model file whose checksum has been checked. */
        fun start(model: ByteArray, threads: Int): Engine
    }
}
