package org.cutlens.app

import android.net.Uri
import org.cutlens.app.bundle.Manifest
import org.cutlens.app.history.Entry
import org.cutlens.app.history.Kept
import org.cutlens.app.history.entryOf
import org.cutlens.app.photo.Picture
import org.cutlens.app.photo.decodeUpright
import org.cutlens.app.photo.squareOf
import java.io.File

private const val KEPT_PHOTO_MIN_SIDE = 720

sealed interface Inspection {
    data object Idle : Inspection

    data object Working : Inspection

    /** [picture] is at hand just after judging, before the history's copy is written. */
    data class Judged(val entry: Entry, val picture: Picture? = null) : Inspection

    data class Failed(val error: ProblemException) : Inspection
}

/** The main screen's state and actions. Call it on the main thread; it works on the worker. */
class Inspector(private val app: CutlensApplication) {
    val inbox = Inbox(app)
    var observer: (() -> Unit)? = null

    var state: Inspection = Inspection.Idle
        private set
    var model: Manifest? = null
        private set

    /** Loads the active model, finishes what a killed process left undone, and re-reads the entry on show. */
    fun refresh(entryId: String?) {
        val before = state
        work {
            val failure = problemIn { app.models.installBuiltIn() }
            var manifest: Manifest? = null
            val loadFailure = problemIn { manifest = app.models.recogniser().manifest }
            val entry = entryId?.let(app.history::find)
            app.onMainThread {
                val lackedModel = model == null
                model = manifest
                state = when {
                    state !== before || state == Inspection.Working -> state
                    entry != null -> Inspection.Judged(entry)
                    loadFailure != null -> Inspection.Failed(failure ?: loadFailure)
                    failure != null -> Inspection.Failed(failure)
                    state is Inspection.Failed && !lackedModel -> state
                    else -> Inspection.Idle
                }
                observer?.invoke()
            }
            if (manifest != null) judgeWaiting()
        }
    }

    /** For a fresh start, when the camera's result may have been lost along with the app's task. */
    fun recoverCameraPhoto() = work { inbox.collectFromCamera() }

    fun judgeCameraPhoto() = judgeAfter {
        if (!inbox.collectFromCamera()) throw ProblemException(Problem.PHOTO_UNREADABLE)
    }

    fun discardCameraPhoto() = work(inbox::discardFromCamera)

    fun judgePickedPhoto(uri: Uri, sampleId: String?) = judgeAfter { inbox.copyFrom(uri, sampleId) }

    /** Keeps the state in step with an edit that the screen already shows. */
    fun edited(entry: Entry) {
        state = (state as? Inspection.Judged)?.takeIf { it.entry.id == entry.id }?.copy(entry = entry) ?: state
    }

    private fun judgeAfter(receive: () -> Unit) {
        state = Inspection.Working
        observer?.invoke()
        work {
            receive()
            judgeWaiting()
        }
    }

    private fun judgeWaiting() {
        for (photo in inbox.waiting()) {
            try {
                if (app.history.find(photo.entryId) == null) {
                    judge(photo)
                } else if (!app.history.photo(photo.entryId).exists()) {
                    // History format 2 wrote a record before its photo.
                    app.history.save(Kept.PHOTO, photo.entryId, decodeUpright(photo, KEPT_PHOTO_MIN_SIDE))
                }
            } catch (error: ProblemException) {
                if (error.problem == Problem.MODEL_FAILED) app.models.unload()
                // Any other problem is not the photo's, which stays for another try.
                if (error.problem != Problem.PHOTO_UNREADABLE && error.problem != Problem.PHOTO_TOO_LARGE) throw error
                publish(Inspection.Failed(error))
            }
            photo.delete()
        }
    }

    private fun judge(photo: File) {
        val recogniser = app.models.recogniser()
        val recognition = recogniser.recognise(photo)
        val (history, model) = app.history to recogniser.manifest
        val entry = entryOf(photo.entryId, model, recognition, history.phone)
        val earlier = photo.sampleId?.let(history.records::ofSample)?.lastOrNull()?.takeIf { it.isBy(model) }
        val joined = earlier?.let(entry::joining) ?: entry
        publish(Inspection.Judged(joined, recognition.picture))
        // After the verdict is on screen, so that the larger decode and the writing don't delay it.
        var kept = recognition.picture
        problemIn { kept = decodeUpright(photo, KEPT_PHOTO_MIN_SIDE) }
        history.add(joined, kept, squareOf(recognition.rgb, model.input.size), photo)
    }

    private fun work(action: () -> Unit) = app.worker.execute {
        problemIn(action)?.let { publish(Inspection.Failed(it)) }
    }

    private fun publish(next: Inspection) = app.onMainThread {
        state = next
        observer?.invoke()
    }
}
