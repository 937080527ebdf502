"""The coder on real, model-labelled footage."""

import csv
import subprocess

import pytest

from whichside.gaze import Settings, Window, code_windows
from whichside.gaze.coder import read_trials
from whichside.gaze.faces import ADULT_SHARE, find_faces, has_rival
from whichside.gaze.video import Video
from whichside.looks.first_look import why_no_response
from whichside.looks.judging import judge, judge_alone
from whichside.looks.rules import Criteria


@pytest.fixture(scope="module")
def trials(shared):
    with (shared / "gaze" / "labels.csv").open() as file:
        rows = list(csv.DictReader(file))
    paths = [shared / "gaze" / "clips" / row["clip"] for row in rows]
    return [
        (row, *read_trials(path, [Window()], Settings()))
        for row, path in zip(rows, paths, strict=True)
    ]


@pytest.fixture(scope="module")
def coded(trials):
    return [(row, judge_alone(trial, Criteria()).looks[0]) for row, trial in trials]


def test_sides_and_statuses(coded):
    wrong = [code for row, code in coded if code.look != row["label"]]
    assert len(wrong) <= 2
    assert all(code.status == "review" for code in wrong)
    assert sum(code.status != "auto" for _, code in coded) <= 0.12 * len(coded)


def test_onsets_of_clear_looks(coded):
    """A label names the first frame that shows the move, which began about a frame earlier."""
    close = [
        code.onset_ms is not None and abs(code.onset_ms + 30 - float(row["onset_ms"])) <= 70
        for row, code in coded
        if row["onset_ms"] and row["difficulty"] == "clear"
    ]
    assert sum(close) >= 0.9 * len(close)


@pytest.mark.parametrize(
    ("min_degrees", "from_the_centre"), [(None, ("c002", "c021", "c070")), (4, ("c002", "c070"))]
)
def test_a_look_is_scored_by_where_it_lands(trials, min_degrees, from_the_centre):
    """c021 is labelled as starting on the centre, but its frames show a short return."""
    values = {}
    for person in ("p03", "p05", "p06", "p11"):
        rows, own = zip(*(pair for pair in trials if pair[0]["person"] == person), strict=True)
        for row, look in zip(rows, judge(own, Criteria(min_degrees)).looks, strict=True):
            is_empty = look.status == "auto" and why_no_response(
                look.look, look.start, look.landing
            )
            values[row["clip"][:4]] = is_empty or look.status
    assert "auto" not in [values[clip] for clip in ("c042", "c057", "c069", "c087", "c092")]
    assert "returned to centre" not in [values[clip] for clip in from_the_centre]
    for row, trial in trials:
        if row["clip"][:4] in from_the_centre:  # each as a participant's only trial
            (look,) = judge([trial], Criteria()).looks
            assert look.status == "review" or look.landing == look.look


@pytest.mark.parametrize("name", ["s02.mp4", "s07.webm"])
def test_windows_of_a_long_recording_agree_with_the_clips_cut_from_it(shared, coded, name):
    cuts = [(row, code) for row, code in coded if row["source"] == name[:3]]
    windows = [Window(1000 * float(row["source_start_s"])) for row, _ in cuts]
    codes = code_windows(shared / "gaze" / "long" / name, windows)
    assert [code.look for code in codes] == [row["label"] for row, _ in cuts]


def test_heavy_compression_invents_no_sure_look(shared, ffmpeg, tmp_path):
    source, clip = shared / "gaze" / "clips" / "c011.mp4", tmp_path / "blocky.mp4"
    subprocess.run([ffmpeg, "-v", "error", "-i", source, "-crf", "35", clip], check=True)
    (code,) = code_windows(clip, [Window()])
    assert code.look == "none" or code.status == "review"


def test_a_houseplant_is_no_second_face(shared, ffmpeg, tmp_path):
    source, clip = shared / "gaze" / "clips" / "c131.mp4", tmp_path / "plant.mp4"
    encoding = ["-vf", "hflip", "-preset", "veryfast", "-threads", "1", "-crf", "23"]
    subprocess.run([ffmpeg, "-v", "error", "-ss", "2.5", "-i", source, *encoding, clip], check=True)
    with Video(clip) as video:
        for frame in video.frames():
            (face,) = find_faces(frame.picture, share=ADULT_SHARE)
            assert not has_rival(frame.picture, face.region)


def test_browser_recordings_have_their_true_times(shared):
    paths = list((shared / "video" / "recordings").iterdir())
    assert paths
    for path in paths:
        with Video(path) as video:
            times_ms = [frame.time_ms for frame in video.frames()]
        assert times_ms[0] == 0
        assert times_ms[-1] / (len(times_ms) - 1) == pytest.approx(33.3, abs=4)
