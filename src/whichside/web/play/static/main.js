/** Show the step that the server names, send its answer, and repeat. The server keeps the place. */

import * as camera from "./camera.js";
import * as cards from "./cards.js";
import { stage } from "./dom.js";
import { beginStep, endSteps, hasEnded, Interrupted } from "./interruption.js";
import { cameraCheck, ensureCamera, ensureLandscape, look, looks, verdict } from "./looks.js";
import * as outbox from "./outbox.js";
import { holdBack, patiently, pause, release, untilReady } from "./pausing.js";
import { framing, game, total, trial } from "./seek.js";
import { CONFLICT, GONE, visit } from "./server.js";
import * as session from "./session.js";

const { consent, questions, debriefing } = session;
const CARD_SCREENS = { camera: cameraCheck, looks, look, verdict, ...cards };
const SCREENS = { consent, questions, debriefing, framing, game, trial, total, ...CARD_SCREENS };
const TIMED = new Set(["look", "round", "trial"]);

async function prepare(kind) {
  if (kind in CARD_SCREENS) {
    await ensureLandscape();
    await ensureCamera();
  }
  if (TIMED.has(kind)) await untilReady();
  else release();
}

/** Show a step until it has been seen to its end. Give its answer, and how it was shown. */
async function show({ step, kind, shown, outcome }) {
  for (let pauses = 0; !hasEnded(); ) {
    beginStep();
    Object.assign(stage.dataset, { step, kind: "preparing" });
    try {
      await prepare(kind);
      stage.dataset.kind = kind;
      const answer = await SCREENS[kind](shown, outcome);
      return { ...answer, page: { visit, pauses, width_px: innerWidth, height_px: innerHeight } };
    } catch (error) {
      if (!(error instanceof Interrupted)) throw error;
      if (stage.dataset.kind === kind) pauses += 1;
      camera.abandonRecording();
      holdBack();
    }
  }
  throw new Interrupted();
}

/** Take the run up wherever it stands, and play on from there. */
async function play() {
  let state = await patiently(outbox.resume());
  holdBack();
  for (;;) {
    document.getElementById("progress").value = state.progress;
    const { clip, ...answer } = await show(state);
    const next = await patiently(outbox.send(state.step, answer, clip));
    if (next.step !== state.step + 1) holdBack(); // another window may have played on
    state = next;
  }
}

async function run() {
  if (await outbox.open()) return withdraw();
  for (;;) {
    try {
      await play();
    } catch (error) {
      if (error.status !== CONFLICT || hasEnded()) throw error;
      camera.turnOff();
      beginStep();
      await session.notCounted(error);
    }
  }
}

function end() {
  endSteps();
  camera.turnOff();
  stage.dataset.kind = "over";
}

async function withdraw() {
  end();
  session.withdrawing();
  await outbox.withdraw().then(session.withdrawn, session.notWithdrawn);
}

async function fail(error) {
  if (hasEnded()) return;
  end();
  if (error.status === GONE) await outbox.discard();
  session.failed(error);
}

const pauseIfTimed = () => TIMED.has(stage.dataset.kind) && pause();

document.addEventListener("visibilitychange", () => document.hidden && pauseIfTimed());
addEventListener("keydown", ({ key }) => key === "Escape" && pauseIfTimed());
document.getElementById("pause").onclick = pauseIfTimed;
document.getElementById("leave").onclick = () => {
  pauseIfTimed();
  session.offerWithdrawal();
};
document.getElementById("erase").onclick = withdraw;
outbox.onWithdrawalElsewhere(() => {
  if (hasEnded()) return;
  end();
  session.withdrawingElsewhere();
});

run().catch(fail);
