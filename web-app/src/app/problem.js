// What can go wrong in a way that the user can act on.

export class Problem extends Error {
  /** @param {string} key Of its words. */
  constructor(key, detail = "") {
    super(detail);
    this.key = key;
  }
}

/** @param {unknown} error @param {string} key What any other error means here. */
export function asProblem(error, key) {
  return error instanceof Problem ? error : new Problem(key, error instanceof Error ? error.message.slice(0, 120) : "");
}
