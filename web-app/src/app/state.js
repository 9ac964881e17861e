// What outlives a screen.
import { recall, remember } from "../shared/remembered.js";
import { Engine } from "./model/engine.js";
import { ownRelease } from "./release.js";

export const release = await ownRelease;

export const state = {
  model: release.models.find(({ task }) => task.name === recall("task")) ?? release.models[0],
  /** Gives the engine once the model has passed its probe. @type {Promise<Engine>} */
  ready: new Promise(() => {}),
  /** @type {import("./history/history.js").Phone} */
  phone: { id: "", inspector: null },
};

/** @type {Engine | undefined} */
let engine;

/** In a new worker, since WebAssembly never gives memory back. @param {Model} model */
export function useModel(model, after = Promise.resolve()) {
  remember("task", model.task.name);
  state.model = model;
  state.ready = after.then(async () => {
    engine?.close();
    const own = new Engine();
    engine = own;
    await own.open(model);
    return own;
  });
  return state.ready;
}
