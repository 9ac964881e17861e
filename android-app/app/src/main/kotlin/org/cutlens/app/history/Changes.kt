package org.cutlens.app.history

import org.json.JSONArray
import org.json.JSONObject
import java.time.Duration
import java.time.OffsetDateTime

/** What an inspector can change in a record. */
enum class Field(val isTyped: Boolean, val isOfSample: Boolean) {
    INSPECTOR(true, false),
    STALL(true, true),
    NOTE(true, false),
    SOLD_AS(false, true),
    CORRECTION(false, false),
    ;

    val key = name.lowercase()
}

/** Logged in each record of a sample when one of its photos is deleted, with that photo's verdict. */
const val DELETED_PHOTO = "deleted_photo"

private val ONE_TYPING = Duration.ofMinutes(1)

class Change(val json: JSONObject) {
    val time: OffsetDateTime = OffsetDateTime.parse(json.getString("time"))
    val field: String = json.getString("field")
    val from = json.text("from")
    val to = json.text("to")
}

private val LOG_ORDER = compareBy<Change>({ it.time.toInstant() }, { it.field }, { it.to }, { it.from })

/** Letters typed in one go are one change, unless the earlier ones may already have left the phone. */
fun Entry.changed(field: Field, value: String?, mayJoin: Boolean): Entry {
    val joined = changes.lastOrNull()?.takeIf {
        mayJoin && field.isTyped && it.field == field.key && Duration.between(it.time, now()) < ONE_TYPING
    }
    val change = nextChange(field.key, joined?.from ?: json.text(field.key), value)
    return with(field.key to value).withLog(changes - setOfNotNull(joined) + change)
}

/** So that deleting the photo that disagreed can't make the rest of its sample agree. */
fun Entry.remembering(deleted: Entry): Entry {
    val own = nextChange(DELETED_PHOTO, deleted.id, null)
    own.json.put("verdict", JSONObject().putVerdict(deleted.verdict))
    val known = deletions.map { it.from }
    return withLog(changes + deleted.deletions.filter { it.from !in known } + own)
}

val Entry.deletions get() = changes.filter { it.field == DELETED_PHOTO }

/** Both logs, where the latest change wins, and any keys that only [other] has. */
fun Entry.mergedWith(other: Entry): Entry {
    fun fixed(entry: Entry) = with(entry) {
        listOf(time.toInstant(), phone, task.name, modelChecksum, sampleId, verdict.outcome, verdict.reason) +
            listOf(verdict.checks, verdict.evidence, checkRules) +
            verdict.candidates.associate { it.label.name to it.probability.toFloat() }
    }
    require(fixed(this) == fixed(other)) { "$id differs from this phone's" }
    val (photo, input, original) = listOf("photo", "input", "original").map { kind ->
        setOfNotNull(checksum(kind), other.checksum(kind)).also { require(it.size < 2) { "$id: $kind" } }.firstOrNull()
    }
    val log = (changes + other.changes).distinctBy { listOf(it.time.toInstant(), it.field, it.from, it.to) }
    val latest = log.sortedWith(LOG_ORDER).associate { it.field to it.to }
    val added = other.json.keys().asSequence().filterNot(json::has).map { it to other.json.get(it) }
    val edited = Field.entries.filter { it.key in latest }.map { it.key to latest[it.key] }
    val isSame = log.size == changes.size && listOf(photo, input) == listOf(checksum("photo"), checksum("input"))
    if (isSame && other.json.keys().asSequence().all(json::has)) return this
    return with(
        *(added.toList() + edited + ("sha256" to checksums(photo, input, original))).toTypedArray(),
    ).withLog(log)
}

/** Whether each value is the one that its last change gave it. */
fun Entry.followsItsLog(): Boolean {
    val latest = changes.sortedWith(LOG_ORDER).associate { it.field to it.to.orEmpty() }
    return Field.entries.all { it.key !in latest || latest[it.key] == json.text(it.key).orEmpty() }
}

private fun Entry.withLog(log: List<Change>) = with("changes" to JSONArray(log.sortedWith(LOG_ORDER).map { it.json }))

/** After every earlier change, even if this phone's clock is behind the one that made them. */
private fun Entry.nextChange(field: String, from: String?, to: String?): Change {
    val time = (changes.map { it.time.plusNanos(1_000_000) } + now()).maxBy { it.toInstant() }
    val json = JSONObject().put("time", time.toRfc3339()).put("field", field)
    return Change(json.put("from", from ?: JSONObject.NULL).put("to", to ?: JSONObject.NULL))
}
