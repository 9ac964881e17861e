package org.cutlens.app.history

import android.content.Context
import android.graphics.Bitmap
import org.cutlens.app.photo.Picture
import org.cutlens.app.sha256
import org.cutlens.app.share.SharedFiles
import org.cutlens.app.writeWhole
import java.io.Closeable
import java.io.File
import java.io.IOException

private const val JPEG_QUALITY = 88

/** A record's two pictures. [key] names each among its checksums. */
enum class Kept(val key: String, val folder: String, val suffix: String, val format: Bitmap.CompressFormat) {
    PHOTO("photo", SharedFiles.PHOTOS, "jpg", Bitmap.CompressFormat.JPEG),
    INPUT("input", "inputs", "png", Bitmap.CompressFormat.PNG),
    ;

    /** In a pack, and in the app's own folder. */
    fun path(id: String) = "$folder/$id.$suffix"
}

/** The inspections, with their pictures. For the worker thread only. */
class History(private val context: Context) : Closeable {
    private val database = Database(context)
    val records get() = Records(database.writableDatabase)
    val phone get() = Phone(database.writableDatabase)

    override fun close() = database.close()

    fun <T> atomically(work: () -> T): T = database.writableDatabase.atomically(work)

    fun find(id: String): Entry? = records.find(id)

    fun newestFirst(filter: Filter = Filter(), most: Int = -1): List<Entry> =
        buildList { records.eachNewestFirst(filter, most, ::add) }

    /** The pictures first, so that a record is whole once it exists. */
    fun add(entry: Entry, photo: Picture, input: Picture, original: File) {
        val sums = checksums(save(Kept.PHOTO, entry.id, photo), save(Kept.INPUT, entry.id, input), original.sha256())
        records.put(entry.with("sha256" to sums), Sent.NO)
    }

    fun change(id: String, field: Field, value: String?) = atomically {
        val own = listOfNotNull(find(id))
        for (entry in if (field.isOfSample) own.flatMap { records.ofSample(it.sampleId) } else own) {
            if (entry.json.text(field.key) == value) continue
            records.put(entry.changed(field, value, mayJoin = records.sent(entry.id) == Sent.NO), Sent.NO)
        }
    }

    fun delete(id: String) {
        val deleted = find(id) ?: return
        // The pictures first: a record without them can still be seen and deleted, but not the reverse.
        for (kind in Kept.entries) file(kind, id).delete()
        atomically {
            records.remove(id)
            for (entry in records.ofSample(deleted.sampleId)) records.put(entry.remembering(deleted), Sent.NO)
        }
    }

    fun file(kind: Kept, id: String) = File(context.noBackupFilesDir, kind.path(id))

    fun photo(id: String) = file(Kept.PHOTO, id)

    /** Encoded afresh from pixels, so it holds no GPS position or other metadata. Gives its checksum. */
    fun save(kind: Kept, id: String, picture: Picture): String = file(kind, id).run {
        val bitmap = picture.toBitmap().apply { setHasAlpha(false) }
        writeWhole { if (!bitmap.compress(kind.format, JPEG_QUALITY, it)) throw IOException(name) }
        sha256()
    }
}
