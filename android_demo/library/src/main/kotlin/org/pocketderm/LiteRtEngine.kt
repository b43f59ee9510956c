package org.pocketderm

import java.nio.ByteBuffer
import java.nio.ByteOrder
import org.tensorflow.lite.Interpreter

/** LiteRT on the CPU. A GPU delegate's float16 would change the function that was calibrated. */
class LiteRtEngine private constructor(private val interpreter: Interpreter) : Engine {
    private val input = nativeBuffer(interpreter.getInputTensor(0).numBytes())
    private val tensors = List(interpreter.outputTensorCount, interpreter::getOutputTensor)
    private val names = tensors.map { it.name() }
    private val outputs = tensors.indices.associateWith { nativeBuffer(tensors[it].numBytes()) }

    override fun run(pixels: ByteArray): Map<String, FloatArray> {
        require(pixels.size == input.capacity()) {
            "its input takes ${input.capacity()} bytes, not ${pixels.size}"
        }
        input.clear()
        input.put(pixels).rewind()
        outputs.values.forEach { it.clear() }
        interpreter.runForMultipleInputsOutputs(arrayOf(input), outputs)
        return outputs.entries.associate { (index, buffer) ->
            buffer.rewind()
            val floats = buffer.asFloatBuffer()
            names[index] to FloatArray(floats.remaining()).also { floats.get(it) }
        }
    }

    override fun close() = interpreter.close()

    companion object : Engine.Factory {
        override fun start(model: ByteArray, threads: Int): Engine {
            if (!model.hasAt(4, "TFL3")) {
                val message = "LiteRT can't run this format: use the model's .tflite file"
                throw ModelException(ModelException.Reason.ENGINE, message)
            }
            val file = nativeBuffer(model.size).put(model).apply { rewind() }
            return LiteRtEngine(Interpreter(file, Interpreter.Options().setNumThreads(threads)))
        }
    }
}

private fun nativeBuffer(size: Int) = ByteBuffer.allocateDirect(size).order(ByteOrder.nativeOrder())
