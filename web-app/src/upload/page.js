// The upload page: its choices, its queue and its list of results.
import { button, choice, download, element, fill } from "../shared/dom.js";
import { nameOf, say, switchLanguage } from "../shared/words.js";
import { cardOf } from "./cards.js";
import { inCards, notJudged, spreadsheet } from "./results.js";
import { ask, server } from "./server.js";
import { restoredUploads, storeUploads } from "./session.js";

const choices = element("div", { id: "choices" });
const status = element("p", { id: "status", role: "status" });
const bar = element("div", { id: "bar" });
const list = element("div", { id: "results" });

let uploads = restoredUploads();
let lastId = uploads.at(-1)?.id ?? 0;
let model = server.models.find(({ task }) => task.name === uploads.at(-1)?.model.task.name) ?? server.models[0];
/** The sample that further photos join. */
let openSample = uploads.at(-1)?.sample ?? null;
let mode = openSample === null ? "each" : "sample";
const tray = { sound: model.sound ?? "", grid: "", frame: "" };
/** Of uploads that wait, or can be tried again. @type {Map<Upload, File>} */
const files = new Map();
/** @type {AbortController | null} */
let running = null;
let isStalled = false;

function showPage() {
  const language = button(
    say("other_language"),
    () => {
      switchLanguage();
      showPage();
      document.getElementById("language")?.focus();
    },
    { id: "language" },
  );
  fill(
    document.body,
    element("header", {}, element("h1", {}, "Cutlens"), language),
    element("main", {}, choices, bar, list),
  );
  showChoices();
  showResults();
}

function showChoices() {
  /** @param {Names[]} all @returns {[string, string][]} */
  const named = (all) => all.map((each) => [each.name, nameOf(each)]);
  /** @param {string} id @param {() => void} change */
  const chosen = (id, change) => {
    change();
    openSample = null;
    showChoices();
    showBar();
    document.getElementById(id)?.focus();
  };
  /** @param {"grid" | "frame"} id */
  const typed = (id, properties = {}) => {
    const input = element("input", { id, value: tray[id], ...properties });
    input.oninput = () => Object.assign(tray, { [id]: input.value });
    return element("label", {}, element("span", {}, say(`tray_${id}`)), input);
  };
  const picker = element("input", { id: "photos", type: "file", accept: "image/*,.heic,.heif", multiple: true });
  picker.onchange = () => {
    add([...(picker.files ?? [])]);
    picker.value = "";
  };
  const sounds = [...(model.sound ? [] : named([{ name: "", en: "–", zh: "–" }])), ...named(model.labels)];
  fill(
    choices,
    model.practice && element("p", { className: "practice" }, say("practice")),
    choice(
      say("model"),
      named(server.models.map(({ task }) => task)),
      model.task.name,
      (name) =>
        chosen("task", () => {
          model = server.models.find(({ task }) => task.name === name) ?? model;
          tray.sound = model.sound ?? "";
        }),
      "task",
    ),
    choice(
      say("mode"),
      ["each", "sample", "tray"].map((key) => [key, say(`mode_${key}`)]),
      mode,
      (key) =>
        chosen("mode", () => {
          mode = key;
        }),
      "mode",
    ),
    ...(mode === "tray"
      ? [
          choice(say("sound_label"), sounds, tray.sound, (sound) => Object.assign(tray, { sound }), "sound"),
          typed("grid", { placeholder: "10x12" }),
          typed("frame", { type: "number", min: "8" }),
        ]
      : []),
    element("label", { id: "drop" }, picker, element("strong", {}, say("drop")), element("small", {}, say("not_kept"))),
  );
}

function showBar() {
  const waiting = uploads.filter(({ result }) => !result).length;
  status.textContent = isStalled ? say("upload_unreachable") : waiting ? say("photos_waiting", waiting) : "";
  const actions = {
    cancel: running && (() => running?.abort()),
    try_again: !running && files.size > 0 && tryAgain,
    new_sample: openSample !== null && endSample,
    download: uploads.length > 0 && (() => download(spreadsheet(uploads))),
    clear: uploads.length > 0 && clear,
  };
  // The same buttons stay in place, so that a press is not lost as a result comes in.
  const kept = (/** @type {string} */ id) =>
    [...bar.children].find((each) => each.id === id && each.textContent === say(id));
  const wanted = [
    status,
    ...Object.entries(actions).flatMap(([id, action]) => (action ? [kept(id) ?? button(say(id), action, { id })] : [])),
  ];
  if (wanted.length !== bar.children.length || wanted.some((each, at) => each !== bar.children[at]))
    fill(bar, ...wanted);
}

/** @param {Upload[]} photos */
const shownCard = (photos) => Object.assign(cardOf(photos, remove), { id: `card-${photos[0].sample ?? photos[0].id}` });

function showResults() {
  fill(list, ...[...inCards(uploads).values()].map(shownCard));
  showBar();
}

/** @param {Upload} upload */
function showResult(upload) {
  const made = shownCard(upload.sample === null ? [upload] : uploads.filter(({ sample }) => sample === upload.sample));
  document.getElementById(made.id)?.replaceWith(made);
  showBar();
  return made;
}

/** @param {File[]} picked */
function add(picked) {
  if (picked.length === 0) return;
  if (mode === "sample") openSample ??= lastId + 1;
  const fields = mode === "tray" ? { mode, ...tray } : {};
  for (const file of picked) {
    const upload = { id: ++lastId, name: file.name, model, fields, sample: openSample, result: null };
    uploads.push(upload);
    files.set(upload, file);
  }
  showResults();
  work();
}

async function work() {
  if (running) return;
  running = new AbortController();
  const { signal } = running;
  let isFirst = true;
  /** Once the server is gone or the user has cancelled, the rest are not sent. */
  let stopped = "";
  for (const [upload, file] of files) {
    if (upload.result) continue;
    showBar();
    const result = stopped
      ? notJudged(upload.name, stopped)
      : await ask(upload, file, signal, (stalled) => {
          isStalled = stalled;
          showBar();
        });
    if (!files.has(upload)) break;
    [upload.result, isStalled] = [result, false];
    if (result.problem === "unreachable" || result.problem === "cancelled") stopped = result.problem;
    else files.delete(upload);
    const made = showResult(upload);
    if (isFirst) reveal(made);
    isFirst = false;
  }
  [running, isStalled] = [null, false];
  showBar();
  if (uploads.some(({ result }) => !result)) work();
}

/** @param {HTMLElement} card */
async function reveal(card) {
  await card
    .querySelector("img")
    ?.decode()
    .catch(() => null);
  card.scrollIntoView({ block: "nearest" });
}

function tryAgain() {
  for (const upload of files.keys()) upload.result = null;
  showResults();
  work();
}

function endSample() {
  openSample = null;
  showBar();
}

/** @param {Upload} upload */
function remove(upload) {
  uploads = uploads.filter((each) => each !== upload);
  files.delete(upload);
  showResults();
}

function clear() {
  [uploads, openSample] = [[], null];
  files.clear();
  running?.abort();
  storeUploads(uploads);
  showResults();
}

for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
  document.addEventListener(type, (event) => {
    event.preventDefault();
    document.body.classList.toggle("dragging", type === "dragover");
    if (type === "drop") add([...(event.dataTransfer?.files ?? [])]);
  });
}
// Phones often skip beforeunload, and tell only that the page is hidden.
document.addEventListener("visibilitychange", () => storeUploads(uploads));
addEventListener("beforeunload", (event) => {
  if (!storeUploads(uploads) || running) event.preventDefault();
});
showPage();
