"""Coding a time course as a coder does, on a filmed trial whose looks are known."""

import json
import shutil

import httpx
import pytest
from playwright.sync_api import expect
from review.coder_pages import double_tap, press, settled
from review.review_studies import (
    LEFT,
    RIGHT,
    doubtful,
    give,
    plant_study,
    read_frames,
    stored_rows,
    timeline,
    write_frames,
)

from samples.make import Look, Scene, write_clip
from whichside.scoring.verdicts import Answer
from whichside.study.merge.responses import responses

CLIP, LENGTH_MS = "P1_TB.mp4", 2000
FRAME_MS = 34


@pytest.fixture(scope="module")
def film(tmp_path_factory):
    scene = Scene((Look(500, -12), Look(1200, 12)), length_ms=LENGTH_MS, size_px=(480, 360))
    return write_clip(tmp_path_factory.mktemp("film") / CLIP, scene)


@pytest.fixture
def folder(tmp_path, film):
    (tmp_path / "videos").mkdir()
    shutil.copy(film, tmp_path / "videos")
    fields = {"end_ms": float(LENGTH_MS), "target_side": "left", "mirrored": True}
    return plant_study(tmp_path, {CLIP: doubtful()}, **fields)


def stored(folder):
    """Return the latest timeline as its places, and the times at which they begin."""
    spans = json.loads(stored_rows(folder)[-1]["spans"])
    assert spans[-1][1] == LENGTH_MS
    return [place for *_, place in spans], [round(start_ms) for start_ms, *_ in spans]


def test_keys_during_play_are_put_back_to_the_movements(folder, start_command, open_page):
    page = open_page()
    page.clock.install()
    page.goto(start_command("review", folder, "--coder", "Anna", "--time-course").link)
    settled(page).clock.pause_at(page.evaluate("Date.now() / 1000 + 600"))
    page.keyboard.press("ArrowDown")
    for wait_ms, key in ((2 * 500 + 550, "ArrowLeft"), (2 * 700 - 250, "ArrowRight")):
        page.clock.run_for(wait_ms)
        page.keyboard.press(key)
    page.keyboard.press("Enter")
    expect(page.locator("#status")).to_contain_text("watch the clip to its end")
    page.clock.run_for(2000)
    page.keyboard.press("Enter")
    expect(page.locator("#outcome")).to_have_text("All done")
    places, starts_ms = stored(folder)
    assert places == ["centre", LEFT, RIGHT]
    assert starts_ms == pytest.approx([0, 500, 1200], abs=FRAME_MS)
    (row,) = responses(folder).itertuples()
    assert (row.on_target, row.prop_target) == pytest.approx((1, 700 / 1500), abs=0.03)


def test_spans_are_stepped_through_adjusted_and_undone(folder, sit_down):
    page = sit_down("coder=Anna&kind=timeline")
    press(page, "]", "ArrowLeft", "]", "u", "]", "ArrowUp", "]", "ArrowRight", "]", "]", "Enter")
    expect(page.locator("#status")).to_contain_text("say where the eyes are")
    press(page, "ArrowDown", "e", ".", ".", "o", "e", "x", "e", "x", "z")
    box = page.locator("#timeline").bounding_box()
    x_of = lambda ms: box["x"] + 14 + (box["width"] - 28) * ms / LENGTH_MS  # noqa: E731
    page.mouse.move(x_of(1333), box["y"] + 58)
    page.mouse.down()
    page.mouse.move(x_of(1500), box["y"] + 58)
    page.mouse.up()
    page.reload()
    double_tap(settled(page), "Enter")
    expected = ["centre", LEFT, "away", RIGHT], [0, 400, 1000, 1500]
    assert (stored(folder), len(stored_rows(folder))) == (expected, 1)
    press(page, "z", "Enter")
    assert (stored(folder), len(stored_rows(folder))) == (expected, 3)


def test_an_adjudicator_settles_only_the_stretches_that_differ(folder, sit_down):
    anna = timeline("centre", 500, LEFT, 1200, RIGHT, end_ms=LENGTH_MS)
    ben = timeline("centre", 533, LEFT, 800, "away", 1200, RIGHT, 1600, "centre", end_ms=LENGTH_MS)
    give(folder, "Anna", {CLIP: Answer(timeline=anna)})
    give(folder, "Ben", {CLIP: Answer(timeline=ben)})
    page = sit_down("coder=Cleo&kind=timeline&queue=disagreements")
    expect(page.locator("#position")).to_contain_text("· 800 ms")
    press(page, "ArrowRight", ".", ".", ".", "u", "Enter")
    expect(page.locator("#position")).to_contain_text("· 1600 ms")
    press(page, "b", "Enter")
    assert stored(folder) == (
        ["centre", LEFT, RIGHT, "unseen", RIGHT, "centre"],
        [0, 500, 800, 900, 1200, 1600],
    )
    assert responses(folder)["target_ms"].item() == pytest.approx(300, abs=1)


def test_where_frames_are_lacking_the_eyes_are_unseen(folder, tmp_path, film, sit_down):
    times_ms = [0, 33, 67, 700, 733, 767]
    write_frames(tmp_path / "videos" / CLIP, read_frames(film)[:6], times_ms)
    plant_study(tmp_path, {CLIP: doubtful()}, end_ms=float(LENGTH_MS))
    press(sit_down("coder=Anna&kind=timeline"), "ArrowLeft", "]", "Enter")
    assert stored(folder) == ([LEFT, "unseen", LEFT, "unseen"], [0, 101, 700, 801])


def test_spans_must_cover_the_clip_once(folder, site):
    query = {"coder": "Anna", "kind": "timeline", "token": site.token}
    with httpx.Client(
        base_url=f"{site.local_origin}/coder/", params=query, trust_env=False, timeout=60
    ) as client:
        (clip,) = client.post("open").json()["clips"]
        assert clip == {"id": clip["id"], "given": [], "differing": []}
        for faulty in (
            {"look": LEFT},
            {"spans": [[0, 1000, LEFT]]},
            {"spans": [[100, 2000, LEFT]]},
            {"spans": [[0, 1500, LEFT], [1000, 2000, RIGHT]]},
            {"spans": [[0, 2000, "left"]]},
        ):
            assert client.post(f"clips/{clip['id']}/answer", json=faulty).status_code == 422
    assert stored_rows(folder) == []


def test_both_kinds_of_coding_work_in_firefox(folder, site, firefox):
    firefox.goto(f"{site.link('/coder/')}&coder=Anna")
    press(settled(firefox), *"[" * 6, "]", "o", "m", "ArrowLeft")
    assert firefox.inner_text("#status") == "Saved: picture left at 333 ms, within one side"
    firefox.goto(f"{site.link('/coder/')}&coder=Anna&kind=timeline")
    press(settled(firefox), "ArrowDown")
    firefox.wait_for_function("() => document.getElementById('pace').textContent === 'Paused'")
    grey_levels = """() => {
      const view = document.getElementById("view");
      return new Set(view.getContext("2d").getImageData(0, 0, view.width, view.height).data).size;
    }"""
    assert firefox.evaluate(grey_levels) > 100
    press(firefox, "[", "ArrowRight", "Enter")
    assert stored(folder) == (["centre", RIGHT], [0, 1633])
    assert firefox.inner_text("#outcome") == "All done"
