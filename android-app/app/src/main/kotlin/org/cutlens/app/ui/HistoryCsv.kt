package org.cutlens.app.ui

import android.content.Context
import org.cutlens.app.R
import org.cutlens.app.history.Entry
import java.time.format.DateTimeFormatter
import java.util.Locale

// Without this mark, Excel reads the file in the system's code page and garbles Chinese.
private const val BYTE_ORDER_MARK = "\uFEFF"
private const val FORMULA_STARTS = "=+-@＝＋－＠"

// Excel would turn a stall such as 3-12 into a date, and 007 into 7.
private val NUMBER_LIKE = Regex("""0\d+|\d{12,}|\d+([-/:Ee]\d+)+""")
private val TIME = DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss", Locale.ROOT)

fun historyCsv(context: Context, entries: List<Entry>): String {
    val words = Words(context)
    val rows = entries.map { entry ->
        listOf(
            TIME.format(entry.time),
            "UTC${entry.time.offset.id.removePrefix("Z")}",
            words.name(entry.task),
            words.outcome(entry.verdict),
            entry.verdict.answer?.let { words.name(it.label) }.orEmpty(),
            entry.verdict.answer?.let { words.percent(it.probability) }.orEmpty(),
            entry.soldAs?.let(words::name).orEmpty(),
            words.match(entry.match),
            entry.note,
            if (entry.practice) context.getString(R.string.practice_short) else "",
            "sha256:${entry.modelChecksum}",
            "${entry.id}.jpg",
            if (entry.sample.size > 1) entry.sampleId else "",
            if (entry.sample.size > 1) words.headline(entry.conclusion) else "",
        )
    }
    val header = context.resources.getStringArray(R.array.csv_header).toList()
    return (listOf(header) + rows).joinToString("", BYTE_ORDER_MARK) {
        it.joinToString(",", "", "\r\n", transform = ::csvCell)
    }
}

/** A leading apostrophe keeps a cell as text. */
fun csvCell(text: String): String {
    val isActive =
        text.trimStart().firstOrNull()?.let { it in FORMULA_STARTS } == true || NUMBER_LIKE.matches(text.trim())
    return "\"" + (if (isActive) "'" else "") + text.replace("\"", "\"\"") + "\""
}
