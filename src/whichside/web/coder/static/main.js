// The coder's page: keys and clicks become actions, and the queue moves on once the server has
// stored an answer. What an answer is made of is left to a sheet: a FirstLook or a TimeCourse.

import { Desk } from "./desk.js";
import { FirstLook } from "./first_look.js";
import { LAYOUTS, keyCap, listen } from "./keys.js";
import { Player } from "./player.js";
import * as screen from "./screen.js";
import { Stage } from "./stage.js";
import { TimeCourse } from "./time_course.js";
import { Timeline } from "./timeline.js";

const GONE = 410; // the clip has left the queue, so the queue is asked for again
const REFUSED = 422; // the answer will not do as it is, and the message says why
const FAR_FRAMES = 10;
const UNSEEN_MS = 400; // nobody judges a clip this fast, so an earlier key was meant for the last one

const { element } = screen;
const app = element("app");
const { kind } = app.dataset;
const Sheet = kind === "timeline" ? TimeCourse : FirstLook;
const desk = new Desk();
const player = new Player(redraw, Sheet);
const stage = new Stage(element("view"), element("head"));
const timeline = new Timeline(element("timeline"), Number(app.dataset.opensMs), {
  handles: () => sheet?.handles ?? [],
  grab: (index) => sheet.grab(index),
  drag: (index) => edit(() => sheet.dragTo(index)),
  seek: (index) => sheet && !isBusy && player.seek(index),
});

let layout = sessionStorage.getItem("layout") ?? app.dataset.layout;
let clip = null; // the one on show
let sheet = null; // the coder's work on it
let isBusy = true; // with the server
let arrival = null; // while the clip has only just come: the action that brought it
let arrivalTimer = 0;

const keys = () => LAYOUTS[kind][layout];

function redraw() {
  if (!sheet) return;
  const pin = { timeMs: clip.eyes.timesMs[player.pinned], label: "pin", colour: "text" };
  const marks = [...sheet.marks, ...(player.pinned || player.mode === "flicking" ? [pin] : [])];
  timeline.draw(player.shown ?? player.index, marks, sheet.lanes);
  screen.showPlayer(player);
  screen.showSwitches({
    speed: player.speed < 1,
    flick: player.mode === "flicking",
    whole: clip.showWhole,
    ...sheet.switches,
  });
  const reel = clip.showWhole ? clip.whole : clip.eyes;
  const hint = `The eyes could not be located.\nPress ${keyCap(keys(), "whole")} to see the whole picture.`;
  if (reel.hasImages) screen.showOnStage("");
  else screen.showOnStage(clip.showWhole ? "This clip holds no pictures." : hint);
  screen.showWhose(reel.faces, clip.face);
  stage.draw(reel, player.shown, clip.face);
}

function showState() {
  if (element("trouble").open) app.dataset.state = "trouble";
  else if (isBusy || arrival) app.dataset.state = "loading";
  else app.dataset.state = sheet ? "coding" : "finished";
}

/** Unfinished work stays with its clip through an undo, a postponement, a fault or a reload. */
function keepDraft() {
  if (sheet) sessionStorage.setItem(clip.id, JSON.stringify({ ...sheet.draft, note: element("note").value }));
}

function edit(change) {
  if (!sheet || isBusy) return;
  change();
  keepDraft();
  redraw();
}

/** Show the queue's current clip, or the end. `cause` is the action that led here, if any. */
async function present(cause = null) {
  if (desk.asked !== app.dataset.asked) return location.reload(); // the instructions are outdated
  if (sheet) player.pause();
  clip = sheet = null;
  stage.clear();
  screen.showOnStage("Loading…");
  const eyes = desk.current && (await desk.eyes());
  screen.showProgress(desk);
  clearTimeout(arrivalTimer);
  arrival = cause;
  arrivalTimer = setTimeout(() => {
    arrival = null;
    showState();
  }, UNSEEN_MS);
  if (!eyes) return;
  clip = { ...desk.current, eyes, face: 0, whole: null, showWhole: false };
  const draft = JSON.parse(sessionStorage.getItem(clip.id));
  element("note").value = draft?.note ?? "";
  screen.showClip(clip, keys());
  player.load(eyes);
  sheet = new Sheet(clip, player, draft, submit);
  timeline.load(eyes, sheet.lanes.length, clip.face);
  redraw();
}

async function reopen() {
  await desk.open();
  await present();
}

async function skip() {
  await desk.skip();
  await present("skip");
}

