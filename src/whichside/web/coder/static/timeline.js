import { WORDS } from "./screen.js";

const MARGIN_PX = 14;
const TRACK = { top: 20, height: 24 };
const LANE = { height: 22, gap: 4 };
const SCALE_PX = 23;
const GRIP_PX = 7; // how near a change the pointer picks it up
const LABEL_STEPS_MS = [100, 250, 500, 1000, 2000, 5000, 10000];
const LABEL_WIDTH_PX = 70;
const COLOURS = "line muted accent warn text on-accent image_left centre image_right away unseen".split(" ");

/**
 * A tick for each frame at its true time, with the playhead, marks, and beneath them lanes of
 * spans. Dragging scrubs, or moves a change in the first lane.
 */
export class Timeline {
  #reel = null;
  #nLanes = 0;
  #face = 0;
  #backdrop = document.createElement("canvas");

  /** `opensMs` is the time before which the coding rule counts no look. */
  constructor(canvas, opensMs, { handles, grab, drag, seek }) {
    this.canvas = canvas;
    this.opensMs = opensMs;
    const style = getComputedStyle(canvas);
    this.font = `11px ${style.fontFamily}`;
    this.colours = Object.fromEntries(COLOURS.map((name) => [name, style.getPropertyValue(`--${name}`)]));
    let follow = seek;
    canvas.addEventListener("pointerdown", (event) => {
      if (!this.#reel) return;
      canvas.setPointerCapture(event.pointerId);
      const handle = this.#handleAt(event, handles());
      follow = handle === undefined ? seek : drag;
      if (handle !== undefined) grab(handle);
      follow(handle ?? this.#nearest(event.offsetX));
    });
    canvas.addEventListener("pointermove", (event) => {
      if (canvas.hasPointerCapture(event.pointerId)) follow(this.#nearest(event.offsetX));
      else canvas.classList.toggle("grip", this.#handleAt(event, handles()) !== undefined);
    });
  }

  /** Draw what stays the same while a clip plays. */
  load(reel, nLanes, face) {
    [this.#reel, this.#nLanes, this.#face] = [reel, nLanes, face];
    this.canvas.style.height = `${this.#laneTop(nLanes) + SCALE_PX - LANE.gap}px`;
    this.#measure();
    const pen = this.#pen(this.#backdrop);
    this.#ticks(pen);
    for (const [fromMs, toMs] of reel.gapsMs) this.#hatch(pen, fromMs, toMs);
    if (this.opensMs) this.#hatch(pen, 0, this.opensMs);
    this.#label(pen);
  }

  /** `marks` are `{timeMs, label, colour}`, with a colour's name from the stylesheet. */
  draw(index, marks, lanes) {
    const pen = this.#pen(this.canvas);
    pen.drawImage(this.#backdrop, 0, 0, this.width, this.#backdrop.height / devicePixelRatio);
    lanes.forEach((lane, number) => this.#lane(pen, lane, this.#laneTop(number)));
    for (const { timeMs, label, colour } of marks) {
      pen.fillStyle = this.colours[colour];
      pen.fillRect(this.#x(timeMs) - 1, TRACK.top - 4, 2, TRACK.height + 4);
      pen.fillText(label, this.#x(timeMs), TRACK.top - 7);
    }
    pen.fillStyle = this.colours[lanes.length ? "text" : "accent"];
    pen.beginPath();
    const x = this.#x(this.#reel.timesMs[index]);
    pen.roundRect(x - 2, TRACK.top - 2, 4, this.#laneTop(lanes.length) - TRACK.top, 2);
    pen.fill();
    this.canvas.ariaValueMax = this.#reel.timesMs.length;
    this.canvas.ariaValueNow = index + 1;
  }

  /** Fit a new width; `draw` must follow. */
  resize() {
    if (this.#reel) this.load(this.#reel, this.#nLanes, this.#face);
  }

  #measure() {
    this.width = this.canvas.clientWidth;
    for (const canvas of [this.canvas, this.#backdrop]) {
      canvas.width = Math.max(1, this.width * devicePixelRatio);
      canvas.height = Math.max(1, this.canvas.clientHeight * devicePixelRatio);
    }
  }

  #pen(canvas) {
    const pen = canvas.getContext("2d");
    pen.reset();
    pen.scale(devicePixelRatio, devicePixelRatio);
    return Object.assign(pen, { font: this.font, textAlign: "center" });
  }

  #x(timeMs) {
    return Math.round(MARGIN_PX + (timeMs / this.#reel.lengthMs) * (this.width - 2 * MARGIN_PX));
  }

  #laneTop(number) {
    return TRACK.top + TRACK.height + LANE.gap + number * (LANE.height + LANE.gap);
  }

  #distance(index, x) {
    return Math.abs(this.#x(this.#reel.timesMs[index]) - x);
  }

  #nearest(x, frames = [...this.#reel.timesMs.keys()]) {
    return frames.toSorted((a, b) => this.#distance(a, x) - this.#distance(b, x))[0];
  }

  #handleAt({ offsetX, offsetY }, handles) {
    if (!handles.length || offsetY < this.#laneTop(0) || offsetY > this.#laneTop(1)) return undefined;
    const handle = this.#nearest(offsetX, handles);
    return this.#distance(handle, offsetX) <= GRIP_PX ? handle : undefined;
  }

  /** Above a time course, a tick is lit as far as its picture differs from the one before. */
  #ticks(pen) {
    const changes = (this.#nLanes && this.#reel.changes[this.#face]) || [];
    const most = Math.max(1, ...changes);
    this.#reel.timesMs.forEach((time, index) => {
      pen.fillStyle = this.colours.line;
      pen.fillRect(this.#x(time) - 1, TRACK.top, 2, TRACK.height);
      pen.fillStyle = this.colours.muted;
      pen.fillRect(this.#x(time) - 1, TRACK.top + TRACK.height, 2, (-TRACK.height * (changes[index] ?? 0)) / most);
    });
  }

  #lane(pen, { label, spans }, top) {
    for (const [startMs, endMs, place] of spans) {
      const [left, width] = [this.#x(startMs), this.#x(endMs) - this.#x(startMs)];
      if (place === null) {
        pen.strokeStyle = this.colours.line;
        pen.strokeRect(left + 0.5, top + 0.5, width - 2, LANE.height - 1);
        continue;
      }
      pen.fillStyle = this.colours[place];
      pen.fillRect(left, top, Math.max(1, width - 1), LANE.height);
      const fits = (text) => pen.measureText(text).width < width - 6;
      const text = [...(label ? [`${label}: ${WORDS[place]}`] : []), WORDS[place]].find(fits) ?? "";
      pen.fillStyle = this.colours[place === "unseen" ? "text" : "on-accent"];
      pen.fillText(text, left + width / 2, top + 15);
    }
  }

  #hatch(pen, fromMs, toMs) {
    const [left, right] = [this.#x(fromMs), this.#x(toMs)];
    pen.save();
    pen.beginPath();
    pen.rect(left, TRACK.top, right - left, TRACK.height);
    pen.clip();
    pen.beginPath();
    for (let x = left - TRACK.height; x < right; x += 8) {
      pen.moveTo(x, TRACK.top + TRACK.height);
      pen.lineTo(x + TRACK.height, TRACK.top);
    }
    pen.strokeStyle = this.colours.muted;
    pen.stroke();
    pen.restore();
  }

  #label(pen) {
    const fits = (step) => this.#x(step) - this.#x(0) >= LABEL_WIDTH_PX;
    const stepMs = LABEL_STEPS_MS.find(fits) ?? LABEL_STEPS_MS.at(-1);
    pen.fillStyle = this.colours.muted;
    for (let time = 0; time <= this.#reel.lengthMs; time += stepMs) {
      pen.fillText(`${time / 1000} s`, this.#x(time), this.#laneTop(this.#nLanes) + 11);
    }
  }
}
