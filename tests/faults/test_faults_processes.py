"""Quick versions of benchmarks/faults.py and limits.py, with commands as processes of their own."""

import signal
from random import Random

import pytest
from folders import copy_clips, gaze_by_clip, planted_looks

from tests.faults import damage, full_disk, killing, oversized, together
from tests.faults.running import ending, outliving_s, query, run, running, signal_group, wait_for


def test_a_killed_batch_keeps_its_codes_and_a_rerun_finishes(samples, tmp_path):
    assert killing.kill_code(samples, tmp_path, Random(1), n_kills=3).kills == 3


def test_a_killed_review_keeps_every_acknowledged_answer(tmp_path):
    assert killing.kill_review(tmp_path, Random(1), n_kills=2, n_clips=200).acknowledged


def test_a_killed_service_keeps_every_acknowledged_clip_and_move(samples, tmp_path):
    assert killing.kill_serve(samples, tmp_path, Random(1), n_kills=2).acknowledged


def test_ctrl_c_ends_a_batch_and_its_workers_with_a_short_message(samples, tmp_path):
    with running("code", samples / "videos", "--study", tmp_path) as process:
        wait_for(lambda: query(tmp_path, "SELECT 1 FROM tracks"))
        signal_group(process, signal.SIGINT)
        status, errors = ending(process)
        outliving_s(process)
    assert (status, "Stopped" in errors) == (130, True)
    coded = [row for row in gaze_by_clip(tmp_path).values() if row["reason"] != "not coded yet"]
    assert len(coded) == len(query(tmp_path, "SELECT 1 FROM tracks"))


def test_a_full_disk_stops_a_batch_clearly_and_loses_nothing(samples, tmp_path):
    disk = full_disk.Quota(tmp_path)
    at_start, midway = full_disk.fill_while_coding(samples, tmp_path, disk, [8, 260])
    assert at_start == (2, 0)
    assert midway[0] == 2
    assert 0 < midway[1] < full_disk.N_CLIPS


def test_a_full_disk_refuses_answers_and_clips_and_keeps_the_earlier_ones(samples, tmp_path):
    disk = full_disk.Quota(tmp_path)
    assert full_disk.fill_while_reviewing(disk, 250) > 0
    assert full_disk.fill_while_serving(samples, disk, 450) > 0


def test_two_runs_can_start_one_study(whichside, samples, tmp_path):
    videos = copy_clips(samples, tmp_path / "videos", sorted(planted_looks(samples))[:4])
    whichside("code", videos, "--study", tmp_path / "alone")
    expected = (tmp_path / "alone" / "gaze.csv").read_bytes()
    assert together.start_together(videos, tmp_path / "study") == expected


def test_commands_at_once_leave_files_that_match_the_store(whichside, samples, tmp_path):
    trials = ("--trials", samples / "trials.csv", "--not-mirrored")
    assert whichside("code", samples / "videos", "--study", tmp_path, *trials).exit_code == 0
    together.work_together(samples, tmp_path, "P03")


def test_damaged_videos_get_a_row_each_and_none_misleads(whichside, samples, tmp_path):
    videos = damage.write_damaged(samples, tmp_path / "videos", Random(1), 96)
    assert whichside("code", videos, "--study", tmp_path / "study").exit_code == 0
    judged = damage.judge(samples, tmp_path / "study")
    assert judged["wrong"] == []
    assert sum(map(len, judged.values())) == 96
    assert all(judged[kind] for kind in ("right", "review", "unusable"))
    assert all(row["reason"] for row in judged["review"] + judged["unusable"])


@pytest.mark.parametrize("make", oversized.CASES)
def test_input_past_a_limit_is_refused_within_a_cap_on_memory_and_time(samples, tmp_path, make):
    words, expected = make(samples, tmp_path)
    status, errors = run(*words, preexec_fn=oversized.cap)
    assert status == (0 if (tmp_path / "study" / "gaze.csv").exists() else 2)
    assert expected in oversized.said(tmp_path, errors)
