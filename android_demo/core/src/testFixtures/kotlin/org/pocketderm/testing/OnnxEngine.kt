package org.pocketderm.testing

import ai.onnxruntime.OnnxJavaType
import ai.onnxruntime.OnnxTensor
import ai.onnxruntime.OrtEnvironment
import ai.onnxruntime.OrtSession
import ai.onnxruntime.TensorInfo
import java.nio.ByteBuffer
import org.pocketderm.Engine

private const val INPUT = "pixels"

/** ONNX Runtime, which runs the model's `.onnx` file on a desktop JVM, where LiteRT can't load. */
class OnnxEngine private constructor(private val session: OrtSession) : Engine {
    private val shape = (session.inputInfo.getValue(INPUT).info as TensorInfo).shape

    override fun run(pixels: ByteArray): Map<String, FloatArray> =
        OnnxTensor.createTensor(runtime, ByteBuffer.wrap(pixels), shape, OnnxJavaType.UINT8).use {
            session.run(mapOf(INPUT to it)).use { outputs ->
                outputs.associate { (name, output) ->
                    val floats = (output as OnnxTensor).floatBuffer
                    name to FloatArray(floats.remaining()).also(floats::get)
                }
            }
        }

    override fun close() = session.close()

    companion object : Engine.Factory {
        private val runtime by lazy {
            // It reads this as it loads, and a JVM can't change its own environment.
            check(System.getenv("ORT_DISABLE_TELEMETRY") == "1") {
                "set ORT_DISABLE_TELEMETRY=1, or ONNX Runtime sends telemetry"
            }
            OrtEnvironment.getEnvironment()
        }

        override fun start(model: ByteArray, threads: Int): Engine {
            val environment = runtime
            return OrtSession.SessionOptions().use { options ->
                options.setIntraOpNumThreads(threads)
                options.addConfigEntry("session.intra_op.allow_spinning", "0")
                OnnxEngine(environment.createSession(model, options))
            }
        }
    }
}
