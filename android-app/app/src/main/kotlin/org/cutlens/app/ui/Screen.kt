package org.cutlens.app.ui

import android.app.Activity
import android.app.AlertDialog
import android.content.ActivityNotFoundException
import android.content.ClipData
import android.content.Intent
import android.net.Uri
import android.view.View
import android.widget.ArrayAdapter
import android.widget.TextView
import org.cutlens.app.R
import org.cutlens.app.app
import org.cutlens.app.problemIn

/** What every screen shares: its frame, the practice mark, and work off the main thread. */
abstract class Screen : Activity() {
    val words by lazy { Words(this) }

    protected fun setScreen(layout: Int, canGoBack: Boolean = true) {
        setContentView(R.layout.screen)
        layoutInflater.inflate(layout, findViewById(R.id.body))
        text(R.id.screen_title).text = title
        findViewById<View>(R.id.back).isShowing = canGoBack
        onClick(R.id.back, ::finish)
    }

    override fun onStart() {
        super.onStart()
        markPracticeModel()
    }

    protected fun markPracticeModel() = inBackground({ app.models.installed().find { it.isActive } }) {
        findViewById<View>(R.id.practice).isShowing = it?.bundle?.manifest?.practice == true
    }

    /** Runs [work] on the worker, then [show] if this screen still exists. A problem is told instead. */
    fun <T> inBackground(work: () -> T, show: (T) -> Unit = {}) = app.worker.execute {
        val error = problemIn {
            val result = work()
            app.onMainThread { if (!isDestroyed) show(result) }
        }
        if (error != null) app.onMainThread { if (!isDestroyed) tell(error.inWords(this)) }
    }

    fun text(id: Int): TextView = findViewById(id)

    fun onClick(id: Int, action: () -> Unit) = findViewById<View>(id).setOnClickListener { action() }

    fun tell(message: String) {
        AlertDialog.Builder(this).setMessage(message).setPositiveButton(android.R.string.ok, null).show()
    }

    fun confirm(question: Int, verb: Int, action: () -> Unit) {
        AlertDialog.Builder(this)
            .setMessage(question)
            .setPositiveButton(verb) { _, _ -> action() }
            .setNegativeButton(android.R.string.cancel, null)
            .show()
    }

    fun choose(title: Int, choices: List<String>, chosen: (Int) -> Unit) {
        val list = ArrayAdapter(this, R.layout.choice, choices)
        AlertDialog.Builder(this).setTitle(title).setAdapter(list) { _, index -> chosen(index) }.show()
    }

    protected fun askAnotherApp(intent: Intent, request: Int) = try {
        startActivityForResult(intent, request)
    } catch (_: ActivityNotFoundException) {
        tell(getString(R.string.no_app_for_this))
    }

    protected fun pickFile(type: String, request: Int) =
        askAnotherApp(Intent(Intent.ACTION_GET_CONTENT).setType(type).addCategory(Intent.CATEGORY_OPENABLE), request)

    /** With a [request], the screen hears when the share sheet has closed. */
    protected fun share(uri: Uri, request: Int = -1) {
        val send = Intent(Intent.ACTION_SEND).setType(contentResolver.getType(uri)).putExtra(Intent.EXTRA_STREAM, uri)
        askAnotherApp(Intent.createChooser(send.granting(uri, Intent.FLAG_GRANT_READ_URI_PERMISSION), null), request)
    }

    /** Hands the file that the user picked to the screen that asks about it. */
    protected fun offer(picked: Intent?, screen: Class<out OfferedFileActivity>) {
        val intent = Intent(Intent.ACTION_VIEW, picked?.data ?: return, this, screen)
        startActivity(intent.addFlags(Intent.FLAG_GRANT_READ_URI_PERMISSION))
    }
}

/** A grant covers an intent's data and clip, but not its extras. */
fun Intent.granting(uri: Uri, flags: Int): Intent = addFlags(flags).apply { clipData = ClipData.newRawUri(null, uri) }

var View.isShowing: Boolean
    get() = visibility == View.VISIBLE
    set(value) {
        visibility = if (value) View.VISIBLE else View.GONE
    }
