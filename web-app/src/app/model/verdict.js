// From a graph's outputs to a verdict, by the rule in docs/bundle.md.
import { highest } from "../../shared/sample.js";

/** @param {Pick<Model, "labels" | "thresholds">} model @param {Outputs} outputs @returns {Verdict} */
export function decide({ labels, thresholds }, outputs) {
  // Written so that a score that is not a number fails.
  const failed = thresholds.find(({ score, minimum, maximum }) => {
    const value = outputs[score][0];
    return !(value >= (minimum ?? -Infinity) && value <= (maximum ?? Infinity));
  });
  const names = labels.map(({ name }) => name);
  const probabilities = Object.fromEntries(names.map((name, at) => [name, outputs.probabilities[at] || 0]));
  const top = highest(names, (name) => probabilities[name]);
  return {
    outcome: failed?.outcome ?? "recognised",
    reason: failed?.reason ?? null,
    label: failed ? null : top,
    confidence: probabilities[top],
    probabilities,
  };
}

/** Values from 0 to 1, over the square that the model saw. @param {Model} model @param {Outputs} outputs @returns {HeatMap | null} */
export function heatMapOf(model, outputs) {
  const values = Array.from(outputs.heat_map);
  if (!values.every(Number.isFinite)) return null;
  const floor = Math.max(Math.min(...values), 0);
  const range = Math.max(Math.max(...values) - floor, 1e-6);
  const shares = values.map((value) => Math.round((100 * Math.max(value - floor, 0)) / range) / 100);
  return { side: Math.sqrt(values.length), shares, fit: model.input.fit };
}
