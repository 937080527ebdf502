/** The screens that open and close both experiments, and the way out of them. */

import * as camera from "./camera.js";
import { actions, art, button, element, money, paragraphs, primary, sheet, stage } from "./dom.js";
import { choose, proceed } from "./input.js";
import { waitFor } from "./interruption.js";
import { GONE } from "./server.js";
import { statusLine } from "./status.js";
import * as storage from "./storage.js";

const MAX_REPLY_CHARACTERS = 2000;
const DRAFT = ["draft"];
const leaving = document.getElementById("leaving");
const { experiment, title } = stage.dataset;
const figure = (value, label) => element("div", element("strong", value), label);

export const offerWithdrawal = () => leaving.showModal();
// Or the next press of the space bar would open the dialog again.
leaving.onclose = () => document.activeElement.blur();

export async function consent({ text, pay }) {
  const [agree, decline] = [primary("I agree to take part"), button("I do not agree")];
  const terms =
    pay.base_pay + pay.pay_per_correct > 0 &&
    element(
      "p.terms",
      `You receive ${money(pay, pay.base_pay)} for taking part, `,
      `and ${money(pay, pay.pay_per_correct)} for each correct answer.`,
    );
  for (;;) {
    sheet(title, paragraphs(text), terms, actions(agree, decline)).prepend(art(experiment));
    const options = [
      { value: true, node: agree },
      { value: false, node: decline },
    ];
    if (await choose(options)) return { agreed: true };
    const goodbye = element("p", "Nothing has been recorded. You can close this page.");
    await proceed(sheet("Thank you all the same", goodbye), "Go back");
  }
}

/** What is typed is kept in the browser as a draft, so that a reload does not clear it. */
export async function questions({ questions: asked }) {
  camera.turnOff();
  const draft = (await storage.get(DRAFT))?.replies ?? {};
  const box = (name) => element("textarea", { name, rows: 2, maxlength: MAX_REPLY_CHARACTERS }, draft[name] ?? "");
  const fields = Object.entries(asked).map(([name, question]) => element("label.question", question, box(name)));
  const hint = element("p.muted", "You may leave any of these blank.");
  const next = primary("Continue");
  const screen = sheet("Nearly done", hint, fields, actions(next));
  const boxes = [...screen.querySelectorAll("textarea")];
  const replies = () => Object.fromEntries(boxes.map(({ name, value }) => [name, value.trim()]));
  screen.oninput = () => storage.put(DRAFT, { replies: replies() });
  await choose([{ node: next }]);
  return { replies: replies() };
}

export async function debriefing({ text, pay, n_correct, n_asked, payment }) {
  camera.turnOff();
  storage.remove(DRAFT);
  const withdraw = button("Withdraw and erase my data");
  withdraw.onclick = offerWithdrawal;
  sheet(
    "Thank you",
    statusLine("Everything is saved, and you can close this page."),
    element(
      "div.figures",
      figure(`${n_correct} of ${n_asked}`, "correct"),
      payment > 0 && figure(money(pay, payment), "your payment"),
    ),
    element("h2", "What this study is about"),
    paragraphs(text),
    element("p", "If you would rather not be part of the study, you can withdraw now, or later through the same link."),
    actions(withdraw),
  );
  await waitFor(() => {});
}

/** The server has turned something down, and says why. The run can be taken up again. */
export function notCounted({ message }) {
  stage.dataset.kind = "refused";
  return proceed(sheet("Before you go on", element("p.lead", message)), "Continue here");
}

export function withdrawing() {
  const text = element("p.working", "This page will say when your data are gone.");
  sheet("Nothing is erased yet", statusLine(), text);
}

export function withdrawingElsewhere() {
  const text = "You have asked in another window for your data to be erased. That window says when it is done.";
  sheet("This session has ended", element("p", text));
}

export function notWithdrawn({ message }) {
  const advice = "Please ask the research team to erase your data.";
  sheet("Nothing is erased yet", element("p", message), element("p.warning", advice));
}

export function withdrawn({ payments, complete }) {
  const erased = complete
    ? element("p", "Your answers and recordings have been erased.")
    : element("p.warning", "Your answers have been erased, but the research team may have to remove some files by hand. Please tell them that you have withdrawn.");
  const due = payments.filter(({ payment }) => payment > 0);
  const claim = [
    element("p", "The record of your payment went with them, and this page cannot be opened again. Before you close it, show it to the research team or save a picture of it."),
    element("h2", "What you have earned"),
    element("div.figures", due.map((pay) => figure(money(pay, pay.payment), pay.title))),
  ];
  sheet("You have withdrawn", erased, due.length > 0 && claim);
}

export function failed({ status, message }) {
  const advice = [element("p", "Reload the page, or tell the research team."), statusLine()];
  sheet("This session cannot go on", element("p", message), status !== GONE && advice);
}
