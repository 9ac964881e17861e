package org.cutlens.app.ui

import android.content.Intent
import android.net.Uri
import android.os.Bundle
import org.cutlens.app.ProblemException
import org.cutlens.app.R
import org.cutlens.app.app
import org.cutlens.app.bundle.Names
import org.cutlens.app.openOffered
import org.cutlens.app.problemIn

/** Any app can open this screen, so nothing is read until the user agrees. */
class ImportActivity : Screen() {
    /** Written by the worker, and carried over a rotation. */
    private class Attempt {
        @Volatile var task: Names? = null

        @Volatile var error: ProblemException? = null
    }

    private var attempt: Attempt? = null

    override fun onCreate(saved: Bundle?) {
        super.onCreate(saved)
        setScreen(R.layout.import_model)
        @Suppress("DEPRECATION")
        val uri = intent.data ?: intent.extras?.get(Intent.EXTRA_STREAM) as? Uri ?: return finish()
        attempt = lastNonConfigurationInstance as? Attempt
        attempt?.let(::follow)
        onClick(R.id.confirm_import) { if (attempt == null) import(uri) else leave() }
    }

    override fun onRetainNonConfigurationInstance(): Any? = attempt

    private fun import(uri: Uri) {
        val started = Attempt().also { attempt = it }
        app.worker.execute {
            // So that the first start, if it comes later, doesn't replace this model with a built-in one.
            problemIn(app.models::installBuiltIn)
            started.error = problemIn { started.task = openOffered(uri).use(app.models::import).manifest.task }
        }
        follow(started)
    }

    private fun follow(started: Attempt) {
        val button = text(R.id.confirm_import).apply { isEnabled = false }
        text(R.id.status).setText(R.string.checking_model)
        // The worker runs in order, so this returns once the import has ended.
        inBackground({ started.task }) { task ->
            text(R.id.status).text = when (task) {
                null -> getString(R.string.import_failed, started.error?.inWords(this))
                else -> getString(R.string.import_done, words.name(task))
            }
            button.setText(R.string.done)
            button.isEnabled = true
        }
        markPracticeModel()
    }

    private fun leave() {
        val flags = Intent.FLAG_ACTIVITY_NEW_TASK or Intent.FLAG_ACTIVITY_CLEAR_TOP or Intent.FLAG_ACTIVITY_SINGLE_TOP
        if (attempt?.task != null) startActivity(Intent(this, MainActivity::class.java).addFlags(flags))
        finish()
    }
}
