package org.pocketderm

import java.io.File
import java.lang.management.ManagementFactory
import kotlin.random.Random
import org.junit.Assert.assertTrue
import org.junit.Test
import org.pocketderm.testing.Python

private const val WARM_UP = 200 // for the JIT compiler
private const val TARGET = 1.5

/** File to verdict on one thread, here and in Python, taking turns so that noise falls on all. */
class Benchmark : LibraryTest() {
    private class Time(val wall: Long, val cpu: Long)

    private val rounds = System.getProperty("pocketderm.rounds")!!.toInt()
    private val threads = ManagementFactory.getThreadMXBean()
    private val hosts: List<(File) -> Time> =
        listOf(::onJvm, { inPython("onnx", it) }, { inPython("tflite", it) })

    @Test
    fun `photo to verdict beside Python`() {
        println("Medians of $rounds rounds in ms, and the JVM's as a multiple of each")
        println("JPEG       Clock         JVM   Python on ONNX   Python on LiteRT")
        val random = Random(0)
        val ratios = listOf(4032 to 3024, 640 to 480).flatMap { (width, height) ->
            val photo = draw("$width.jpg", width, height)
            repeat(WARM_UP) { model.predict(photo) }
            repeat(3) { hosts.forEach { it(photo) } }
            val times = hosts.map { mutableListOf<Time>() }
            repeat(rounds) {
                hosts.indices.shuffled(random).forEach { times[it] += hosts[it](photo) }
            }
            report("${width}x$height", "thread CPU", times.map { it.map(Time::cpu) })
            report("${width}x$height", "wall", times.map { it.map(Time::wall) })
        }
        assertTrue("over $TARGET times Python's time: $ratios", ratios.all { it <= TARGET })
    }

    private fun onJvm(photo: File): Time {
        val (wall, cpu) = System.nanoTime() to threads.currentThreadCpuTime
        model.predict(photo)
        return Time(cpu = threads.currentThreadCpuTime - cpu, wall = System.nanoTime() - wall)
    }

    private fun inPython(format: String, photo: File) =
        Python.call("measure", format, photo.path).run { Time(getLong("wall"), getLong("cpu")) }

    private fun report(photo: String, clock: String, times: List<List<Long>>): List<Double> {
        val (jvm, onnx, liteRt) = times.map { it.sorted()[rounds / 2] / 1e6 }
        val row = "%-10s %-10s %6.1f %8.1f (%.2fx) %10.1f (%.2fx)"
        println(row.format(photo, clock, jvm, onnx, jvm / onnx, liteRt, jvm / liteRt))
        return listOf(jvm / onnx, jvm / liteRt)
    }
}
