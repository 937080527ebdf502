"""A session's recording is lined up with its log, from the table to gaze.csv."""

import re
import shutil

import av
import numpy as np
import pytest
from formats.lab_files import read_csv, write_csv

from benchmarks.sync_sessions import beep, chime, room, write_recording

CUE_MS = 4000  # in the recording. The sample's look to image right follows after 633 ms.
WHO = {"participant": "P01", "task": "TB", "target_side": "left"}


@pytest.fixture(scope="module")
def session(samples, tmp_path_factory):
    """Beeps at 1 and 8 s, and a chime at 2 s."""
    with av.open(samples / "videos/P01_TB.mp4") as container:
        trial = [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]
    markers = [(1000, beep()), (2000, chime()), (8000, beep())]
    sound = room(np.random.default_rng(0), 9, markers, level=0.1, espeak=False)
    folder = tmp_path_factory.mktemp("session")
    write_recording(folder / "P01.mp4", sound, [trial[0]] * 120 + trial + [trial[-1]] * 60)
    return folder


@pytest.fixture
def code(whichside, session, tmp_path):
    def code(rows, *options, videos=session, expect=0):
        table = ("--trials", write_csv(tmp_path / "trials.csv", rows)) if rows else ()
        words = ("--study", tmp_path / "study", *table, "--not-mirrored", "--jobs", 1, *options)
        run = whichside("code", videos, *words)
        assert run.exit_code == expect, run.stderr
        return run, [] if expect else read_csv(tmp_path / "study/gaze.csv")

    return code


def assert_on_time(row):
    assert float(row["start_ms"]) == pytest.approx(CUE_MS, abs=10)
    assert (row["look"], float(row["onset_ms"])) == ("image_right", pytest.approx(633, abs=45))


def test_a_psychopy_log_with_two_beeps_and_a_video_that_is_then_deleted(code, session, tmp_path):
    videos = shutil.copytree(session, tmp_path / "videos")
    log = [{"first.started": 51.0}, {"cue.started": 54.0, **WHO}, {"last.started": 58.0}]
    log = [row | {"participant": "P01", "expName": "belief"} for row in log]
    names = ("cue.started=start_ms", "first.started=marker_ms", "last.started=marker_ms")
    rows = [*log[:2], log[1] | {"cue.started": 57.5, "task": "FB"}, log[2]]
    run, (row, _) = code(rows, *(f"--column={name}" for name in names), videos=videos)
    assert_on_time(row)
    assert "-49.99" in run.stdout or "-50.00" in run.stdout
    (figure,) = (tmp_path / "study/figures").glob("sync-P01-*.png")
    (videos / "P01.mp4").rename(videos / "notes.txt")
    assert_on_time(code(None, "--rule", "mb2-first-look", videos=videos)[1][0])
    assert figure.exists()


@pytest.mark.parametrize("on_trial", [{}, {"marker_ms": 51_000}])
def test_markers_may_outnumber_the_trials(code, on_trial, whichside, tmp_path):
    markers = [{"clip": "P01", "marker_ms": ms} for ms in (51_000, 58_000)][len(on_trial) :]
    _, (row,) = code([{"clip": "P01", "start_ms": 54_000, **WHO, **on_trial}, *markers])
    assert_on_time(row)
    assert whichside("merge", tmp_path / "study").exit_code == 0
    assert list(read_csv(tmp_path / "study/responses.csv")[0])[-1] == "looking_reason"


def test_one_marker_for_two_beeps_is_refused_until_its_sound_is_given(code, tmp_path):
    trial = {"clip": "P01.webm", "start_ms": -8000, "marker_ms": -10_000, **WHO}
    run, (row,) = code([trial])
    assert (row["status"], row["look"], row["start_ms"]) == ("unusable", "", "")
    assert re.search(r"at 1\.00, .*8\.00 s", row["reason"])
    assert "0 of 1 recording" in run.stdout
    sound = write_recording(tmp_path / "chime.wav", chime() / 2)
    assert_on_time(code(None, "--sync-sound", sound)[1][0])
    assert_on_time(code([{"clip": "P01", "start_s": 2, **WHO}])[1][0])  # from the sound's start
    assert len(list((tmp_path / "study/figures").glob("*.png"))) == 1


def test_one_offset_serves_a_recording_and_no_window_runs_into_the_next(code):
    rows = [
        {"clip": "P01", **WHO, "task": task, "Start (s)": start_s}
        for task, start_s in (("early", 55), ("FB", 63.5), ("TB", 64), ("IG", 67.5))
    ]
    rows[0]["offset_ms"], rows[3]["trial_end_ms"] = -60_000, 68_500
    run, gaze = code(rows)
    early, short, right, last = gaze
    assert "5.00 s before the recording" in early["reason"]
    assert (short["end_ms"], short["look"], right["end_ms"], last["end_ms"]) == (
        *("4000", "none"),
        *("", "8500"),
    )
    assert "2 windows" in run.stderr
    assert_on_time(right)


