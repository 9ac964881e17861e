package org.cutlens.app.bench

import android.app.Activity
import android.os.Bundle
import android.view.Gravity
import android.view.WindowManager.LayoutParams
import android.widget.TextView
import org.cutlens.app.R

/** Holds the foreground during a benchmark: in the background, Android gives an app its slow cores. */
class BenchActivity : Activity() {
    override fun onCreate(saved: Bundle?) {
        super.onCreate(saved)
        // Their replacements need API 27.
        @Suppress("DEPRECATION")
        window.addFlags(
            LayoutParams.FLAG_KEEP_SCREEN_ON or LayoutParams.FLAG_TURN_SCREEN_ON or LayoutParams.FLAG_SHOW_WHEN_LOCKED,
        )
        setContentView(
            TextView(this).apply {
                setText(R.string.benchmark_running)
                gravity = Gravity.CENTER
            },
        )
    }

    override fun onResume() {
        super.onResume()
        isInFront = true
    }

    override fun onPause() {
        super.onPause()
        isInFront = false
    }

    companion object {
        @Volatile var isInFront = false
            private set
    }
}
