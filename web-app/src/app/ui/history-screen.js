// The records, their filters, and the ways out of the phone.
import { choice, element } from "../../shared/dom.js";
import { headline, labelName, sampleWords } from "../../shared/verdict-card.js";
import { say } from "../../shared/words.js";
import { newestFirst, pathOf, picture } from "../history/history.js";
import { isNotAsSold, labelsOf } from "../history/record.js";
import { historyCsv } from "../history/spreadsheet.js";
import { ask, attempt, cancel, handOver } from "./dialogs.js";
import { checkBadge, clockTime } from "./entry-panel.js";
import { noticeRegion } from "./notices.js";
import { actionButton, goTo, redraw, row, showScreen, tickBox } from "./screen.js";
import { askForInspector, fileName, packPicker, sendRecords } from "./sharing.js";

const PAGE = 50;
const filter = { onlyMismatches: false, stall: "", day: "" };
const VALUE_OF = {
  stall: (/** @type {Entry} */ { record }) => record.stall.trim(),
  day: (/** @type {Entry} */ { record }) => record.time.slice(0, 10),
};
const NARROWED = /** @type {const} */ (["stall", "day"]);

export async function showHistory() {
  const all = await newestFirst();
  /** @param {Partial<typeof filter>} next */
  const narrow = (next) => {
    Object.assign(filter, next);
    redraw();
  };
  const choices = NARROWED.map((key) => {
    const values = [...new Set([...all.map(VALUE_OF[key]), filter[key]])].filter(Boolean);
    /** @type {[string, string][]} */
    const options = (key === "stall" ? values.sort() : values).map((value) => [value, value]);
    return choice(
      say(key),
      [["", say(`all_${key}s`)], ...options],
      filter[key],
      (value) => narrow({ [key]: value }),
      `by_${key}`,
    );
  });
  const mismatches = tickBox(
    say("mismatch"),
    { id: "only_mismatches", checked: filter.onlyMismatches },
    (onlyMismatches) => narrow({ onlyMismatches }),
  );
  const entries = all.filter(
    (entry) =>
      (!filter.onlyMismatches || isNotAsSold(entry)) &&
      NARROWED.every((key) => ["", VALUE_OF[key](entry)].includes(filter[key])),
  );
  const more = () =>
    ask(say("more"), [
      [say("share_csv"), () => handOver(historyCsv(entries, fileName("csv")))],
      [say("restore_records"), () => packPicker.click()],
      [say("inspector"), askForInspector],
      cancel(),
    ]);
  showScreen(
    say("history"),
    [
      noticeRegion(),
      Object.assign(row(mismatches, ...choices), { className: "row filters" }),
      entries.length === 0 &&
        element("p", { className: "message" }, say(all.length ? "none_like_that" : "history_empty")),
      ...page(entries),
    ],
    [
      element("small", { id: "unsent" }, say("unsent_count", all.filter(({ isSent }) => !isSent).length, all.length)),
      row(
        actionButton("send_records", () => attempt(sendRecords), { className: "main", disabled: all.length === 0 }),
        actionButton("more", more),
      ),
    ],
  );
}

/** @param {Entry[]} entries @returns {HTMLElement[]} */
function page(entries) {
  const older = actionButton("show_older", () => {
    const next = page(entries.slice(PAGE));
    older.replaceWith(...next);
    next[0].focus();
  });
  return [...entries.slice(0, PAGE).map(entryRow), ...(entries.length > PAGE ? [older] : [])];
}

/** @param {Entry} entry */
function entryRow(entry) {
  const { record, sample, conclusion } = entry;
  const labels = labelsOf(record);
  const facts = [
    clockTime(record.time),
    record.practice && say("practice_short"),
    sample.length > 1 && sampleWords(sample, labels),
    record.sold_as && say("sold_as_value", labelName(record.sold_as, labels)),
    record.correction && say("really_value", labelName(record.correction, labels)),
    record.stall,
    record.note,
  ];
  const image = element("img", { alt: "" });
  image.onload = image.onerror = () => URL.revokeObjectURL(image.src);
  picture(pathOf("photo", record.id)).then(
    (blob) => blob && Object.assign(image, { src: URL.createObjectURL(blob) }),
    () => {},
  );
  const words = element(
    "div",
    {},
    element("div", {}, element("strong", {}, headline(conclusion, labels)), checkBadge(entry)),
    element("small", {}, facts.filter(Boolean).join(" · ")),
  );
  return element("button", { className: "entry", onclick: () => goTo(`record/${record.id}`) }, image, words);
}