/** Do something that needs the server. Keys do nothing meanwhile, so none reaches the next clip. */
async function withServer(work, failure = "Something went wrong") {
  keepDraft();
  isBusy = true;
  showState();
  try {
    await work();
  } catch (error) {
    if (error.status === GONE) {
      screen.showStatus(`Skipped. ${error.message}`, "refused");
      await withServer(skip);
    } else if (error.status === REFUSED) screen.showStatus(`Not saved. ${error.message}`, "refused");
    else screen.showTrouble(failure, error.message);
  }
  isBusy = false;
  showState();
}

function submit(answer) {
  screen.flash(answer.look ?? "save");
  withServer(async () => {
    const saved = await desk.answer({ ...answer, note: element("note").value });
    sessionStorage.removeItem(clip.id);
    sheet = null;
    screen.showStatus(`Saved: ${screen.describe(saved)}`, "saved");
    await withServer(() => present("answer"));
  }, "This answer may not have been saved");
}

async function undo() {
  const undone = await desk.undo();
  const back = undone && undone.id === desk.current?.id; // its clip may have left the queue since
  if (back) sessionStorage.setItem(undone.id, JSON.stringify(undone));
  if (undone) screen.showStatus(`Undone: ${screen.describe(undone)}.${back ? " Answer again." : ""}`);
  else screen.showStatus("That answer is closed, and cannot be undone.", "refused");
  await present("undo");
}

async function later() {
  await desk.later();
  if (desk.current?.id === clip.id) {
    screen.showStatus("This is the last clip. It will still be here if you stop now.");
  } else {
    screen.showStatus("Left for later.");
    await present("later");
  }
}

async function toggleWhole() {
  if (!clip.whole) {
    screen.showStatus("Fetching the whole picture…");
    clip.whole = await desk.wholePicture();
    screen.showStatus("That you saw the whole picture is recorded with your answer.");
  }
  clip.showWhole = !clip.showWhole;
  redraw();
}

function nextFace() {
  clip.face = (clip.face + 1) % Math.max(1, clip.eyes.faces.length);
  timeline.load(clip.eyes, sheet.lanes.length, clip.face);
  redraw();
}

function switchLayout() {
  layout = Object.keys(LAYOUTS[kind]).find((name) => name !== layout);
  sessionStorage.setItem("layout", layout);
  screen.showKeys(keys());
  screen.showStatus(layout === "standard" ? "Standard keys." : "Peyecoder's keys.");
}

const ON_CLIP = {
  play: () => player.togglePlay(),
  back: () => player.seek(player.index - 1),
  forward: () => player.seek(player.index + 1),
  farBack: () => player.seek(player.index - FAR_FRAMES),
  farForward: () => player.seek(player.index + FAR_FRAMES),
  restart: () => player.restart(),
  speed: () => player.nextSpeed(),
  flick: () => player.toggleFlick(),
  pin: () => player.pin(),
  whole: () => withServer(toggleWhole),
  face: nextFace,
  note: () => element("note").focus(),
  later: () => withServer(later),
};

/** Whether an action is the second half of a double tap. Undoing an answer at once is not. */
function isDoubled(action) {
  if (!arrival) return false;
  return action === "undo" ? arrival !== "answer" : action === "later" || Sheet.leaves(action);
}

/** A clip that plays only once must not go on while the coder attends to something else. */
function lookAway() {
  if (sheet && !Sheet.loops) player.pause();
}

function act(action) {
  const help = element("help");
  if (["help", "note", "whole"].includes(action)) lookAway();
  if (action === "help") help.open ? help.close() : help.showModal();
  else if (action === "layout") switchLayout();
  else if (help.open || isBusy) return;
  else if (isDoubled(action)) screen.showStatus("A key was ignored, as it came before you could see this clip.", "refused");
  else if (action === "undo") sheet?.undoEdit() ? keepDraft() : desk.done > 0 && withServer(undo);
  else if (sheet) actOnClip(action);
}

function actOnClip(action) {
  const taken = action.startsWith("take") && clip.given[screen.LETTERS.indexOf(action.at(-1))];
  if (action in ON_CLIP) ON_CLIP[action]();
  else edit(() => (taken ? sheet.take(taken) : sheet.act(action)));
}

listen(keys, act);
addEventListener("pagehide", keepDraft);
document.addEventListener("visibilitychange", lookAway);
new ResizeObserver(() => {
  timeline.resize();
  redraw();
}).observe(element("timeline"));
element("trouble").addEventListener("close", () => withServer(reopen));

screen.showKeys(keys());
screen.askWhoIsCoding();
withServer(reopen);
