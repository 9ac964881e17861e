// The inspections, with their pictures.
import { asProblem } from "../problem.js";
import { changed, merged, remembering } from "./changes.js";
import { atomically, resultOf } from "./database.js";
import { entriesOf, oldestFirst } from "./record.js";

/** @typedef {{ record: Inspection, sent: 0 | 1 }} Row */
/** @typedef {{ id: string, inspector: string | null }} Phone The inspector is null until asked. */

export const KINDS = /** @type {const} */ (["photo", "input"]);

/** In a pack, and in the store. @param {"photo" | "input"} kind @param {string} id */
export const pathOf = (kind, id) => (kind === "photo" ? `photos/${id}.jpg` : `inputs/${id}.png`);

/** @param {IDBObjectStore} records @param {string} id @returns {Promise<Row[]>} */
async function rowsOfSampleWith(records, id) {
  /** @type {Row | undefined} */
  const row = await resultOf(records.get(id));
  return row ? resultOf(records.index("sample").getAll(row.record.sample)) : [];
}

/** @returns {Promise<Phone>} */
export const readPhone = () => atomically("readonly", ({ phone }) => resultOf(phone.get("phone")));

/** @param {Phone} facts */
export const writePhone = (facts) => atomically("readwrite", ({ phone }) => resultOf(phone.put(facts, "phone")));

/** @param {string} path @returns {Promise<Blob | undefined>} */
export const picture = (path) => atomically("readonly", ({ pictures }) => resultOf(pictures.get(path)));

export const countUnsent = () => atomically("readonly", ({ records }) => resultOf(records.index("sent").count(0)));

/** @param {string} id */
export const sampleWith = (id) =>
  atomically("readonly", async ({ records }) => (await rowsOfSampleWith(records, id)).map(({ record }) => record));

/** @returns {Promise<(Entry & { isSent: boolean })[]>} */
export async function newestFirst() {
  /** @type {Row[]} */
  const rows = await atomically("readonly", ({ records }) => resultOf(records.getAll()));
  /** @type {Map<string, Inspection[]>} */
  const samples = new Map();
  for (const { record } of rows) samples.set(record.sample, [...(samples.get(record.sample) ?? []), record]);
  const sent = new Set(rows.filter((row) => row.sent).map(({ record }) => record.id));
  const entries = [...samples.values()]
    .flatMap(entriesOf)
    .map((entry) => ({ ...entry, isSent: sent.has(entry.record.id) }));
  return entries.sort((one, other) => oldestFirst(other.record, one.record));
}

/** @param {Inspection} record @param {Required<Pictures>} kept */
export const add = (record, kept) =>
  atomically("readwrite", async ({ records, pictures }) => {
    records.add({ record, sent: 0 });
    for (const kind of KINDS) pictures.put(kept[kind], pathOf(kind, record.id));
  });

/** @param {string} id @param {Field} field @param {string | null} value */
export const change = (id, field, value) =>
  atomically("readwrite", async ({ records }) => {
    for (const row of await rowsOfSampleWith(records, id)) {
      const record = changed(row.record, id, field, value, !row.sent);
      if (record !== row.record) records.put({ record, sent: 0 });
    }
  });

/** @param {string} id */
export const remove = (id) =>
  atomically("readwrite", async ({ records, pictures }) => {
    const sample = (await rowsOfSampleWith(records, id)).map(({ record }) => record);
    const deleted = sample.find((record) => record.id === id);
    if (!deleted) return;
    for (const record of sample) if (record !== deleted) records.put({ record: remembering(record, deleted), sent: 0 });
    records.delete(id);
    for (const kind of KINDS) pictures.delete(pathOf(kind, id));
  });

/** One that has changed since it was packed stays unsent. @param {Inspection[]} packed */
export const markSent = (packed) =>
  atomically("readwrite", async ({ records }) => {
    for (const { id, changes } of packed) {
      /** @type {Row | undefined} */
      const row = await resultOf(records.get(id));
      if (row && JSON.stringify(row.record.changes) === JSON.stringify(changes)) records.put({ ...row, sent: 1 });
    }
  });

/** A restored record has left its phone once, so it counts as sent. @param {{ record: Inspection, kept: Pictures }[]} all */
export const restore = (all) =>
  atomically("readwrite", async ({ records, pictures }) => {
    const counts = { added: 0, updated: 0, unchanged: 0 };
    for (const { record, kept } of all) {
      /** @type {Row[]} */
      const sample = await resultOf(records.index("sample").getAll(record.sample));
      /** @type {Row | undefined} */
      const known = await resultOf(records.get(record.id));
      const next = joined(record, known, sample);
      if (next !== known?.record) records.put({ record: next, sent: known?.sent ?? 1 });
      counts[known ? (next === known.record ? "unchanged" : "updated") : "added"]++;
      for (const kind of KINDS) {
        const path = pathOf(kind, record.id);
        if (kept[kind] && !(await resultOf(pictures.count(path)))) pictures.put(kept[kind], path);
      }
    }
    return counts;
  });

const MAX_SAMPLE = 200;

/** @param {Inspection} record @param {Row | undefined} known @param {Row[]} sample */
function joined(record, known, sample) {
  const labels = (/** @type {Inspection} */ each) => JSON.stringify(Object.keys(each.probabilities).sort());
  try {
    if (sample.length > MAX_SAMPLE || sample.some((row) => labels(row.record) !== labels(record))) {
      throw new Error(`sample ${record.sample}`);
    }
    return known ? merged(known.record, record) : record;
  } catch (error) {
    throw asProblem(error, "problem_pack_damaged");
  }
}
