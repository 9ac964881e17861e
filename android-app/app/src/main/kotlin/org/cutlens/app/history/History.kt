package org.cutlens.app.history

import android.content.ContentValues
import android.content.Context
import android.database.Cursor
import android.database.sqlite.SQLiteDatabase
import android.database.sqlite.SQLiteOpenHelper
import android.graphics.Bitmap
import org.cutlens.app.bundle.Names
import org.cutlens.app.bundle.doubles
import org.cutlens.app.bundle.getEnum
import org.cutlens.app.bundle.objects
import org.cutlens.app.bundle.orNull
import org.cutlens.app.model.Candidate
import org.cutlens.app.model.HeatMap
import org.cutlens.app.model.Verdict
import org.cutlens.app.photo.Picture
import org.cutlens.app.share.SharedFiles
import org.cutlens.app.writeWhole
import org.json.JSONArray
import org.json.JSONObject
import java.io.File
import java.io.IOException
import java.time.OffsetDateTime

private const val FORMAT_VERSION = 2
private const val TABLE = "entries"

/** The inspections, in SQLite, with a photo beside each. For the worker thread only. */
class History(private val context: Context) :
    SQLiteOpenHelper(context, File(context.noBackupFilesDir, "history.db").path, null, FORMAT_VERSION) {

    override fun onCreate(database: SQLiteDatabase) {
        database.execSQL(
            """CREATE TABLE $TABLE (
            id TEXT PRIMARY KEY NOT NULL, time TEXT NOT NULL, task TEXT NOT NULL, model_sha256 TEXT NOT NULL,
            practice INTEGER NOT NULL, verdict TEXT NOT NULL, milliseconds INTEGER NOT NULL,
            sold_as TEXT, note TEXT NOT NULL)""",
        )
        onUpgrade(database, 1, FORMAT_VERSION)
    }

    /** Runs in a transaction, so a failure keeps the file whole. */
    override fun onUpgrade(database: SQLiteDatabase, from: Int, to: Int) {
        if (from < 2) {
            database.execSQL("ALTER TABLE $TABLE ADD COLUMN sample TEXT")
            database.execSQL("UPDATE $TABLE SET sample = id")
            database.execSQL("CREATE INDEX by_sample ON $TABLE (sample)")
        }
    }

    fun add(entry: Entry) {
        val values = ContentValues().apply {
            put("id", entry.id)
            put("time", entry.time.toString())
            put("task", entry.task.toJson().toString())
            put("model_sha256", entry.modelChecksum)
            put("practice", entry.practice)
            put("verdict", entry.verdict.toJson().toString())
            put("milliseconds", entry.milliseconds)
            put("sold_as", entry.soldAs?.name)
            put("note", entry.note)
            put("sample", entry.sampleId)
        }
        writableDatabase.insertOrThrow(TABLE, null, values)
    }

    fun setSoldAs(sampleId: String, label: Names?) = set("sample", sampleId, "sold_as", label?.name)

    fun setNote(id: String, note: String) = set("id", id, "note", note)

    fun find(id: String): Entry? = query("sample = (SELECT sample FROM $TABLE WHERE id = ?)", id).find { it.id == id }

    fun newestOfSample(sampleId: String): Entry? = query("sample = ?", sampleId).firstOrNull()

    fun newestFirst(): List<Entry> = query(null)

    fun delete(id: String) {
        // The photo first: an entry without one can still be seen and deleted, but not the reverse.
        photo(id).delete()
        writableDatabase.delete(TABLE, "id = ?", arrayOf(id))
    }

    fun photo(id: String) = File(SharedFiles.folder(context, SharedFiles.PHOTOS), "$id.jpg")

    /** Encoded afresh from pixels, so it holds no GPS position or other metadata. */
    fun savePhoto(id: String, picture: Picture) = photo(id).writeWhole {
        if (!picture.toBitmap().compress(Bitmap.CompressFormat.JPEG, 88, it)) throw IOException(id)
    }

    private fun set(key: String, id: String, column: String, value: String?) {
        writableDatabase.update(TABLE, ContentValues().apply { put(column, value) }, "$key = ?", arrayOf(id))
    }

    /** [where] must select whole samples. */
    private fun query(where: String?, vararg arguments: String): List<Entry> {
        val entries = readableDatabase.query(TABLE, null, where, arguments, null, null, "rowid DESC").use { cursor ->
            generateSequence { if (cursor.moveToNext()) cursor.toEntry() else null }.toList()
        }
        val samples = entries.asReversed().groupBy(Entry::sampleId, Entry::verdict)
        return entries.map { it.copy(sample = samples.getValue(it.sampleId)) }
    }
}

private fun Cursor.toEntry(): Entry {
    fun text(column: String) = getString(getColumnIndexOrThrow(column))
    val verdict = JSONObject(text("verdict")).toVerdict()
    return Entry(
        id = text("id"),
        time = OffsetDateTime.parse(text("time")),
        task = Names.from(JSONObject(text("task"))),
        modelChecksum = text("model_sha256"),
        practice = text("practice") == "1",
        verdict = verdict,
        milliseconds = text("milliseconds").toLong(),
        soldAs = verdict.candidates.find { it.label.name == text("sold_as") }?.label,
        note = text("note"),
        sampleId = text("sample"),
    )
}

private fun Verdict.toJson() = JSONObject()
    .put("outcome", outcome.name.lowercase())
    .put("reason", reason)
    .put("candidates", JSONArray(candidates.map { it.label.toJson().put("probability", it.probability) }))
    .put(
        "heat_map",
        heatMap?.run {
            JSONObject().put("side", side).put("shares", JSONArray(shares)).put("fit", fit.name.lowercase())
        },
    )

private fun JSONObject.toVerdict() = Verdict(
    getEnum("outcome"),
    orNull("reason", ::getString),
    getJSONArray("candidates").objects().map { Candidate(Names.from(it), it.getDouble("probability")) },
    optJSONObject("heat_map")?.run { HeatMap(getInt("side"), getJSONArray("shares").doubles(), getEnum("fit")) },
)
