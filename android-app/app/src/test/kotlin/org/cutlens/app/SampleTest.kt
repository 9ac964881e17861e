package org.cutlens.app

import android.app.Activity
import org.cutlens.app.bundle.Manifest
import org.cutlens.app.bundle.Names
import org.cutlens.app.bundle.checkRules
import org.cutlens.app.bundle.doubles
import org.cutlens.app.bundle.objects
import org.cutlens.app.bundle.orNull
import org.cutlens.app.history.Match
import org.cutlens.app.history.toVerdict
import org.cutlens.app.model.decide
import org.cutlens.app.model.judgeSample
import org.cutlens.app.ui.MainActivity
import org.json.JSONArray
import org.json.JSONObject
import org.junit.Assert.assertEquals
import org.junit.Assert.assertNull
import org.junit.Assert.assertTrue
import org.junit.Test
import org.robolectric.Shadows.shadowOf
import java.util.zip.ZipFile

class SampleTest : AppTest() {
    @Test
    fun photosThatAgreeGiveOneAnswerAndShareWhatTheyAreSoldAs() {
        val main = judged("loin.jpg").get().apply { chooseSoldAs(0) }
        assertNull(main.shown(R.id.sample))
        main.pick("loin.jpg", R.id.pick_for_sample)
        shadowOf(main).receiveResult(main.shoot("loin.jpg", R.id.take_for_sample), Activity.RESULT_OK, null)
        settle()
        assertEquals(
            listOf("Loin", "Match", "Sample of 3 photos: Loin · Loin · Loin"),
            listOf(R.id.headline, R.id.match, R.id.sample).map { main.shown(it) },
        )
        main.chooseSoldAs(1)
        assertEquals(List(3) { Match.MISMATCH }, app.history.newestFirst().map { it.match })
    }

    @Test
    fun photosThatDisagreeGiveNoAnswerInAnyOfTheirRecords() {
        val main = judged("loin.jpg").get().apply { chooseSoldAs(0) }
        main.pick("fore shank.jpg", R.id.pick_for_sample)
        assertEquals("Not sure", main.shown(R.id.headline))
        assertTrue("disagree" in main.shown(R.id.explanation).orEmpty())
        val entries = app.history.newestFirst()
        assertEquals(List(2) { Match.CANNOT_TELL }, entries.map { it.match })
        assertEquals(2, sharedCsv().lines().count { it.endsWith("${entries[1].id}\",\"unsure\"") })
    }

    @Test
    fun deletingThePhotoThatDisagreedGivesNoMatch() {
        val main = judged("loin.jpg").get().apply { chooseSoldAs(0) }
        main.pick("fore shank.jpg", R.id.pick_for_sample)
        app.history.delete(app.history.newestFirst().first().id)
        assertEquals(Match.CANNOT_TELL, app.history.newestFirst().single().match)
        main.pick("loin.jpg", R.id.pick_for_sample)
        // Nor does deleting the record that first remembered it.
        app.history.delete(app.history.newestFirst().last().id)
        assertEquals(Match.CANNOT_TELL to 3, app.history.newestFirst().single().run { match to sample.size })
    }

    @Test
    fun anOrdinaryPhotoStartsAnew() {
        val main = judged("loin.jpg").get()
        shadowOf(main).receiveResult(main.shoot("loin.jpg", R.id.take_for_sample), Activity.RESULT_CANCELED, null)
        main.pick("fore shank.jpg")
        assertEquals("Fore shank", main.shown(R.id.headline))
        assertEquals(listOf(1, 1), app.history.newestFirst().map { it.sample.size })
    }

    @Test
    fun aPhotoJoinsItsSampleAfterADeathWhileTheCameraIsOpen() {
        judged("loin.jpg").apply { get().shoot("loin.jpg", R.id.take_for_sample) }.pause().stop().destroy()
        killProcess()
        assertEquals("Sample of 2 photos: Loin · Loin", launch<MainActivity>().get().shown(R.id.sample))
    }

    @Test
    fun anotherModelCannotAddToASample() {
        val screen = judged("loin.jpg").pause().stop()
        import("practice.cutlens")
        val main = screen.restart().resume().get()
        settle()
        assertEquals(listOf("Loin", null), listOf(R.id.headline, R.id.pick_for_sample).map { main.shown(it) })
    }

    @Test
    fun aPhotoWithNoAnswerCanStillRefuteAClaimAndTheRecordKeepsThat() {
        val main = judged("loin.jpg").get()
        import("unsure-but-refuting.cutlens")
        main.pick("loin.jpg")
        main.chooseSoldAs(1)
        assertEquals(listOf("Not sure", "Mismatch"), listOf(R.id.headline, R.id.match).map { main.shown(it) })
        killProcess()
        assertEquals(Match.MISMATCH, app.history.newestFirst().first().match)
    }

    @Test
    fun theRuleGivesTheSharedVectors() {
        val mutton = ZipFile(fixture("mutton.cutlens")).use {
            JSONObject(it.getInputStream(it.getEntry("manifest.json")).reader().readText())
        }
        mutton.put("labels", JSONArray(LABELS.map(Names::toJson)))
        for (kind in listOf("with check rules", "without")) {
            val vectors = JSONObject(fixture("samples.json").readText()).getJSONObject(kind)
            for (key in listOf("thresholds", "check_rules")) mutton.put(key, vectors.get(key))
            val manifest = Manifest.parse("$mutton")
            fun verdictOf(name: String) = vectors.getJSONObject("outputs").getJSONObject(name).run {
                val outputs = keys().asSequence().associateWith { getJSONArray(it).doubles().map(Double::toFloat) }
                decide(manifest, outputs.mapValues { it.value.toFloatArray() })
            }
            val samples = vectors.getJSONArray("samples").objects()
            assertTrue(samples.isNotEmpty())
            for (sample in samples) {
                val photos = sample.getJSONArray("photos").run { List(length()) { verdictOf(getString(it)) } }
                val joint = photos.singleOrNull() ?: judgeSample(photos, manifest.checkRules)
                assertEquals(
                    sample.toString(),
                    listOf("outcome", "reason", "label").map { sample.orNull(it, sample::getString) },
                    listOf(joint.outcome.name.lowercase(), joint.reason, joint.answer?.label?.name),
                )
                assertEquals("$sample", sample.getJSONArray("checks"), JSONArray(joint.checks.values.map { it.key }))
                assertEquals("$sample", sample.getDouble("confidence"), joint.ranking[0].probability, 1e-6)
            }
        }
    }

    @Test
    fun theRuleIsPythonsOnRandomSamples() {
        val samples = JSONArray(fixture("random-samples.json").readText()).objects()
        assertTrue(samples.isNotEmpty())
        for (sample in samples) {
            val expected = sample.toVerdict(LABELS)
            val photos = sample.getJSONArray("photos").objects().map { it.toVerdict(LABELS) }
            val joint = judgeSample(photos, sample.checkRules(LABELS))
            assertEquals(
                sample.toString(),
                listOf(expected.outcome, expected.reason, expected.answer?.label, expected.checks),
                listOf(joint.outcome, joint.reason, joint.answer?.label, joint.checks),
            )
            assertEquals(expected.ranking[0].probability, joint.ranking[0].probability, 1e-9)
        }
    }
}

private val LABELS = listOf("a", "b", "c").map(Names::plain)
