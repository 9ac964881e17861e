// The page's state, and its calls to /api.
import { card, element } from "./cards.js";
import { WORDS } from "./words.js";

const byId = (id) => document.getElementById(id);
const server = await (await fetch("api/models")).json();
let language = navigator.language.startsWith("zh") ? "zh" : "en";
// Each has `results`, its `model` and its `csv`.
let batches = [];

const chosenModel = () => server.models[Math.max(0, byId("task").selectedIndex)];
const cardsOf = (batch) => batch.results.map((result) => card(result, batch.model, language));

function fillChoices(select, choices, value) {
  select.replaceChildren(...choices.map(([name, text]) => element("option", { value: name }, text)));
  select.value = value;
}

function showChoices(sound) {
  const model = chosenModel();
  const named = (each) => [each.name, each[language]];
  fillChoices(byId("task"), server.models.map((each) => named(each.task)), model.task.name);
  const unstated = model.sound ? [] : [["", WORDS[language].notStated]];
  fillChoices(byId("sound"), [...unstated, ...model.labels.map(named)], sound ?? model.sound ?? "");
  byId("practice").hidden = !model.practice;
  for (const part of document.querySelectorAll(".for-trays")) part.hidden = byId("mode").value !== "tray";
}

function showResults() {
  byId("results").replaceChildren(...batches.flatMap(cardsOf).reverse());
  byId("download").hidden = byId("clear").hidden = batches.length === 0;
}

function showAll(sound) {
  document.documentElement.lang = language === "zh" ? "zh-Hans" : "en";
  for (const part of document.querySelectorAll("[data-words]")) {
    part.textContent = WORDS[language][part.dataset.words];
  }
  showChoices(sound);
  showResults();
}

// A photo that the server never judged still gets its card, and its row in the spreadsheet.
function unanswered(model, photo, reason) {
  const asText = (text) => `"'${text.replaceAll('"', '""')}"`;
  const csv = { header: '\ufeff"photo","outcome","reason"\r\n', rows: `${asText(photo)},"error",${asText(reason)}\r\n` };
  return { model, csv, results: [{ photo, outcome: "error", reason }] };
}

async function ask(files) {
  const words = WORDS[language];
  const model = chosenModel();
  const form = new FormData();
  const fields = { task: model.task.name, mode: byId("mode").value, pictures: true, csv: true };
  for (const name of ["grid", "sound", "frame"]) {
    if (fields.mode === "tray" && byId(name).value) fields[name] = byId(name).value;
  }
  for (const [name, value] of Object.entries(fields)) form.append(name, value);
  for (const file of files) form.append("photos", file);
  const failed = (reason) => unanswered(model, files.map((file) => file.name).join(", "), reason);
  const tooLarge = words.tooLarge(server.max_upload_bytes / 1e6);
  if (files.reduce((sum, file) => sum + file.size, 0) > server.max_upload_bytes) return failed(tooLarge);
  try {
    const response = await fetch("api/predict", { method: "POST", body: form });
    if (response.status === 413) return failed(tooLarge);
    const body = await response.json();
    return response.ok ? { model, ...body } : failed(body.detail);
  } catch {
    return failed(words.unreachable);
  }
}

// Drops that come while others are being judged wait their turn.
let queue = Promise.resolve();
function judge(files) {
  if (files.length === 0) return;
  queue = queue.then(async () => {
    const uploads = byId("mode").value === "sample" ? [files] : files.map((file) => [file]);
    byId("choices").disabled = true;
    for (const [index, upload] of uploads.entries()) {
      byId("status").textContent = WORDS[language].working(index + 1, uploads.length);
      batches.push(await ask(upload));
      byId("results").prepend(...cardsOf(batches.at(-1)));
    }
    byId("status").textContent = "";
    byId("choices").disabled = byId("download").hidden = byId("clear").hidden = false;
  });
}

function download() {
  // Another model or mode has other columns, and gets a header of its own.
  const tables = new Map();
  for (const { csv } of batches) tables.set(csv.header, (tables.get(csv.header) ?? "") + csv.rows);
  const text = [...tables].map(([header, rows], index) => (index ? header.slice(1) : header) + rows);
  const href = URL.createObjectURL(new Blob([text.join("\r\n")], { type: "text/csv" }));
  element("a", { href, download: "cutlens.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

byId("language").onclick = () => {
  language = language === "zh" ? "en" : "zh";
  showAll(byId("sound").value);
};
byId("task").onchange = () => showChoices();
byId("mode").onchange = () => showChoices(byId("sound").value);
byId("download").onclick = download;
byId("clear").onclick = () => {
  batches = [];
  showResults();
};
byId("photos").onchange = ({ target }) => {
  judge([...target.files]);
  target.value = "";
};
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    event.preventDefault();
    document.body.classList.toggle("dragging", type === "dragover");
    if (type === "drop") judge([...event.dataTransfer.files]);
  });
}
showAll();
