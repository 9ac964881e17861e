package org.cutlens.app.history

import org.cutlens.app.bundle.Names
import org.cutlens.app.model.Verdict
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
) {
    val match: Match
        get() = when {
            soldAs == null -> Match.NOT_ASKED
            verdict.answer == null -> Match.CANNOT_TELL
            verdict.answer?.label == soldAs -> Match.MATCH
            else -> Match.MISMATCH
        }
}
