// Test-only stand-in: see stand-ins/README.md.
@file:Suppress("UNUSED_PARAMETER")

package androidx.test.platform.app

import android.app.Instrumentation
import android.os.Bundle

object InstrumentationRegistry {
    @JvmStatic var instrumentation: Instrumentation? = null

    @JvmStatic fun registerInstance(instance: Instrumentation?, arguments: Bundle?) {
        instrumentation = instance
    }
}
