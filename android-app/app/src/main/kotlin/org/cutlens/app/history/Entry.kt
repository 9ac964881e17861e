package org.cutlens.app.history

import org.cutlens.app.bundle.Manifest
import org.cutlens.app.bundle.Names
import org.cutlens.app.model.Verdict
import org.cutlens.app.model.judgeSample
import java.time.OffsetDateTime

enum class Match { NOT_ASKED, MATCH, MISMATCH, CANNOT_TELL }

/** One inspection. It carries its own names, so it reads the same after its model is removed. */
data class Entry(
    val id: String,
    val time: OffsetDateTime,
    val task: Names,
    val modelChecksum: String,
    val practice: Boolean,
    val verdict: Verdict,
    val milliseconds: Long,
    val soldAs: Names? = null,
    val note: String = "",
    /** The id of the sample's first photo. */
    val sampleId: String = id,
    /** The verdicts of all the sample's photos, oldest first. */
    val sample: List<Verdict> = listOf(verdict),
) {
    /** What counts: the photo's own verdict, or its sample's. */
    val conclusion: Verdict by lazy { if (sample.size > 1) judgeSample(sample) else verdict }

    val match: Match
        get() = when {
            soldAs == null -> Match.NOT_ASKED
            conclusion.answer == null -> Match.CANNOT_TELL
            conclusion.answer?.label == soldAs -> Match.MATCH
            else -> Match.MISMATCH
        }

    /** Only one model's verdicts can be joined. */
    fun isBy(model: Manifest) = modelChecksum == model.modelChecksum && task == model.task &&
        verdict.candidates.map { it.label } == model.labels

    fun joining(earlier: Entry) = copy(
        soldAs = earlier.soldAs,
        note = earlier.note,
        sampleId = earlier.sampleId,
        sample = earlier.sample + verdict,
    )
}
