"""`whichside code` on a folder: what is coded, what is kept, and what a bad file costs."""

import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest
from folders import PROGRAM, copy_clips, gaze_by_clip, planted_looks, read_rows, stored_codes

from samples.make import Look, Scene, write_clip
from tests.faults import decoders

RIGHT, LEFT = "P01_TB.mp4", "P01_FB.mp4"


@pytest.fixture
def videos(samples, tmp_path):
    return copy_clips(samples, tmp_path / "lab" / "videos", {"a.mp4": RIGHT, "day 2/b.MP4": LEFT})


@pytest.fixture
def study(videos):
    return videos.parent / "study"


def test_every_video_below_the_folder_gets_a_row_and_bad_ones_stop_nothing(
    whichside, videos, study
):
    (videos / "empty.webm").touch()
    (videos / "text.mp4").write_text("not a video")
    (videos / "gone.mp4").symlink_to(videos / "nowhere")
    (videos / "day 2" / "loop").symlink_to(videos)
    (videos / "._a.mp4").write_bytes(b"\0\5\26\7")
    (videos / "notes.txt").touch()
    run = whichside("code", videos, "--study", study)
    assert run.exit_code == 0
    rows = gaze_by_clip(study)
    assert {clip: (row["status"], row["look"]) for clip, row in rows.items()} == {
        "a.mp4": ("auto", "image_right"),
        "day 2/b.MP4": ("auto", "image_left"),
        "empty.webm": ("unusable", ""),
        "gone.mp4": ("unusable", ""),
        "text.mp4": ("unusable", ""),
    }
    assert all(row["reason"] for row in rows.values() if row["status"] == "unusable")
    assert "Next" in run.stderr


