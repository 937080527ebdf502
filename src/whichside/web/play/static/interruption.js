/** A step that the participant could not see to its end is stopped, and shown again. */

export class Interrupted extends Error {}

let current = new AbortController();
let isEnded = false;

export const interrupt = () => current.abort(new Interrupted());
export const hasEnded = () => isEnded;

export function beginStep() {
  interrupt();
  if (!isEnded) current = new AbortController();
}

/** Stop the current step, and let no other begin. */
export function endSteps() {
  isEnded = true;
  interrupt();
}

/**
 * A promise that is rejected if the step is interrupted first. `start(resolve, signal)` can hand
 * the signal to its listeners, which then go as soon as the promise is settled.
 */
export function waitFor(start) {
  const step = current.signal;
  const settled = new AbortController();
  return new Promise((resolve, reject) => {
    step.throwIfAborted();
    step.addEventListener("abort", () => reject(step.reason), { signal: settled.signal });
    start(resolve, settled.signal);
  }).finally(() => settled.abort());
}

export const sleep = (ms) => waitFor((resolve) => setTimeout(resolve, ms));
