package org.cutlens.app.model

import android.content.Context
import org.cutlens.app.Problem
import org.cutlens.app.ProblemException
import org.cutlens.app.bundle.Manifest
import org.cutlens.app.bundle.Unpacked
import org.cutlens.app.bundle.unpack
import org.cutlens.app.moveTo
import org.cutlens.app.problemIn
import java.io.File
import java.io.InputStream

data class InstalledModel(val bundle: Unpacked, val isActive: Boolean, val isBuiltIn: Boolean)

/** The models on this phone, each in a folder named by its checksum. For the worker thread only. */
class ModelStore(private val context: Context, private val root: File) {
    private val preferences = context.getSharedPreferences("models", Context.MODE_PRIVATE)
    private val staging = File(root.path + "-staging")
    private var loaded: Recogniser? = null

    private val builtInIds: Set<String> get() = preferences.getStringSet(BUILT_IN, null).orEmpty()

    fun installed(): List<InstalledModel> {
        val bundles = mutableListOf<Unpacked>()
        // One damaged folder must not hide the others.
        for (folder in root.listFiles().orEmpty().sorted()) problemIn { bundles += Unpacked(folder) }
        val active = bundles.find { it.id == preferences.getString(ACTIVE, null) } ?: bundles.firstOrNull()
        return bundles.sortedBy { it.manifest.task.name }.map { InstalledModel(it, it === active, it.id in builtInIds) }
    }

    fun recogniser(): Recogniser = loaded ?: load(active() ?: throw ProblemException(Problem.NO_MODEL))

    /**
     * Before any other model opens. ExecuTorch shares one weight cache and one thread pool in a process, so two
     * open models can corrupt or hang each other. [recogniser] opens the active one again.
     */
    fun unload() {
        loaded?.close()
        loaded = null
    }

    /** If the model fails to load, the working one stays active. */
    fun activate(bundle: Unpacked) {
        load(bundle)
        choose(bundle)
    }

    fun import(source: InputStream, mayBeOlder: Boolean = false): Unpacked = install(source) { staged ->
        if (!mayBeOlder &&
            active()?.let { staged.isOlderThan(it.manifest) } == true
        ) {
            throw ProblemException(Problem.MODEL_OLDER)
        }
    }.also(::activate)

    fun remove(model: InstalledModel) {
        if (model.isBuiltIn || model.bundle.id == active()?.id) return
        staging.deleteRecursively()
        model.bundle.folder.moveTo(staging)
        staging.deleteRecursively()
    }

    /** Once after each install or update. A newly built-in model takes over from its task's, unless that is newer. */
    fun installBuiltIn() {
        val updated = context.packageManager.getPackageInfo(context.packageName, 0).lastUpdateTime
        if (preferences.getLong(UPDATED, -1) == updated) return
        val previous = active()
        val bundles = context.assets.list(ASSETS).orEmpty().sorted().map { name ->
            context.assets.open("$ASSETS/$name").use { install(it) }
        }
        val successor = bundles.find {
            val (new, old) = it.manifest to previous?.manifest
            old == null || (it.id !in builtInIds && new.task.name == old.task.name && !new.isOlderThan(old))
        }
        (successor ?: previous)?.let(::choose)
        preferences.edit().putStringSet(BUILT_IN, bundles.map { it.id }.toSet()).putLong(UPDATED, updated).commit()
    }

    private fun active(): Unpacked? = installed().find { it.isActive }?.bundle

    private fun choose(bundle: Unpacked) {
        preferences.edit().putString(ACTIVE, bundle.id).commit()
    }

    private fun load(bundle: Unpacked): Recogniser {
        unload()
        return Recogniser.open(bundle).also { loaded = it }
    }

    /** Checks and probes in a staging folder, so that even a crash of the runtime leaves the store whole. */
    private fun install(source: InputStream, check: (Manifest) -> Unit = {}): Unpacked {
        staging.deleteRecursively()
        try {
            val staged = unpack(source, staging)
            check(staged.manifest)
            unload()
            Recogniser.open(staged).close()
            val home = File(root, staged.id)
            if (home.exists()) {
                // Importing a model again mends its files.
                for (file in staging.listFiles().orEmpty()) file.moveTo(File(home, file.name))
            } else {
                staging.moveTo(home)
            }
            return Unpacked(home)
        } finally {
            staging.deleteRecursively()
        }
    }

    private companion object {
        const val ASSETS = "models"
        const val ACTIVE = "active"
        const val BUILT_IN = "built-in"
        const val UPDATED = "app-updated"
    }
}
