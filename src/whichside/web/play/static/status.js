/** The outbox's state in words: at the foot of the page, or on a screen that is about it. */

import { element } from "./dom.js";
import * as outbox from "./outbox.js";

const list = new Intl.ListFormat("en");
const counted = (n, noun) => n > 0 && `${n} ${noun}${n > 1 ? "s" : ""}`;

/** A `tone`, a `brief` for the foot of the page, and the `advice` that a screen adds to it. */
function wordsFor({ answers, clips, lost, isWithdrawing, isKept, isCutOff }) {
  const ifClosed = isKept
    ? "If you must close it, open your link again later, in this same browser, and it will be sent then."
    : "This browser cannot keep it for later.";
  const advice = `Please keep this page open. ${ifClosed}`;
  const outage = isCutOff ? "No connection. " : "";
  if (isWithdrawing) {
    const brief = `${outage}Your request to erase your data has not been confirmed.`;
    return { tone: "trouble", brief, advice: `${advice} You can also ask the research team to erase your data.` };
  }
  const unsent = list.format([counted(answers, "answer"), counted(clips, "recording")].filter(Boolean));
  if (unsent && isCutOff) return { tone: "trouble", brief: `${outage}Not sent yet: ${unsent}.`, advice };
  if (unsent) return { tone: "sending", brief: `Still sending ${unsent}.`, advice };
  if (lost > 0) {
    return {
      tone: "trouble",
      brief: `${outage}${counted(lost, "recording")} did not reach the research team.`,
      advice: "If you began in another browser, open your link there once more. Otherwise please tell the team.",
    };
  }
  const saved = lost === null ? "" : "Everything so far is saved.";
  if (isCutOff) return { tone: "trouble", brief: outage + saved, advice: "This page keeps trying." };
  return { tone: lost === null ? "sending" : "saved", brief: saved, advice: "" };
}

function fill(node) {
  const { tone, brief, advice } = wordsFor(outbox.state());
  const text = (tone === "saved" && node.dataset.saved) || (node.closest("footer") ? brief : `${brief} ${advice}`);
  node.dataset.tone = tone;
  if (node.textContent !== text.trim()) node.textContent = text.trim();
  return node;
}

/** A paragraph that stays true. `saved` replaces its words for an outbox with nothing amiss. */
export const statusLine = (saved = "") => fill(element("p.outbox", { role: "status", "data-saved": saved }));

outbox.changes.addEventListener("change", () => document.querySelectorAll(".outbox").forEach(fill));
