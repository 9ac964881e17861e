// The history's IndexedDB database.
import { asProblem, Problem } from "../problem.js";

const FORMAT_VERSION = 1;

/** @typedef {Record<"records" | "pictures" | "phone", IDBObjectStore>} Stores */

/** @template T @param {IDBRequest<T>} request @returns {Promise<T>} */
export const resultOf = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/** @type {Promise<IDBDatabase> | null} */
let opened = null;

async function open() {
  // A record without its checksums could not be sent.
  if (!isSecureContext) throw new Problem("problem_needs_https");
  const request = indexedDB.open("cutlens", FORMAT_VERSION);
  request.onupgradeneeded = () => {
    const records = request.result.createObjectStore("records", { keyPath: "record.id" });
    records.createIndex("sample", "record.sample");
    records.createIndex("sent", "sent");
    request.result.createObjectStore("pictures");
    request.result.createObjectStore("phone").put({ id: crypto.randomUUID(), inspector: null }, "phone");
  };
  const database = await resultOf(request);
  database.onclose = database.onversionchange = () => {
    database.close();
    opened = null;
  };
  return database;
}

/**
 * All of `work`, or none of it, so a full store loses nothing. It may wait for nothing but its own requests.
 * @template T @param {IDBTransactionMode} mode @param {(stores: Stores) => Promise<T>} work
 */
export async function atomically(mode, work) {
  /** @type {IDBTransaction | undefined} */
  let transaction;
  try {
    opened ??= open();
    const begun = (await opened).transaction(["records", "pictures", "phone"], mode, { durability: "strict" });
    transaction = begun;
    /** @type {Promise<DOMException | null>} */
    const ended = new Promise((resolve) => {
      begun.oncomplete = () => resolve(null);
      begun.onabort = () => resolve(begun.error ?? new DOMException());
    });
    const [records, pictures, phone] = ["records", "pictures", "phone"].map((name) => begun.objectStore(name));
    const result = await work({ records, pictures, phone });
    const failure = await ended;
    if (failure) throw failure;
    return result;
  } catch (error) {
    if (!transaction) opened = null;
    try {
      transaction?.abort();
    } catch {
      // It had already ended.
    }
    throw asProblem(error, "problem_not_kept");
  }
}
