package org.cutlens.app

import android.content.Context
import android.net.Uri
import org.cutlens.app.photo.MAX_PHOTO_BYTES
import org.cutlens.app.share.SharedFiles
import java.io.File
import java.util.UUID

/** Photos that are not yet in the history. They wait on disk, because Android may kill the app at any step. */
class Inbox(private val context: Context) {
    private val folder = File(context.noBackupFilesDir, "inbox")
    private val cameraFolder = SharedFiles.folder(context, SharedFiles.CAMERA)

    /** Oldest first. A file's name becomes its entry's id. */
    fun waiting(): List<File> {
        val (partial, whole) = folder.listFiles().orEmpty().partition { it.name.endsWith(PARTIAL_SUFFIX) }
        partial.forEach(File::delete)
        return whole.sortedBy(File::lastModified)
    }

    fun newCameraTarget(): Uri = SharedFiles.uri(context, SharedFiles.CAMERA, "${UUID.randomUUID()}.jpg")

    /** Says whether the camera had left a photo. */
    fun collectFromCamera(): Boolean {
        val photos = cameraFolder.listFiles().orEmpty().filter { it.length() > 0 }
        for (photo in photos) photo.moveTo(File(folder, photo.nameWithoutExtension))
        return photos.isNotEmpty()
    }

    fun discardFromCamera() {
        cameraFolder.deleteRecursively()
    }

    fun copyFrom(uri: Uri) = context.openOffered(uri).use { source ->
        File(folder, UUID.randomUUID().toString()).writeWhole {
            source.copyAtMost(it, MAX_PHOTO_BYTES, Problem.PHOTO_TOO_LARGE)
        }
    }
}
