package org.pocketderm.demo

import android.app.Application
import java.util.concurrent.Executor
import java.util.concurrent.Executors
import org.pocketderm.Model
import org.pocketderm.Pocketderm

/** What lives as long as the process. */
open class DemoApplication : Application() {
    /** Everything that touches a photo or the model runs here, in order. */
    val worker: Executor = Executors.newSingleThreadExecutor { Thread(it, "pocketderm") }

    /** Loaded on first use, so read it only on [worker]. */
    val model: Model by lazy { loadModel() }

    val advice: Advice by lazy {
        Advice(assets.open("advice.json").use { it.readBytes().decodeToString() })
    }

    protected open fun loadModel(): Model = Pocketderm.load(this)
}
