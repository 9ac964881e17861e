package org.cutlens.app.model

import org.cutlens.app.Problem
import org.cutlens.app.ProblemException
import org.cutlens.app.bundle.MODEL_FILE
import org.cutlens.app.bundle.Manifest
import org.cutlens.app.bundle.PROBE_FILE
import org.cutlens.app.bundle.Unpacked
import org.cutlens.app.photo.Picture
import org.cutlens.app.photo.decodeUpright
import org.cutlens.app.photo.frame
import java.io.Closeable
import java.io.File
import kotlin.math.abs

/** [rgb] is exactly what the model saw. */
class Recognition(
    val verdict: Verdict,
    val picture: Picture,
    val rgb: ByteArray,
    val decodeMs: Double,
    val modelMs: Double,
) {
    val totalMs: Double get() = decodeMs + modelMs
}

/** From a photo file to a verdict: the one path for users and for the benchmark. */
class Recogniser private constructor(val manifest: Manifest, private val engine: Engine) : Closeable by engine {
    fun recognise(photo: File): Recognition {
        val started = System.nanoTime()
        val picture = decodeUpright(photo, manifest.input.decodeMinSide)
        val rgb = frame(picture, manifest.input.size, manifest.input.fit)
        val decoded = System.nanoTime()
        val verdict = try {
            decide(manifest, manifest.outputs.map { it.name }.zip(run(rgb)).toMap())
        } catch (error: RuntimeException) {
            // ExecuTorch reports every failure so.
            throw ProblemException(Problem.MODEL_FAILED, error.message?.take(200), error)
        }
        return Recognition(verdict, picture, rgb, (decoded - started) / 1e6, (System.nanoTime() - decoded) / 1e6)
    }

    private fun run(rgb: ByteArray) = engine.run(rgb, manifest.input.size)

    private fun passes(probe: ByteArray): Boolean {
        val results = run(probe)
        return results.size == manifest.outputs.size && manifest.outputs.zip(results).all { (output, values) ->
            values.size == output.expected.size &&
                values.indices.all { abs(values[it] - output.expected[it]) <= output.tolerance }
        }
    }

    companion object {
        /** Two suit every phone's fast cores; more would wait for its slow ones. */
        const val THREADS = 2

        /** Loads a model, and has it pass its own probe. */
        fun open(bundle: Unpacked, threads: Int = THREADS): Recogniser {
            val probe = File(bundle.folder, PROBE_FILE).readBytes()
            var engine: Engine? = null
            try {
                engine = openEngine(File(bundle.folder, MODEL_FILE), threads)
                return Recogniser(bundle.manifest, engine).also { check(it.passes(probe)) { PROBE_FILE } }
            } catch (error: RuntimeException) {
                engine?.close()
                throw ProblemException(Problem.PROBE_FAILED, error.message?.take(200), error)
            }
        }
    }
}
