// A time course is edited as one place for each frame, null while undecided, and stored as spans:
// [start_ms, end_ms, place].

/** The first frame of the run of equal places that holds `index`, and the frame after its last. */
export function runAround(places, index) {
  let [first, after] = [index, index + 1];
  while (first > 0 && places[first - 1] === places[index]) first--;
  while (after < places.length && places[after] === places[index]) after++;
  return [first, after];
}

/** The frames in which a new place begins. */
export function changesOf(places) {
  return [...places.keys()].filter((index) => index > 0 && places[index] !== places[index - 1]);
}

export function placesOf(spans, reel) {
  return reel.middlesMs.map((time) => {
    const span = spans.find(([start, end]) => start <= time && time < end);
    return span ? span[2] : "unseen";
  });
}

/** Spans that cover the whole window. Where frames are lacking, nobody has seen the eyes. */
export function spansOf(places, reel) {
  const starts = new Map(places.map((place, index) => [reel.timesMs[index], place]));
  if (!starts.has(0)) starts.set(0, places[0]);
  for (const [fromMs] of reel.gapsMs) {
    starts.set(fromMs < reel.timesMs[0] ? 0 : fromMs + reel.frameMs, "unseen");
  }
  const changes = [...starts]
    .sort(([a], [b]) => a - b)
    .filter(([start, place], n, all) => start < reel.lengthMs && (n === 0 || place !== all[n - 1][1]));
  return changes.map(([start, place], n) => [start, changes[n + 1]?.[0] ?? reel.lengthMs, place]);
}
