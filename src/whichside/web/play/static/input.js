/** Keys and clicks. A held key counts once, and the second of a doubled press not at all. */

import { element, key, primary } from "./dom.js";
import { sleep, waitFor } from "./interruption.js";

// Longer than the gap within a double press, and shorter than it takes to read a screen.
const REARM_MS = 350;
const FOOT_PX = 20;

const held = new Set();
const presses = new EventTarget();
let advancedAt = -Infinity;

addEventListener("keydown", (event) => {
  const isFresh = !event.repeat && !held.has(event.code);
  held.add(event.code);
  if (event.ctrlKey || event.altKey || event.metaKey) return;
  if (event.target.closest?.("input, textarea, dialog")) return;
  if (event.key === " " && event.target.closest?.("button:not(.answer)")) return;
  if ([" ", "ArrowLeft", "ArrowRight"].includes(event.key)) event.preventDefault();
  const detail = { key: event.key, at: event.timeStamp };
  if (isFresh) presses.dispatchEvent(new CustomEvent("press", { detail }));
});
addEventListener("keyup", (event) => (event.key === "Meta" ? held.clear() : held.delete(event.code)));
addEventListener("blur", () => held.clear());

/** A key must not skip what has not been in view: it scrolls on until its button can be seen. */
function scrollsTowards(node) {
  const isBelow = node.getBoundingClientRect().top > innerHeight - FOOT_PX && node.closest(".sheet");
  if (isBelow) scrollBy(0, 0.7 * innerHeight);
  return isBelow;
}

/** Call `handle(value, time)` for each option `{value, key, node}` chosen, until `signal` ends it. */
export function onChoice(options, handle, signal) {
  for (const { value, key: name, node } of options) {
    const onPress = ({ detail }) => detail.key === name && !scrollsTowards(node) && handle(value, detail.at);
    presses.addEventListener("press", onPress, { signal });
    node.addEventListener("click", (event) => handle(value, event.timeStamp), { signal });
  }
}

/** Wait until a press can no longer be the echo of the last one. */
export const rearmed = () => sleep(advancedAt + REARM_MS - performance.now());

/** Wait for one of the buttons in `options`, which are disabled until a press would count. */
export async function choose(options) {
  for (const { node } of options) node.disabled = true;
  await rearmed();
  for (const { node } of options) node.disabled = false;
  const value = await waitFor((resolve, signal) => onChoice(options, resolve, signal));
  noteAdvance();
  for (const { node } of options) node.disabled = true;
  return value;
}

export function noteAdvance() {
  advancedAt = performance.now();
}

/** A button that the space bar presses too. */
export const spaceButton = (label) => primary(label, key("Space"));

export const space = (node) => choose([{ key: " ", node }]);

/** Put a button at the foot of `screen`, and wait for it or the space bar. */
export function proceed(screen, label = "Continue") {
  const node = spaceButton(label);
  screen.append(element("div.actions", node));
  return space(node);
}
