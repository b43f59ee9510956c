package org.pocketderm

import java.io.Closeable
import org.pocketderm.ModelException.Reason

/** A checked model file on a running engine. Any number of threads may call one. */
class Classifier private constructor(val description: Description, engine: Engine) : Closeable {
    private val lock = Any() // an engine has one set of buffers
    private var engine: Engine? = engine

    /** Answers for a photo that is already prepared at the model's input size. */
    fun judge(photo: Photo): Prediction {
        val side = description.inputSize
        require(photo.pixels.size == side * side * 3) { "the photo must be $side × $side × 3" }
        val outputs = synchronized(lock) {
            checkNotNull(engine) { "the model is closed" }.run(photo.pixels)
        }
        return nameOutputs(outputs, description, minOf(photo.width, photo.height))
    }

    /** Frees the engine, once any call under way has ended. */
    override fun close() = synchronized(lock) {
        engine?.close()
        engine = null
    }

    companion object {
        /** Checks [model] and runs it once, so that a bad graph fails here and not on a photo. */
        @JvmStatic
        @Throws(ModelException::class)
        fun start(model: ByteArray, factory: Engine.Factory, threads: Int = 1): Classifier {
            require(threads >= 1) { "threads must be at least 1, not $threads" }
            val description = readDescription(model)
            val engine = blamingEngine { factory.start(model, threads) }
            try {
                val blank = ByteArray(description.inputSize * description.inputSize * 3)
                val widths = blamingEngine { engine.run(blank) }.mapValues { it.value.size }
                if (widths != outputWidths(description)) {
                    throw damaged("its graph's outputs don't fit its description; export it again")
                }
            } catch (error: ModelException) {
                engine.close()
                throw error
            }
            return Classifier(description, engine)
        }
    }
}

private inline fun <T> blamingEngine(action: () -> T): T = try {
    action()
} catch (error: ModelException) {
    throw error
} catch (error: Exception) {
    throw engineFailure(error)
} catch (error: LinkageError) {
    throw engineFailure(error) // its native library is missing for this processor
}

private fun engineFailure(error: Throwable): ModelException {
    val detail = (error.message ?: error.toString()).trim().replace(Regex("\\s+"), " ")
    return ModelException(Reason.ENGINE, "the engine can't run it ($detail)", error)
}
