package org.cutlens.app

import android.app.Activity
import android.app.AlertDialog
import android.content.Intent
import android.net.Uri
import android.os.Looper
import android.os.ParcelFileDescriptor
import android.provider.MediaStore
import android.view.View
import android.widget.TextView
import org.cutlens.app.share.SharedFiles
import org.cutlens.app.ui.HistoryActivity
import org.cutlens.app.ui.ImportActivity
import org.cutlens.app.ui.MainActivity
import org.cutlens.app.ui.RestoreActivity
import org.junit.After
import org.junit.Before
import org.junit.runner.RunWith
import org.pytorch.executorch.Module
import org.robolectric.Robolectric
import org.robolectric.RobolectricTestRunner
import org.robolectric.RuntimeEnvironment
import org.robolectric.Shadows.shadowOf
import org.robolectric.android.controller.ActivityController
import org.robolectric.annotation.Config
import org.robolectric.annotation.GraphicsMode
import org.robolectric.shadows.ShadowDialog
import java.io.File

/** The real app on Robolectric. tests/android/fixtures.py writes the files that it is given. */
@RunWith(RobolectricTestRunner::class)
@GraphicsMode(GraphicsMode.Mode.NATIVE)
@Config(sdk = [35], qualifiers = "en-w360dp-h720dp-port-hdpi")
abstract class AppTest {
    val app get() = RuntimeEnvironment.getApplication().app

    fun fixture(name: String) = File(System.getProperty("cutlens.fixtures"), name)

    fun output(name: String) = File(System.getProperty("cutlens.outputs"), name).apply { parentFile?.mkdirs() }

    @Before
    fun startProvider() {
        Robolectric.setupContentProvider(SharedFiles::class.java)
    }

    @After
    fun stopApp() {
        settle()
        app.worker.submit(app.models::unload).get()
        app.history.close()
        app.worker.shutdown()
        // In every test: two open models would share XNNPACK's weight cache.
        val mostOpen = Module.mostOpen.also { Module.mostOpen = 0 }
        check(mostOpen <= 1) { "$mostOpen models were open together" }
    }

    /** Lets the worker and the main thread finish what they hand each other. */
    fun settle() = repeat(4) {
        app.worker.submit {}.get()
        shadowOf(Looper.getMainLooper()).idle()
    }

    inline fun <reified T : Activity> launch(intent: Intent? = null): ActivityController<T> =
        Robolectric.buildActivity(T::class.java, intent).setup().also { settle() }

    /** As another app would offer it. */
    fun offered(name: String): Uri = Uri.parse("content://chat/$name").also {
        shadowOf(app.contentResolver).registerInputStreamSupplier(it) { fixture(name).inputStream() }
    }

    fun import(name: String): ImportActivity =
        launch<ImportActivity>(Intent(Intent.ACTION_VIEW, offered(name))).get().apply { tap(R.id.confirm_import) }

    fun judged(photo: String): ActivityController<MainActivity> = launch<MainActivity>().apply { get().pick(photo) }

    fun MainActivity.pick(photo: String, button: Int = R.id.pick_photo) {
        tap(button)
        shadowOf(
            this,
        ).receiveResult(
            shadowOf(this).nextStartedActivityForResult.intent,
            Activity.RESULT_OK,
            Intent().setData(offered(photo)),
        )
        settle()
    }

    /** Opens the camera, which saves [photo] where it is told to. */
    fun MainActivity.shoot(photo: String, button: Int = R.id.take_photo): Intent {
        tap(button)
        val intent = shadowOf(this).nextStartedActivityForResult.intent
        val target = checkNotNull(intent.getParcelableExtra(MediaStore.EXTRA_OUTPUT, Uri::class.java))
        ParcelFileDescriptor.AutoCloseOutputStream(contentResolver.openFileDescriptor(target, "w")).use {
            it.write(fixture(photo).readBytes())
        }
        return intent
    }

    fun Activity.tap(id: Int) {
        val view = findViewById<View>(id)
        check(view.isShown && view.isEnabled) { "${resources.getResourceEntryName(id)} can't be tapped" }
        view.performClick()
        settle()
    }

    /** Null for a view that isn't on screen. */
    fun Activity.shown(id: Int): String? = findViewById<TextView>(id).takeIf { it.isShown }?.text?.toString()

    fun Activity.chooseSoldAs(index: Int) = choose(R.id.sold_as, index)

    fun Activity.choose(button: Int, index: Int) {
        tap(button)
        shadowOf(ShadowDialog.getLatestDialog() as AlertDialog).clickOnItem(index)
        settle()
    }

    /** What was handed to the share sheet, and the intent that opened it. */
    fun Activity.shared(): Pair<ByteArray, Intent> {
        val chooser = shadowOf(this).nextStartedActivity
        val send = chooser.getParcelableExtra(Intent.EXTRA_INTENT, Intent::class.java)
        val uri = checkNotNull(send?.getParcelableExtra(Intent.EXTRA_STREAM, Uri::class.java))
        val stream = ParcelFileDescriptor.AutoCloseInputStream(contentResolver.openFileDescriptor(uri, "r"))
        return stream.use { it.readBytes() } to chooser
    }

    fun sharedCsv() = launch<HistoryActivity>().get().apply { choose(R.id.more, 0) }.shared().first.decodeToString()

    fun restore(pack: ByteArray): String {
        val uri = Uri.parse("content://chat/${pack.contentHashCode()}.zip")
        shadowOf(app.contentResolver).registerInputStreamSupplier(uri, pack::inputStream)
        val screen = launch<RestoreActivity>(Intent(Intent.ACTION_VIEW, uri)).get()
        return screen.apply { tap(R.id.confirm_import) }.shown(R.id.status).orEmpty()
    }

    /** As on a phone that has just installed the app. */
    fun startAfresh() {
        killProcess()
        app.noBackupFilesDir.listFiles().orEmpty().filter { it.name != "models" }.forEach(File::deleteRecursively)
    }

    fun agree() {
        (ShadowDialog.getLatestDialog() as AlertDialog).getButton(AlertDialog.BUTTON_POSITIVE).performClick()
        settle()
    }

    /** Leaves only what is on disk: everything the application object held is made anew. */
    fun killProcess() {
        stopApp()
        val fresh = CutlensApplication()
        shadowOf(fresh).callAttach(app.baseContext)
        for (field in CutlensApplication::class.java.declaredFields) {
            field.isAccessible = true
            field.set(app, field.get(fresh))
        }
    }
}
