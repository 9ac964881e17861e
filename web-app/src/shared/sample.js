// One verdict for several photos of a sample, by the rule in docs/bundle.md.

/** The first of equals. @template T @param {T[]} items @param {(item: T) => number} score */
export const highest = (items, score) => items.reduce((best, item) => (score(item) > score(best) ? item : best));

/** @param {Verdict[]} photos @returns {Verdict} */
export function judgeSample(photos) {
  const answering = photos.filter(({ outcome }) => outcome === "recognised" || outcome === "unsure");
  const usable = answering.length ? answering : photos;
  const labels = Object.keys(photos[0].probabilities);
  const probabilities = Object.fromEntries(
    labels.map((name) => [name, usable.reduce((sum, each) => sum + each.probabilities[name], 0) / usable.length]),
  );
  const top = highest(labels, (name) => probabilities[name]);
  const unsure = { outcome: "unsure", reason: null, label: null, confidence: probabilities[top], probabilities };
  const named = photos.filter(({ label }) => label !== null);
  if (new Set(named.map(({ label }) => label)).size > 1) return { ...unsure, reason: "photos disagree" };
  if (2 * named.filter(({ label }) => label === top).length > photos.length) {
    return { ...unsure, outcome: "recognised", label: top };
  }
  const refused = photos.filter(({ label }) => label === null);
  if (refused.length === 0) return unsure;
  const { outcome, reason } = highest(
    refused,
    (one) => refused.filter((other) => other.outcome === one.outcome && other.reason === one.reason).length,
  );
  return { ...unsure, outcome, reason };
}
