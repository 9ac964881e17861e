// The history as CSV, with the Android app's columns, whatever the language.
import { csvFile } from "../../shared/csv.js";
import { headline, labelName, percent } from "../../shared/verdict-card.js";
import { inChinese, say } from "../../shared/words.js";
import { checkOf, labelsOf } from "./record.js";

/** @param {Entry} entry */
function rowOf(entry) {
  const { record, sample, conclusion } = entry;
  const { inspector, stall, task, outcome, label, sold_as, correction, note } = record;
  const [check, labels, isSample] = [checkOf(entry), labelsOf(record), sample.length > 1];
  return {
    time: record.time.slice(0, 19).replace("T", " "),
    time_zone: `UTC${record.time.match(/[+-]\d\d:\d\d$/)?.[0].replace("+00:00", "") ?? ""}`,
    ...{ inspector, stall, task, outcome, label },
    confidence: label && percent(record.confidence),
    ...{ sold_as, check, correction, note },
    verdict_zh: headline(record, labels),
    sold_as_zh: sold_as && labelName(sold_as, labels),
    check_zh: check && say(check),
    correction_zh: correction && labelName(correction, labels),
    practice: record.practice ?? false,
    model: `sha256:${record.model}`,
    phone: record.phone,
    photo: `${record.id}.jpg`,
    sample: isSample ? record.sample : "",
    sample_verdict: isSample ? (conclusion.label ?? conclusion.outcome) : "",
  };
}

/** @param {Entry[]} entries @param {string} name */
export const historyCsv = (entries, name) =>
  csvFile(
    inChinese(() => entries.map(rowOf)),
    name,
  );
