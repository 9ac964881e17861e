// The camera, showing the square that the model sees, with a hint or a label beneath it.
import { element } from "../../shared/dom.js";
import { labelName } from "../../shared/verdict-card.js";
import { say } from "../../shared/words.js";
import { Steadiness } from "../model/steadiness.js";

export class Viewfinder {
  #video = element("video", { muted: true, playsInline: true, autoplay: true });
  #hint = element("p", { id: "hint", className: "card refusal", role: "status" });
  #stream;
  #isOpen = true;
  parts = [element("div", { id: "viewfinder" }, this.#video), this.#hint];
  /** The frame that the hint is about. @type {{ judged: Judged, milliseconds: number } | null} */
  latest = null;

  /** Throws if the camera is refused or missing. */
  static async open() {
    const video = { facingMode: "environment", width: { ideal: 1280 }, height: { ideal: 960 } };
    return new Viewfinder(await navigator.mediaDevices.getUserMedia({ video }));
  }

  /** @param {MediaStream} stream */
  constructor(stream) {
    this.#stream = this.#video.srcObject = stream;
  }

  /** Until it is closed, or another app takes the camera. @param {import("../model/engine.js").Engine} engine @param {Model} model */
  async watch(engine, model) {
    const steadiness = new Steadiness();
    this.#video.style.objectFit = model.input.fit === "crop" ? "cover" : "contain";
    this.#hint.textContent = say("hint_hold_still");
    while (await this.#nextFrame()) {
      const started = performance.now();
      const bitmap = await createImageBitmap(this.#video).catch(() => null);
      if (!bitmap || !this.#isOpen) continue;
      const judged = await engine.judge(bitmap);
      if (!this.#isOpen) return;
      this.latest = { judged, milliseconds: Math.round(performance.now() - started) };
      const said = steadiness.next(judged);
      const text = "label" in said ? labelName(said.label, model.labels) : say(said.hint);
      if (this.#hint.textContent !== text) this.#hint.textContent = text;
      this.#hint.className = `card ${"label" in said ? "answer" : "refusal"}`;
      this.#hint.dataset.frame = `${judged.token}`;
    }
  }

  close() {
    this.#isOpen = false;
    for (const track of this.#stream.getTracks()) track.stop();
  }

  /** One frame judged five times would not be five that agree. */
  async #nextFrame() {
    while (this.#isOpen && this.#stream.active) {
      // A video stops while it is off the page, as it is for a moment when the screen is drawn again.
      if (this.#video.paused) this.#video.play().catch(() => {});
      const hasCome = await new Promise((resolve) => {
        this.#video.requestVideoFrameCallback(() => resolve(true));
        setTimeout(() => resolve(false), 500);
      });
      if (hasCome) return true;
    }
    return false;
  }
}
