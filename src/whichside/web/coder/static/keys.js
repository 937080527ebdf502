// Which key does what. Keys are `KeyboardEvent.key` in lower case; the first of each is shown.

const COMMON = {
  play: [" "],
  farBack: ["["],
  farForward: ["]"],
  restart: ["r", "home"],
  speed: ["s"],
  flick: ["f"],
  pin: ["p"],
  whole: ["w"],
  face: ["v"],
  takeA: ["a"],
  takeB: ["b"],
  note: ["n"],
  later: ["l"],
  layout: ["k"],
  help: ["?", "h"],
};

const STANDARD = {
  ...COMMON,
  image_left: ["arrowleft"],
  image_right: ["arrowright"],
  back: [","],
  forward: ["."],
  onset: ["o"],
  undo: ["z", "backspace"],
};

const PEYECODER = {
  ...COMMON,
  image_left: ["1"],
  image_right: ["3"],
  back: ["arrowleft"],
  forward: ["arrowright"],
  onset: ["o"],
  undo: ["delete", "z", "backspace"],
};

const ENDINGS = { endsCentre: ["c"], endsWithin: ["m"], endsAway: ["x"] };
const SPANS = {
  unseen: ["u"],
  save: ["enter"],
  erase: ["x"],
  previousChange: ["q", "pageup"],
  nextChange: ["e", "pagedown"],
};

/** The two layouts for each kind of coding. Peyecoder's 2, 4 and 5 are "off", "away", "center". */
export const LAYOUTS = {
  look: {
    standard: { ...STANDARD, ...ENDINGS, none: ["arrowdown"], unusable: ["arrowup"] },
    peyecoder: { ...PEYECODER, ...ENDINGS, none: ["5", "2"], unusable: ["4"], onset: ["enter", "o"] },
  },
  timeline: {
    standard: { ...STANDARD, ...SPANS, centre: ["arrowdown"], away: ["arrowup"] },
    peyecoder: { ...PEYECODER, ...SPANS, centre: ["5"], away: ["4", "2"] },
  },
};

const REPEATABLE = new Set(["back", "forward", "farBack", "farForward", "previousChange", "nextChange"]);
const CAPS = {
  " ": "Space",
  arrowleft: "←",
  arrowright: "→",
  arrowup: "↑",
  arrowdown: "↓",
  enter: "Enter",
  delete: "Del",
};

export function keyCap(keys, action) {
  const [key] = keys[action];
  return CAPS[key] ?? key.toUpperCase();
}

/** The action that a key event stands for, if any. Shortcuts stay the browser's, but for undo. */
function actionOf(keys, event) {
  const key = event.key.toLowerCase();
  const typedWithAlt = key === "[" || key === "]"; // as on German and French keyboards
  if ((event.ctrlKey || event.metaKey) && key === "z") return "undo";
  if (event.metaKey || (event.altKey ? !typedWithAlt : event.ctrlKey)) return undefined;
  return Object.keys(keys).find((action) => keys[action].includes(key));
}

/** Call `act` with the action of each key and click. `currentKeys` gives the layout in use. */
export function listen(currentKeys, act) {
  addEventListener("keydown", (event) => {
    if (document.querySelector("[role=alertdialog][open]")) return;
    const focused = document.activeElement;
    if (focused.matches("input")) {
      if (["Enter", "Escape"].includes(event.key) && !event.isComposing) focused.blur();
      return;
    }
    const action = actionOf(currentKeys(), event);
    if (focused.matches("button, a") && [" ", "Enter"].includes(event.key)) {
      if (event.repeat) event.preventDefault(); // the browser presses the button, but only once
    } else if (action) {
      event.preventDefault();
      if (!event.repeat || REPEATABLE.has(action)) act(action);
    }
  });

  addEventListener("click", (event) => {
    const action = event.target.closest("[data-action]")?.dataset.action;
    if (action && (event.detail < 2 || REPEATABLE.has(action))) act(action);
  });

  // A click leaves the focus alone, or Space would press that button again.
  addEventListener("mousedown", (event) => {
    if (!event.target.closest("[data-action]")) return;
    event.preventDefault();
    document.activeElement.blur();
  });
}
