const LOOKS = ["image_left", "image_right", "none", "unusable"];
const ENDINGS = { endsCentre: "centre", endsWithin: "within", endsAway: "away" };

/** A coder's marks on one clip, from which a key for the look makes the answer. */
export class FirstLook {
  static loops = true;
  static speed = 1;
  lanes = [];

  /** `draft` is what the coder has marked before, or an answer that was taken back. */
  constructor(clip, player, draft, submit) {
    Object.assign(this, { clip, player, submit });
    this.draft = { onset_ms: draft?.onset_ms ?? null, ending: draft?.ending ?? "side" };
    player.restart();
  }

  /** Whether an action would store an answer. */
  static leaves(action) {
    return LOOKS.includes(action) || action.startsWith("take");
  }

  act(action) {
    if (LOOKS.includes(action)) this.submit({ look: action, ...this.draft });
    else if (action in ENDINGS) this.#toggle("ending", ENDINGS[action], "side");
    else if (action === "onset") {
      this.#toggle("onset_ms", this.clip.eyes.timesMs[this.player.index], null);
      this.player.pause();
    }
  }

  /** Rule for one of the answers that differ, with its onset and its ending. */
  take({ look, onset_ms, ending }) {
    this.submit({ look, onset_ms, ending });
  }

  /** Marks are toggled, so there is no edit to take back. */
  undoEdit() {
    return false;
  }

  get marks() {
    const mine = { coder: "onset", onset_ms: this.draft.onset_ms, colour: "warn" };
    return [...this.clip.given, mine]
      .filter((answer) => answer.onset_ms !== null)
      .map(({ coder, onset_ms, colour }) => ({ timeMs: onset_ms, label: coder, colour: colour ?? "muted" }));
  }

  get switches() {
    const endings = Object.entries(ENDINGS).map(([action, ending]) => [action, this.draft.ending === ending]);
    return { onset: this.draft.onset_ms !== null, ...Object.fromEntries(endings) };
  }

  #toggle(mark, on, off) {
    this.draft[mark] = this.draft[mark] === on ? off : on;
  }
}
