// Reading a pack with every check, before any of it is kept.
import { checksOf } from "../../shared/checks.js";
import { sha256 } from "../checksum.js";
import { latestValues } from "../history/changes.js";
import { KINDS, pathOf, restore } from "../history/history.js";
import { deletionsOf, labelsOf, OTHER, taskOf } from "../history/record.js";
import { asProblem, Problem } from "../problem.js";
import { PACK_FILE, PACK_FORMAT, RECORDS_FILE } from "./sending.js";
import { entriesOfZip } from "./zip.js";

const [MAX_RECORDS, MAX_RECORDS_BYTES, MAX_ENTRY_BYTES, MAX_LINE, MAX_UNPACKING] = [100_000, 200e6, 20e6, 500_000, 50];
const ID = /^[A-Za-z0-9-]{1,64}$/;
const TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/i;
const OUTSIDE = /^[/\\]|^[A-Za-z]:|(^|[/\\])\.\.([/\\]|$)/;

/** @param {Blob} file */
export async function restorePack(file) {
  return restore(await readPack(file).catch((error) => Promise.reject(asProblem(error, "problem_pack_damaged"))));
}

/** @param {unknown} condition @param {string} what @returns {asserts condition} */
function must(condition, what) {
  if (!condition) throw new Error(what);
}

/** @param {Blob} file */
async function readPack(file) {
  const entries = await entriesOfZip(file);
  let room = MAX_ENTRY_BYTES + MAX_UNPACKING * file.size;
  for (const [name, { size }] of entries) {
    must(!OUTSIDE.test(name), name);
    room -= size;
    if (room < 0 || size > (name === RECORDS_FILE ? MAX_RECORDS_BYTES : MAX_ENTRY_BYTES))
      throw new Problem("problem_pack_too_large", name);
  }
  /** @param {string} name @param {string | null} [stated] */
  const read = async (name, stated) => {
    const content = await entries.get(name)?.read();
    must(content, name);
    must(!stated || stated === (await sha256(content)), `SHA-256: ${name}`);
    return content;
  };
  const facts = JSON.parse(await (await read(PACK_FILE)).text());
  if (facts.format_version > PACK_FORMAT) throw new Problem("problem_pack_too_new", `format ${facts.format_version}`);
  must(facts.format_version === PACK_FORMAT, "format_version");
  const lines = (await (await read(RECORDS_FILE, facts.records_sha256)).text())
    .split("\n")
    .filter((line) => line.trim());
  if (lines.length > MAX_RECORDS || lines.some((line) => line.length > MAX_LINE))
    throw new Problem("problem_pack_too_large", RECORDS_FILE);
  const all = [];
  for (const line of lines) {
    const record = checked(JSON.parse(line));
    /** @type {Pictures} */
    const kept = {};
    for (const kind of KINDS.filter((each) => record.sha256[each])) {
      const content = await read(pathOf(kind, record.id), record.sha256[kind]);
      // A copy, since a slice would depend on the pack's file staying where it is.
      kept[kind] = new Blob([await content.arrayBuffer()], { type: kind === "photo" ? "image/jpeg" : "image/png" });
    }
    all.push({ record, kept });
  }
  return all;
}

/** Whatever a screen will read must be there. @param {Inspection} given @returns {Inspection} */
function checked(given) {
  const blank = {
    inspector: "",
    stall: "",
    note: "",
    sample: given.id,
    reason: null,
    sold_as: null,
    correction: null,
    changes: [],
  };
  /** @type {Inspection} */
  const record = { ...given, sha256: Object.assign({ photo: null, input: null, original: null }, given.sha256) };
  for (const [key, value] of Object.entries(blank)) Reflect.set(record, key, Reflect.get(record, key) ?? value);
  const { id, changes, heat_map: heat } = record;
  const names = labelsOf(record).map(({ name }) => name);
  const texts = [
    ...[id, record.sample, record.phone, record.task, record.model, record.inspector, record.stall, record.note],
    ...[record.model_id ?? "", record.model_date ?? ""],
    ...[taskOf(record), ...labelsOf(record)].flatMap(({ name, en, zh }) => [name, en, zh]),
    ...changes.map(({ field }) => field),
  ];
  must(texts.every((text) => typeof text === "string") && ID.test(id) && ID.test(record.sample), "id");
  must(
    [record, ...changes].every(({ time }) => TIME.test(time) && Number.isFinite(Date.parse(time))),
    `${id}: time`,
  );
  must(
    [record, ...deletionsOf(record).map(({ verdict }) => verdict)].every((verdict) => isVerdict(verdict, names)),
    `${id}: label`,
  );
  must(areRules(record.check_rules ?? []), `${id}: check_rules`);
  must(
    [null, ...names].includes(record.sold_as) && [null, OTHER, ...names].includes(record.correction),
    `${id}: correction`,
  );
  must(
    !heat || (heat.side >= 1 && Number.isInteger(heat.side) && heat.shares.length === heat.side ** 2),
    `${id}: heat_map`,
  );
  const logged = Object.entries(latestValues(changes));
  must(
    logged.every(([field, value]) => (value ?? "") === (Reflect.get(record, field) ?? "")),
    `${id}: changes`,
  );
  return record;
}

/** @param {Verdict | undefined} verdict @param {string[]} names */
function isVerdict(verdict, names) {
  const shares = names.map((name) => verdict?.probabilities[name] ?? Number.NaN);
  if (!verdict || names.length < 2 || ![verdict.confidence, ...shares].every(Number.isFinite)) return false;
  if (Object.keys(verdict.probabilities).length !== names.length || typeof (verdict.reason ?? "") !== "string")
    return false;
  const [checks, { evidence }] = [checksOf(verdict), verdict];
  const allowed = (/** @type {string} */ name) => (name === verdict.label ? ["match"] : ["mismatch", "cannot tell"]);
  if (!names.every((name) => allowed(name).includes(checks[name]))) return false;
  if (evidence && !(Number.isFinite(evidence.typicality) && isByLabel(evidence.support, names))) return false;
  if (verdict.label === null) return ["unsure", "unfamiliar", "retake"].includes(verdict.outcome);
  return verdict.outcome === "recognised" && verdict.probabilities[verdict.label] === Math.max(...shares);
}

/** @param {Record<string, number>} numbers @param {string[]} names */
const isByLabel = (numbers, names) =>
  Object.keys(numbers).length === names.length && names.every((name) => Number.isFinite(numbers[name]));

/** They must rise in size from one photo. @param {CheckRule[]} rules */
const areRules = (rules) =>
  rules.every(
    (rule, at) =>
      (at ? rule.photos > rules[at - 1].photos : rule.photos === 1) &&
      [rule.min_typicality, rule.min_confidence].every(Number.isFinite) &&
      Object.values(rule.min_support).every(Number.isFinite),
  );
