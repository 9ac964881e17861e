// What every screen shares: its title, the practice mark, its body and its actions.
import { button, element } from "../../shared/dom.js";
import { say, switchLanguage } from "../../shared/words.js";
import { state } from "../state.js";

/** @typedef {import("../../shared/dom.js").Child} Child */

/** Draws the current screen again. */
export const redraw = () => dispatchEvent(new Event("hashchange"));

/** @param {string} place */
export function goTo(place) {
  history.pushState("inner", "", `#${place}`);
  redraw();
}

export function goBack() {
  // A link straight to an inner screen has nothing of ours behind it.
  if (history.state === "inner") history.back();
  else location.hash = "";
}

/** @param {string} title @param {Child[]} body @param {Child[]} actions */
export function showScreen(title, body, actions) {
  const heading = element("h1", { tabIndex: -1 }, title);
  const language = () => {
    switchLanguage();
    redraw();
  };
  const parts = [
    element(
      "header",
      {},
      location.hash.length > 1 && button("‹", goBack, { id: "back", className: "plain", ariaLabel: say("back") }),
      heading,
      button(say("other_language"), language, { id: "language", className: "plain" }),
    ),
    state.model.practice && element("p", { className: "practice" }, say("practice")),
    element("main", { className: "stack" }, ...body),
    element("footer", { className: "stack" }, ...actions),
  ];
  const focused = document.activeElement?.id;
  for (const old of document.querySelectorAll("body > :not(dialog, input)")) old.remove();
  document.body.prepend(...parts.filter((part) => part !== false));
  (document.getElementById(focused ?? "") ?? heading).focus({ preventScroll: true });
}

/** @param {Child[]} children */
export const row = (...children) => element("div", { className: "row" }, ...children);

/** Whose id is the key of its words. @param {string} id @param {() => unknown} action */
export const actionButton = (id, action, properties = {}) => button(say(id), action, { id, ...properties });

/** @param {string} text @param {Partial<HTMLInputElement>} properties @param {(isOn: boolean) => unknown} ticked */
export function tickBox(text, properties, ticked) {
  const input = element("input", { type: "checkbox", ...properties });
  input.onchange = () => ticked(input.checked);
  return element("label", { className: "tick" }, input, text);
}

/** A screen reader hears this only if it is on the page before its text changes. */
export const liveRegion = (properties = {}) =>
  element("div", { className: "stack", ariaLive: "polite", ...properties });
