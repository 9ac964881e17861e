package org.cutlens.app

import android.app.Activity
import android.graphics.Bitmap
import android.graphics.Color
import android.graphics.drawable.BitmapDrawable
import android.os.Bundle
import android.view.View
import android.widget.ImageView
import org.cutlens.app.bundle.Fit
import org.cutlens.app.model.HeatMap
import org.cutlens.app.ui.MainActivity
import org.cutlens.app.ui.withHeatMap
import org.junit.Assert.assertEquals
import org.junit.Assert.assertNull
import org.junit.Assert.assertTrue
import org.junit.Test
import org.robolectric.Robolectric
import org.robolectric.RuntimeEnvironment
import org.robolectric.Shadows.shadowOf

class InspectionTest : AppTest() {
    @Test
    fun aPhotoFromTheCameraGetsAVerdictAndARecord() {
        val main = launch<MainActivity>().get()
        assertEquals("Mutton cuts", main.shown(R.id.screen_title))
        shadowOf(main).receiveResult(main.shoot("hind shank.jpg"), Activity.RESULT_OK, null)
        settle()
        assertEquals("Hind shank", main.shown(R.id.headline))
        assertTrue(Regex("Confidence \\d+%\nRunners-up: .+%").matches(main.shown(R.id.explanation).orEmpty()))
        assertTrue(app.history.photo(app.history.newestFirst().single().id).length() > 0)
        assertEquals(emptyList<Any>(), app.inspector.inbox.waiting())
    }

    @Test
    fun theHeatMapIsStoredAndCanBeLifted() {
        val main = judged("loin.jpg").get()
        fun photo() = (main.findViewById<ImageView>(R.id.photo).drawable as BitmapDrawable).bitmap
        val tinted = photo()
        main.tap(R.id.show_heat)
        assertTrue(!tinted.sameAs(photo()))
        assertEquals(1.0, app.history.newestFirst().single().verdict.heatMap?.shares?.max())
    }

    @Test
    fun heatLiesOnTheSquareThatTheModelSaw() {
        val wide = Bitmap.createBitmap(300, 100, Bitmap.Config.ARGB_8888).apply { eraseColor(Color.BLACK) }
        fun tintedAt(fit: Fit) = wide.withHeatMap(HeatMap(2, listOf(0.0, 1.0, 0.0, 0.0), fit)).let { tinted ->
            listOf(10 to 5, 190 to 5, 290 to 5, 190 to 95).map { (x, y) -> Color.blue(tinted.getPixel(x, y)) > 90 }
        }
        assertEquals(listOf(false, true, false, false), tintedAt(Fit.CROP))
        assertEquals(listOf(false, true, true, false), tintedAt(Fit.PAD))
    }

    @Test
    fun aCancelledCameraLeavesNoRecord() {
        val main = launch<MainActivity>().get()
        shadowOf(main).receiveResult(main.shoot("loin.jpg"), Activity.RESULT_CANCELED, null)
        launch<MainActivity>()
        assertEquals(0, app.history.newestFirst().size)
    }

    @Test
    fun soldAsShowsMatchOrMismatchAndDoesNotCarryOver() {
        val main = judged("loin.jpg").get()
        main.chooseSoldAs(0)
        assertEquals("Match", main.shown(R.id.match))
        main.chooseSoldAs(1)
        assertEquals("Mismatch", main.shown(R.id.match))
        main.text(R.id.note).text = "stall 4"
        main.pick("fore shank.jpg")
        assertNull(main.shown(R.id.match))
        assertEquals(
            listOf(null to "", "fore shank" to "stall 4"),
            app.history.newestFirst().map {
                it.soldAs?.name to
                    it.note
            },
        )
    }

    @Test
    fun aRefusalNamesNoLabelAndIsNeverAMatch() {
        for ((bundle, advice) in mapOf(
            "unsure" to "different side",
            "unfamiliar" to "right model",
            "retake" to "too dark",
        )) {
            import("$bundle.cutlens")
            val main = judged("loin.jpg").get()
            val card = listOf(R.id.kicker, R.id.headline, R.id.explanation).joinToString { main.shown(it).orEmpty() }
            assertTrue(card, card.startsWith("No answer") && advice in card && "Loin" !in card && "%" !in card)
            main.chooseSoldAs(0)
            assertEquals("Not checked", main.shown(R.id.match))
        }
    }

    @Test
    fun aDamagedPhotoIsNotJudgedAndHidesTheLastVerdict() {
        val jpegs = listOf("truncated.jpg", "cut-then-closed.jpg", "cut-progressive.jpg", "empty.jpg")
        for (photo in jpegs + listOf("truncated.png", "truncated.webp", "mutton.cutlens")) {
            val main = judged("loin.jpg").get().apply { pick(photo) }
            assertTrue(photo, "damaged" in main.shown(R.id.status).orEmpty())
            assertNull(main.shown(R.id.headline))
        }
        assertEquals(7, app.history.newestFirst().size)
    }

    @Test
    fun rotationLosesNothing() {
        val screen = judged("loin.jpg")
        screen.get().chooseSoldAs(2)
        screen.get().text(R.id.note).text = "东门 3 号"
        RuntimeEnvironment.setQualifiers("+land")
        val turned = screen.recreate().get()
        settle()
        assertEquals(
            listOf("Loin", "Mismatch", "东门 3 号"),
            listOf(R.id.headline, R.id.match, R.id.note).map {
                turned.shown(it)
            },
        )
        assertEquals(1, app.history.newestFirst().size)
    }

    @Test
    fun aVerdictOnScreenOutlivesTheProcess() {
        val saved = Bundle()
        judged("loin.jpg").apply { get().chooseSoldAs(0) }.pause().stop().saveInstanceState(saved).destroy()
        killProcess()
        val main = Robolectric.buildActivity(MainActivity::class.java).setup(saved).get()
        settle()
        assertEquals(listOf("Loin", "Match"), listOf(R.id.headline, R.id.match).map { main.shown(it) })
    }

    @Test
    fun thePhotoSurvivesADeathWhileTheCameraIsOpen() {
        val saved = Bundle()
        judged("loin.jpg").apply { get().shoot("fore shank.jpg") }.pause().stop().saveInstanceState(saved).destroy()
        killProcess()
        val screen = Robolectric.buildActivity(
            MainActivity::class.java,
        ).create(saved).start().restoreInstanceState(saved)
        shadowOf(screen.get()).callOnActivityResult(1, Activity.RESULT_OK, null)
        val main = screen.resume().visible().get()
        settle()
        assertEquals("Fore shank", main.shown(R.id.headline))
        assertEquals(2, app.history.newestFirst().size)
    }

    @Test
    fun thePhotoSurvivesEvenIfTheCamerasResultIsLost() {
        launch<MainActivity>().apply { get().shoot("fore shank.jpg") }.pause().stop().destroy()
        killProcess()
        assertEquals("Fore shank", launch<MainActivity>().get().shown(R.id.headline))
    }

    @Test
    fun aRecordDeletedElsewhereLeavesTheScreen() {
        val screen = judged("loin.jpg").pause().stop()
        app.history.delete(app.history.newestFirst().single().id)
        val main = screen.restart().resume().get()
        settle()
        assertEquals(View.GONE, main.findViewById<View>(R.id.entry).visibility)
    }
}
