package org.cutlens.app.ui

import android.content.Context
import org.cutlens.app.R
import org.cutlens.app.bundle.Names
import org.cutlens.app.bundle.Outcome
import org.cutlens.app.history.Match
import org.cutlens.app.model.DISAGREE
import org.cutlens.app.model.Verdict
import java.time.OffsetDateTime
import java.time.format.DateTimeFormatter
import java.util.Locale

/** Verdicts and names in the user's language. */
class Words(private val context: Context) {
    fun name(names: Names): String = if (context.getString(R.string.language) == "zh") names.zh else names.en

    /** Rounded down, so that nothing short of certainty reads as 100%. */
    fun percent(probability: Double) = "${(probability * 100).toInt()}%"

    fun time(time: OffsetDateTime): String = DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm", Locale.ROOT).format(time)

    fun headline(verdict: Verdict): String = verdict.answer?.let { name(it.label) } ?: outcome(verdict)

    fun sample(photos: List<Verdict>): String =
        context.getString(R.string.sample_of, photos.size, photos.joinToString(" · ", transform = ::headline))

    fun outcome(verdict: Verdict): String = context.getString(
        when (verdict.outcome) {
            Outcome.RECOGNISED -> R.string.outcome_recognised
            Outcome.UNSURE -> R.string.outcome_unsure
            Outcome.UNFAMILIAR -> R.string.outcome_unfamiliar
            Outcome.RETAKE -> R.string.outcome_retake
        },
    )

    /** The confidence and runners-up of an answer, or what to do after a refusal. */
    fun explanation(verdict: Verdict): String = when (verdict.outcome) {
        Outcome.RECOGNISED -> {
            val ranking = verdict.ranking
            val runnersUp = ranking.drop(1).take(2).joinToString(" · ") {
                "${name(it.label)} ${percent(it.probability)}"
            }
            context.getString(R.string.confidence, percent(ranking[0].probability), runnersUp)
        }

        Outcome.UNSURE -> context.getString(
            if (verdict.reason ==
                DISAGREE
            ) {
                R.string.advice_disagree
            } else {
                R.string.advice_unsure
            },
        )

        Outcome.UNFAMILIAR -> context.getString(R.string.advice_unfamiliar)

        Outcome.RETAKE -> context.getString(RETAKE_ADVICE[verdict.reason] ?: R.string.advice_retake)
    }

    fun match(match: Match): String = when (match) {
        Match.NOT_ASKED -> ""
        Match.MATCH -> context.getString(R.string.match)
        Match.MISMATCH -> context.getString(R.string.mismatch)
        Match.CANNOT_TELL -> context.getString(R.string.cannot_tell)
    }

    private companion object {
        val RETAKE_ADVICE = mapOf<String?, Int>(
            "too dark" to R.string.advice_too_dark,
            "washed out" to R.string.advice_washed_out,
            "blurred" to R.string.advice_blurred,
        )
    }
}
