package org.cutlens.app.model

import org.cutlens.app.bundle.Manifest
import org.cutlens.app.bundle.Names
import org.cutlens.app.bundle.Outcome
import org.cutlens.app.bundle.PROBABILITIES
import org.cutlens.app.bundle.Threshold

data class Candidate(val label: Names, val probability: Double)

/** [candidates] are in the manifest's order. */
data class Verdict(val outcome: Outcome, val reason: String?, val candidates: List<Candidate>, val heatMap: HeatMap?) {
    val ranking: List<Candidate> get() = candidates.sortedByDescending { it.probability }

    /** Null for a refusal, which must never be shown as an answer. */
    val answer: Candidate? get() = ranking.first().takeIf { outcome == Outcome.RECOGNISED }
}

/** The first threshold that fails gives the outcome. */
fun decide(manifest: Manifest, outputs: Map<String, FloatArray>): Verdict {
    val failed = manifest.thresholds.firstOrNull { !it.passes(outputs.getValue(it.score).single().toDouble()) }
    val probabilities = outputs.getValue(PROBABILITIES).map { if (it.isNaN()) 0.0 else it.toDouble() }
    return Verdict(
        failed?.outcome ?: Outcome.RECOGNISED,
        failed?.reason,
        manifest.labels.zip(probabilities, ::Candidate),
        heatMapOf(manifest, outputs),
    )
}

/** Written so that a score that is not a number fails. */
private fun Threshold.passes(value: Double) =
    (minimum == null || value >= minimum) && (maximum == null || value <= maximum)
