package org.cutlens.app

import android.app.Activity
import android.content.Intent
import android.database.sqlite.SQLiteDatabase
import android.media.ExifInterface
import android.net.Uri
import android.os.ParcelFileDescriptor
import android.widget.ListView
import org.cutlens.app.history.Entry
import org.cutlens.app.history.Kept
import org.cutlens.app.history.Match
import org.cutlens.app.history.Sent
import org.cutlens.app.pack.writePack
import org.cutlens.app.share.SharedFiles
import org.cutlens.app.ui.EntryActivity
import org.cutlens.app.ui.HistoryActivity
import org.cutlens.app.ui.MainActivity
import org.cutlens.app.ui.csvCell
import org.junit.Assert.assertEquals
import org.junit.Assert.assertFalse
import org.junit.Assert.assertThrows
import org.junit.Assert.assertTrue
import org.junit.Test
import org.robolectric.RuntimeEnvironment
import org.robolectric.Shadows.shadowOf
import java.io.File
import java.io.FileNotFoundException

class HistoryTest : AppTest() {
    private fun openNewest(): EntryActivity {
        val history = launch<HistoryActivity>().get()
        shadowOf(history.findViewById<ListView>(R.id.entries)).performItemClick(0)
        return launch<EntryActivity>(shadowOf(history).nextStartedActivity).get()
    }

    @Test
    fun theCsvKeepsChineseAndRunsNoFormula() {
        RuntimeEnvironment.setQualifiers("+zh-rCN")
        judged("loin.jpg").get().apply { chooseSoldAs(2) }.text(R.id.note).text = "=HYPERLINK(\"x\"),东门\n3号"
        val csv = sharedCsv()
        assertTrue(csv, csv.startsWith("\uFEFF\"time\","))
        assertTrue(csv, "\"hind shank\",\"mismatch\",\"\",\"'=HYPERLINK(\"\"x\"\"),东门\n3号\"" in csv)
        assertTrue(csv, "\"羊后腿\",\"不相符\"" in csv)
        RuntimeEnvironment.setQualifiers("+en")
        assertEquals(csv, sharedCsv())
        assertTrue(csv, app.models.recogniser().manifest.modelChecksum in csv)
    }

    @Test
    fun cellsThatExcelWouldChangeStayText() {
        for (text in listOf("+1", "-1", "@a", "\t=1", " =1", "＝1", "3-12", "007", "1e5")) {
            assertEquals(
                "\"'$text\"",
                csvCell(text),
            )
        }
        for (text in listOf("", "12", "a=b", "2026-05-01 09:00:00")) assertEquals("\"$text\"", csvCell(text))
    }

    @Test
    fun aSharedPhotoHasNoPosition() {
        assertTrue(ExifInterface(fixture("with-gps.jpg").path).getLatLong(FloatArray(2)))
        judged("with-gps.jpg")
        val shared = openNewest().apply { tap(R.id.share_photo) }.shared().first
        assertTrue(shared.size > 1000)
        assertFalse("Exif" in shared.toString(Charsets.ISO_8859_1))
    }

    @Test
    fun deletingRemovesOneRecordAndItsPhoto() {
        judged("loin.jpg").get().pick("fore shank.jpg")
        openNewest().tap(R.id.delete)
        agree()
        assertEquals("loin", app.history.newestFirst().single().verdict.answer?.label?.name)
        assertEquals(listOf(1, 1), Kept.entries.map { SharedFiles.folder(app, it.folder).list()?.size })
    }

    @Test
    fun theHistoryCanBeFilteredByMismatchStallAndDay() {
        val main = launch<MainActivity>().get()
        for ((stall, soldAs) in listOf("3" to 0, "3" to 1, "4'%" to 1)) {
            main.pick("loin.jpg")
            main.chooseSoldAs(soldAs)
            main.text(R.id.stall).text = stall
        }
        val newest = app.worker.submit<Entry> { app.history.newestFirst().first() }.get()
        app.history.records.put(
            newest.with("id" to "old", "sample" to "old", "time" to "2020-01-02T23:30:00-08:00"),
            Sent.YES,
        )
        val screen = launch<HistoryActivity>()
        fun rows() = screen.get().findViewById<ListView>(R.id.entries).count
        assertEquals(4 to "Not yet sent: 3 of 4", rows() to screen.get().shown(R.id.unsent))
        screen.get().tap(R.id.only_mismatches)
        assertEquals(3, rows())
        screen.get().choose(R.id.by_stall, 2)
        assertEquals(2, rows())
        screen.get().choose(R.id.by_day, 2)
        screen.recreate()
        settle()
        assertEquals(1 to "2020-01-02", rows() to screen.get().shown(R.id.by_day))
    }

