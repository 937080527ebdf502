/** Keep the overview's figures current, and copy links. */

import { request } from "../request.js";

const SHORTEST_PAUSE_MS = 3000;
const PAUSE_FACTOR = 20; // so that a large study's overview takes little of the server's time

/**
 * Make `node` like `fresh` by changing only what differs, so that the reader keeps their place:
 * the scrolling, the focus, a selection and an open fold.
 */
function update(node, fresh) {
  if (node.nodeName !== fresh.nodeName) return node.replaceWith(fresh);
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.nodeValue !== fresh.nodeValue) node.nodeValue = fresh.nodeValue;
    return;
  }
  fresh.toggleAttribute("open", node.hasAttribute("open"));
  if (node.isEqualNode(fresh)) return;
  for (const name of node.getAttributeNames()) if (!fresh.hasAttribute(name)) node.removeAttribute(name);
  for (const { name, value } of fresh.attributes) node.setAttribute(name, value);
  updateChildren(node, fresh);
}

/** A child with an id is matched by it, and any other by its place. */
function updateChildren(node, fresh) {
  const wanted = [...fresh.childNodes];
  const ids = new Set(wanted.map(({ id }) => id));
  for (const child of [...node.children]) if (child.id && !ids.has(child.id)) child.remove();
  let next = node.firstChild;
  for (const child of wanted) {
    if (next && (next.id || "") === (child.id || "")) {
      const following = next.nextSibling;
      update(next, child);
      next = following;
    } else node.insertBefore(child, next);
  }
  while (node.childNodes.length > wanted.length) node.lastChild.remove();
}

async function refresh() {
  const text = await request("/").then((response) => response.text()).catch(() => null);
  document.getElementById("offline").hidden = text !== null;
  if (text === null) return;
  const fresh = new DOMParser().parseFromString(text, "text/html");
  for (const part of document.querySelectorAll("[data-live]")) update(part, fresh.getElementById(part.id));
}

async function keepCurrent() {
  const started = performance.now();
  try {
    if (!document.hidden) await refresh();
  } finally {
    const pauseMs = Math.max(SHORTEST_PAUSE_MS, PAUSE_FACTOR * (performance.now() - started));
    setTimeout(keepCurrent, pauseMs);
  }
}
setTimeout(keepCurrent, SHORTEST_PAUSE_MS);

addEventListener("click", async ({ target }) => {
  if (!target.matches("button.copy")) return;
  await navigator.clipboard.writeText(target.previousElementSibling.href);
  target.textContent = "Copied";
});
