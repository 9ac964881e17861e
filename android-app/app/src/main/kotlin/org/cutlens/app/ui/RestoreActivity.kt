package org.cutlens.app.ui

import org.cutlens.app.R
import org.cutlens.app.app
import org.cutlens.app.pack.restorePack
import java.io.File
import java.io.InputStream

class RestoreActivity : OfferedFileActivity(R.string.restore_question, R.string.restore, R.string.restore_failed) {
    override fun take(file: InputStream, insisted: Boolean): String {
        val (added, updated, unchanged) = app.history.restorePack(file, File(noBackupFilesDir, "pack-staging"))
        return getString(R.string.restore_done, added, updated, unchanged)
    }
}
