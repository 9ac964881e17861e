// The inspector's app: which screen to show, and what to do at the start.
import { element } from "../shared/dom.js";
import { say } from "../shared/words.js";
import { readPhone } from "./history/history.js";
import { state } from "./state.js";
import { inWords } from "./ui/dialogs.js";
import { showHistory } from "./ui/history-screen.js";
import { closeCamera, enterMain, leaveMain, pickers } from "./ui/main-screen.js";
import { showModels } from "./ui/models-screen.js";
import { setNotice } from "./ui/notices.js";
import { showRecord } from "./ui/record-screen.js";
import { showScreen } from "./ui/screen.js";
import { askForInspector, IS_IN_A_CHAT_APP, packPicker, warnIfAtRisk } from "./ui/sharing.js";
import { checkForUpdate, start } from "./ui/updating.js";

async function route() {
  const [place, id] = location.hash.slice(1).split("/");
  if (place) leaveMain();
  try {
    if (place === "history") await showHistory();
    else if (place === "record") await showRecord(id);
    else if (place === "models") showModels();
    else if (place) location.replace("#");
    else await enterMain();
  } catch (error) {
    showScreen(say("history"), [element("p", { className: "message" }, inWords(error))], []);
  }
}

// One at a time, so that a slow screen can't land on top of the next.
let drawing = route();
addEventListener("hashchange", () => {
  drawing = drawing.then(route);
});
document.addEventListener("visibilitychange", () => (document.hidden ? closeCamera() : checkForUpdate()));
document.body.append(...pickers, packPicker);
setNotice("problem_needs_https", !isSecureContext);
setNotice("notice_chat_app", IS_IN_A_CHAT_APP);
start();
try {
  state.phone = await readPhone();
  if (state.phone.inspector === null) askForInspector();
  await warnIfAtRisk();
} catch {
  setNotice("problem_not_kept", isSecureContext);
}
