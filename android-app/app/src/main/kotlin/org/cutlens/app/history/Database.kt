package org.cutlens.app.history

import android.content.Context
import android.database.Cursor
import android.database.sqlite.SQLiteDatabase
import android.database.sqlite.SQLiteOpenHelper
import org.cutlens.app.bundle.Names
import org.cutlens.app.bundle.getEnum
import org.cutlens.app.bundle.objects
import org.cutlens.app.model.Candidate
import org.cutlens.app.model.Verdict
import org.json.JSONObject
import java.io.File
import java.time.OffsetDateTime
import java.util.UUID

private const val FORMAT_VERSION = 3

/** The history's file, in each of its formats. */
class Database(context: Context) :
    SQLiteOpenHelper(context, File(context.noBackupFilesDir, "history.db").path, null, FORMAT_VERSION) {

    /** `json` is the record, as a pack holds it. But for `sent`, the other columns are there to search by. */
    override fun onCreate(database: SQLiteDatabase) {
        database.execSQL(
            """CREATE TABLE records (
            id TEXT PRIMARY KEY NOT NULL, sample TEXT NOT NULL, moment INTEGER NOT NULL, day TEXT NOT NULL,
            stall TEXT NOT NULL, mismatch INTEGER NOT NULL DEFAULT 0, sent INTEGER NOT NULL, json TEXT NOT NULL)""",
        )
        database.execSQL("CREATE INDEX records_by_sample ON records (sample)")
        database.execSQL("CREATE INDEX records_by_moment ON records (moment)")
        database.execSQL("CREATE TABLE phone (id TEXT NOT NULL, inspector TEXT)")
        database.execSQL("INSERT INTO phone (id) VALUES (?)", arrayOf(UUID.randomUUID().toString()))
    }

    /** From format 1 or 2. Runs in a transaction, so a failure keeps the file whole. */
    override fun onUpgrade(database: SQLiteDatabase, from: Int, to: Int) {
        onCreate(database)
        val (records, phone) = Records(database) to Phone(database).id
        database.eachRow("SELECT ${if (from < 2) "id AS sample, " else ""}* FROM entries ORDER BY rowid") {
            records.put(it.toEntry(phone), Sent.NO)
        }
        database.execSQL("DROP TABLE entries")
    }
}

fun SQLiteDatabase.eachRow(query: String, vararg arguments: String, use: (Cursor) -> Unit) =
    rawQuery(query, arguments).use { while (it.moveToNext()) use(it) }

/** The first column. */
fun SQLiteDatabase.texts(query: String, vararg arguments: String): List<String> =
    buildList { eachRow(query, *arguments) { if (!it.isNull(0)) add(it.getString(0)) } }

fun <T> SQLiteDatabase.atomically(work: () -> T): T {
    beginTransaction()
    try {
        return work().also { setTransactionSuccessful() }
    } finally {
        endTransaction()
    }
}

private fun Cursor.toEntry(phone: String): Entry {
    fun column(name: String) = getString(getColumnIndexOrThrow(name))
    val verdict = JSONObject(column("verdict")).run {
        val candidates = getJSONArray("candidates").objects().map {
            Candidate(Names.from(it), it.getDouble("probability"))
        }
        Verdict(getEnum("outcome"), text("reason"), candidates, optJSONObject("heat_map")?.toHeatMap())
    }
    val (time, task) = OffsetDateTime.parse(column("time")) to Names.from(JSONObject(column("task")))
    return blankEntry(column("id"), time, task, column("model_sha256"), verdict, phone).with(
        "practice" to (column("practice") == "1"),
        "milliseconds" to column("milliseconds").toLong(),
        *listOf("sample", "sold_as", "note").map { it to column(it) }.toTypedArray(),
    )
}
