package org.cutlens.app.ui

import android.app.AlertDialog
import android.graphics.Bitmap
import android.graphics.BitmapFactory
import android.text.Editable
import android.text.TextWatcher
import android.view.View
import android.widget.ArrayAdapter
import android.widget.CheckBox
import android.widget.ImageView
import android.widget.TextView
import org.cutlens.app.R
import org.cutlens.app.app
import org.cutlens.app.history.Entry
import org.cutlens.app.history.Match
import org.cutlens.app.photo.Picture

/** One inspection, with its "sold as" and note. Each edit is stored at once. */
class EntryPanel(private val screen: Screen) : TextWatcher {
    private val words = screen.words
    private val history = screen.app.history
    private val photo: ImageView = screen.findViewById(R.id.photo)
    private val note = screen.text(R.id.note).also { it.addTextChangedListener(this) }
    private val showsHeat: CheckBox = screen.findViewById(R.id.show_heat)
    private var entry: Entry? = null
    private var plainPhoto: Bitmap? = null

    init {
        screen.onClick(R.id.sold_as) { entry?.let(::chooseSoldAs) }
        showsHeat.setOnCheckedChangeListener { _, _ -> drawPhoto(plainPhoto) }
    }

    fun show(next: Entry, picture: Picture? = null) {
        val isAnother = entry?.id != next.id
        entry = next
        if (isAnother) showPhoto(next, picture)
        if (note.text.toString() != next.note) note.text = next.note
        val verdict = next.conclusion
        val card = if (verdict.answer == null) R.drawable.card_refusal else R.drawable.card
        screen.findViewById<View>(R.id.verdict).setBackgroundResource(card)
        val kind = screen.getString(if (verdict.answer == null) R.string.no_answer else R.string.outcome_recognised)
        screen.text(R.id.kicker).text = screen.getString(R.string.kind_and_time, kind, next.milliseconds)
        screen.text(R.id.headline).text = words.headline(verdict)
        screen.text(R.id.explanation).text = words.explanation(verdict)
        screen.text(R.id.sample).isShowing = next.sample.size > 1
        screen.text(R.id.sample).text = words.sample(next.sample)
        screen.text(R.id.entry_practice).isShowing = next.practice
        screen.text(R.id.facts).text = screen.getString(
            R.string.entry_facts,
            words.name(next.task),
            words.time(next.time),
            next.modelChecksum.take(CHECKSUM_DIGITS),
        )
        val soldAs = next.soldAs?.let(words::name) ?: screen.getString(R.string.choose)
        screen.text(R.id.sold_as).text = screen.getString(R.string.sold_as_value, soldAs)
        screen.text(R.id.match).showMatch(next.match, words)
    }

    private fun showPhoto(shown: Entry, picture: Picture?) {
        drawPhoto(picture?.toBitmap())
        screen.inBackground({
            history.photo(shown.id).takeIf { it.exists() }?.let { BitmapFactory.decodeFile(it.path) }
        }) {
            if (it != null && entry?.id == shown.id) drawPhoto(it)
        }
    }

    private fun drawPhoto(plain: Bitmap?) {
        plainPhoto = plain
        // A refusal has no answer to explain.
        val heat = entry?.verdict?.takeIf { it.answer != null }?.heatMap
        showsHeat.isShowing = heat != null
        photo.setImageBitmap(if (heat != null && showsHeat.isChecked) plain?.withHeatMap(heat) else plain)
    }

    private fun chooseSoldAs(shown: Entry) {
        val choices = shown.verdict.candidates.map { it.label } + null
        val names = choices.map { it?.let(words::name) ?: screen.getString(R.string.not_stated) }
        AlertDialog.Builder(screen)
            .setTitle(R.string.sold_as)
            .setAdapter(ArrayAdapter(screen, R.layout.choice, names)) { _, index ->
                screen.inBackground({ history.setSoldAs(shown.sampleId, choices[index]) })
                entry?.takeIf { it.id == shown.id }?.let { edited(it.copy(soldAs = choices[index])) }
            }
            .show()
    }

    override fun afterTextChanged(text: Editable) {
        val edited = entry?.takeIf { it.note != text.toString() }?.copy(note = text.toString()) ?: return
        screen.inBackground({ history.setNote(edited.id, edited.note) })
        entry = edited
        screen.app.inspector.edited(edited)
    }

    override fun beforeTextChanged(text: CharSequence, start: Int, count: Int, after: Int) = Unit

    override fun onTextChanged(text: CharSequence, start: Int, before: Int, count: Int) = Unit

    private fun edited(next: Entry) {
        screen.app.inspector.edited(next)
        show(next)
    }
}

const val CHECKSUM_DIGITS = 8

/** In words as well as colour. */
fun TextView.showMatch(match: Match, words: Words) {
    val (fill, ink) = when (match) {
        Match.MATCH -> R.color.match to android.R.color.white
        Match.MISMATCH -> R.color.mismatch to android.R.color.white
        else -> R.color.card to R.color.ink
    }
    isShowing = match != Match.NOT_ASKED
    text = words.match(match)
    setBackgroundResource(R.drawable.card)
    backgroundTintList = context.getColorStateList(fill)
    setTextColor(context.getColor(ink))
}
