/** The card game's screens. */

import * as camera from "./camera.js";
import { art, element, key, present, sheet } from "./dom.js";
import { noteAdvance, onChoice, proceed, rearmed, space, spaceButton } from "./input.js";
import { waitFor } from "./interruption.js";
import { howToPause } from "./pausing.js";
import { card, places, scorePanel, SCREEN_SIDES, table } from "./table.js";
import { Timeline } from "./timeline.js";

const SETTLE_MS = 100; // a new screen is slow to paint, which must not shorten the cross
const CERTAINTY = ["not at all", "slightly", "fairly", "quite", "very"];
const question = (picker) => `Which card will Player ${picker} pick?`;
const list = new Intl.ListFormat("en");

export function rules() {
  const rule = (title, ...text) => element("li", element("strong", title), ...text);
  const suits = ["spades", "hearts", "clubs", "diamonds"].map((name) => card("A", name));
  const screen = sheet(
    "How the game works",
    element("div.sample.ornament", suits),
    element(
      "ol.rules",
      rule("You watch two players, and try to anticipate every pick.", " In some rounds you will be asked for your prediction."),
      rule("The players compete:", " each wants more points than the other. Every card of the target suit wins a point, whether it was picked or left over."),
      rule("Player 1 secretly chooses the target suit.", " You will be told which. Player 2 is not, and can only guess it from what Player 1 picks."),
      rule("They take turns to pick one of two cards.", " The other player gets the card that is left. A match has eight rounds."),
      rule("Whenever a cross appears, look at it.", " The rest of the time, look wherever you like. ", howToPause()),
    ),
  );
  return proceed(screen);
}

export function match(shown) {
  const rounds = list.format(shown.predicted.map(String));
  const panel = element(
    "section.centre.panel",
    element("h1", shown.title),
    element("p", shown.practice ? "This match is for practice." : "Two new players sit down."),
    card(shown.rank, shown.target),
    element("p", "Player 1 has secretly chosen ", element("strong", shown.target), ". Player 2 does not know."),
    rounds !== "" && element("p.muted", `You will predict the pick in round${shown.predicted.length > 1 ? "s" : ""} ${rounds}.`),
  );
  present(table(shown, panel));
  return proceed(panel, "Start");
}

/** Mark the pick, and set the time that the stylesheet takes to move the cards. */
function preparePick(screen, { pick, move_ms }) {
  screen.querySelector(`.place.${pick}`).classList.add("picked");
  screen.style.setProperty("--move", `${move_ms}ms`);
}

export async function round(shown) {
  const { pick, lead_ms, window_ms, second_cross_ms, cards_ms } = shown;
  const invite = spaceButton("See the move");
  const prompt = element("div.centre.prompt", element("p", `Round ${shown.round}: Player ${shown.picker} picks`), invite);
  const ask = element("h1.centre.ask", question(shown.picker));
  const screen = table(shown, art("cross"), places(shown), prompt, ask);
  if (pick) preparePick(screen, shown);
  present(screen, "between");

  const timeline = new Timeline();
  await timeline.show("between", SETTLE_MS);
  await timeline.show("cross", shown.cross_ms);
  await timeline.show("preview", shown.preview_ms);
  await rearmed();
  await timeline.show("prompt");
  await space(invite);
  const recording = window_ms === null ? null : await camera.record();
  if (recording) timeline.holdUntil(recording.firstFrameAt + lead_ms - second_cross_ms);
  await timeline.show("second-cross", second_cross_ms);
  const opensAt = await timeline.show("cards", cards_ms);
  await (pick ? timeline.show("move", shown.move_ms) : timeline.show("blank", shown.blank_ms));
  await timeline.show(pick ? "moved" : "ask");
  return { shown_ms: timeline.shownMs, ...(await recording?.finish(opensAt, window_ms)) };
}

/** Let `options` act as radio buttons that write to `answer[name]`. */
function select(options, answer, name, changed, signal) {
  for (const { node } of options) {
    node.classList.add("answer");
    node.ariaPressed = false;
  }
  const mark = (chosen) => {
    answer[name] = chosen;
    for (const { value, node } of options) node.ariaPressed = value === chosen;
    changed();
  };
  onChoice(options, mark, signal);
}

export async function predict(shown) {
  const cards = places(shown, "button");
  const sides = SCREEN_SIDES.map((value, index) => {
    cards[index].append(key(["←", "→"][index]));
    return { value, key: ["ArrowLeft", "ArrowRight"][index], node: cards[index] };
  });
  const levels = CERTAINTY.map((word, value) => ({
    value,
    key: String(value),
    node: element("button", key(value), word),
  }));
  const confirm = spaceButton("Confirm");
  confirm.disabled = true;
  const panel = element(
    "section.centre.prediction",
    element("h1", question(shown.picker)),
    scorePanel(shown),
    element("p", "Choose a card, then say how certain you are."),
    element("div.certainty", { role: "group", "aria-label": "Certainty" }, levels.map(({ node }) => node)),
    confirm,
  );
  present(table(shown, cards, panel));

  const shownAt = performance.now();
  const answer = {};
  await waitFor((resolve, signal) => {
    const changed = () => (confirm.disabled = !("side" in answer && "certainty" in answer));
    select(sides, answer, "side", changed, signal);
    select(levels, answer, "certainty", changed, signal);
    onChoice([{ key: " ", node: confirm }], () => confirm.disabled || resolve(), signal);
  });
  noteAdvance();
  confirm.disabled = true;
  return { ...answer, rt_ms: Math.round(performance.now() - shownAt) };
}

export async function reveal(shown, { correct }) {
  const panel = element(
    `section.centre.prompt.outcome.${correct ? "won" : "lost"}`,
    element("h1", correct ? "You were right" : "Not this time"),
    element("p", `Player ${shown.picker} picked the ${shown.rank} of ${shown.cards[shown.pick]}.`),
  );
  const screen = table(shown, places(shown), panel);
  preparePick(screen, shown);
  present(screen, "cards");
  const timeline = new Timeline();
  await timeline.show("cards", shown.move_ms);
  await timeline.show("move", shown.move_ms);
  await timeline.show("outcome");
  await proceed(panel);
}

export function score(shown) {
  const played = shown.hands[0].length;
  const heading = played === shown.pickers.length ? "Final score" : `Score after round ${played}`;
  const [first, second] = shown.totals.map((totals) => totals[shown.target]);
  const panel = element(
    "section.centre.panel",
    element("p.muted", shown.title),
    element("h1", heading),
    element("p.points", "Player 1", element("strong", `${first} : ${second}`), "Player 2"),
    scorePanel(shown),
  );
  present(table(shown, panel));
  return proceed(panel);
}
