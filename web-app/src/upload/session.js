// Results outlive a reload, but not their tab. Where there is too little room, the pictures go first.
import { notJudged } from "./results.js";

const KEY = "cutlens-uploads";

/** @returns {Upload[]} */
export function restoredUploads() {
  try {
    /** @type {Upload[]} */
    const uploads = JSON.parse(sessionStorage.getItem(KEY) ?? "[]");
    return uploads.map((each) => ({ ...each, result: each.result ?? notJudged(each.name, "cancelled") }));
  } catch {
    return [];
  }
}

/** Says whether it could. @param {Upload[]} uploads */
export function storeUploads(uploads) {
  return [[], ["picture"], ["picture", "kernels"]].some((/** @type {string[]} */ dropped) => {
    try {
      const lean = uploads.map((each) => ({
        ...each,
        result: each.result && { ...each.result, ...Object.fromEntries(dropped.map((key) => [key, undefined])) },
      }));
      sessionStorage.setItem(KEY, JSON.stringify(lean));
      return true;
    } catch {
      return false;
    }
  });
}
