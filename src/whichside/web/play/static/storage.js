/**
 * The browser's own store, which outlasts the page. A record lies under its run's key, and names
 * its `owner`, because a withdrawal through one link holds for the participant's other link too.
 */

import { stage } from "./dom.js";
import { runKey } from "./server.js";

const STORE = "clips"; // it holds the answers too; browsers in use know it by this name

/** The same in both of a participant's links, and empty if the server does not know the link. */
export const { owner } = stage.dataset;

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

/** Call `visit` with a cursor at each of the participant's records, from either of their links. */
function eachOfOwner(store, visit) {
  store.openCursor().onsuccess = ({ target: { result: cursor } }) => {
    if (!cursor) return;
    if (cursor.key[0] === runKey || (owner && cursor.value.owner === owner)) visit(cursor);
    cursor.continue();
  };
}

const write = (store, name, record) => store.put({ owner, ...record }, [runKey, ...name]);
const isNamed = (cursor, name) => String(cursor.key.slice(1)) === String(name);

export const put = (name, record) => change((store) => write(store, name, record));
export const remove = (name) => change((store) => store.delete([runKey, ...name]));
export const clear = () => change((store) => eachOfOwner(store, (cursor) => cursor.delete()));

/** Store a record, and delete all of the participant's that have another name. */
export function keepOnly(name, record) {
  return change((store) => {
    write(store, name, record);
    eachOfOwner(store, (cursor) => isNamed(cursor, name) || cursor.delete());
  });
}

/** The record of this name that either of the participant's links has stored. */
export async function getOfOwner(name) {
  let found;
  await change((store) => eachOfOwner(store, (cursor) => isNamed(cursor, name) && (found = cursor.value)));
  return found;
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
