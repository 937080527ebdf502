/** A timed step starts by itself only straight after the step before. Otherwise it waits. */

import { element, key, sheet, stage } from "./dom.js";
import { proceed } from "./input.js";
import { hasEnded, interrupt } from "./interruption.js";
import { statusLine } from "./status.js";

const SLOW_MS = 2000; // after a longer wait, the participant may be looking elsewhere

let reason = null;

/** Make the next timed step wait for the participant, and tell them `why`. */
export function holdBack(why = "") {
  reason ||= why;
}

/** The participant has just acted on a screen, so they are there. */
export function release() {
  reason = null;
}

export function pause(why) {
  holdBack(why);
  interrupt();
}

/** Show the pause screen if anything calls for it. */
export async function untilReady() {
  if (reason === null && !document.hidden && !document.querySelector("dialog[open]")) return;
  stage.dataset.kind = "paused";
  const text = element("p.lead", `${reason ?? ""} You will carry on where you stopped.`);
  await proceed(sheet("Paused", text, statusLine()));
  release();
}

/** Wait for the server's `reply`, on a screen that says so if it is slow to come. */
export function patiently(reply) {
  const timer = setTimeout(() => {
    if (hasEnded()) return;
    holdBack("The connection is back.");
    stage.dataset.kind = "waiting";
    const text = element("p.working", "Nothing will start until you are ready.");
    sheet("Waiting for the research team's computer", statusLine(), text);
  }, SLOW_MS);
  return reply.finally(() => clearTimeout(timer));
}

/** For the instructions. A touch screen has the button, and the card game shows it only there. */
export const howToPause = () => ["To pause, press ", key("Esc"), " or, on a touch screen, the Pause button."];
