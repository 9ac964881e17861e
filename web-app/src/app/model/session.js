// A model in ONNX Runtime Web.
import { asProblem, Problem } from "../problem.js";
import { fetchOwn, ownRelease, ROOT } from "../release.js";

/** @param {string} path */
const bytesOf = async (path) => new Uint8Array(await (await fetchOwn(path)).arrayBuffer());

/** @type {typeof import("onnxruntime-common") | undefined} */
let runtime;

async function loadRuntime() {
  const folder = (await ownRelease).runtime;
  /** @type {typeof import("onnxruntime-common")} */
  const ort = await import(`${ROOT}${folder}/ort.js`);
  // More threads would need headers that a plain host doesn't set.
  Object.assign(ort.env.wasm, { numThreads: 1, wasmBinary: await bytesOf(`${folder}/ort.wasm`) });
  ort.env.logLevel = "fatal";
  return ort;
}

/** Loads a model, and has it pass its own probe. @param {Model} model */
export async function openSession(model) {
  const [ort, file, probe] = await Promise.all([
    runtime ?? loadRuntime(),
    bytesOf(model.file),
    bytesOf(model.probe_file),
  ]).catch((error) => Promise.reject(asProblem(error, "problem_download")));
  runtime = ort;
  try {
    const session = await ort.InferenceSession.create(file);
    const { size } = model.input;
    /** @param {Uint8Array} rgb @returns {Promise<Outputs>} */
    const run = async (rgb) => {
      const tensors = await session.run({ pixels: new ort.Tensor("uint8", rgb, [1, size, size, 3]) });
      return Object.fromEntries(
        Object.entries(tensors).map(([name, { data }]) => [name, /** @type {Float32Array} */ (data)]),
      );
    };
    const outputs = await run(probe);
    for (const [name, expected] of Object.entries(model.probe.expected)) {
      if (expected.every((value, at) => Math.abs(outputs[name][at] - value) <= model.probe.tolerance[name])) continue;
      await session.release();
      throw new Problem("problem_probe_failed", name);
    }
    return { model, run, release: () => session.release() };
  } catch (error) {
    throw asProblem(error, "problem_probe_failed");
  }
}
