// The ways that records leave the phone and come back, and the warning for while they are only here.
import { element } from "../../shared/dom.js";
import { say } from "../../shared/words.js";
import { countUnsent, markSent, newestFirst, writePhone } from "../history/history.js";
import { timeText } from "../history/record.js";
import { restorePack } from "../pack/restoring.js";
import { writePack } from "../pack/sending.js";
import { state } from "../state.js";
import { ask, attempt, cancel, filePicker, handOver, inWords, tell, whileBusy } from "./dialogs.js";
import { setNotice } from "./notices.js";
import { redraw } from "./screen.js";

export const IS_IN_A_CHAT_APP =
  /MicroMessenger|\bQQ\/|DingTalk|AlipayClient|Lark\/|Weibo|\bLine\/|FBA[NV]|Instagram|; wv\)/.test(
    navigator.userAgent,
  );

/** @param {string} suffix */
export const fileName = (suffix) =>
  `cutlens-${state.phone.id.slice(0, 4)}-${timeText().slice(0, 19).replace(/[-:]/g, "").replace("T", "-")}.${suffix}`;

/** A private window refuses to persist too. `asks` may bring up the browser's own question. */
export async function warnIfAtRisk(asks = false) {
  const unsent = await countUnsent().catch(() => 0);
  const show = (/** @type {boolean} */ isSafe) =>
    setNotice("notice_may_be_cleared", unsent > 0 && (IS_IN_A_CHAT_APP || !isSafe), [
      "send_records",
      () => attempt(sendRecords),
    ]);
  const isSafe = await navigator.storage?.persisted?.().catch(() => false);
  show(isSafe);
  if (asks && !isSafe && (await navigator.storage?.persist?.().catch(() => false))) show(true);
}

export async function sendRecords() {
  const all = await newestFirst();
  const unsent = all.filter(({ isSent }) => !isSent);
  /** @param {string} key @param {Entry[]} entries @returns {[string, () => unknown][]} */
  const option = (key, entries) =>
    entries.length ? [[say(key, entries.length), () => send(entries.map(({ record }) => record))]] : [];
  ask(say("send_records"), [...option("send_unsent", unsent), ...option("send_all", all), cancel()]);
}

/** @param {Inspection[]} records */
async function send(records) {
  const { file, lost } = await whileBusy(writePack(records, state.phone.id, fileName("zip")));
  const arrived = async () => {
    await markSent(records);
    await warnIfAtRisk();
    redraw();
  };
  const share = async () => {
    await handOver(file);
    // Neither the share sheet nor a download says whether anything was sent.
    ask(say("sent_question"), [[say("mark_sent"), arrived], cancel()]);
  };
  const loss = lost > 0 && element("p", {}, say("pictures_lost", lost));
  ask(say("pack_ready", file.name, (file.size / 1e6).toFixed(1)), [[say("share_or_save"), share], cancel()], loss);
}

export const packPicker = filePicker("pack", {}, (file) => {
  const restore = async () => {
    try {
      const { added, updated, unchanged } = await whileBusy(restorePack(file));
      redraw();
      tell(say("restore_done", added, updated, unchanged));
    } catch (error) {
      tell(say("restore_failed", inWords(error)));
    }
  };
  ask(say("restore_question"), [[say("restore"), restore], cancel()]);
});

/** Skipping counts as an answer, so that the question doesn't come back. */
export function askForInspector() {
  const input = element("input", {
    id: "inspector",
    value: state.phone.inspector ?? "",
    maxLength: 100,
    autocomplete: "name",
  });
  const keep = (/** @type {string} */ inspector) => writePhone(Object.assign(state.phone, { inspector }));
  ask(
    `${say("inspector")}\n${say("inspector_question")}`,
    [
      [say("done"), () => keep(input.value.trim())],
      [say("skip"), () => keep(state.phone.inspector ?? "")],
    ],
    element("label", {}, element("span", {}, say("inspector_hint")), input),
  );
}
