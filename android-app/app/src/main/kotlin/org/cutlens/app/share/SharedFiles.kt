package org.cutlens.app.share

import android.content.Context
import android.database.Cursor
import android.database.MatrixCursor
import android.net.Uri
import android.os.ParcelFileDescriptor
import android.provider.OpenableColumns
import java.io.File
import java.io.FileNotFoundException

/** The single files that other apps are granted: the camera's target, a record's photo, the CSV and a pack. */
class SharedFiles : FileOnlyProvider() {
    override fun getType(uri: Uri) = TYPES[uri.path.orEmpty().substringAfterLast('.')]

    override fun query(
        uri: Uri,
        columns: Array<String>?,
        where: String?,
        values: Array<String>?,
        order: String?,
    ): Cursor {
        val file = fileOf(uri)
        val facts = mapOf<String, Any>(OpenableColumns.DISPLAY_NAME to file.name, OpenableColumns.SIZE to file.length())
        val known = facts.filterKeys { columns == null || it in columns }
        return MatrixCursor(known.keys.toTypedArray()).apply { addRow(known.values) }
    }

    override fun openFile(uri: Uri, mode: String): ParcelFileDescriptor {
        val file = fileOf(uri)
        if (mode != "r") {
            if (uri.pathSegments[0] != CAMERA) throw FileNotFoundException("read-only: $uri")
            file.parentFile?.mkdirs()
        }
        return ParcelFileDescriptor.open(file, ParcelFileDescriptor.parseMode(mode))
    }

    private fun fileOf(uri: Uri): File {
        val segments = uri.pathSegments
        if (segments.size != 2 || segments[0] !in KINDS || !FILE_NAME.matches(segments[1])) {
            throw FileNotFoundException(uri.toString())
        }
        return File(folder(checkNotNull(context), segments[0]), segments[1])
    }

    companion object {
        const val CAMERA = "camera"
        const val PHOTOS = "photos"
        const val EXPORTS = "exports"
        private val KINDS = setOf(CAMERA, PHOTOS, EXPORTS)
        private val FILE_NAME = Regex("""[\w-]+\.(jpg|csv|zip)""")
        private val TYPES = mapOf("jpg" to "image/jpeg", "csv" to "text/csv", "zip" to "application/zip")

        fun folder(context: Context, kind: String) = File(context.noBackupFilesDir, kind)

        fun uri(context: Context, kind: String, name: String): Uri = Uri.Builder().scheme(
            "content",
        ).authority("${context.packageName}.files").appendPath(kind).appendPath(name).build()
    }
}
