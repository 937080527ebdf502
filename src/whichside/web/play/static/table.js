/** The card table's parts: cards, the players' bars and the score panel. */

import { art, capital, element } from "./dom.js";

export const SCREEN_SIDES = ["left", "right"];

export function suit(name) {
  return element(`span.suit.${name}`, { role: "img", "aria-label": name }, art(name));
}

/** Both corners carry the index, so a card draws the eyes no more to one side than the other. */
export function card(rank, name) {
  const corner = () => element("span.corner", rank, suit(name));
  const label = { role: "img", "aria-label": `${rank} of ${name}` };
  return element(`div.card.${name}`, label, corner(), suit(name), corner());
}

function target(name) {
  return element("span.target", "Target", suit(name), capital(name));
}

function bar(player, { colours, picker, target: name }) {
  const node = element(`div.bar.player${player}.${colours[player - 1]}`, `Player ${player}`);
  node.classList.toggle("picking", picker === player);
  if (player === 1) node.append(target(name));
  return node;
}

/** Player 1 above, Player 2 below, and `content` between them. */
export function table(shown, ...content) {
  const attributes = { "data-picker": shown.picker ?? "" };
  return element("div.field.table", attributes, bar(1, shown), ...content, bar(2, shown));
}

/** The round's two cards in their places, each wrapped in a `tag`. */
export function places({ rank, cards }, tag = "div") {
  return SCREEN_SIDES.map((side) => element(`${tag}.place.${side}`, card(rank, cards[side])));
}

/** Every round so far with the picked cards ringed, and each player's total for each suit. */
export function scorePanel({ hands, totals, pickers, colours, target: targetSuit }) {
  const suits = Object.keys(totals[0]);
  const total = (tag, name, content) =>
    element(`${tag}.total${name === targetSuit ? ".counts" : ""}`, content);
  const header = element(
    "tr",
    element("th", "Round"),
    pickers.map((_, index) => element("th", index + 1)),
    suits.map((name) => total("th", name, suit(name))),
  );
  const rows = hands.map((hand, player) =>
    element(
      `tr.${colours[player]}`,
      element("th", element("span.name", `Player ${player + 1}`)),
      pickers.map((picker, index) => {
        const kind = index >= hand.length ? "empty" : picker === player + 1 ? "picked" : "received";
        return element("td", element(`span.slot.${kind}`, index < hand.length && suit(hand[index])));
      }),
      suits.map((name) => total("td", name, totals[player][name])),
    ),
  );
  const legend = element("caption", "A ringed card was picked; the other was left over. Totals are on the right.");
  return element("table.score", legend, header, rows);
}
