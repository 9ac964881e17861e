// Small choices that outlive a visit. A browser may refuse to store them.

/** @param {string} key */
export function recall(key) {
  try {
    return localStorage.getItem(`cutlens-${key}`);
  } catch {
    return null;
  }
}

/** @param {string} key @param {string} value */
export function remember(key, value) {
  try {
    localStorage.setItem(`cutlens-${key}`, value);
  } catch {
    // The choice still holds for this visit.
  }
}
