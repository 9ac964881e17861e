// Making and reading records, as docs/pack.md describes them.
import { checksOf } from "../../shared/checks.js";
import { judgeSample } from "../../shared/sample.js";

/** The correction for goods that have none of the task's labels. */
export const OTHER = "_other";
/** Logged in each record of a sample when one of its photos is deleted, with that photo's verdict. */
export const DELETED_PHOTO = "deleted_photo";

/** RFC 3339, with this phone's offset. */
export function timeText(moment = Date.now()) {
  const minutes = -new Date(moment).getTimezoneOffset();
  const offset = new Date(60_000 * Math.abs(minutes)).toISOString().slice(11, 16);
  return `${new Date(moment + 60_000 * minutes).toISOString().slice(0, -1)}${minutes < 0 ? "-" : "+"}${offset}`;
}

/**
 * @param {Model} model @param {Judged} judged @param {number} milliseconds
 * @param {{ id: string, inspector: string | null }} phone @param {Inspection} [earlier] Of the sample that it joins.
 * @returns {Inspection}
 */
export function newRecord(model, { verdict, heatMap }, milliseconds, phone, earlier) {
  // Over plain HTTP there is no UUID, and no record is kept.
  const id = crypto.randomUUID?.() ?? `${Date.now()}`;
  const { sample = id, stall = "", note = "", sold_as = null } = earlier ?? {};
  return {
    ...{ id, time: timeText(), phone: phone.id, inspector: phone.inspector ?? "", stall, note, sample, sold_as },
    ...{
      task: model.task.name,
      task_names: model.task,
      labels: model.labels.map(({ name, en, zh }) => ({ name, en, zh })),
    },
    ...{ model: model.sha256, model_id: model.id, model_date: model.date, practice: model.practice },
    ...{ ...verdict, check_rules: model.check_rules, heat_map: heatMap, milliseconds, correction: null, changes: [] },
    sha256: { photo: null, input: null, original: null },
  };
}

/** @param {string} name @returns {Names} */
const plain = (name) => ({ name, en: name, zh: name });

/** @param {Inspection} record */
export const labelsOf = (record) => record.labels ?? Object.keys(record.probabilities).map(plain);

/** @param {Inspection} record */
export const taskOf = (record) => record.task_names ?? plain(record.task);

/** @param {Inspection} record */
export const deletionsOf = (record) => record.changes.filter(({ field }) => field === DELETED_PHOTO);

/** @param {Inspection} one @param {Inspection} other */
export const oldestFirst = (one, other) => Date.parse(one.time) - Date.parse(other.time);

/** A deleted photo's verdict still counts. @param {Inspection[]} records Of one sample. @returns {Entry[]} Oldest first. */
export function entriesOf(records) {
  const inOrder = [...records].sort(oldestFirst);
  /** @type {Map<string | null, Verdict>} */
  const verdicts = new Map(inOrder.map((record) => [record.id, record]));
  for (const { from, verdict } of inOrder.flatMap(deletionsOf)) {
    if (verdict && !verdicts.has(from)) verdicts.set(from, verdict);
  }
  const sample = [...verdicts.values()];
  const joint = sample.length > 1 ? judgeSample(sample, inOrder[0].check_rules ?? []) : null;
  return inOrder.map((record) => ({ record, sample, conclusion: joint ?? record }));
}

/** @param {Entry} entry */
export function checkOf({ record, conclusion }) {
  if (record.sold_as === null) return null;
  const check = checksOf(conclusion)[record.sold_as];
  return check === "cannot tell" ? "cannot_tell" : check;
}

/** By the model or by the inspector. @param {Entry} entry */
export function isNotAsSold(entry) {
  const { sold_as, correction } = entry.record;
  return checkOf(entry) === "mismatch" || (sold_as !== null && correction !== null && correction !== sold_as);
}
