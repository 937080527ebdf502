/** The camera, and recordings whose first frame has a known time on the page's clock. */

import { hasEnded, interrupt, waitFor } from "./interruption.js";

const WANTED = { width: { ideal: 1280 }, height: { ideal: 720 }, frameRate: { ideal: 30 } };
const BITS_PER_SECOND = 5_000_000; // keeps the iris's edge sharp at 720p
// H.264 comes first: on a busy computer, Chromium's VP8 encoder loses most frames at 720p.
const FORMATS = ["video/webm;codecs=h264", "video/webm;codecs=vp8", "video/mp4;codecs=avc1", "video/mp4"];
const TAIL_MS = 400; // on stopping, Chromium drops the frames still to be encoded: up to ten
const STALL_MS = 10_000;
const FRAMES_KEPT = 60;

const video = document.getElementById("camera");
const notice = document.getElementById("recording");
const arrivals = new EventTarget();
let frames = [];
let recorder = null;

export const stream = () => video.srcObject;
export const isOn = () => Boolean(stream()?.active);

export async function turnOn() {
  if (!navigator.mediaDevices || !window.MediaRecorder || !video.requestVideoFrameCallback) {
    throw new DOMException("", "NotSupportedError");
  }
  video.srcObject = await navigator.mediaDevices.getUserMedia({ video: WANTED });
  if (hasEnded()) return turnOff(); // allowed only after the participant had left
  notice.hidden = false;
  stream().getVideoTracks()[0].onended = lose;
  frames = [];
  await video.play();
}

export function turnOff() {
  abandonRecording();
  for (const track of stream()?.getTracks() ?? []) track.stop();
  notice.hidden = true;
}

function lose() {
  turnOff();
  interrupt();
}

function noteFrame(_, { captureTime, presentationTime, presentedFrames }) {
  video.requestVideoFrameCallback(noteFrame);
  const at = captureTime ?? presentationTime;
  const clock = captureTime === undefined ? "arrival" : "capture";
  frames.push({ at, clock, count: presentedFrames, delayMs: performance.now() - at });
  if (frames.length > FRAMES_KEPT) frames.shift();
  arrivals.dispatchEvent(new Event("frame"));
}
video.requestVideoFrameCallback?.(noteFrame);

/** The next frame. A camera that has stopped sending any counts as lost. */
export function nextFrame() {
  return waitFor((resolve, signal) => {
    const stall = setTimeout(() => document.hidden || lose(), STALL_MS);
    signal.addEventListener("abort", () => clearTimeout(stall));
    arrivals.addEventListener("frame", () => resolve(frames.at(-1)), { signal });
  });
}

/** The size and the rate that the camera really delivers. */
export async function measure(ms) {
  const first = await nextFrame();
  let last = first;
  while (last.at < first.at + ms) last = await nextFrame();
  const fps = Math.round((1000 * (last.count - first.count)) / (last.at - first.at));
  return { width_px: video.videoWidth, height_px: video.videoHeight, fps };
}

/**
 * The capture time of the first frame captured after `time`. A busy page is not told of every
 * frame; those that it missed are taken to be evenly spaced.
 */
async function firstCaptureAfter(time, before) {
  let after = await nextFrame();
  while (after.at <= time) [before, after] = [after, await nextFrame()];
  const intervalMs = (after.at - before.at) / Math.max(1, after.count - before.count);
  return before.at + intervalMs * (Math.floor((time - before.at) / intervalMs) + 1);
}

/**
 * Start recording, and wait for the first frame, whose capture time is `firstFrameAt`.
 *
 * A clip begins with the first frame to reach the recorder, which a slow camera captured before
 * the start. Starting just after a frame has arrived leaves the most room for telling which.
 */
export async function record() {
  const before = await nextFrame();
  const mimeType = FORMATS.find((format) => MediaRecorder.isTypeSupported(format));
  const own = new MediaRecorder(stream(), { mimeType, videoBitsPerSecond: BITS_PER_SECOND });
  recorder = own;
  const clip = new Promise((resolve) => (own.ondataavailable = ({ data }) => resolve(data)));
  own.start();
  const cameraDelayMs = Math.min(...frames.map((frame) => frame.delayMs));
  const firstFrameAt = await firstCaptureAfter(performance.now() - cameraDelayMs, before);

  /** Record to the end of the window that opened at `opensAt`, and say where that lies. */
  async function finish(opensAt, lengthMs) {
    while ((await nextFrame()).at < opensAt + lengthMs + TAIL_MS);
    own.stop();
    const startMs = Math.round(opensAt - firstFrameAt);
    const format = mimeType?.includes("mp4") ? "mp4" : "webm";
    return { recording: { start_ms: startMs, clock: before.clock, format }, clip: await clip };
  }
  return { firstFrameAt, finish };
}

export function abandonRecording() {
  if (recorder?.state === "recording") recorder.stop();
}
