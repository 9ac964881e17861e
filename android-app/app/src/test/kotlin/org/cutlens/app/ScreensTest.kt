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
import org.junit.Assert.assertEquals
import org.junit.Assert.assertTrue
import org.junit.Test
import org.robolectric.RuntimeEnvironment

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
        fun visit(screen: String, activity: Activity) {
            settle()
            val root = activity.window.decorView
            val bitmap = Bitmap.createBitmap(root.width, root.height, Bitmap.Config.ARGB_8888).also {
                root.draw(Canvas(it))
            }
            output("screens/$name-$screen.png").outputStream().use {
                bitmap.compress(Bitmap.CompressFormat.PNG, 100, it)
            }
            assertEquals(screen, app.getString(R.string.practice), activity.shown(R.id.practice))
            checkAccessible(root)
        }
        val main = launch<MainActivity>().get()
        visit("start", main)
        main.pick("loin.jpg")
        main.chooseSoldAs(2)
        main.text(R.id.note).text = if (name == "zh") "东门 3 号" else "East gate, stall 3"
        visit("verdict", main)
        main.pick("fore shank.jpg", R.id.pick_for_sample)
        visit("sample", main)
        main.pick("fore shank.jpg")
        main.chooseSoldAs(1)
        visit("models", launch<ModelsActivity>().get())
        visit("import", launch<ImportActivity>(Intent(Intent.ACTION_VIEW, offered("mutton.cutlens"))).get())
        val newest = app.history.newestFirst().first().id
        visit("record", launch<EntryActivity>(Intent().putExtra(EntryActivity.ID, newest)).get())
        import("retake.cutlens")
        visit("refusal", judged("hind shank.jpg").get())
        visit("history", launch<HistoryActivity>().get())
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
