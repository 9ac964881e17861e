package org.cutlens.app.ui

import android.content.Intent
import android.graphics.Bitmap
import android.graphics.BitmapFactory
import android.net.Uri
import android.os.Bundle
import android.util.LruCache
import android.view.View
import android.view.ViewGroup
import android.widget.ArrayAdapter
import android.widget.CheckBox
import android.widget.ImageView
import android.widget.ListView
import android.widget.TextView
import org.cutlens.app.R
import org.cutlens.app.app
import org.cutlens.app.history.Entry
import org.cutlens.app.history.Filter
import org.cutlens.app.history.Records
import org.cutlens.app.history.Sent
import org.cutlens.app.pack.writePack
import org.cutlens.app.share.SharedFiles
import org.cutlens.app.writeWhole
import java.io.File
import java.io.OutputStream
import java.time.LocalDateTime
import java.time.format.DateTimeFormatter
import java.util.Locale

private const val PAGE = 100
private const val PICK_REQUEST = 1
private const val SEND_REQUEST = 2
private const val FILTER = "filter"
private val STAMP = DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss", Locale.ROOT)

/** The records, their filters, and the ways out of the phone. */
class HistoryActivity : Screen() {
    private val thumbnails = LruCache<String, Bitmap>(60)
    private val rows by lazy { Rows() }
    private val records get() = app.history.records
    private var filter = Filter()
    private var rowsWanted = PAGE

    override fun onCreate(saved: Bundle?) {
        super.onCreate(saved)
        setScreen(R.layout.history)
        saved?.getStringArray(FILTER)?.let { filter = Filter(it[0].toBoolean(), it[1], it[2]) }
        val list: ListView = findViewById(R.id.entries)
        list.adapter = rows
        list.setOnItemClickListener { _, _, position, _ ->
            startActivity(
                Intent(this, EntryActivity::class.java).putExtra(EntryActivity.ID, rows.getItem(position)?.id),
            )
        }
        onClick(R.id.only_mismatches) { show(filter.copy(onlyMismatches = !filter.onlyMismatches)) }
        onClick(R.id.by_stall) {
            narrow(R.string.stall, R.string.all_stalls, Records::stalls) { filter.copy(stall = it) }
        }
        onClick(R.id.by_day) { narrow(R.string.day, R.string.all_days, Records::days) { filter.copy(day = it) } }
        onClick(R.id.send_records, ::chooseWhatToSend)
        onClick(R.id.more, ::chooseMore)
    }

    override fun onStart() {
        super.onStart()
        show(filter)
    }

    override fun onSaveInstanceState(saved: Bundle) {
        super.onSaveInstanceState(saved)
        saved.putStringArray(FILTER, arrayOf("${filter.onlyMismatches}", filter.stall, filter.day))
    }

    override fun onActivityResult(request: Int, result: Int, data: Intent?) {
        if (request == PICK_REQUEST && result == RESULT_OK) offer(data, RestoreActivity::class.java)
        // The share sheet doesn't say whether anything was sent.
        if (request == SEND_REQUEST) {
            confirm(R.string.sent_question, R.string.mark_sent) {
                inBackground({ records.moveAll(Sent.PACKED, Sent.YES) })
                show(filter)
            }
        }
    }

    private fun show(next: Filter) {
        filter = next
        findViewById<CheckBox>(R.id.only_mismatches).isChecked = next.onlyMismatches
        text(R.id.by_stall).text = next.stall ?: getString(R.string.all_stalls)
        text(R.id.by_day).text = next.day ?: getString(R.string.all_days)
        val most = rowsWanted
        inBackground({ app.history.newestFirst(next, most) to counts() }) { (entries, counts) ->
            val (all, unsent) = counts
            rows.setNotifyOnChange(false)
            rows.clear()
            rows.addAll(entries)
            rows.notifyDataSetChanged()
            text(R.id.empty).isShowing = entries.isEmpty()
            text(R.id.empty).setText(if (all == 0) R.string.history_empty else R.string.none_like_that)
            text(R.id.unsent).text = getString(R.string.unsent_count, unsent, all)
            text(R.id.send_records).isEnabled = all > 0
        }
    }

