/**
 * All that the participant gives leaves through here: answers, their clips, and a withdrawal.
 *
 * Each is put in the browser's store before it is sent, and stays until the server has it, so the
 * next visit sends what this one could not. `state()` is the only source of what a screen may
 * promise.
 */

import * as server from "./server.js";
import * as storage from "./storage.js";

const WITHDRAWAL = ["withdrawal"];

/** Says "change" when `state()` may have changed. */
export const changes = new EventTarget();
const changed = () => changes.dispatchEvent(new Event("change"));
server.connection.addEventListener("change", changed);

/** Items are `{name, step, answer, bytes, isKept, isAnswered}`; `bytes` is the step's clip. */
const items = new Set();
const clipsDelivered = new Set();
let clipsAwaited = null; // by the server's last word
let withdrawal = null;
const sending = new AbortController(); // aborted for good by a withdrawal
const otherWindows = new BroadcastChannel(`withdrawal ${storage.owner || server.runKey}`);
// One at a time: a browser has few connections, and stuck clips must leave some for answers.
let uploads = Promise.resolve();

/**
 * `answers` and `clips` count what is still to be sent, and `isKept` says whether that would
 * outlast the page. `lost` counts the clips that the server lacks and this page cannot send.
 */
export function state() {
  const waiting = [...items];
  const clips = waiting.filter(({ bytes }) => bytes).map(({ step }) => step);
  const isLost = (step) => !clips.includes(step) && !clipsDelivered.has(step);
  return {
    answers: waiting.filter(({ isAnswered }) => !isAnswered).length,
    clips: clips.length,
    lost: clipsAwaited?.filter(isLost).length ?? null,
    isWithdrawing: withdrawal !== null,
    isKept: withdrawal?.isKept ?? waiting.every(({ isKept }) => isKept),
    isCutOff: server.isCutOff(),
  };
}

function heard(reply) {
  clipsAwaited = reply.clips_awaited;
  changed();
  return reply;
}

async function forget(item) {
  await storage.remove(item.name);
  items.delete(item);
  changed();
}

/** Send an item's answer, queue its clip, and give the step that follows. */
async function deliver(item) {
  sending.signal.throwIfAborted();
  const reply = await server.answer(item.step, item.answer).catch(async (refusal) => {
    // It can never count, and its clip must not be taken for that of the answer which does.
    if ([server.MALFORMED, server.CONFLICT].includes(refusal.status)) await forget(item);
    throw refusal;
  });
  item.isAnswered = true;
  if (item.bytes) uploads = uploads.then(() => upload(item));
  else forget(item);
  return heard(reply);
}

async function upload(item) {
  if (!items.has(item)) return;
  try {
    await server.upload(item.step, item.bytes);
  } catch ({ status }) {
    if (status === server.GONE) return discard();
    items.delete(item); // refused, so lost to this visit; it stays stored for the next to try
    return changed();
  }
  clipsDelivered.add(item.step);
  await forget(item);
}

/** Send a step's answer, with its clip if it has one, and give the step that follows. */
export async function send(step, answer, clip) {
  const record = { step, answer, bytes: await clip?.arrayBuffer() };
  sending.signal.throwIfAborted();
  const item = { ...record, name: [step, server.visit], isKept: false };
  items.add(item);
  changed();
  item.isKept = await storage.put(item.name, record);
  return deliver(item);
}

/** Take over what earlier visits left, and give whether that is a withdrawal. */
export async function open() {
  if (await storage.getOfOwner(WITHDRAWAL)) return true;
  for (const record of await storage.stepRecords()) items.add({ ...record, isKept: true });
  changed();
  return false;
}

/** Send the answers that are waiting, and give the step at which the run then stands. */
export async function resume() {
  for (const item of [...items]) if (!item.isAnswered) await deliver(item);
  return heard(await server.resume());
}

function stopSending() {
  sending.abort();
  items.clear();
  server.dropRequests();
}

/** Send nothing more, and call `then`, if the participant withdraws in another window. */
export function onWithdrawalElsewhere(then) {
  otherWindows.onmessage = () => {
    if (withdrawal) return;
    stopSending();
    clipsAwaited = null;
    changed();
    then();
  };
}

/** Drop all that is unsent, here and in the browser's store. */
export async function discard() {
  stopSending();
  await storage.clear();
}

/**
 * Have the participant's data erased, and give `{payments, complete}`. The payments are fetched
 * and kept first, since they are erased too and the reply may never come.
 */
export async function withdraw() {
  withdrawal = { isKept: false };
  otherWindows.postMessage(null);
  stopSending();
  changed();
  const record = (await storage.getOfOwner(WITHDRAWAL)) ?? {};
  withdrawal.isKept = await storage.keepOnly(WITHDRAWAL, record);
  changed();
  let told = null;
  try {
    record.payments = await server.payments();
    await storage.put(WITHDRAWAL, record);
    told = await server.withdraw();
  } catch (refusal) {
    if (refusal.status !== server.GONE) throw refusal;
  }
  await storage.clear();
  withdrawal = null;
  // With no payments on record, somebody else withdrew them, and may have left their files.
  return told ?? { payments: record.payments ?? [], complete: "payments" in record };
}

addEventListener("beforeunload", (event) => {
  const { answers, clips, isWithdrawing } = state();
  if (answers + clips > 0 || isWithdrawing) event.preventDefault();
});
