// The calls to /api.
import { notJudged } from "./results.js";

const PATIENCE_MS = 3000;

/** @type {{ models: ServedModel[], max_upload_bytes: number }} */
export const server = await (await fetch("api/models")).json();

/**
 * A long wait may be a large tray, so the server is asked whether it is still there.
 * @param {Upload} upload @param {File} file @param {AbortSignal} signal @param {(isStalled: boolean) => void} waiting
 * @returns {Promise<Result>}
 */
export async function ask({ name, model, fields }, file, signal, waiting) {
  if (file.size > server.max_upload_bytes) return notJudged(name, "over_the_limit");
  const form = new FormData();
  for (const [key, value] of Object.entries({ ...fields, task: model.task.name, pictures: "true" })) {
    if (value) form.append(key, value);
  }
  form.append("photos", file);
  let hasEnded = false;
  const watch = setInterval(async () => {
    const isStalled = await fetch("api/models", { signal: AbortSignal.timeout(PATIENCE_MS) }).then(
      () => false,
      () => true,
    );
    if (!hasEnded) waiting(isStalled);
  }, PATIENCE_MS);
  try {
    const response = await fetch("api/predict", { method: "POST", body: form, signal });
    if (response.status === 413) return notJudged(name, "over_the_limit");
    if (response.status === 401 || response.status >= 500) return notJudged(name, "unreachable");
    const body = await response.json();
    return response.ok ? body.results[0] : notJudged(name, body.problem ?? "refused", `${name}: ${body.detail}`);
  } catch {
    // A folder, or a file that has gone, fails just as a stopped server does.
    const isReadable = await file
      .slice(0, 1)
      .arrayBuffer()
      .then(Boolean, () => false);
    return notJudged(name, signal.aborted ? "cancelled" : isReadable ? "unreachable" : "unreadable");
  } finally {
    hasEnded = true;
    clearInterval(watch);
  }
}
