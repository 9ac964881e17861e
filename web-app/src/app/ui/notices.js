// What the user should know about this browser, and about updates.
import { button, element, fill } from "../../shared/dom.js";
import { say } from "../../shared/words.js";
import { liveRegion } from "./screen.js";

/** By the key of its words, each with any action and that action's key. @type {Map<string, [string, () => unknown] | null>} */
const notices = new Map();
const region = liveRegion({ id: "notices" });

export function noticeRegion() {
  const shown = [...notices].map(([key, action]) =>
    element(
      "div",
      { className: "notice", id: key },
      element("p", {}, say(key)),
      action && button(say(action[0]), action[1]),
    ),
  );
  fill(region, ...shown);
  return region;
}

/** @param {string} key @param {[string, () => unknown] | null} action */
export function setNotice(key, isShown = true, action = null) {
  if (isShown === notices.has(key)) return;
  if (isShown) notices.set(key, action);
  else notices.delete(key);
  noticeRegion();
}
