/** The browser's own store, which outlasts the page. It holds this run's records under its key. */

import { runKey } from "./server.js";

const STORE = "clips"; // it holds the answers too; browsers in use know it by this name
const ofThisRun = IDBKeyRange.bound([runKey], [runKey, []]);

const database = new Promise((resolve, reject) => {
  const opening = indexedDB.open("whichside", 1);
  opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
  opening.onsuccess = () => resolve(opening.result);
  opening.onerror = () => reject(opening.error);
}).catch(() => null);

/** Do `act` in one transaction, and give whether that worked: a browser may refuse storage. */
async function change(act) {
  const opened = await database;
  return new Promise((resolve) => {
    const transaction = opened.transaction(STORE, "readwrite");
    transaction.oncomplete = () => resolve(true);
    transaction.onabort = () => resolve(false);
    act(transaction.objectStore(STORE));
  }).catch(() => false);
}

export const put = (name, record) => change((store) => store.put(record, [runKey, ...name]));
export const remove = (name) => change((store) => store.delete([runKey, ...name]));
export const clear = () => change((store) => store.delete(ofThisRun));

export function keepOnly(name, record) {
  return change((store) => {
    store.delete(ofThisRun);
    store.put(record, [runKey, ...name]);
  });
}

export async function get(name) {
  let asked;
  await change((store) => (asked = store.get([runKey, ...name])));
  return asked?.result;
}

/** The records that are named by a step's number, in the order of the steps. */
export async function stepRecords() {
  const numbered = IDBKeyRange.bound([runKey, 0], [runKey, Infinity]);
  let keys, records;
  const isRead = await change((store) => {
    [keys, records] = [store.getAllKeys(numbered), store.getAll(numbered)];
  });
  return isRead ? records.result.map((record, at) => ({ ...record, name: keys.result[at].slice(1) })) : [];
}
