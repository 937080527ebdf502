import { post } from "../request.js";
import { Reel } from "./reel.js";

const HEAD_START_MS = 80; // for the next clip to appear, before the server decodes another

/** The coder's queue on the server, with the eye views of the next few clips fetched ahead. */
export class Desk {
  #reels = new Map();
  #fetching = Promise.resolve();

  /** The clip to code now, or undefined at the end. */
  get current() {
    return this.clips[0];
  }

  open() {
    return this.#change("open");
  }

  /** Go on from a clip that has left the queue, or cannot be shown. */
  skip() {
    return this.#change("skip");
  }

  /** Store an answer, and give it as it was stored. */
  async answer(answer) {
    return (await this.#change(`clips/${this.current.id}/answer`, answer)).saved;
  }

  later() {
    return this.#change(`clips/${this.current.id}/later`);
  }

  /** Take back the last answer and give it, or null if it can no longer be changed. */
  async undo() {
    return (await this.#change("undo")).undone;
  }

  eyes() {
    const { id } = this.current;
    if (!this.#reels.has(id)) this.#reels.set(id, this.#fetchEyes(id)); // fetching it ahead failed
    return this.#reels.get(id);
  }

  wholePicture() {
    return Reel.fetch(address(`clips/${this.current.id}/picture`), { method: "POST" });
  }

  async #change(path, body) {
    const state = await post(address(path), body);
    const { clips, done, total, asked, remarks, loose_ends: looseEnds } = state;
    Object.assign(this, { clips, done, total, asked, remarks, looseEnds });
    const kept = this.#reels;
    this.#reels = new Map(this.clips.map(({ id }) => [id, kept.get(id) ?? this.#fetchEyes(id)]));
    return state;
  }

  /** One at a time, so that a later clip never slows the next; the current one does not wait. */
  #fetchEyes(id) {
    const before = id === this.current.id ? [] : [this.#fetching, sleep(HEAD_START_MS)];
    const reel = Promise.all(before).then(async () => {
      if (!this.#reels.has(id)) return null;
      const fetched = await Reel.fetch(address(`clips/${id}/eyes`));
      if (fetched.hasImages) await fetched.image(0);
      return fetched;
    });
    this.#fetching = reel.catch(() => this.#reels.get(id) === reel && this.#reels.delete(id));
    return reel;
  }
}

function sleep(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/** On a site with several coders, the page's own address says whose queue this is. */
function address(path) {
  return path + location.search;
}