    private fun counts() = records.count(Filter()) to records.count(Filter(onlyUnsent = true))

    private fun narrow(title: Int, any: Int, known: (Records) -> List<String>, to: (String?) -> Filter) =
        inBackground({ known(records) }) { values ->
            choose(title, listOf(getString(any)) + values) { show(to(values.getOrNull(it - 1))) }
        }

    private fun chooseWhatToSend() = inBackground(::counts) { (all, unsent) ->
        val choices = listOfNotNull(
            getString(R.string.send_unsent, unsent).takeIf { unsent > 0 },
            getString(R.string.send_all, all),
        )
        choose(R.string.send_records, choices) { send(onlyUnsent = it < choices.lastIndex) }
    }

    private fun send(onlyUnsent: Boolean) {
        text(R.id.unsent).setText(R.string.working)
        var lost = 0
        inBackground({
            export("zip") {
                lost =
                    app.history.writePack(it, onlyUnsent, File(noBackupFilesDir, "pack-lines"))
            }
        }) {
            if (lost > 0) tell(getString(R.string.pictures_lost, lost))
            share(it, SEND_REQUEST)
        }
        show(filter)
    }

    private fun chooseMore() {
        val actions = listOf<Pair<Int, () -> Unit>>(
            R.string.share_csv to
                { inBackground({ export("csv") { writeHistoryCsv(this, filter, it) } }) { share(it) } },
            R.string.restore_records to { pickFile("*/*", PICK_REQUEST) },
            R.string.inspector to { inBackground({ app.history.phone.inspector }, ::askForInspector) },
        )
        choose(R.string.more, actions.map { getString(it.first) }) { actions[it].second() }
    }

    private fun export(suffix: String, write: (OutputStream) -> Unit): Uri {
        val folder = SharedFiles.folder(this, SharedFiles.EXPORTS)
        folder.listFiles { file -> suffix in file.name }?.forEach(File::delete)
        // A new name each time, so that an app once granted a file can't read later ones.
        val name = "cutlens-${app.history.phone.id.take(4)}-${STAMP.format(LocalDateTime.now())}.$suffix"
        File(folder, name).writeWhole(write)
        return SharedFiles.uri(this, SharedFiles.EXPORTS, name)
    }

    private fun showThumbnail(view: ImageView, id: String) {
        view.tag = id
        view.setImageBitmap(thumbnails[id])
        val file = app.history.photo(id)
        val options = BitmapFactory.Options().apply { inSampleSize = 4 }
        if (thumbnails[id] != null) return
        // A row that has scrolled away by its turn is not decoded.
        inBackground({ if (view.tag == id && file.exists()) BitmapFactory.decodeFile(file.path, options) else null }) {
            if (it != null) thumbnails.put(id, it)
            if (it != null && view.tag == id) view.setImageBitmap(it)
        }
    }

    private inner class Rows : ArrayAdapter<Entry>(this, R.layout.history_row) {
        override fun getView(position: Int, reused: View?, parent: ViewGroup): View {
            val entry = checkNotNull(getItem(position))
            if (position == rowsWanted - 1) {
                rowsWanted += PAGE
                show(this@HistoryActivity.filter)
            }
            val row = reused ?: layoutInflater.inflate(R.layout.history_row, parent, false)
            row.findViewById<TextView>(R.id.headline).text = words.headline(entry.conclusion)
            row.findViewById<TextView>(R.id.facts).text = listOfNotNull(
                words.time(entry.time),
                getString(R.string.practice_short).takeIf { entry.practice },
                words.sample(entry.sample).takeIf { entry.sample.size > 1 },
                entry.soldAs?.let { getString(R.string.sold_as_value, words.name(it)) },
                entry.correction?.let { getString(R.string.really_value, words.goods(entry, it)) },
                entry.stall.ifEmpty { null },
                entry.note.ifEmpty { null },
            ).joinToString(" · ")
            row.findViewById<TextView>(R.id.match).showMatch(entry.match, words)
            showThumbnail(row.findViewById(R.id.photo), entry.id)
            return row
        }
    }
}
