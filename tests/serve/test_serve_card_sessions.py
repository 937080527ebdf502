"""Whole card games in Chromium, from the start-up link to the tables.

The simulated participants know left and right only by where things are drawn.
"""

from statistics import median

import av
from participants import (
    REACTION_MS,
    SHORT_CARDS,
    FakeCamera,
    act,
    eventually,
    open_new_link,
    rows_of,
    screen_of,
    write_settings,
)
from playwright.sync_api import expect

OTHER = {"left": "right", "right": "left"}
IN_THE_PICTURE = {"left": "image_right", "right": "image_left"}
WAYS = ("width", "height")
ARROW = {"left": "ArrowLeft", "right": "ArrowRight"}
# For the first participant, these put a look on and a look off target on either side.
LOOKS = {"demonstration": "left", "TB-filler": "left", "TB": "right", "FB-filler": "right"}
LOOKS |= {"FB": "left", "CL": "right", "IG": "left"}
GAZE_ON_TARGET = {"TB": 0, "FB": 1, "CL": 1, "IG": 0}

_READ_TABLE = """() => {
  const cards = [...document.querySelectorAll(".place .card")];
  cards.sort((a, b) => a.getBoundingClientRect().x - b.getBoundingClientRect().x);
  const [left, right] = cards.map((card) => card.ariaLabel.split(" of ")[1]);
  return { left, right, target: document.querySelector(".bar .target .suit").ariaLabel };
}"""


def play_cards(page, camera, access, tasks=tuple(LOOKS)):
    """Make the planted looks and predict the other card. Give each task's table as it was drawn."""
    tasks, tables = list(tasks), {}
    camera.watch(page, lambda: LOOKS[tasks[0]] if tasks else None)
    open_new_link(page, access, "cards")
    step, kind = screen_of(page)
    while kind != "debriefing":
        if kind == "round":
            expect(page.locator("#recording")).to_be_visible()
        if kind == "predict":
            page.locator(".prediction").wait_for()
            task = tasks.pop(0)
            tables[task] = page.evaluate(_READ_TABLE)
            act(page, kind, ARROW[OTHER[LOOKS[task]]])
        else:
            act(page, kind)
        step, kind = screen_of(page, after=(step, kind))
    tables.pop("demonstration", None)  # it leaves no data
    return tables


def once_coded(path, n_rows):
    def rows_if_coded():
        rows = [row for row in rows_of(path) if row["task"] != "known-side"]
        behind = ("not coded", "file missing", "no answer")
        is_waiting = any(row["reason"].startswith(behind) for row in rows)
        return len(rows) == n_rows and not is_waiting and rows

    return eventually(rows_if_coded)


def length_ms(clip):
    with av.open(clip) as video:
        return 1000 * max(frame.time for frame in video.decode(video=0))


def test_a_full_card_game_brings_planted_looks_to_the_responses(page, camera, access, study):
    write_settings(study, SHORT_CARDS | {"demonstration": "demonstration"})
    tables = play_cards(page, camera, access)
    expect(page.get_by_role("button", name="Withdraw and erase")).to_be_visible()
    expect(page.locator("#recording")).to_be_hidden()

    eventually(lambda: [row.get("age") for row in rows_of(study / "runs.csv")] == ["'=1+1 <b>"])

    def every_round():
        rows = rows_of(study / "card_rounds.csv")
        return len(rows) == 24 and rows[-1]["prediction"] and rows

    rounds = eventually(every_round)
    asked = {row["task"]: row for row in rounds if row["prediction"]}
    assert {
        task: (row["left"], row["right"], row["prediction"]) for task, row in asked.items()
    } == {
        task: (table["left"], table["right"], OTHER[LOOKS[task]]) for task, table in tables.items()
    }
    pay = 3 + sum(row["prediction"] == row["pick"] for row in rounds) / 2
    expect(page.locator(".figures")).to_contain_text(f"€{pay:.2f}")

    # A machine too busy to film every frame may send a clip to review, but never give it another
    # answer. Three looks go to either side, so four sure ones include both.
    gaze = once_coded(study / "gaze.csv", 6)
    sure = {row["task"]: row for row in gaze if row["status"] != "review"}
    assert len(sure) >= 4, gaze
    assert {task: (row["status"], row["screen_side"]) for task, row in sure.items()} == {
        task: ("auto", LOOKS[task]) for task in sure
    }
    assert min(float(row["start_ms"]) for row in gaze) >= 750
    assert -70 < median(float(row["onset_ms"]) for row in sure.values()) - REACTION_MS < 300
    assert any(length_ms(study / "recordings" / row["clip"]) > float(row["end_ms"]) for row in gaze)

    expected = {}
    for task, on_target in GAZE_ON_TARGET.items():
        side, table = LOOKS[task], tables[task]
        assert table[side if on_target else OTHER[side]] == table["target"]
        looked = (side, str(on_target), "") if task in sure else ("", "", "awaiting review")
        expected |= {
            (task, "gaze"): looked,
            (task, "choice"): (OTHER[side], str(1 - on_target), ""),
        }
    assert expected == {
        (row["task"], row["measure"]): (row["side"], row["on_target"], row["reason"])
        for row in once_coded(study / "responses.csv", 8)
    }


def test_a_whole_session_is_recorded_at_the_size_that_the_page_asks_for(
    open_page, access, study, tmp_path
):
    write_settings(study, SHORT_CARDS | {"matches": ["TB"], "known_look_attempts": 2})
    camera = FakeCamera(tmp_path / "face.y4m", (1280, 720))
    page = open_page(flags=camera.flags, viewport={"width": 1280, "height": 720})
    play_cards(page, camera, access, ["TB-filler", "TB"])
    expect(page.get_by_text("Everything is saved")).to_be_visible()

    gaze = once_coded(study / "gaze.csv", 2)
    for row in gaze:
        with av.open(study / "recordings" / row["clip"]) as video:
            frames = [(frame.width, frame.height, frame.time) for frame in video.decode(video=0)]
        assert {frame[:2] for frame in frames} == {(1280, 720)}
        assert 1000 * frames[-1][2] > float(row["end_ms"])
    # A machine too busy to encode every frame may leave a doubt, but never another answer.
    sure = {row["task"]: row["look"] for row in gaze if row["status"] != "review"}
    assert sure and sure == {task: IN_THE_PICTURE[LOOKS[task]] for task in sure}
    run = eventually(lambda: (rows := rows_of(study / "runs.csv"))[0]["finished"] and rows[0])
    sizes = [run[f"{what}_{way}_px"] for what in ("camera", "window") for way in WAYS]
    assert sizes == ["1280", "720"] * 2
