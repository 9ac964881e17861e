package org.cutlens.app.model

import org.cutlens.app.Problem
import org.cutlens.app.ProblemException
import java.io.File

/** Takes the place of the app's own file under `--allow-missing-runtime`. Such an APK gives no verdicts. */
@Suppress("UNUSED_PARAMETER")
fun openEngine(program: File, threads: Int): Engine = throw ProblemException(Problem.NO_RUNTIME)
