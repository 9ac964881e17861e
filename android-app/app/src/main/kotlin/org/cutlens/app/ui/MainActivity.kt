package org.cutlens.app.ui

import android.content.Intent
import android.os.Bundle
import android.provider.MediaStore
import android.view.View
import org.cutlens.app.Inspection
import org.cutlens.app.R
import org.cutlens.app.app

private const val CAMERA_REQUEST = 1
private const val PICK_REQUEST = 2
private const val ENTRY_ID = "entry"
private const val PICKING_FOR = "picking for"

/** Take or pick a photo, and see its verdict. */
class MainActivity : Screen() {
    private val inspector get() = app.inspector
    private val render = ::showState
    private lateinit var panel: EntryPanel
    private var restoredEntryId: String? = null
    private var pickingForSample: String? = null
    private val sampleId get() = (inspector.state as? Inspection.Judged)?.entry?.sampleId

    private val entryId: String?
        get() = when (val state = inspector.state) {
            is Inspection.Judged -> state.entry.id
            Inspection.Idle -> restoredEntryId
            else -> null
        }

    override fun onCreate(saved: Bundle?) {
        super.onCreate(saved)
        setScreen(R.layout.main, canGoBack = false)
        panel = EntryPanel(this)
        restoredEntryId = saved?.getString(ENTRY_ID)
        pickingForSample = saved?.getString(PICKING_FOR)
        if (saved == null) inspector.recoverCameraPhoto()
        inBackground({ app.history.phone.inspector }) { if (it == null) askForInspector(null) }
        onClick(R.id.take_photo) { openCamera(null) }
        onClick(R.id.pick_photo) { openGallery(null) }
        onClick(R.id.take_for_sample) { openCamera(sampleId) }
        onClick(R.id.pick_for_sample) { openGallery(sampleId) }
        onClick(R.id.open_history) { startActivity(Intent(this, HistoryActivity::class.java)) }
        onClick(R.id.open_models) { startActivity(Intent(this, ModelsActivity::class.java)) }
    }

    override fun onStart() {
        inspector.observer = render
        showState()
        // First, so that the practice mark sees a built-in model on the very first start.
        inspector.refresh(entryId)
        super.onStart()
    }

    override fun onStop() {
        super.onStop()
        if (inspector.observer === render) inspector.observer = null
    }

    override fun onSaveInstanceState(saved: Bundle) {
        super.onSaveInstanceState(saved)
        saved.putString(ENTRY_ID, entryId)
        saved.putString(PICKING_FOR, pickingForSample)
    }

    override fun onActivityResult(request: Int, result: Int, data: Intent?) {
        when {
            request == CAMERA_REQUEST && result == RESULT_OK -> inspector.judgeCameraPhoto()

            request == CAMERA_REQUEST -> inspector.discardCameraPhoto()

            request == PICK_REQUEST && result == RESULT_OK -> data?.data?.let {
                inspector.judgePickedPhoto(it, pickingForSample)
            }
        }
    }

    private fun openGallery(forSample: String?) {
        pickingForSample = forSample
        pickFile("image/*", PICK_REQUEST)
    }

    private fun openCamera(forSample: String?) {
        val target = inspector.inbox.newCameraTarget(forSample)
        val access = Intent.FLAG_GRANT_READ_URI_PERMISSION or Intent.FLAG_GRANT_WRITE_URI_PERMISSION
        val intent = Intent(MediaStore.ACTION_IMAGE_CAPTURE).putExtra(MediaStore.EXTRA_OUTPUT, target)
        askAnotherApp(intent.granting(target, access), CAMERA_REQUEST)
    }

    private fun showState() {
        val state = inspector.state
        val model = inspector.model
        text(R.id.screen_title).text = model?.let { words.name(it.task) } ?: title
        for (id in listOf(R.id.take_photo, R.id.pick_photo)) {
            text(id).isEnabled = model != null && state != Inspection.Working
        }
        findViewById<View>(R.id.entry).isShowing = state is Inspection.Judged
        findViewById<View>(R.id.add_to_sample).isShowing =
            state is Inspection.Judged && model != null && state.entry.isBy(model)
        text(R.id.status).isShowing = state !is Inspection.Judged
        when (state) {
            is Inspection.Judged -> panel.show(state.entry, state.picture)
            is Inspection.Failed -> text(R.id.status).text = state.error.inWords(this)
            Inspection.Working -> text(R.id.status).setText(R.string.working)
            Inspection.Idle -> text(R.id.status).setText(if (model == null) R.string.working else R.string.how_to)
        }
    }
}
