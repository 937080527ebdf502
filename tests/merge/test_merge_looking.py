"""Looking times, the frames, and what `code` derives from tracks."""

from dataclasses import replace

import pandas as pd
import pytest
from looks.planted_tracks import planted_track

from whichside.looks.track import pack_frames
from whichside.study.frames import frames
from whichside.study.merging import merge_choices

HEADER = "clip,participant,task,target_side"
LOOKING = ("target_ms", "distractor_ms", "unseen_ms", "prop_target", "looking_reason")


def until(track, end_ms):
    """The same track, in a recording that is cut off."""
    fixations = (*track.fixations[:-1], track.fixations[-1]._replace(end_ms=end_ms))
    packed = pack_frames(frame for frame in track.frames if round(frame.time_ms) < end_ms)
    return replace(track, fixations=fixations, packed_frames=packed, recording_ms=end_ms)


@pytest.fixture
def watched(lab):
    """Mirrored, so that the picture's left is the target's side."""
    lab.film("both.mp4", planted_track([(500, -12), (2000, 12), (2500, 0)]))
    lab.film("neither.mp4", "none")
    lab.film("short.mp4", until(planted_track([(500, 12)]), 1200))
    lab.film("blank.mp4", "no face")
    rows = [f"{task}.mp4,P01,{task},left" for task in ("both", "neither", "short", "blank")]
    lab.code("--mirrored", trials="\n".join([HEADER, *rows]))
    lab.merge()
    lab.looking = lambda: {row["task"]: [row[name] for name in LOOKING] for row in lab.rows()}
    return lab


def test_each_gaze_row_has_its_looking_times_or_the_reason_for_none(watched):
    assert watched.looking() == {
        "both": ["1500", "500", "0", "0.75", ""],
        "neither": ["0", "0", "0", "", "looked at neither side"],
        "short": ["", "", "1800", "", "eyes unseen for too long"],
        "blank": ["", "", "", "", "no face"],
    }


def test_a_study_without_choices_has_no_choice_rows_and_speaks_of_none(watched):
    assert {row["measure"] for row in watched.rows()} == {"gaze"}
    assert "choice" not in watched.merge().stdout.lower()
    watched.merge("participant,task,choice\nP01,both,left\n")
    assert [row["measure"] for row in watched.rows()] == ["gaze", "choice"] * 4
    assert {row[name] for row in watched.rows()[1::2] for name in LOOKING} == {""}


def test_the_plan_sets_the_window_and_the_limit(watched):
    watched.write("study/analysis.toml", "[looking]\nwindow_ms = [1000, 2250]\nmax_unseen = 0.9\n")
    watched.merge()
    assert watched.looking()["both"] == ["1000", "250", "0", "0.8", ""]
    assert watched.looking()["short"] == ["0", "200", "1050", "0", ""]


def test_a_faulty_plan_stops_a_merge_but_no_exclusion(watched):
    watched.write("study/analysis.toml", "[looking\n")
    assert "analysis.toml" in watched.merge(expect=2).said
    watched.run("exclude", "P01", "--task", "short", "--reason", "cried")
    assert watched.looking()["both"] == ["", "", "", "", "plan unreadable"]


def test_the_frames_add_up_to_the_looking_times_and_show_every_loss(watched):
    watched.run("exclude", "P01", "--task", "neither", "--reason", "cried")
    counts = frames(watched.study).groupby(["task", "aoi"]).size().to_dict()
    assert counts == {
        **{("both", "target"): 45, ("both", "distractor"): 15, ("both", "other"): 30},
        **{("short", "distractor"): 21, ("short", "other"): 15, ("short", "missing"): 54},
        ("blank", "missing"): 90,
    }


def test_the_frames_are_exported_with_those_of_videos_in_no_trial(watched):
    watched.film("stray.mp4")
    watched.code()
    watched.run("export", "--format", "frames", "--out", watched.folder / "out")
    table = pd.read_csv(watched.folder / "out" / "frames.csv")
    assert list(table) == [
        *("clip", "start_ms", "participant", "task", "trial", "time_ms", "gaze_deg", "place", "aoi")
    ]
    last = table.astype(object).fillna("").iloc[-1][["clip", "time_ms", "gaze_deg", "place", "aoi"]]
    assert last.tolist() == ["stray.mp4", 2966.7, 12, "image_right", ""]


def test_a_fillers_frames_name_no_target(lab):
    lab.film("a.mp4")
    lab.code("--mirrored", trials=f"{HEADER},analyse\na.mp4,P01,TB,left,false")
    assert set(frames(lab.study, every_trial=True)["aoi"].dropna()) == {"other"}


def test_an_offset_is_added_to_the_window(lab):
    lab.film("long.mp4", "image_left", window=(4500, 7500))
    rows = "long.mp4,P01,TB,left,5000,8000,-500\nlong.mp4,P01,FB,left,100,3100,-500\n"
    lab.code("--mirrored", trials=f"{HEADER},start_ms,end_ms,offset_ms\n{rows}")
    lab.merge()
    assert lab.results("gaze") == {"P01 TB": 1, "P01 FB": "before the recording"}
    assert lab.rows("gaze.csv")[1]["start_ms"] == "4500"


def test_windows_that_open_on_a_side_are_pointed_out_and_not_scored(lab, caplog):
    for n in range(8):
        side_deg = 12 if n % 2 else -12
        lab.film(f"{n}.mp4", planted_track([(900, -side_deg), (2000, 0)], start_deg=side_deg))
    rows = [f"{n}.mp4,P01,T{n},left" for n in range(8)]
    said = lab.code("--mirrored", "--target-degrees", 12, trials="\n".join([HEADER, *rows])).said
    assert "The clock may be off for P01" in said
    assert "The clock may be off for P01" in lab.merge().said
    caplog.clear()
    merge_choices(lab.study)
    assert "The clock may be off for P01" in caplog.text
    assert {(row["on_target"], row["prop_target"]) for row in lab.rows()} == {("", "")}


def test_the_looks_to_known_sides_are_reported(lab):
    looks = ["image_left", "image_left", "image_right", "image_left", "none"]
    sides = ["left", "left", "right", "right", "right"]
    for n, look in enumerate(looks):
        lab.film(f"{n}.mp4", look)
    rows = [f"{n}.mp4,P01,cal{n},,{side}" for n, side in enumerate(sides)]
    said = lab.code(trials="\n".join([f"{HEADER},known_side", *rows])).said
    assert "coded 3 to the correct side and 1 to the wrong one and found no response in 1" in said
