/** The run's requests. Each can be repeated safely, so each is repeated until it is answered. */

import { request } from "../request.js";

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 2000;
const ANSWER_TIMEOUT_MS = 20_000;
const UPLOAD_TIMEOUT_MS = 300_000;

/** Refusals: of an answer that makes no sense, of one at odds with the run, and after withdrawal. */
export const MALFORMED = 400;
export const CONFLICT = 409;
export const GONE = 410;

export const runKey = location.pathname.split("/")[2];
/** Names this loading of the page, so that the server can tell a retry from another window. */
export const visit = crypto.randomUUID();

/** Says "change" when `isCutOff` may have changed. */
export const connection = new EventTarget();
const failing = new Set();
let underWay = new AbortController();

export const isCutOff = () => failing.size > 0;
const isPassing = ({ status }) => !status || status === 408 || status === 429 || status >= 500;

function noteFailing(call, isFailing) {
  failing[isFailing ? "add" : "delete"](call);
  connection.dispatchEvent(new Event("change"));
}

async function persist(path, options, timeoutMs = ANSWER_TIMEOUT_MS) {
  const dropped = underWay.signal;
  const call = Symbol(path);
  try {
    for (let pauseMs = FIRST_RETRY_MS; ; pauseMs = Math.min(2 * pauseMs, LONGEST_RETRY_MS)) {
      try {
        const signal = AbortSignal.any([dropped, AbortSignal.timeout(timeoutMs)]);
        return await (await request(path, { ...options, signal })).json();
      } catch (error) {
        dropped.throwIfAborted();
        if (!isPassing(error)) throw error;
        noteFailing(call, true);
        await new Promise((resolve) => setTimeout(resolve, pauseMs));
      }
    }
  } finally {
    noteFailing(call, false);
  }
}

/** Give up every request that is under way. */
export function dropRequests() {
  underWay.abort();
  underWay = new AbortController();
}

const get = (path) => persist(`/play/${runKey}/${path}`, {});

function post(path, body = {}) {
  const headers = { "Content-Type": "application/json" };
  return persist(`/play/${runKey}/${path}`, { method: "POST", headers, body: JSON.stringify(body) });
}

/** These two give the step that is current afterwards. */
export const resume = () => post("resume", { visit });
export const answer = (step, body) => post(`steps/${step}`, body);

export const verdict = () => get("verdict");
export const payments = () => get("payments");
export const withdraw = () => post("withdraw");

export function upload(step, bytes) {
  return persist(`/play/clips/${runKey}/${step}`, { method: "PUT", body: bytes }, UPLOAD_TIMEOUT_MS);
}
