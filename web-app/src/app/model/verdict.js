// From a graph's outputs to a verdict, by the rule in docs/bundle.md.
import { checkClaims, checksByLabelAlone } from "../../shared/checks.js";
import { highest } from "../../shared/sample.js";

/** @param {Pick<Model, "labels" | "thresholds" | "check_rules">} model @param {Outputs} outputs @returns {Verdict} */
export function decide({ labels, thresholds, check_rules: [rule] }, outputs) {
  // Written so that a score that is not a number fails.
  const failed = thresholds.find(({ score, minimum, maximum }) => {
    const value = outputs[score][0];
    return !(value >= (minimum ?? -Infinity) && value <= (maximum ?? Infinity));
  });
  const names = labels.map(({ name }) => name);
  const probabilities = Object.fromEntries(names.map((name, at) => [name, outputs.probabilities[at] || 0]));
  const top = highest(names, (name) => probabilities[name]);
  const label = failed ? null : top;
  const evidence = rule && (!failed || failed.can_refute) ? evidenceIn(outputs, names) : null;
  return {
    outcome: failed?.outcome ?? "recognised",
    reason: failed?.reason ?? null,
    label,
    confidence: probabilities[top],
    probabilities,
    checks: evidence ? checkClaims(label, evidence, rule, [top]) : checksByLabelAlone(label, names),
    evidence,
  };
}

/** @param {Outputs} outputs @param {string[]} names @returns {Evidence | null} */
function evidenceIn({ typicality, support }, names) {
  if (![typicality[0], ...Array.from(support)].every(Number.isFinite)) return null;
  return { typicality: typicality[0], support: Object.fromEntries(names.map((name, at) => [name, support[at]])) };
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
