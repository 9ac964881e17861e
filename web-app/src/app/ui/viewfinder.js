// The camera, showing the square that the model sees, with a hint or a label beneath it.
import { element } from "../../shared/dom.js";
import { recall, remember } from "../../shared/remembered.js";
import { labelName } from "../../shared/verdict-card.js";
import { say } from "../../shared/words.js";
import { Steadiness } from "../model/steadiness.js";

const SIZE = { width: { ideal: 1280 }, height: { ideal: 960 } };
// How Chrome for Android names the main camera. Some phones answer "environment" with their telephoto.
const MAIN_LENS = /^camera2? 0, facing back/;
const FRONT_LENS = /front|前置/i;

export class Viewfinder {
  #video = element("video", { muted: true, playsInline: true, autoplay: true, ariaHidden: "true" });
  #hint = element("p", { id: "hint", className: "card refusal", role: "status" }, say("hint_hold_still"));
  /** @type {MediaStream | null} */
  #stream = null;
  /** @type {MediaDeviceInfo[]} */
  #lenses = [];
  #isOpen = true;
  #switching = Promise.resolve();
  parts = [element("div", { id: "viewfinder" }, this.#video), this.#hint];
  /** The frame that the hint is about. @type {{ judged: Judged, milliseconds: number } | null} */
  latest = null;

  get hasOtherLens() {
    return this.#lenses.length > 1;
  }

  get #lens() {
    return this.#stream?.getVideoTracks()[0]?.label;
  }

  /**
   * Starts the camera. Throws if the camera is refused or missing. Lenses have names only once one has been allowed.
   */
  async open() {
    await this.#start();
    const devices = await navigator.mediaDevices.enumerateDevices();
    this.#lenses = devices.filter(({ kind, label }) => kind === "videoinput" && !FRONT_LENS.test(label));
    const wanted =
      this.#lenses.find(({ label }) => label === recall("lens")) ??
      this.#lenses.find(({ label }) => MAIN_LENS.test(label));
    if (wanted && wanted.label !== this.#lens) await this.#start(wanted).catch(() => this.#start());
  }

  useOtherLens() {
    this.#switching = this.#switching.then(async () => {
      const next =
        this.#lenses[(this.#lenses.findIndex(({ label }) => label === this.#lens) + 1) % this.#lenses.length];
      await this.#start(next).then(
        () => remember("lens", next.label),
        () => this.#start().catch(() => {}),
      );
    });
  }

  /** @param {MediaDeviceInfo} [lens] */
  async #start(lens) {
    this.#stop();
    const which = lens ? { deviceId: { exact: lens.deviceId } } : { facingMode: "environment" };
    this.#stream = this.#video.srcObject = await navigator.mediaDevices.getUserMedia({ video: { ...SIZE, ...which } });
    if (!this.#isOpen) this.#stop();
  }

  #stop() {
    for (const track of this.#stream?.getTracks() ?? []) track.stop();
  }

  /**
   * Judges frames until the viewfinder is closed, or another app takes the camera.
   * @param {import("../model/engine.js").Engine} engine @param {Model} model @param {string | null} prompt In place of hints.
   */
  async watch(engine, model, prompt) {
    const steadiness = new Steadiness();
    this.#video.style.objectFit = model.input.fit === "crop" ? "cover" : "contain";
    let next = this.#nextFrame();
    while (await next) {
      const started = performance.now();
      const bitmap = await createImageBitmap(this.#video).catch(() => null);
      // Asked for now, so that a frame that comes while this one is judged needs no more waiting.
      next = this.#nextFrame();
      if (!bitmap || !this.#isOpen) continue;
      const judged = await engine.judge(bitmap, model);
      if (!this.#isOpen) return;
      this.latest = { judged, milliseconds: Math.round(performance.now() - started) };
      const said = steadiness.next(judged.verdict);
      const text = prompt ?? ("label" in said ? labelName(said.label, model.labels) : say(said.hint));
      if (this.#hint.textContent !== text) this.#hint.textContent = text;
      this.#hint.className = `card ${prompt || "label" in said ? "answer" : "refusal"}`;
      this.#hint.dataset.frame = `${judged.token}`;
    }
  }

  close() {
    this.#isOpen = false;
    this.#stop();
  }

  /** Waits for a new frame, since one frame judged five times would not be five that agree. */
  async #nextFrame() {
    for (await this.#switching; this.#isOpen && this.#stream?.active; await this.#switching) {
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
