const SPEEDS = [1, 0.5, 0.25];
const FLICK_MS = 280;
// The picture goes blank between loops. Without that, the jump back to the first frame would look
// like a saccade in the opposite direction.
const LOOP_BREAK_MS = 300;
const AFTERGLOW_MS = 700; // a key this soon after the end still answers to the last frames

/** Which frame is on show: playing by the frames' own times, paused, or flicking between two. */
export class Player {
  mode = "paused";
  index = 0;
  pinned = 0;
  /** The index of the frame on show, or null in the break between loops. */
  shown = null;
  #since = 0;
  #endedAt = -Infinity;
  #request = 0;

  constructor(onChange, { loops, speed }) {
    Object.assign(this, { onChange, loops, speed });
  }

  /** The time in the clip while it plays or has only just ended, and otherwise null. */
  get liveMs() {
    const now = performance.now();
    const isLive = this.mode === "playing" || now - this.#endedAt < AFTERGLOW_MS;
    return isLive ? (now - this.#since) * this.speed : null;
  }

  load(reel) {
    this.reel = reel;
    this.pinned = 0;
  }

  restart() {
    this.index = 0;
    this.#enter("playing");
  }

  pause() {
    this.#enter("paused");
  }

  togglePlay() {
    if (this.mode === "playing") this.pause();
    else if (this.index === this.reel.timesMs.length - 1) this.restart();
    else this.#enter("playing");
  }

  toggleFlick() {
    if (this.mode !== "flicking" && this.index === this.pinned) {
      this.index = this.pinned === 0 ? this.reel.timesMs.length - 1 : this.pinned - 1;
    }
    this.#enter(this.mode === "flicking" ? "paused" : "flicking");
  }

  pin() {
    this.pinned = this.index;
    this.pause();
  }

  nextSpeed() {
    this.speed = SPEEDS[(SPEEDS.indexOf(this.speed) + 1) % SPEEDS.length];
    this.#enter("playing");
  }

  /** Go to a frame. Playing stops there; flicking goes on with it. */
  seek(index) {
    this.index = Math.max(0, Math.min(index, this.reel.timesMs.length - 1));
    this.#enter(this.mode === "flicking" ? "flicking" : "paused");
  }

  #enter(mode) {
    this.mode = mode;
    this.shown = this.index;
    this.#endedAt = -Infinity;
    const playedMs = mode === "playing" ? this.reel.timesMs[this.index] / this.speed : 0;
    this.#since = performance.now() - playedMs;
    cancelAnimationFrame(this.#request);
    if (mode !== "paused") this.#request = requestAnimationFrame(this.#tick);
    this.onChange();
  }

  #tick = () => {
    const elapsedMs = performance.now() - this.#since;
    if (this.mode === "playing" && !this.loops && elapsedMs >= this.#runMs) return this.#end();
    const shown = this.mode === "playing" ? this.#played(elapsedMs) : this.#flicked(elapsedMs);
    this.#request = requestAnimationFrame(this.#tick);
    if (shown === this.shown) return;
    this.shown = shown;
    this.onChange();
  };

  get #runMs() {
    return (this.reel.timesMs.at(-1) + this.reel.frameMs) / this.speed;
  }

  #end() {
    this.mode = "paused";
    this.shown = this.index = this.reel.timesMs.length - 1;
    this.#endedAt = performance.now();
    this.onChange();
  }

  #played(elapsedMs) {
    const intoLoopMs = elapsedMs % (this.#runMs + LOOP_BREAK_MS);
    if (intoLoopMs >= this.#runMs) return null;
    this.index = this.reel.indexAt(intoLoopMs * this.speed);
    return this.index;
  }

  #flicked(elapsedMs) {
    return Math.floor(elapsedMs / FLICK_MS) % 2 ? this.pinned : this.index;
  }
}
