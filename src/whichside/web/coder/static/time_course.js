import { showStatus } from "./screen.js";
import { changesOf, placesOf, runAround, spansOf } from "./spans.js";

const PLACES = ["image_left", "centre", "image_right", "away", "unseen"];
// How long a coder takes to press a key for what they see.
const REACTION_MS = { least: 120, usual: 350, most: 800 };

/** Where the eyes are in each frame of one clip, as a coder builds and adjusts it. */
export class TimeCourse {
  static loops = false;
  static speed = 0.5;
  marks = [];
  #edits = [];
  #dragged = null;

  /** `draft` is what the coder has done before, or an answer that was taken back. */
  constructor(clip, player, draft, submit) {
    Object.assign(this, { clip, player, submit, reel: clip.eyes });
    this.stretches = clip.differing.map((span) => span.map((time) => this.reel.framesBefore(time)));
    const spans = draft?.spans ?? clip.given[0]?.spans;
    this.places = spans ? placesOf(spans, this.reel) : this.reel.timesMs.map(() => null);
    if (!draft) for (const stretch of this.stretches) this.places.fill(null, ...stretch);
    this.watched = draft?.watched ?? (spans ? this.#last : 0); // the furthest frame shown
    player.seek(Math.max(0, this.places.indexOf(null)));
  }

  /** Whether an action would store an answer. */
  static leaves(action) {
    return action === "save";
  }

  act(action) {
    const { index } = this.player;
    const changes = changesOf(this.places);
    if (PLACES.includes(action)) this.#mark(action);
    else if (action === "save") this.#save();
    else if (action === "erase") this.#erase(index);
    else if (action === "nextChange") this.player.seek(changes.find((n) => n > index) ?? this.#last);
    else if (action === "previousChange") this.player.seek(changes.findLast((n) => n < index) ?? 0);
    else if (action === "onset" && changes.length) {
      const [nearest] = changes.sort((a, b) => Math.abs(a - index) - Math.abs(b - index));
      this.grab(nearest);
      this.dragTo(index);
    }
  }

  /** Settle the stretch at the playhead, or else the next open one, as one of the coders did. */
  take({ spans }) {
    const stretch = this.#stretchAt(this.player.index) ?? this.#stretchAt(this.places.indexOf(null));
    if (!stretch) return;
    this.#remember();
    this.places.splice(stretch[0], stretch[1] - stretch[0], ...placesOf(spans, this.reel).slice(...stretch));
    if (this.places.includes(null)) this.player.seek(this.places.indexOf(null));
  }

  /** The frames at which the timeline lets a change be picked up. */
  get handles() {
    return changesOf(this.places);
  }

  grab(change) {
    this.#remember();
    this.#dragged = { change, places: [...this.places] };
  }

  /** Move the change that was grabbed, leaving each of its two spans at least one frame. */
  dragTo(index) {
    const { change, places } = this.#dragged;
    const [first] = runAround(places, change - 1);
    const [, after] = runAround(places, change);
    const to = Math.max(first + 1, Math.min(index, after - 1));
    this.places = [...places].fill(places[change - 1], first, to).fill(places[change], to, after);
    this.player.seek(to);
  }

  undoEdit() {
    if (!this.#edits.length) return false;
    const before = this.#edits.pop();
    const undone = before.findIndex((place, index) => place !== this.places[index]);
    this.places = before;
    this.player.seek(undone < 0 ? this.player.index : undone);
    return true;
  }

  get draft() {
    return { spans: spansOf(this.places, this.reel), watched: this.watched };
  }

  /** The coder's own spans as far as they have watched, and then those that they weigh. */
  get lanes() {
    this.watched = Math.max(this.watched, this.player.index);
    const shown = this.places.map((place, index) => (index > this.watched ? null : place));
    const given = this.clip.given.map(({ coder, spans }) => ({ label: coder, spans }));
    return [{ spans: spansOf(shown, this.reel) }, ...given];
  }

  get switches() {
    return Object.fromEntries(PLACES.map((place) => [place, place === this.places[this.player.index]]));
  }

  get #last() {
    return this.places.length - 1;
  }

  /** Let a place begin here, and last until the next change. The first key starts the clip. */
  #mark(place) {
    const { player, places } = this;
    const isFirst = !this.clip.given.length && places.every((other) => other === null);
    const [first, after] = runAround(places, player.index);
    const from = player.liveMs === null || this.clip.given.length ? player.index : this.#causeOfKey(first);
    if (places[from] === place) return;
    this.#remember();
    places.fill(place, from, Math.min(after, this.#stretchAt(from)?.[1] ?? after));
    if (isFirst && from === 0 && player.mode === "paused") player.restart();
  }

  /** A key during play comes late, so it belongs to the movement just before it. */
  #causeOfKey(runStart) {
    const { liveMs, speed } = this.player;
    const framesBack = (wallMs) => this.reel.indexAt(liveMs - wallMs * speed);
    const earliest = Math.min(runStart + (this.places[runStart] !== null), this.player.index);
    const from = Math.max(earliest, framesBack(REACTION_MS.most));
    const movement = this.reel.movementIn(from, framesBack(REACTION_MS.least), this.clip.face);
    return Math.max(earliest, movement ?? framesBack(REACTION_MS.usual));
  }

  /** Give the span at a frame to the one before it, or if it is the first, to the one after. */
  #erase(index) {
    const [first, after] = runAround(this.places, index);
    this.#remember();
    this.places.fill(this.places[first > 0 ? first - 1 : after] ?? null, first, after);
  }

  #save() {
    if (this.places.includes(null)) {
      this.player.seek(this.places.indexOf(null));
      showStatus("Not saved yet: say where the eyes are from this frame on.", "refused");
    } else if (this.watched < this.#last) {
      showStatus("Not saved yet: watch the clip to its end first.", "refused");
    } else {
      this.submit({ spans: this.draft.spans });
    }
  }

  #stretchAt(index) {
    return this.stretches.find(([first, after]) => first <= index && index < after);
  }

  #remember() {
    this.#edits.push([...this.places]);
  }
}