def test_a_rerun_codes_only_what_is_new_or_changed(whichside, samples, videos, study):
    assert "Coded 2 clips" in whichside("code", videos, "--study", study).stderr
    assert "Coded 0 clips" in whichside("code", videos, "--study", study).stderr

    (videos / "day 2" / "b.MP4").rename(videos / "renamed.mp4")
    before = (videos / "a.mp4").stat()
    copy_clips(samples, videos, {"a.mp4": "P01_calibration1.mp4"})
    os.utime(videos / "a.mp4", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "Coded 1 clip " in whichside("code", videos, "--study", study).stderr
    looks = {clip: row["look"] for clip, row in gaze_by_clip(study).items()}
    assert looks == {"a.mp4": "image_left", "renamed.mp4": "image_left"}
    assert stored_codes(study) == 3  # the replaced video's code stays as history


def test_new_settings_read_no_video_and_are_remembered(whichside, videos, study):
    whichside("code", videos, "--study", study)
    assert "Coded 0" in whichside("code", videos, "--study", study, "--min-degrees", 30).stderr
    assert "Coded 0" in whichside("code", videos, "--study", study).stderr
    assert {row["look"] for row in gaze_by_clip(study).values()} == {"none"}
    assert "Coded 0" in whichside("code", videos, "--study", study, "--min-degrees", 4).stderr
    assert gaze_by_clip(study)["a.mp4"]["look"] == "image_right"


@pytest.mark.parametrize("moved", ["both", "study", "videos"])
def test_a_study_works_after_a_move(whichside, videos, study, tmp_path, moved):
    whichside("code", videos, "--study", study)
    before = (study / "gaze.csv").read_bytes()
    elsewhere = tmp_path / "else" / "where"
    elsewhere.mkdir(parents=True)
    if moved != "videos":
        study = shutil.move(study, elsewhere / "study")
    if moved != "study":
        videos = shutil.move(videos, elsewhere / "videos")
    assert "Coded 0 clips" in whichside("code", videos, "--study", study).stderr
    assert (study / "gaze.csv").read_bytes() == before


def test_windows_of_a_long_recording_and_a_clip_with_no_file(whichside, tmp_path):
    videos, study = tmp_path / "videos", tmp_path / "study"
    videos.mkdir()
    looks = (Look(1000, 12), Look(2400, 0), Look(3600, -12))
    write_clip(videos / "session.mp4", Scene(looks=looks, length_ms=5000, size_px=(480, 360)))
    unplanned = whichside("code", videos, "--study", study)
    assert gaze_by_clip(study)["session.mp4"]["look"] == ""
    assert "start_ms" in unplanned.stdout

    (tmp_path / "trials.csv").write_text(
        "clip,participant,task,target_side,start_ms,end_ms\n"
        "session.mp4,p,TB,left,500,2000\nsession.mp4,p,FB,left,3000,4800\nlost.mp4,p,IG,left,,\n"
    )
    whichside(
        "code", videos, "--study", study, "--trials", tmp_path / "trials.csv", "--not-mirrored"
    )
    lost, first, second = read_rows(study / "gaze.csv")
    assert (lost["status"], lost["look"]) == ("unusable", "")
    assert "file missing" in lost["reason"]
    assert (first["look"], first["screen_side"]) == ("image_right", "left")
    assert (second["look"], second["screen_side"]) == ("image_left", "right")
    assert float(first["onset_ms"]) == pytest.approx(500, abs=70)
    assert float(second["onset_ms"]) == pytest.approx(600, abs=70)


def test_results_do_not_depend_on_jobs_or_order(whichside, samples, tmp_path):
    names = sorted(planted_looks(samples))[:8]
    whichside("code", copy_clips(samples, tmp_path / "v", names), "--study", tmp_path / "all")
    for part in (names[5:], names[:5]):
        videos = copy_clips(samples, tmp_path / "w", part)
        whichside("code", videos, "--study", tmp_path / "parts", "--jobs", 1)
    assert read_rows(tmp_path / "parts" / "gaze.csv") == read_rows(tmp_path / "all" / "gaze.csv")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_stopping_loses_no_finished_clip(whichside, samples, tmp_path, stop):
    names = sorted(planted_looks(samples))[:24]
    study = tmp_path / "study"
    whichside("code", copy_clips(samples, tmp_path / "v", names[:1]), "--study", study)
    words = ["code", copy_clips(samples, tmp_path / "v", names), "--study", study]
    with subprocess.Popen([PROGRAM, *words, "--jobs", "1"], stderr=subprocess.PIPE) as process:
        while stored_codes(study) < 4 and process.poll() is None:
            time.sleep(0.005)
        process.send_signal(stop)
        assert b"Traceback" not in process.stderr.read()
    finished = stored_codes(study)
    assert finished >= 4
    assert f"Coded {len(names) - finished} clip" in whichside(*words).stderr
    assert len(gaze_by_clip(study)) == len(names)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["{videos}/nowhere"], "not a folder"),
        (["{videos}/empty"], "holds no videos"),
        (["{videos}", "--rule", "lages"], "lages-2016"),
        (["{videos}", "--trials", "{videos}/none.csv"], "none.csv"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(whichside, videos, study, words, message):
    (videos / "empty").mkdir()
    whichside("code", videos, "--study", study)
    before = (study / "gaze.csv").read_bytes()
    run = whichside("code", *(word.format(videos=videos) for word in words), "--study", study)
    assert (run.exit_code, message in run.stderr) == (2, True)
    assert "Coded 0 clips" in whichside("code", videos, "--study", study).stderr
    assert (study / "gaze.csv").read_bytes() == before


def test_a_study_from_a_later_version_or_another_program_is_left_alone(whichside, videos, study):
    whichside("code", videos, "--study", study)
    for change, message in (
        ("user_version = 99", "later whichside"),
        ("application_id = 1", "not"),
    ):
        with closing(sqlite3.connect(study / "study.sqlite")) as db:
            db.execute(f"PRAGMA {change}")
        run = whichside("code", videos, "--study", study)
        assert (run.exit_code, message in run.stderr) == (2, True)


def test_a_decoder_that_crashes_or_hangs_costs_one_clip_until_the_next_run(
    whichside, samples, videos, study, monkeypatch
):
    copy_clips(samples, videos, {"crash.mp4": "P01_IG.mp4", "hang.mp4": "P01_CL.mp4"})
    with monkeypatch.context() as patch:
        decoders.install(patch)
        assert whichside("code", videos, "--study", study).exit_code == 0
    rows = gaze_by_clip(study)
    assert [row["status"] for row in rows.values()] == ["auto", "unusable", "auto", "unusable"]
    assert "crashed" in rows["crash.mp4"]["reason"]
    assert "in time" in rows["hang.mp4"]["reason"]
    assert "Coded 2 clips" in whichside("code", videos, "--study", study).stderr
    assert {row["status"] for row in gaze_by_clip(study).values()} == {"auto"}


def test_a_run_in_which_every_clip_fails_is_an_error(
    whichside, samples, tmp_path, study, monkeypatch
):
    names = {f"crash{n}.mp4": f"P0{n}_TB.mp4" for n in (1, 2, 4)}
    videos = copy_clips(samples, tmp_path / "crashing", names)
    decoders.install(monkeypatch)
    for _ in range(2):
        run = whichside("code", videos, "--study", study)
        assert (run.exit_code, "None of the 3 videos" in run.stderr) == (2, True)
    assert len(gaze_by_clip(study)) == 3


def test_a_file_that_changes_or_goes_during_a_run_leaves_no_lasting_code(
    whichside, samples, tmp_path, study, monkeypatch
):
    names = {"replaced.mp4": RIGHT, ".replacement": LEFT, "unmounted.mp4": "P01_IG.mp4"}
    videos = copy_clips(samples, tmp_path / "changing", names)
    with monkeypatch.context() as patch:
        decoders.install(patch)
        whichside("code", videos, "--study", study)
    replaced, unmounted = gaze_by_clip(study).values()
    assert (replaced["look"], "changed" in replaced["reason"]) == ("", True)
    assert (unmounted["look"], "cannot read" in unmounted["reason"]) == ("", True)
    whichside("code", copy_clips(samples, videos, names), "--study", study)
    assert [row["look"] for row in gaze_by_clip(study).values()] == ["image_right"] * 2


def test_another_folder_is_refused_unless_it_holds_the_videos_or_they_have_gone(
    whichside, samples, videos, study
):
    whichside("code", videos, "--study", study)
    before = (study / "gaze.csv").read_bytes()
    other = copy_clips(samples, videos.with_name("other"), ["P02_TB.mp4"])
    run = whichside("code", other, "--study", study)
    assert (run.exit_code, str(videos) in run.stderr) == (2, True)
    assert (study / "gaze.csv").read_bytes() == before

    assert "Coded 1 clip " in whichside("code", videos.parent, "--study", study).stderr
    shutil.rmtree(videos)
    assert "Coded 0 clips" in whichside("code", other, "--study", study).stderr


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_a_name_that_is_not_utf8_and_a_link_to_itself_stop_nothing(whichside, videos, study):
    (videos / "a.mp4").rename(videos / os.fsdecode(b"caf\xe9.mp4"))
    (videos / "self.mp4").symlink_to("self.mp4")
    assert whichside("code", videos, "--study", study).exit_code == 0
    rows = gaze_by_clip(study)
    assert rows[r"caf\xe9.mp4"]["look"] == "image_right"
    assert rows["self.mp4"]["status"] == "unusable"
