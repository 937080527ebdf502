"""Slips of the hand and changes to the study, none of which may cost a coder's work or mislead."""

import cv2
import numpy as np
import pytest
from looks.planted_tracks import planted_track
from playwright.sync_api import expect
from review.coder_pages import double_tap, press, settled, write_note
from review.review_studies import (
    LEFT,
    RIGHT,
    doubtful,
    gaze_rows,
    give,
    plant_study,
    plant_tracks,
    read_frames,
    stored_rows,
    write_frames,
)

from whichside.gaze.codes import Settings
from whichside.scoring.verdicts import Answer
from whichside.study.store import Study

CLIPS = [f"P{n}_TB.mp4" for n in range(4)]


@pytest.fixture(scope="module")
def face(samples):
    return read_frames(samples / "videos" / "P01_TB.mp4")[0]


@pytest.fixture
def folder(tmp_path, face):
    """Four short clips of a face, each with a window of 10 s."""
    (tmp_path / "videos").mkdir()
    for n, clip in enumerate(CLIPS):
        write_frames(tmp_path / "videos" / clip, [face[::2, ::2]] * (3 + n))
    codes = dict.fromkeys(CLIPS, doubtful())
    return plant_study(tmp_path, codes, end_ms=10_000.0, target_side="left", mirrored=True)


def looks(folder):
    return [row["look"] for row in stored_rows(folder)]


def test_a_double_tap_or_click_acts_once(folder, sit_down):
    page = sit_down("coder=Anna")
    double_tap(page, "ArrowLeft")
    expect(page.locator("#status")).to_contain_text("A key was ignored")
    press(page, "ArrowRight", "ArrowDown")
    assert looks(folder) == [LEFT, RIGHT, "none"]
    double_tap(page, "z")
    page.get_by_role("button", name="Undo").hover()
    for click_count in (1, 2):
        page.mouse.down(click_count=click_count)
        page.mouse.up(click_count=click_count)
        settled(page)
    assert looks(folder) == [LEFT, RIGHT, "none", None, None]


def test_a_coder_can_say_where_a_look_ended(folder, sit_down, whichside):
    page = sit_down("coder=Anna")
    press(page, "c", "m", "ArrowLeft", "x", "ArrowLeft", "c", "ArrowLeft", "m", "m", "ArrowLeft")
    whichside("merge", folder)
    rows = (folder / "responses.csv").read_text()
    for reason in ("moved within one side", "looked away", "returned to centre", ",gaze,1,"):
        assert rows.count(reason) == 1


def test_help_states_the_clips_own_window_and_follows_a_change_of_rule(folder, sit_down):
    page = sit_down("coder=Anna")
    help_ = page.locator("#help")
    expect(help_).to_contain_text("anywhere in this clip's 10,000 ms")
    expect(help_).not_to_contain_text("3000")
    with Study.open(folder) as study:
        study.db.execute("UPDATE former_codes SET rule = 'mb2-first-look'")
        study.settings.coding = Settings("mb2-first-look")
    page.keyboard.press("ArrowLeft")
    expect(help_).to_contain_text("stay on for at least 150 ms")
    assert looks(folder) == []


def test_marks_outlast_a_refused_undo_a_postponement_and_a_reload(folder, sit_down):
    give(folder, "Anna", dict.fromkeys(CLIPS[:3], Answer(LEFT)))
    give(folder, "Cleo", {CLIPS[2]: Answer(RIGHT)}, adjudication=True)
    page = sit_down("coder=Anna")
    press(page, "[", ".", "o", "m")
    write_note(page, "keep me")
    press(page, "z")
    expect(page.locator("#status")).to_contain_text("cannot be undone")
    press(page, "l")
    expect(page.locator("#status")).to_contain_text("the last clip")
    page.reload()
    press(settled(page), "ArrowRight")
    row = stored_rows(folder)[-1]
    assert (row["onset_ms"], row["ending"], row["note"]) == (33, "within", "keep me")


def test_moved_videos_are_not_all_done(folder, tmp_path, sit_down):
    (tmp_path / "videos").rename(tmp_path / "elsewhere")
    page = sit_down("coder=Anna")
    expect(page.locator("#outcome")).to_have_text("Some work is still open")
    expect(page.locator("#loose-ends")).to_contain_text("4 clips could not be opened")
    (tmp_path / "elsewhere").rename(tmp_path / "videos")
    page.reload()
    expect(page.locator("#count")).to_have_text("Clip 1 of 4")


def test_an_adjudicator_first_codes_blind_what_only_the_second_coder_has(folder, sit_down):
    give(folder, "Anna", {clip: Answer(LEFT) for clip in CLIPS[:3]})
    page = sit_down("coder=Ben&queue=second")
    press(page, *["ArrowLeft"] * 4)
    expect(page.locator("#loose-ends")).to_contain_text("only one person has coded 1 clip")
    page = sit_down("coder=Anna&queue=disagreements")
    expect(page.locator("#who")).to_contain_text("blind, before adjudicating")
    expect(page.locator("#given")).to_be_hidden()
    page.keyboard.press("ArrowRight")
    page.wait_for_selector("#given:has-text('Ben')")
    expect(page.locator("#who")).to_have_text("Adjudicating as Anna")
    press(settled(page), "ArrowLeft")
    rows = [(row["look"], row["adjudication"]) for row in stored_rows(folder)[-2:]]
    assert rows == [(RIGHT, 0), (LEFT, 1)]


def test_a_mistyped_name_is_queried_before_anything_is_coded(folder, start_command, visit):
    give(folder, "Anna", {CLIPS[0]: Answer(LEFT)})
    page = visit(start_command("review", folder, "--coder", "Ana").link)
    press(page, "ArrowLeft")
    page.get_by_role("link", name="I am Anna").click()
    expect(page.locator("#count")).to_have_text("Clip 2 of 4")
    press(settled(page), "ArrowRight")
    assert [(row["coder"], row["look"]) for row in stored_rows(folder)] == [
        ("Anna", LEFT),
        ("Anna", RIGHT),
    ]


def test_an_adjudicator_must_choose_between_onsets(folder, sit_down):
    give(folder, "Anna", {CLIPS[0]: Answer(LEFT, 333)})
    give(folder, "Ben", {CLIPS[0]: Answer(LEFT, 2500)})
    page = sit_down("coder=Cleo&queue=disagreements")
    press(page, "ArrowLeft")
    expect(page.locator("#status")).to_contain_text("onsets differ")
    press(page, "b")
    assert gaze_rows(folder)[CLIPS[0]]["onset_ms"] == "2500"
    expect(page.locator("#outcome")).to_have_text("All done")


class TestAChildOnALap:
    @pytest.fixture
    def folder(self, tmp_path, face):
        picture = np.hstack([face, np.full_like(face, 90)])
        picture[200:416, 800:1088] = cv2.resize(face, None, fx=0.45, fy=0.45)
        (tmp_path / "videos").mkdir()
        write_frames(tmp_path / "videos" / "P_lap.mp4", [picture] * 3)
        return plant_tracks(tmp_path, {"P_lap.mp4": planted_track(seat=(0.74, 0.24, 0.08))})

    def test_the_coder_is_shown_and_told_the_face_that_the_machine_followed(self, sit_down):
        page = sit_down("coder=Anna&queue=all")
        whose = page.locator("#whose")
        expect(whose).to_contain_text("Code these eyes: the smaller face on the right.")
        press(page, "v")
        expect(whose).to_contain_text("not the participant: the larger face on the left.")
