// A record's log, and merging two copies of a record.
import { checksOf } from "../../shared/checks.js";
import { DELETED_PHOTO, deletionsOf, timeText } from "./record.js";

/** @type {Field[]} */
export const FIELDS = ["inspector", "stall", "note", "sold_as", "correction"];
const TYPED = ["inspector", "stall", "note"];
const OF_THE_SAMPLE = ["stall", "sold_as"];
const ONE_TYPING_MS = 60_000;

/** @param {Change} change */
const orderOf = ({ time, field, to, from }) => [new Date(time).toISOString(), field, to ?? "", from ?? ""].join("\0");

/** Without repeats. @param {Change[]} changes */
const inOrder = (changes) =>
  [...new Map(changes.map((change) => [orderOf(change), change]))]
    .sort(([one], [other]) => (one < other ? -1 : 1))
    .map(([, change]) => change);

/** What each field's last change made it. @param {Change[]} changes */
export const latestValues = (changes) =>
  Object.fromEntries(
    inOrder(changes).flatMap(({ field, to }) => (FIELDS.some((each) => each === field) ? [[field, to]] : [])),
  );

/** After every earlier change, even if this phone's clock is behind the one that made them. @param {Inspection} record */
const nextTime = (record) =>
  timeText(record.changes.reduce((last, { time }) => Math.max(last, Date.parse(time) + 1), Date.now()));

/**
 * `record` itself if the change is not its own. Letters typed in one go are one change, where `mayJoin` says that the
 * earlier ones have not left the phone.
 * @param {Inspection} record Of the same sample as `id`. @param {string} id @param {Field} field
 * @param {string | null} to @param {boolean} mayJoin @returns {Inspection}
 */
export function changed(record, id, field, to, mayJoin) {
  if (record[field] === to || (record.id !== id && !OF_THE_SAMPLE.includes(field))) return record;
  const last = record.changes.at(-1);
  const joins =
    mayJoin && TYPED.includes(field) && last?.field === field && Date.now() - Date.parse(last.time) < ONE_TYPING_MS;
  const change = { time: nextTime(record), field, from: joins ? last.from : record[field], to };
  return { ...record, [field]: to, changes: [...record.changes.slice(0, joins ? -1 : undefined), change] };
}

/** So that deleting the photo that disagreed can't make the rest agree. @param {Inspection} record @param {Inspection} deleted */
export function remembering(record, deleted) {
  const { outcome, reason, label, confidence, probabilities, checks, evidence } = deleted;
  const verdict = { outcome, reason, label, confidence, probabilities, checks, evidence };
  const known = deletionsOf(record).map(({ from }) => from);
  const own = { time: nextTime(record), field: DELETED_PHOTO, from: deleted.id, to: null, verdict };
  return {
    ...record,
    changes: inOrder([...record.changes, ...deletionsOf(deleted).filter(({ from }) => !known.includes(from)), own]),
  };
}

/** A replacer for JSON.stringify, since another app writes keys in another order. @param {string} _ @param {unknown} value */
const inKeyOrder = (_, value) => (value?.constructor === Object ? Object.entries(value).sort() : value);

/** Both logs, where the latest change wins. `own` itself if nothing is new. @param {Inspection} own @param {Inspection} other */
export function merged(own, other) {
  /** @param {Inspection} record */
  const fixed = (record) => {
    const { time, phone, task, model, sample, outcome, reason, probabilities, evidence, check_rules: rules } = record;
    const shares = Object.entries(probabilities).map(([name, share]) => `${name} ${Math.fround(share)}`);
    const pooled = [checksOf(record), evidence ?? null, rules ?? []];
    return JSON.stringify(
      [Date.parse(time), phone, task, model, sample, outcome, reason, shares.sort(), pooled],
      inKeyOrder,
    );
  };
  const sha256 = { ...own.sha256 };
  let isSame = fixed(own) === fixed(other);
  for (const kind of /** @type {const} */ (["photo", "input", "original"])) {
    sha256[kind] ??= other.sha256[kind];
    isSame &&= [null, sha256[kind]].includes(other.sha256[kind]);
  }
  if (!isSame) throw new Error(`${own.id} differs from this phone's`);
  const changes = inOrder([...own.changes, ...other.changes]);
  const both = { ...other, ...own, ...latestValues(changes), changes, sha256 };
  const size = (/** @type {Inspection} */ each) =>
    Object.keys(each).length + each.changes.length + Object.values(each.sha256).filter(Boolean).length;
  return size(both) === size(own) ? own : both;
}
