"""Whole games of hide-and-seek in Chromium, by players who know only what is drawn."""

from participants import (
    SHORT_GAMES,
    eventually,
    open_new_link,
    play_to,
    rows_of,
    write_settings,
)

# Win-stay, lose-shift with a slip on every tenth trial, played within the page for speed.
_CHOOSE_WHAT_LAST_WON = """
window.seen = [];
const sideOf = (box) => Number(box.x + box.width / 2 > innerWidth / 2);
const choice = () => (seen.at(-1)?.[1] ?? 0) ^ (seen.length % 10 === 9);
const press = (key) => ["keydown", "keyup"].forEach((type) =>
  dispatchEvent(new KeyboardEvent(type, { key, code: key })));
let pressing = null;
new MutationObserver(() => {
  const { phase, kind } = document.getElementById("stage").dataset;
  clearInterval(pressing);
  // A press counts only once the options have reached the screen.
  if (phase === "choose") pressing = setInterval(press, 5, ["ArrowLeft", "ArrowRight"][choice()]);
  if (kind === "paused") pressing = setInterval(press, 100, " ");  // after a slow reply
  if (phase === "feedback") {
    const winning = [...document.querySelectorAll(".scene :is(.win-0, .win-1)")]
      .find((part) => getComputedStyle(part).visibility === "visible");
    const isWon = ["Found!", "You win!"].includes(document.querySelector(".result").textContent);
    seen.push([choice(), sideOf(winning.getBoundingClientRect()), isWon]);
  }
}).observe(document, { subtree: true, attributeFilter: ["data-phase"] });
"""


def test_a_full_game_against_each_opponent_reaches_tom_fit(
    open_page, camera, access, study, whichside, tmp_path
):
    """A trial takes several display frames, so the four games are played side by side."""
    pages = {}
    for opponent in ("RB", "0-ToM", "1-ToM", "2-ToM"):
        write_settings(study, hide_and_seek=SHORT_GAMES | {"trials": 60, "opponents": [opponent]})
        page = open_page(flags=camera.flags, viewport={"width": 400, "height": 300})
        page.add_init_script(_CHOOSE_WHAT_LAST_WON)
        open_new_link(page, access, "hide-and-seek")
        play_to(page, "trial")
        pages[opponent] = page
    totals = {name: page.locator(".figures strong").inner_text() for name, page in pages.items()}

    games = eventually(lambda: len(rows := rows_of(study / "games.csv")) == 240 and rows)
    assert {row["condition"] for row in games} == {"social", "non-social"}
    for opponent, page in pages.items():
        rows = [row for row in games if row["opponent"] == opponent]
        assert [int(row["trial"]) for row in rows] == list(range(1, 61))
        moves = [(int(row["choice"]), int(row["opponent_choice"])) for row in rows]
        assert page.evaluate("seen") == [[mine, theirs, mine == theirs] for mine, theirs in moves]
        assert totals[opponent] == f"{sum(mine == theirs for mine, theirs in moves)} of 60"

    out = tmp_path / "evidence.csv"
    fit = whichside("tom", "fit", study / "games.csv", "--out", out, "--jobs", 1)
    assert fit.exit_code == 0, fit.stderr
    evidence = {(row["opponent"], row["model"]): float(row["log_evidence"]) for row in rows_of(out)}
    assert len(evidence) == 4 * 14
    assert all(evidence[opponent, "WSLS"] > evidence[opponent, "Nash"] for opponent in pages)
