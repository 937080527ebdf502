/** The camera check, and the looks to known sides. */

import * as camera from "./camera.js";
import { actions, art, button, element, paragraphs, present, sheet, stage } from "./dom.js";
import { choose, proceed, spaceButton } from "./input.js";
import { interrupt, sleep, waitFor } from "./interruption.js";
import { holdBack, patiently, release } from "./pausing.js";
import * as server from "./server.js";
import { statusLine } from "./status.js";
import { Timeline } from "./timeline.js";

const MEASURE_MS = 1000;
const SLOW_FPS = 20; // below this, a saccade's onset is known to no better than 50 ms
const POLL_MS = 400;
const PATIENCE_MS = 20_000;

const CAMERA_TROUBLE = {
  NotAllowedError: "The browser may not use the camera. Allow it beside the address bar, then try again.",
  NotFoundError: "No camera was found. Connect one, then try again.",
  NotSupportedError: "This browser cannot record here. Open the link in a current Chrome, Edge, Firefox or Safari.",
};
const TIPS = [
  "Sit facing the middle of the screen, about an arm's length away.",
  "Have light on your face, and no bright window behind you.",
  "Keep your head still, with nobody else in the picture.",
];

const upright = matchMedia("(orientation: portrait)");

/** The sides must lie far enough apart, so a step is shown only while the window is wide. */
export async function ensureLandscape() {
  upright.onchange = () => upright.matches && camera.isOn() && interrupt();
  if (!upright.matches) return;
  const text = "This game needs a window that is wider than it is tall. Turn your tablet or phone on its side, or widen the window.";
  sheet("Please turn your screen", element("p.lead", text));
  holdBack();
  await waitFor((resolve, signal) => upright.addEventListener("change", resolve, { signal }));
}

/** Turn the camera on, asking again for as long as that fails. */
export async function ensureCamera() {
  while (!camera.isOn()) {
    sheet("Camera", element("p.working", "If your browser asks, please allow the camera."));
    holdBack();
    const error = await waitFor((resolve) => camera.turnOn().then(resolve, resolve));
    if (!error) return;
    const busy = "The camera did not start. Close other programs that use it, then try again.";
    const text = element("p", CAMERA_TROUBLE[error.name] ?? busy);
    await proceed(sheet("The camera is needed", text), "Try again");
  }
}

/** The participant as in a mirror. Only this preview is flipped, never the recording. */
function preview() {
  const video = element("video", { autoplay: "", playsinline: "", "aria-label": "Your camera" });
  video.muted = true;
  video.srcObject = camera.stream();
  const tips = element("ul", TIPS.map((tip) => element("li", tip)));
  return element("div.preview", element("div.mirror", video, art("oval")), tips);
}

export async function cameraCheck() {
  const status = element("p.working", { role: "status" }, "Checking the camera.");
  const screen = sheet("Fit your face in the oval", preview(), status);
  const found = await camera.measure(MEASURE_MS);
  status.className = found.fps < SLOW_FPS ? "warning" : "muted";
  status.textContent = `The camera works: ${found.width_px} × ${found.height_px}, ${found.fps} frames a second.`;
  if (found.fps < SLOW_FPS) status.append(" That is slow; more light usually helps.");
  if (document.fullscreenEnabled) {
    const enlarge = button("Use the full screen");
    enlarge.onclick = () => document.documentElement.requestFullscreen().finally(() => enlarge.remove());
    screen.querySelector("ul").after(enlarge);
  }
  await proceed(screen);
  return found;
}

export function looks({ n_looks }) {
  const text = [
    `Look at the cross in the middle. When a star appears at the side, look straight at the star until it goes. There will be ${n_looks} stars.`,
    "Move only your eyes. There is no key to press.",
  ];
  const picture = element("div.sample", art("star"), art("cross"), art("star"));
  return proceed(sheet("Follow the star", picture, paragraphs(text)), "Start");
}

export async function look({ side, cross_ms, window_ms, lead_ms }) {
  present(element("div.field", { "data-side": side }, art("cross"), art("star")), "blank");
  const timeline = new Timeline();
  const recording = await camera.record();
  await timeline.show("cross", cross_ms);
  timeline.holdUntil(recording.firstFrameAt + lead_ms);
  const opensAt = await timeline.show("star", window_ms);
  await timeline.show("blank");
  return { shown_ms: timeline.shownMs, ...(await recording.finish(opensAt, window_ms)) };
}

/** Wait for the looks to arrive and be coded. If that is slow, the participant may go on without. */
async function awaitVerdict() {
  const skip = button("Continue without waiting");
  let isSkipped = false;
  skip.onclick = () => (isSkipped = true);
  const screen = sheet("One moment", element("p.working", "Checking that your eyes can be seen."), statusLine());
  const offer = setTimeout(() => screen.append(actions(skip)), PATIENCE_MS);
  for (;;) {
    const found = await patiently(server.verdict());
    if (!screen.isConnected) present(screen);
    stage.dataset.kind = "verdict";
    if (found.ready || found.unavailable || isSkipped) {
      clearTimeout(offer);
      return found;
    }
    await sleep(POLL_MS);
  }
}

export async function verdict({ may_repeat }) {
  const found = await awaitVerdict();
  if (!found.ready) return {};
  if (found.passed) {
    const text = element("p", "Please stay seated just as you are now.");
    const screen = sheet("Your eyes can be seen well", text);
    screen.prepend(art("tick"));
    return proceed(screen);
  }
  const text = element("p", "The camera could not follow your eyes to both sides.");
  const screen = sheet("That was hard to see", text, preview());
  if (!may_repeat) return proceed(screen, "Continue anyway");
  const [again, onward] = [spaceButton("Try again"), button("Continue anyway")];
  screen.append(actions(again, onward));
  const chosen = await choose([
    { value: { again: true }, key: " ", node: again },
    { value: {}, node: onward },
  ]);
  release();
  return chosen;
}
