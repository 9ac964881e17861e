package org.cutlens.app

import android.app.Activity
import android.content.Intent
import android.graphics.Bitmap
import android.graphics.Canvas
import android.view.View
import android.view.ViewGroup
import android.widget.ImageView
import android.widget.TextView
import org.cutlens.app.ui.EntryActivity
import org.cutlens.app.ui.HistoryActivity
import org.cutlens.app.ui.ImportActivity
import org.cutlens.app.ui.MainActivity
import org.cutlens.app.ui.ModelsActivity
import org.cutlens.app.ui.RestoreActivity
import org.junit.Assert.assertEquals
import org.junit.Assert.assertTrue
import org.junit.Test
import org.pytorch.executorch.Module
import org.robolectric.RuntimeEnvironment
import org.robolectric.Shadows.shadowOf
import org.robolectric.shadows.ShadowDialog

/** Draws every screen, and checks what a glove and a screen reader need. */
class ScreensTest : AppTest() {
    @Test
    fun english() = visitEveryScreen("en", "en-notnight")

    @Test
    fun chineseAtNight() = visitEveryScreen("zh", "zh-rCN-night")

    @Test
    fun landscape() = visitEveryScreen("land", "en-w720dp-h360dp-land")

    private fun visitEveryScreen(name: String, qualifiers: String) {
        RuntimeEnvironment.setQualifiers("+$qualifiers")
        import("practice.cutlens")
        fun draw(screen: String, root: View) {
            val bitmap = Bitmap.createBitmap(root.width, root.height, Bitmap.Config.ARGB_8888).also {
                root.draw(Canvas(it))
            }
            output("screens/$name-$screen.png").outputStream().use {
                bitmap.compress(Bitmap.CompressFormat.PNG, 100, it)
            }
        }

        fun visit(screen: String, activity: Activity) {
            settle()
            draw(screen, activity.window.decorView)
            assertEquals(screen, app.getString(R.string.practice), activity.shown(R.id.practice))
            checkAccessible(activity.window.decorView)
        }

        fun visitDialog(screen: String) = draw(screen, checkNotNull(ShadowDialog.getLatestDialog().window).decorView)
        val main = launch<MainActivity>().get()
        visitDialog("inspector")
        visit("start", main)
        main.pick("loin.jpg")
        main.chooseSoldAs(2)
        main.text(R.id.stall).text = if (name == "zh") "东门 3 号" else "East gate 3"
        visit("verdict", main)
        main.tap(R.id.correction)
        visitDialog("really")
        main.choose(R.id.correction, 0)
        main.pick("fore shank.jpg", R.id.pick_for_sample)
        visit("sample", main)
        main.pick("fore shank.jpg")
        main.chooseSoldAs(1)
        visit("models", launch<ModelsActivity>().get())
        visit("import", launch<ImportActivity>(Intent(Intent.ACTION_VIEW, offered("mutton.cutlens"))).get())
        val newest = app.history.newestFirst().first().id
        val record = launch<EntryActivity>(Intent().putExtra(EntryActivity.ID, newest)).get()
        record.choose(R.id.correction, 3)
        visit("record", record)
        (record.findViewById<View>(R.id.entry).parent as View).scrollTo(0, 9999)
        visit("record-end", record)
        import("retake.cutlens")
        visit("refusal", judged("hind shank.jpg").get())
        val history = launch<HistoryActivity>().get()
        visit("history", history)
        history.tap(R.id.more)
        visitDialog("more")
        history.tap(R.id.send_records)
        visitDialog("send")
        history.choose(R.id.send_records, 0)
        shadowOf(history).receiveResult(history.shared().second, Activity.RESULT_CANCELED, null)
        settle()
        visitDialog("sent")
        for (pack in listOf("plain.zip", "bad-packs/edited-photo.zip")) {
            val restore = launch<RestoreActivity>(Intent(Intent.ACTION_VIEW, offered(pack))).get()
            visit("restore", restore)
            visit("restored-${pack.take(3)}", restore.apply { tap(R.id.confirm_import) })
        }
        visit("older", import("undated.cutlens"))
        visit("probe", import("probe.cutlens"))
        val failing = launch<MainActivity>().get()
        Module.failure = RuntimeException("Execution failed")
        failing.pick("loin.jpg").also { Module.failure = null }
        visit("failed", failing)
    }

    private fun checkAccessible(view: View) {
        if (!view.isShown) return
        val label = view.contentDescription ?: (view as? TextView)?.run { text.ifEmpty { hint } }
        val isTarget = view.isClickable && view !is ViewGroup
        if (isTarget) {
            assertTrue(
                "$view is small",
                minOf(view.width, view.height) >= 64 * app.resources.displayMetrics.density,
            )
        }
        val isPicture = view is ImageView && view.importantForAccessibility != View.IMPORTANT_FOR_ACCESSIBILITY_NO
        if (isTarget || isPicture) assertTrue("$view has no label", !label.isNullOrEmpty())
        if (view is ViewGroup) repeat(view.childCount) { checkAccessible(view.getChildAt(it)) }
    }
}
