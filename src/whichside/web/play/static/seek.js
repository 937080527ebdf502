/** Hide-and-seek and the casino: one game behind two sets of pictures and words. */

import { art, element, key, paragraphs, present, sheet, stage } from "./dom.js";
import { onChoice, proceed } from "./input.js";
import { waitFor } from "./interruption.js";
import { howToPause, pause } from "./pausing.js";
import { Timeline } from "./timeline.js";

const MISSES_BEFORE_A_PAUSE = 3; // in a row: the participant has probably looked away
const COLOURS = ["orange", "teal", "purple", "red", "blue"];
const playerName = (number) => `Player ${String.fromCharCode(64 + number)}`;

const WORDS = {
  "hide-and-seek": {
    title: "Hide-and-seek",
    rules: (n) => `You are the seeker in ${n} game${n > 1 ? "s, each against a different player" : " against another player"}. On every turn the other player hides behind the wall or the tree. You compete: you win the turn if you look in the right place, and they win it if you do not.`,
    game: (number) => `You are playing against ${playerName(number)}`,
    options: ["Wall", "Tree"],
    choose: "Where do you look?",
    won: "Found!",
    lost: "Not there",
  },
  casino: {
    title: "The casino",
    rules: (n) => `You will play ${n} session${n > 1 ? "s, each" : ""} at a new pair of slot machines. On every turn exactly one of the two machines wins. You win the turn if you choose that one.`,
    game: (number) => `Slot machines, pair ${number}`,
    options: ["Left machine", "Right machine"],
    choose: "Which machine?",
    won: "You win!",
    lost: "No win",
  },
};

function scene(framing, number = 1) {
  const drawing = art(`scene-${framing}`);
  drawing.classList.add(COLOURS[(number - 1) % COLOURS.length]);
  return drawing;
}

export function framing({ framing: name, n_games, n_trials, deadline_ms }) {
  const words = WORDS[name];
  const keys = element("p", "Choose with ", key("←"), " and ", key("→"), ", or by clicking or tapping. ");
  keys.append(`You have ${deadline_ms / 1000} seconds; if you are slower, you lose the turn. `, ...howToPause());
  const text = paragraphs([`${words.rules(n_games)} Each has ${n_trials} turns.`]);
  return proceed(sheet(words.title, element("div.poster", scene(name)), text, keys));
}

export function game({ framing: name, number, n_games }) {
  const poster = element("div.poster.meeting", scene(name, number));
  const text = element("p", "Rest your fingers on ", key("←"), " and ", key("→"), ".");
  const screen = sheet(WORDS[name].game(number), poster, text);
  screen.prepend(element("p.muted", `${WORDS[name].title}, ${number} of ${n_games}`));
  return proceed(screen, "Start");
}

/** The game's screen, which stays up from one trial to the next. */
function arena({ framing: name, number }) {
  const words = WORDS[name];
  const option = (index) =>
    element(`button.option.answer.${["left", "right"][index]}`, element("span", key("←→"[index]), words.options[index]));
  const screen = element(
    "div.arena",
    element("p.turn"),
    element("div.playground", scene(name, number), option(0), option(1)),
    element("h1.call", element("span.choose", words.choose), element("span.result", { role: "status" })),
  );
  present(screen, "pause");
  return screen;
}

/** The choice and its time; none if the options go first. */
async function respond(screen, timeline, deadlineMs) {
  const options = [...screen.querySelectorAll(".option")].map((node, value) => ({
    value,
    key: ["ArrowLeft", "ArrowRight"][value],
    node,
  }));
  const onset = await timeline.show("choose", deadlineMs);
  const chosen = waitFor((resolve, signal) => {
    const take = (choice, at) => {
      if (at < onset) return;
      screen.dataset.choice = choice;
      timeline.cutShort();
      resolve({ choice, rt_ms: Math.round(at - onset) });
    };
    onChoice(options, take, signal);
    setTimeout(resolve, onset + deadlineMs - performance.now(), { choice: null });
  });
  const [move] = await Promise.all([chosen, timeline.show("chosen")]);
  return move;
}

let timeline = null;
let missesInARow = 0;
let outcomeShown = null;

function showTurn(screen, number, { n_trials }, marks = { choice: "", winning: "", result: "" }) {
  Object.assign(screen.dataset, marks);
  screen.querySelector(".turn").textContent = `Turn ${number} of ${n_trials}`;
}

/** Show how turn `number` ended, once. Its time runs on while the next screen is made ready. */
async function feedback(screen, number, shown, outcome) {
  if (outcome === outcomeShown) return;
  const { choice, opponent_choice, correct } = outcome;
  const result = choice === null ? "slow" : correct ? "won" : "lost";
  showTurn(screen, number, shown, { choice: choice ?? "", winning: opponent_choice ?? "", result });
  screen.querySelector(".result").textContent = WORDS[shown.framing][result] ?? "Too slow";
  await timeline.show("feedback", shown.feedback_ms);
  outcomeShown = outcome;
  missesInARow = choice === null ? missesInARow + 1 : 0;
}

/** A turn opens with the `outcome` of the one before, so that no outage keeps it from view. */
export async function trial(shown, outcome) {
  let screen = stage.querySelector(".arena");
  if (!screen) [screen, timeline] = [arena(shown), new Timeline()];
  if (shown.trial > 1) await feedback(screen, shown.trial - 1, shown, outcome);
  else missesInARow = 0;
  await timeline.show("pause", shown.pause_ms);
  if (missesInARow >= MISSES_BEFORE_A_PAUSE) {
    missesInARow = 0;
    pause(`You missed ${MISSES_BEFORE_A_PAUSE} turns in a row.`);
  }
  showTurn(screen, shown.trial, shown);
  return respond(screen, timeline, shown.deadline_ms);
}

export async function total(shown, outcome) {
  const { framing: name, n_correct, n_trials } = shown;
  const screen = stage.querySelector(".arena");
  if (screen) {
    await feedback(screen, n_trials, shown, outcome);
    await timeline.show("pause");
  }
  const figure = element("div", element("strong", `${n_correct} of ${n_trials}`), "turns won");
  const title = name === "casino" ? "End of the session" : "End of the game";
  const rest = element("p", "Take a short rest if you like.");
  return proceed(sheet(title, element("div.figures", figure), rest));
}
