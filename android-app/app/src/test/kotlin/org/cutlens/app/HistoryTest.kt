package org.cutlens.app

import android.app.Activity
import android.content.Intent
import android.database.sqlite.SQLiteDatabase
import android.media.ExifInterface
import android.net.Uri
import android.os.ParcelFileDescriptor
import android.widget.ListView
import org.cutlens.app.history.Match
import org.cutlens.app.share.SharedFiles
import org.cutlens.app.ui.EntryActivity
import org.cutlens.app.ui.HistoryActivity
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
    private fun Activity.sharedBytes(): ByteArray {
        val send = shadowOf(this).nextStartedActivity.getParcelableExtra(Intent.EXTRA_INTENT, Intent::class.java)
        val uri = checkNotNull(send?.getParcelableExtra(Intent.EXTRA_STREAM, Uri::class.java))
        return ParcelFileDescriptor.AutoCloseInputStream(contentResolver.openFileDescriptor(uri, "r")).use {
            it.readBytes()
        }
    }

    private fun openNewest(): EntryActivity {
        val history = launch<HistoryActivity>().get()
        shadowOf(history.findViewById<ListView>(R.id.entries)).performItemClick(0)
        return launch<EntryActivity>(shadowOf(history).nextStartedActivity).get()
    }

    @Test
    fun theCsvKeepsChineseAndRunsNoFormula() {
        RuntimeEnvironment.setQualifiers("+zh-rCN")
        judged("loin.jpg").get().apply { chooseSoldAs(2) }.text(R.id.note).text = "=HYPERLINK(\"x\"),东门\n3号"
        val csv = launch<HistoryActivity>().get().apply { tap(R.id.share_csv) }.sharedBytes().decodeToString()
        assertTrue(csv, csv.startsWith("\uFEFF\"时间\","))
        assertTrue(csv, "\"羊后腿\",\"不相符\",\"'=HYPERLINK(\"\"x\"\"),东门\n3号\"" in csv)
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
        val shared = openNewest().apply { tap(R.id.share_photo) }.sharedBytes()
        assertTrue(shared.size > 1000)
        assertFalse("Exif" in shared.toString(Charsets.ISO_8859_1))
    }

    @Test
    fun deletingRemovesOneRecordAndItsPhoto() {
        judged("loin.jpg").get().pick("fore shank.jpg")
        openNewest().tap(R.id.delete)
        agree()
        assertEquals("loin", app.history.newestFirst().single().verdict.answer?.label?.name)
        assertEquals(1, SharedFiles.folder(app, SharedFiles.PHOTOS).list()?.size)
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
    }
}
