package org.cutlens.app.model

import org.cutlens.app.bundle.Fit
import org.cutlens.app.bundle.Manifest

private const val HEAT_MAP = "heat_map"

/** Where the model found its answer: [side] × [side] values from 0 to 1, over the square that it saw. */
data class HeatMap(val side: Int, val shares: List<Double>, val fit: Fit)

fun heatMapOf(manifest: Manifest, outputs: Map<String, FloatArray>): HeatMap? {
    val values = outputs[HEAT_MAP] ?: return null
    val side = manifest.outputs.first { it.name == HEAT_MAP }.shape.lastOrNull() ?: return null
    if (side < 1 || values.size != side * side || !values.all(Float::isFinite)) return null
    val floor = maxOf(values.min(), 0f)
    val range = maxOf(values.max() - floor, 1e-6f)
    return HeatMap(side, values.map { Math.round(100 * maxOf(it - floor, 0f) / range) / 100.0 }, manifest.input.fit)
}
