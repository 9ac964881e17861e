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
import android.widget.ImageView
import android.widget.ListView
import android.widget.TextView
import org.cutlens.app.R
import org.cutlens.app.app
import org.cutlens.app.history.Entry
import org.cutlens.app.share.SharedFiles
import org.cutlens.app.writeWhole
import java.io.File
import java.time.LocalDateTime
import java.time.format.DateTimeFormatter
import java.util.Locale

class HistoryActivity : Screen() {
    private val thumbnails = LruCache<String, Bitmap>(60)
    private val rows by lazy { Rows() }

    override fun onCreate(saved: Bundle?) {
        super.onCreate(saved)
        setScreen(R.layout.history)
        val list: ListView = findViewById(R.id.entries)
        list.adapter = rows
        list.setOnItemClickListener { _, _, position, _ ->
            startActivity(
                Intent(this, EntryActivity::class.java).putExtra(EntryActivity.ID, rows.getItem(position)?.id),
            )
        }
        onClick(R.id.share_csv) { inBackground(::writeCsv) { share(it, "text/csv") } }
    }

    override fun onStart() {
        super.onStart()
        inBackground(app.history::newestFirst) { entries ->
            rows.clear()
            rows.addAll(entries)
            text(R.id.empty).isShowing = entries.isEmpty()
            text(R.id.share_csv).isEnabled = entries.isNotEmpty()
        }
    }

    private fun writeCsv(): Uri {
        val folder = SharedFiles.folder(this, SharedFiles.EXPORTS).apply { deleteRecursively() }
        // A new name each time, so that an app once granted a file can't read later ones.
        val name = "cutlens-${DateTimeFormatter.ofPattern(
            "yyyyMMdd-HHmmss",
            Locale.ROOT,
        ).format(LocalDateTime.now())}.csv"
        File(folder, name).writeWhole { it.write(historyCsv(this, app.history.newestFirst()).toByteArray()) }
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
            val row = reused ?: layoutInflater.inflate(R.layout.history_row, parent, false)
            row.findViewById<TextView>(R.id.headline).text = words.headline(entry.conclusion)
            row.findViewById<TextView>(R.id.facts).text = listOfNotNull(
                words.time(entry.time),
                getString(R.string.practice_short).takeIf { entry.practice },
                words.sample(entry.sample).takeIf { entry.sample.size > 1 },
                entry.soldAs?.let { getString(R.string.sold_as_value, words.name(it)) },
                entry.note.ifEmpty { null },
            ).joinToString(" · ")
            row.findViewById<TextView>(R.id.match).showMatch(entry.match, words)
            showThumbnail(row.findViewById(R.id.photo), entry.id)
            return row
        }
    }
}
