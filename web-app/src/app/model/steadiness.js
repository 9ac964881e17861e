// What the viewfinder says. One frame's answer may be a fluke, so a label waits until several agree.

const FRAMES_TO_AGREE = 5;
const MOST_MOTION = 0.04;
/** @type {Record<string, string>} */
const HINTS = {
  "too dark": "hint_too_dark",
  "washed out": "hint_glare",
  blurred: "hint_hold_still",
  unfamiliar: "hint_move_closer",
  unsure: "hint_other_side",
};

export class Steadiness {
  /** @type {string[]} */
  #recent = [];
  #hint = "hint_hold_still";

  /** @param {Pick<Judged, "verdict" | "motion">} frame @returns {{ label: string } | { hint: string }} */
  next({ verdict, motion }) {
    const refusal = HINTS[verdict.reason ?? verdict.outcome] ?? "hint_hold_still";
    const isMoving = motion > MOST_MOTION && verdict.outcome !== "retake";
    const said = isMoving ? "hint_hold_still" : verdict.label === null ? refusal : `=${verdict.label}`;
    this.#recent = [...this.#recent, said].slice(-FRAMES_TO_AGREE);
    const agreeing = this.#recent.filter((each) => each === said).length;
    if (said.startsWith("=")) {
      if (agreeing > 1) this.#hint = "hint_hold_still";
      if (agreeing === FRAMES_TO_AGREE) return { label: said.slice(1) };
    } else if (2 * agreeing > FRAMES_TO_AGREE) {
      // A hint that changed with every frame could not be read.
      this.#hint = said;
    }
    return { hint: this.#hint };
  }
}