    @Test
    fun recordsAreOnlyWhereNoBackupLooks() {
        judged("loin.jpg")
        val elsewhere = app.dataDir.walk().filter { it.isFile && !it.startsWith(app.noBackupFilesDir) }
        assertEquals(listOf("models.xml"), elsewhere.map { it.name }.toList())
    }

    @Test
    fun theProviderServesNothingElseAndOnlyTheCameraWrites() {
        judged("loin.jpg")
        val photo = "photos/${app.history.newestFirst().single().id}.jpg"
        for ((path, mode) in listOf("history.db" to "r", "photos/..%2Fhistory.db" to "r", photo to "w")) {
            assertThrows(FileNotFoundException::class.java) {
                app.contentResolver.openFileDescriptor(Uri.parse("content://${app.packageName}.files/$path"), mode)
            }
        }
    }

    /** Never edit this to suit new code: phones hold such files. */
    @Test
    fun format1Opens() {
        SQLiteDatabase.openOrCreateDatabase(File(app.noBackupFilesDir, "history.db"), null).use {
            it.execSQL(
                "CREATE TABLE entries (id TEXT PRIMARY KEY NOT NULL, time, task, model_sha256, practice, verdict, milliseconds, sold_as, note)",
            )
            it.execSQL(
                """INSERT INTO entries VALUES ('a', '2026-12-31T09:30+08:00', '{"name":"t","en":"T","zh":"任务"}', 'ff', 0,
                '{"outcome":"recognised","candidates":[{"name":"x","en":"X","zh":"甲","probability":0.1},
                {"name":"y","en":"Y","zh":"乙","probability":0.9}]}', 80, 'x', '东门')""",
            )
            it.version = 1
        }
        val entry = app.history.newestFirst().single()
        assertEquals(
            listOf("乙", Match.MISMATCH, "东门", 9),
            listOf(entry.verdict.answer?.label?.zh, entry.match, entry.note, entry.time.hour),
        )
    }

    /** Nor this. */
    @Test
    fun format3Opens() {
        SQLiteDatabase.openOrCreateDatabase(File(app.noBackupFilesDir, "history.db"), null).use {
            it.execSQL(
                "CREATE TABLE records (id TEXT PRIMARY KEY NOT NULL, sample, moment, day, stall, mismatch, sent, json)",
            )
            it.execSQL("CREATE TABLE phone (id, inspector)")
            it.execSQL("INSERT INTO phone VALUES ('p', '王')")
            it.execSQL(
                """INSERT INTO records VALUES ('a', 'a', 0, '2027-01-01', '3', 1, 2, '{"id":"a","sample":"a","phone":"p",
                "time":"2027-01-01T09:30:00+08:00","task":"t","model":"ff","outcome":"recognised","label":"y",
                "probabilities":{"x":0.1,"y":0.9},"sold_as":"x","stall":"3","correction":"_other",
                "changes":[{"time":"2027-01-01T09:31:00+08:00","field":"correction","from":null,"to":"_other"}]}')""",
            )
            it.version = 3
        }
        val entry = app.history.newestFirst().single()
        assertEquals(
            listOf(Match.MISMATCH, "_other", 1, Sent.YES, "王"),
            listOf(
                entry.match,
                entry.correction,
                entry.changes.size,
                app.history.records.sent("a"),
                app.history.phone.inspector,
            ),
        )
    }

    /** Never edit this either. */
    @Test
    fun format2Opens() {
        SQLiteDatabase.openOrCreateDatabase(File(app.noBackupFilesDir, "history.db"), null).use {
            it.execSQL(
                "CREATE TABLE entries (id TEXT PRIMARY KEY NOT NULL, time, task, model_sha256, practice, verdict, milliseconds, sold_as, note, sample)",
            )
            for ((id, first) in mapOf("a" to 0.9, "b" to 0.1)) {
                it.execSQL(
                    """INSERT INTO entries VALUES ('$id', '2026-12-31T09:30+08:00', '{"name":"t","en":"T","zh":"任务"}', 'ff',
                    0, '{"outcome":"recognised","candidates":[{"name":"x","en":"X","zh":"甲","probability":$first},
                    {"name":"y","en":"Y","zh":"乙","probability":${1 - first}}]}', 80, 'x', '', 'a')""",
                )
            }
            it.version = 2
        }
        assertEquals(listOf("x", "y"), app.history.find("a")?.sample?.map { it.answer?.label?.name })
        app.history.photo("a").writeWhole { it.write(fixture("loin.jpg").readBytes()) }
        output("format-2.zip").outputStream().use { app.history.writePack(it, false, output("lines")) }
    }
}
