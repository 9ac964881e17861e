package org.cutlens.app.model

import org.cutlens.app.bundle.Outcome

const val DISAGREE = "photos disagree"

/** One verdict for several photos of a sample: recognised if most are, and none as anything else. */
fun judgeSample(photos: List<Verdict>): Verdict {
    val named = photos.mapNotNull { it.answer?.label }
    val usable = photos.filter { it.outcome == Outcome.RECOGNISED || it.outcome == Outcome.UNSURE }.ifEmpty { photos }
    val candidates = photos.first().candidates.mapIndexed { index, candidate ->
        candidate.copy(probability = usable.map { it.candidates[index].probability }.average())
    }
    val top = candidates.maxBy { it.probability }.label
    val refusals = photos.filter { it.answer == null }.groupingBy { it.outcome to it.reason }.eachCount()
    val (outcome, reason) = when {
        named.distinct().size > 1 -> Outcome.UNSURE to DISAGREE
        2 * named.count { it == top } > photos.size -> Outcome.RECOGNISED to null
        else -> refusals.maxByOrNull { it.value }?.key ?: (Outcome.UNSURE to null)
    }
    return Verdict(outcome, reason, candidates, null)
}
