// Take or pick a photo, and see its verdict.
import { element } from "../../shared/dom.js";
import { nameOf, say } from "../../shared/words.js";
import { add, sampleWith } from "../history/history.js";
import { newRecord } from "../history/record.js";
import { state } from "../state.js";
import { filePicker, inWords, tell } from "./dialogs.js";
import { entryPanel } from "./entry-panel.js";
import { noticeRegion, setNotice } from "./notices.js";
import { actionButton, goTo, row, showScreen } from "./screen.js";
import { warnIfAtRisk } from "./sharing.js";
import { Viewfinder } from "./viewfinder.js";

/** @type {import("./entry-panel.js").Shown | null} */
let shown = null;
/** What to say in place of a verdict. @type {(() => string) | null} */
let message = null;
/** @type {Viewfinder | null} */
let viewfinder = null;
/** The sample that the next photo joins. @type {Inspection[]} */
let joining = [];
let hasCamera = Boolean(navigator.mediaDevices?.getUserMedia);
/** Photos are judged and kept one at a time. */
let queue = Promise.resolve();

const gallery = filePicker("photo", { accept: "image/*" }, judgePhoto);
const cameraApp = filePicker("camera", { accept: "image/*", capture: "environment" }, judgePhoto);
export const photosKept = () => queue;
export const pickers = [gallery, cameraApp];

/** The record on show may have been changed or deleted elsewhere. */
export async function enterMain() {
  const before = shown;
  if (before && (await before.stored)) {
    before.sample = await sampleWith(before.id).catch(() => before.sample);
    if (before === shown && before.sample.length === 0) shown = null;
  }
  showMain();
}

export function leaveMain() {
  viewfinder?.close();
  viewfinder = null;
}

function showMain() {
  if (location.hash.length > 1) return;
  const title = nameOf(state.model.task);
  if (viewfinder) {
    const record = actionButton("record_frame", recordFrame, { className: "main" });
    return showScreen(title, viewfinder.parts, [record, actionButton("cancel", closeCamera)]);
  }
  const sample =
    shown?.sample.every(({ model, task }) => model === state.model.sha256 && task === state.model.task.name) && shown;
  const addToSample =
    sample &&
    row(
      actionButton("take_for_sample", () => takePhoto(sample.sample)),
      actionButton("pick_for_sample", () => pickPhoto(sample.sample)),
    );
  const status = element(
    "p",
    { id: "status", className: "message", tabIndex: -1 },
    message ? message() : say("how_to"),
  );
  showScreen(title, shown && !message ? [entryPanel(shown, addToSample), noticeRegion()] : [status, noticeRegion()], [
    actionButton("take_photo", () => takePhoto([]), { className: "main" }),
    row(
      actionButton("pick_photo", () => pickPhoto([])),
      ...["history", "models"].map((place) => actionButton(place, () => goTo(place))),
    ),
  ]);
}

/** A screen reader reads what has the focus. @param {(() => string) | null} next */
export function showMessage(next) {
  message = next;
  if (viewfinder) return;
  showMain();
  /** @type {HTMLElement | null} */ (document.querySelector("#verdict, #status"))?.focus({ preventScroll: true });
}

/** Unless another has taken its place. @param {() => string} own */
export function endMessage(own) {
  if (message === own) showMessage(null);
}

/** @param {Inspection[]} sample */
function pickPhoto(sample, input = gallery) {
  joining = sample;
  input.click();
}

/** @param {Inspection[]} sample */
async function takePhoto(sample) {
  if (!hasCamera) return pickPhoto(sample, cameraApp);
  joining = sample;
  const opened = await Viewfinder.open().catch(() => null);
  if (!opened) {
    hasCamera = false;
    setNotice("notice_no_camera");
    return document.getElementById("notice_no_camera")?.scrollIntoView();
  }
  if (viewfinder || location.hash.length > 1) return opened.close();
  viewfinder = opened;
  showMain();
  try {
    await queue;
    await opened.watch(await state.ready, state.model);
  } catch (error) {
    message = () => inWords(error);
  }
  if (viewfinder === opened) closeCamera();
}

export function closeCamera() {
  if (!viewfinder) return;
  leaveMain();
  showMain();
}

function recordFrame() {
  const latest = viewfinder?.latest;
  if (!latest) return;
  leaveMain();
  inspect(async () => latest);
}

/** @param {File} file */
function judgePhoto(file) {
  leaveMain();
  inspect(async (engine) => {
    const started = performance.now();
    return { judged: await engine.judge(file), milliseconds: Math.round(performance.now() - started) };
  });
}

/** @param {(engine: import("../model/engine.js").Engine) => Promise<{ judged: Judged, milliseconds: number }>} judge */
function inspect(judge) {
  const [sample, { model, ready }] = [joining, state];
  joining = [];
  showMessage(() => say("working"));
  queue = queue.then(async () => {
    try {
      const engine = await ready;
      const { judged, milliseconds } = await judge(engine);
      const record = newRecord(model, judged, milliseconds, state.phone, sample.at(-1));
      const kept = engine.keep(judged.token);
      const stored = kept
        .then(({ pictures, sha256 }) => add({ ...record, sha256 }, pictures))
        .then(
          () => true,
          () => false,
        );
      const photo = kept.then(
        ({ pictures }) => pictures.photo,
        () => undefined,
      );
      shown = { id: record.id, sample: [...sample, record], photo, stored };
      showMessage(null);
      if (await stored) warnIfAtRisk(true);
      else if (isSecureContext) tell(say("problem_not_kept"));
    } catch (error) {
      showMessage(() => inWords(error));
    }
  });
}
