import { request } from "../request.js";

const GAP_MS = 200; // a look can hide in a longer stretch without frames
const STANDS_OUT = 2; // a movement changes the picture this many times more than noise does
const UNDER_WAY = 0.35; // of its sharpest change: an earlier frame with so much is part of it
const DECODED_AHEAD = 4;
const DECODED_KEPT = 12; // decoded frames are large, so the rest stay compressed

/** A clip's frames with their times. It arrives as a length, a JSON header, then the JPEGs. */
export class Reel {
  #jpegs = [];
  #decoded = new Map();

  static async fetch(path, options) {
    const response = await request(path, options);
    return new Reel(await response.arrayBuffer());
  }

  constructor(buffer) {
    const headerBytes = new DataView(buffer).getUint32(0);
    const header = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, headerBytes)));
    this.timesMs = header.times_ms.length ? header.times_ms : [0]; // an empty clip can be answered too
    this.lengthMs = header.length_ms;
    this.faces = header.faces;
    this.changes = header.changes;
    this.blurred = header.blurred;
    this.bandHeight = header.band_height_px;
    const steps = this.timesMs.slice(1).map((time, index) => time - this.timesMs[index]);
    this.frameMs = median(steps) ?? 33;
    this.middlesMs = this.timesMs.map((time, index) => {
      const shownMs = Math.min(this.frameMs, steps[index] ?? this.lengthMs - time);
      return time + shownMs / 2;
    });
    let offset = 4 + headerBytes;
    for (const size of header.sizes) {
      this.#jpegs.push(new Uint8Array(buffer, offset, size));
      offset += size;
    }
  }

  get hasImages() {
    return this.#jpegs.length > 0;
  }

  /** Each stretch of the window that has no frames, as [from, to]. */
  get gapsMs() {
    const edges = [0, ...this.timesMs, this.lengthMs];
    const stretches = edges.slice(1).map((end, index) => [edges[index], end]);
    return stretches.filter(([from, to]) => to - from > GAP_MS);
  }

  /** The frame on show at a time. */
  indexAt(timeMs) {
    return Math.max(0, this.timesMs.findLastIndex((time) => time <= timeMs));
  }

  /** How many frames lie mostly before a time. */
  framesBefore(timeMs) {
    return this.middlesMs.filter((time) => time < timeMs).length;
  }

  /** The first frame of the sharpest movement in a face's eyes between two frames, if one stands out. */
  movementIn(first, last, face) {
    const changes = this.changes[face] ?? [];
    const noise = median(changes.filter((change) => change > 0)) ?? 0;
    const peak = Math.max(...changes.slice(first, last + 1));
    if (!(peak > STANDS_OUT * noise)) return null;
    let index = changes.indexOf(peak, first);
    while (index > first && changes[index - 1] - noise > UNDER_WAY * (peak - noise)) index--;
    return index;
  }

  /** Decode a frame, and start on those that follow it. */
  image(index) {
    const wanted = this.#decode(index);
    for (let ahead = 1; ahead <= DECODED_AHEAD; ahead++) {
      this.#decode((index + ahead) % this.#jpegs.length);
    }
    return wanted;
  }

  #decode(index) {
    const image = this.#decoded.get(index) ?? createImageBitmap(new Blob([this.#jpegs[index]]));
    this.#decoded.delete(index); // a Map keeps its order, so the least recently used comes first
    this.#decoded.set(index, image);
    if (this.#decoded.size > DECODED_KEPT) {
      const [[oldest, stale]] = this.#decoded;
      this.#decoded.delete(oldest);
      stale.then((bitmap) => bitmap.close());
    }
    return image;
  }
}

function median(values) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}
