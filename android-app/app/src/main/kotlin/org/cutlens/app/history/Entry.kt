package org.cutlens.app.history

import org.cutlens.app.bundle.Manifest
import org.cutlens.app.bundle.Names
import org.cutlens.app.bundle.checkRules
import org.cutlens.app.bundle.objects
import org.cutlens.app.bundle.orNull
import org.cutlens.app.model.Verdict
import org.cutlens.app.model.judgeSample
import org.json.JSONObject
import java.time.OffsetDateTime
import java.time.format.DateTimeFormatter

/** The correction for goods that have none of the task's labels. */
const val OTHER = "_other"

enum class Match { NOT_ASKED, MATCH, MISMATCH, CANNOT_TELL }

/**
 * One inspection: a view of its record, as docs/pack.md describes it. It carries its own names, so it reads the same
 * after its model is removed. [json] is never changed in place.
 */
class Entry(val json: JSONObject, wholeSample: List<Verdict>? = null) {
    val id: String = json.getString("id")
    val time: OffsetDateTime = OffsetDateTime.parse(json.getString("time"))
    val task = json.optJSONObject("task_names")?.let(Names::from) ?: Names.plain(json.getString("task"))
    val labels = json.optJSONArray("labels")?.objects()?.map(Names::from)
        ?: json.getJSONObject("probabilities").keys().asSequence().map(Names::plain).toList()
    val modelChecksum: String = json.getString("model")
    val modelId = json.text("model_id")
    val modelDate = json.text("model_date")?.let(OffsetDateTime::parse)
    val practice = json.optBoolean("practice")
    val milliseconds = json.orNull("milliseconds", json::getLong)
    val phone = json.text("phone").orEmpty()
    val verdict = json.toVerdict(labels)
    val checkRules = json.checkRules(labels)
    val changes = json.optJSONArray("changes")?.objects().orEmpty().map(::Change)
    val soldAs = json.text(Field.SOLD_AS.key)?.let(::label)

    /** The name of a label, or [OTHER]. */
    val correction = json.text(Field.CORRECTION.key)?.also { if (it != OTHER) label(it) }
    val inspector = json.text(Field.INSPECTOR.key).orEmpty()
    val stall = json.text(Field.STALL.key).orEmpty()
    val note = json.text(Field.NOTE.key).orEmpty()

    /** The id of the sample's first photo. */
    val sampleId = json.text("sample") ?: id

    /** The verdicts of all the sample's photos, oldest first, and then of any that were deleted. */
    val sample = wholeSample ?: listOf(verdict)

    /** What counts: the photo's own verdict, or its sample's. */
    val conclusion: Verdict by lazy { if (sample.size > 1) judgeSample(sample, checkRules) else verdict }

    val match: Match
        get() = soldAs?.let { Match.valueOf(conclusion.checks.getValue(it.name).name) } ?: Match.NOT_ASKED

    /** By the model or by the inspector. */
    val isNotAsSold: Boolean
        get() = match == Match.MISMATCH || (soldAs != null && correction != null && correction != soldAs.name)

    fun label(name: String): Names = labels.first { it.name == name }

    /** Of the photo, the input or the original. */
    fun checksum(kind: String): String? = json.optJSONObject("sha256")?.text(kind)

    /** Only one model's verdicts can be joined. */
    fun isBy(model: Manifest) = modelChecksum == model.modelChecksum && task == model.task && labels == model.labels

    fun with(vararg values: Pair<String, Any?>): Entry {
        val copy = JSONObject(json, json.keys().asSequence().toList().toTypedArray())
        for ((key, value) in values) copy.put(key, value ?: JSONObject.NULL)
        return Entry(copy, sample)
    }

    fun joining(earlier: Entry): Entry {
        val shared = listOf("sample", Field.SOLD_AS.key, Field.STALL.key, Field.NOTE.key)
        return Entry(with(*shared.map { it to earlier.json.text(it) }.toTypedArray()).json, earlier.sample + verdict)
    }
}

fun JSONObject.text(key: String): String? = orNull(key, ::getString)

/** With its seconds, which RFC 3339 needs and toString leaves out when they are zero. */
fun OffsetDateTime.toRfc3339(): String = DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(this)
