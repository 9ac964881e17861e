// The export that this code belongs to.

export const ROOT = new URL("../../", import.meta.url).href;

/** @param {string} path From the export's root. */
export async function fetchOwn(path) {
  // The service worker may not yet have taken charge of a first visit.
  const kept = await globalThis.caches?.match(ROOT + path).catch(() => undefined);
  const response = kept ?? (await fetch(ROOT + path));
  if (!response.ok) throw new Error(`${path}: ${response.status}`);
  return response;
}

/** @type {Promise<Release>} */
export const ownRelease = fetch(new URL("../release.json", import.meta.url)).then((response) => response.json());
