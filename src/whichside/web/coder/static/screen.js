// Everything that the page writes as text. What people typed only ever goes in as `textContent`.

import { keyCap } from "./keys.js";

export const LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"; // of the answers that an adjudicator weighs
export const WORDS = {
  image_left: "picture left",
  image_right: "picture right",
  centre: "centre",
  away: "away",
  unseen: "unseen",
  none: "no look",
  unusable: "can't tell",
};
const ENDINGS = {
  side: "",
  centre: ", returned to centre",
  within: ", within one side",
  away: ", off the screen",
};
const SPEED_NAMES = { 1: "full", 0.5: "half", 0.25: "quarter" };
const SPANS_NAMED = 6;
const FLASH_MS = 120;

export const element = (id) => document.getElementById(id);
const button = (action) => document.querySelector(`[data-action="${action}"]`);
const number = new Intl.NumberFormat("en").format;
const counted = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

function write(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

function make(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

export function showKeys(keys) {
  for (const cap of document.querySelectorAll("[data-key]")) write(cap, keyCap(keys, cap.dataset.key));
}

export function showStatus(text, kind = "") {
  write(element("status"), text);
  element("status").className = kind;
}

export function showOnStage(text) {
  write(element("stage-text"), text);
}

export function describe(answer) {
  if (answer.spans?.length > SPANS_NAMED) return counted(answer.spans.length, "span");
  if (answer.spans) return answer.spans.map(([, , place]) => WORDS[place]).join(", ");
  const onset = answer.onset_ms === null ? "" : ` at ${Math.round(answer.onset_ms)} ms`;
  return `${WORDS[answer.look]}${onset}${ENDINGS[answer.ending]}`;
}

export function flash(action) {
  button(action).classList.add("chosen");
  setTimeout(() => button(action).classList.remove("chosen"), FLASH_MS);
}

export function showProgress({ current, done, total, looseEnds, remarks }) {
  const of = `of ${number(total)}`;
  const count = current ? `Clip ${number(done + 1)} ${of}` : `${number(done)} ${of} done`;
  write(element("count"), total ? count : "");
  Object.assign(element("progress"), { value: done, max: total || 1, hidden: !total });
  element("work").hidden = button("later").hidden = !current;
  element("finished").hidden = Boolean(current);
  if (current) return;
  element("finished").classList.toggle("open", looseEnds.length > 0);
  write(element("outcome"), looseEnds.length ? "Some work is still open" : "All done");
  write(element("summary"), done ? `You have answered ${counted(done, "clip")}, and all is saved.` : "No clips are waiting for you.");
  element("loose-ends").replaceChildren(...[...looseEnds, ...remarks].map((text) => make("li", text)));
}

/** Write what stays the same while a clip is on show. */
export function showClip({ eyes, given }, keys) {
  element("given").replaceChildren(...given.map((answer, n) => givenItem(answer, LETTERS[n], keys)));
  element("given").hidden = !given.length;
  for (const node of document.querySelectorAll(".length")) write(node, `${number(eyes.lengthMs)} ms`);
  const hints = [
    eyes.blurred && "Where the view is blurred, see the whole picture.",
    eyes.gapsMs.length && "Frames are lacking where the timeline is hatched.",
  ];
  write(element("hint"), hints.filter(Boolean).join(" "));
}

/** One of the answers between which an adjudicator decides, as a button that takes it. */
function givenItem(answer, letter, keys) {
  const action = `take${letter}`;
  const cap = action in keys ? [make("kbd", letter), " "] : [];
  const take = make("button", ...cap, `${answer.coder}: `, make("strong", describe(answer)));
  take.dataset.action = action;
  return make("li", take, make("p", answer.note));
}

/** With several faces in a clip, say which one is on show and whether it is the one to code. */
export function showWhose(faces, shown) {
  element("whose").hidden = faces.length < 2;
  if (faces.length < 2) return;
  const role = shown === 0 ? "Code these eyes" : "Probably not the participant";
  write(element("whose-text"), `${role}: ${faces[shown]}.`);
}

export function showPlayer(player) {
  const { timesMs } = player.reel;
  const time = Math.round(timesMs[player.index]);
  write(element("position"), `Frame ${player.index + 1} of ${timesMs.length} · ${time} ms`);
  const paces = {
    playing: `Playing at ${SPEED_NAMES[player.speed]} speed`,
    paused: "Paused",
    flicking: `Flicking with frame ${player.pinned + 1}`,
  };
  write(element("pace"), paces[player.mode]);
  write(button("play").lastElementChild, player.mode === "playing" ? "Pause" : "Play");
}

/** Light the buttons of the actions that are switched on: `{flick: true, ...}`. */
export function showSwitches(switches) {
  for (const [action, on] of Object.entries(switches)) {
    const node = button(action); // some rules have no use for some marks
    if (node && node.ariaPressed !== String(on)) node.ariaPressed = String(on);
  }
}

export function showTrouble(title, message) {
  write(element("trouble-title"), title);
  write(element("trouble-text"), message);
  element("help").close();
  element("trouble").showModal();
}

/** The page holds this question only where a new name is a near miss of a known one. */
export function askWhoIsCoding() {
  for (const link of document.querySelectorAll("[data-coder]")) {
    const address = new URL(location.href);
    address.searchParams.set("coder", link.dataset.coder);
    link.href = address;
  }
  element("newcomer")?.showModal();
}