def test_a_jspsych_log_is_in_milliseconds_and_only_its_tasks_are_trials(code):
    rows = [{"time_elapsed": 900}, {"time_elapsed": 6000, "offset_ms": -2000, **WHO}]
    rows = [row | {"trial_type": "image", "trial_index": at} for at, row in enumerate(rows)]
    run, (row,) = code(rows, "--column", "time_elapsed=start_ms")
    assert_on_time(row)
    assert "ENDED" in run.stderr


def test_psychopys_camera_gives_the_offset(code):
    row = {"cam.clip": "C:\\data\\P01.mp4", "cam.started": 120.25, "cue.started": 124.25}
    assert_on_time(code([row | WHO | {"expName": "x"}], "--column", "cue.started=start_ms")[1][0])


@pytest.mark.parametrize(
    ("rows", "option", "message"),
    [
        ([{"t": 4}, {"t": 14}, {"t": 114}], "t=start_ms", "=start_s"),
        ([{"t": 4, "offset_ms": 900}, {"t": 14}, {"t": 24}], "t=start_ms", "only 10 ms apart"),
        ([{"t": 4.25}], "t=start_ms", "first frame"),
        ([{"t": 4, "end_ms": 7}], "t=start_ms", "lasts 3 ms"),
        ([{"t": 1.7e12}], "t=start_ms", "hours into the recording"),
        ([{"t_ms": 4000}], "t_ms=start_s", "is in milliseconds"),
        ([{"start_ms": 4000, "t": ""}], "t=marker_ms", "'t' has no values"),
        (
            [{"t": 4, "marker_ms": 9}, {"t": "", "marker_ms": 9}],
            "t=start_s",
            "row 3: start_ms is empty",
        ),
        (
            [{"t": 4, "marker_ms": 9}, {"t": "", "marker_ms": 9, "clip": "P02.mp4"}],
            "t=start_s",
            "row 3: start_ms is empty",
        ),
        (
            [{"t": 4, "marker_ms": 0}, {"t": "", "marker_ms": 0, "clip": "P02.mp4"}],
            "t=start_s",
            "row 3: start_ms is empty",
        ),
        ([{"t": 4, "offset": 2}], "t=start_s", "looks like 'offset_ms'"),
    ],
)
def test_times_that_can_only_be_a_slip_are_refused(code, rows, option, message):
    rows = [{"clip": "P01.mp4", **WHO, "trial": at} | row for at, row in enumerate(rows)]
    run, _ = code(rows, "--column", option, expect=2)
    assert message in " ".join(run.stderr.split())


def test_stated_windows_that_overlap_are_noted(code):
    rows = [{"clip": "P01", "start_ms": ms, "end_ms": ms + 900} for ms in (3500, 4000)]
    assert "trials.csv, row 2" in code(rows)[0].stderr


def test_pavlovias_clips_are_matched_to_their_own_participant(code, samples, tmp_path):
    tag, date = "recording_cam_2026-03-01_10h01.10.456", "2026-03-01_10h00.01.123"
    (videos := tmp_path / "videos").mkdir()
    for who in ("P01", "P02"):
        shutil.copy(samples / "videos/P01_TB.mp4", videos / f"{who}_belief_{date}_{tag}.webm")
    log = {"cam.clip": tag, "date": date, "expName": "belief", **WHO}
    _, gaze = code([log, log | {"participant": "P02"}], videos=videos)
    assert [(row["clip"][:3], row["participant"], row["look"]) for row in gaze] == [
        (who, who, "image_right") for who in ("P01", "P02")
    ]


def test_a_recording_is_one_however_its_rows_spell_it(code):
    early = {"clip": "P01.mp4", "start_ms": 5500, "offset_ms": -2000, **WHO, "task": "FB"}
    run, (short, right) = code([early, {"clip": "p01", "start_ms": 6000, **WHO}])
    assert (short["end_ms"], short["look"]) == ("4000", "none")
    assert "log's clock" not in run.stderr
    assert_on_time(right)


def test_an_empty_offset_among_differing_ones_is_not_taken_for_zero(code):
    times_ms = ((3000, -2000), (6000, ""), (9000, -2010))
    _, gaze = code([{"clip": "P01", "start_ms": ms, "offset_ms": by} for ms, by in times_ms])
    assert [(row["status"], "no offset_ms" in row["reason"]) for row in gaze] == [
        ("unusable", True)
    ] * 3


@pytest.mark.parametrize(
    ("first", "apart"), [({"offset_ms": -2000}, []), ({"marker_ms": 3000}, [{"marker_ms": 10_000}])]
)
def test_a_withdrawal_leaves_the_clock_of_a_shared_recording(
    code, whichside, tmp_path, first, apart
):
    leaving = {"start_ms": 2500, **WHO, "participant": "P02", **first}
    code([{"clip": "P01"} | row for row in (leaving, *apart, {"start_ms": 6000, **WHO})])
    assert whichside("withdraw", tmp_path / "study", "P02", "--yes").exit_code == 0
    assert_on_time(*code(None)[1])
