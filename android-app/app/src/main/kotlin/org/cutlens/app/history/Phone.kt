package org.cutlens.app.history

import android.database.sqlite.SQLiteDatabase

/** Who makes this phone's records. Kept beside them, so that no backup gives two phones one id. */
class Phone(private val database: SQLiteDatabase) {
    val id: String get() = database.texts("SELECT id FROM phone").single()

    /** Null until the inspector has been asked. */
    var inspector: String?
        get() = database.texts("SELECT inspector FROM phone").singleOrNull()
        set(name) = database.execSQL("UPDATE phone SET inspector = ?", arrayOf(name))
}
