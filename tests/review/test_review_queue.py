"""Which clips are queued, and what answers do to the study."""

import sqlite3
import time
from collections import Counter
from contextlib import closing
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from looks.planted_tracks import planted_track
from review.review_studies import (
    LEFT,
    RIGHT,
    doubtful,
    gaze_rows,
    give,
    plant_study,
    plant_tracks,
    segments,
    sure,
    timeline,
)

from whichside.errors import InputError
from whichside.gaze.codes import Settings
from whichside.looks.first_look import FirstLook
from whichside.scoring.trial_look import MachineCode
from whichside.scoring.verdicts import Answer
from whichside.study.copies import refresh_files
from whichside.study.excluding import exclude
from whichside.study.linking import link_trials
from whichside.study.looks import current_looks
from whichside.study.review import follower as gaze_follower
from whichside.study.review.agreement import study_agreement
from whichside.study.review.queue import Assignment, Queue, ReviewQueue
from whichside.study.review.sampling import Clip, Sampling, audit_sample, change_sampling
from whichside.study.store import Study
from whichside.study.store.human_codes import add_code, coder_name, standing_codes
from whichside.web.coder.advice import namesakes

DOUBTFUL = {"P0_d.mp4": doubtful(LEFT), "P1_d.mp4": doubtful(cause="no face")}
CODES = {
    **{f"P{who}_{task}.mp4": sure(LEFT, 400) for who in range(4) for task in range(10)},
    **DOUBTFUL,
    "P2_broken.mp4": FirstLook(None, status="unusable", cause="unreadable file"),
}


@pytest.fixture
def study(tmp_path):
    with Study.open(plant_study(tmp_path, CODES)) as study:
        yield study


def waiting(study, *assignment):
    return [clip.trial.clip for clip in ReviewQueue(study, Assignment(*assignment)).upcoming(1000)]


def answer_all(study, answer, *assignment):
    queue = ReviewQueue(study, Assignment(*assignment))
    for clip in queue.upcoming(1000):
        queue.answer(clip, answer)
    return queue


def row_of(study, clip):
    return next(row for row in current_looks(study) if row.clip == clip)


def look_at(study, clip):
    row = row_of(study, clip)
    return row.status, row.look


def test_the_doubtful_clips_come_mixed_with_a_tenth_of_the_rest(study):
    first, second = waiting(study, "Anna"), waiting(study, "Ben")
    assert len(first) == 2 + 4
    assert set(DOUBTFUL) < set(first) == set(second)
    assert first != second
    assert first == waiting(study, "Anna")
    change_sampling(study, audit_percent=0)
    assert set(waiting(study, "Anna")) == set(DOUBTFUL)


def test_a_place_in_the_queue_does_not_tell_why_a_clip_is_there(study):
    places = Counter(waiting(study, f"coder {n}").index("P0_d.mp4") for n in range(240))
    assert sorted(places) == list(range(6))
    assert min(places.values()) > 20


def test_all_means_all_that_can_be_shown_and_are_not_excluded(study):
    exclude(study, "P3", "fell asleep")
    expected = {clip for clip in CODES if not clip.startswith("P3") and "broken" not in clip}
    assert set(waiting(study, "Anna", Queue.ALL)) == expected


def test_a_planned_share_is_coded_by_both_coders_whoever_starts(study):
    change_sampling(study, double_coding=True)
    early, first = waiting(study, "Ben", Queue.SECOND), waiting(study, "Anna")
    assert set(DOUBTFUL) < set(early) <= set(first)
    answer_all(study, Answer(LEFT), "Anna")
    sample = waiting(study, "Ben", Queue.SECOND)
    assert set(sample) <= set(first)
    assert Counter(clip[:2] for clip in sample) == {"P0": 3, "P1": 3, "P2": 3, "P3": 3}
    answer_all(study, Answer(LEFT), "Ben", Queue.SECOND)
    assert waiting(study, "Anna", Queue.DISAGREEMENTS) == []
    answer_all(study, Answer(LEFT), "Anna", Queue.ALL)
    assert waiting(study, "Ben", Queue.SECOND) == []


def test_first_pass_second_coder_and_adjudication_have_the_whole_share_coded_twice(study):
    first = waiting(study, "Anna")
    answer_all(study, Answer(LEFT), "Anna")
    assert waiting(study, "Cleo", Queue.DISAGREEMENTS) == []
    share = waiting(study, "Ben", Queue.SECOND)
    assert Counter(clip[:2] for clip in share) == {"P0": 3, "P1": 3, "P2": 3, "P3": 3}
    assert set(first) < set(share)
    answer_all(study, Answer(LEFT), "Ben", Queue.SECOND)
    assert study_agreement(study).effort.n_unpaired == 6
    assert set(waiting(study, "Anna")) == set(share) - set(first)

    queue = ReviewQueue(study, Assignment("Anna", Queue.DISAGREEMENTS))
    for clip in queue.upcoming(99):
        assert queue.answers_to_weigh(clip) == {}
        queue.answer(clip, Answer(RIGHT))
    queue.refresh()
    assert [set(queue.answers_to_weigh(c)) for c in queue.upcoming(99)] == [{"Anna", "Ben"}] * 6
    result = study_agreement(study)
    pair = result.pairs[-1]
    assert (pair.coders, pair.overall.n, pair.overall.agreement) == (("Anna", "Ben"), 12, 0.5)
    assert (result.effort.n_unpaired, result.effort.n_adjudicated) == (0, 0)


def test_adjudication_does_not_wait_for_a_clip_that_cannot_be_shown(study):
    answer_all(study, Answer(LEFT), "Anna")
    answer_all(study, Answer(RIGHT), "Ben", Queue.SECOND)
    queue = ReviewQueue(study, Assignment("Anna", Queue.DISAGREEMENTS))
    for clip in queue.upcoming(99):
        queue.give_up(clip)
    queue.unshown.clear()
    queue.refresh()
    assert queue.assignment.adjudicating


def test_a_ruling_for_a_coder_keeps_their_onset(study):
    give(study.folder, "Anna", {"P0_d.mp4": Answer(LEFT, 333)})
    give(study.folder, "Ben", {"P0_d.mp4": Answer(RIGHT, 900)})
    answer_all(study, Answer(RIGHT), "Cleo", Queue.DISAGREEMENTS)
    assert row_of(study, "P0_d.mp4").onset_ms == 900


def test_onsets_far_apart_are_a_disagreement_that_a_ruling_must_settle(study):
    give(study.folder, "Anna", {"P0_d.mp4": Answer(LEFT, 333)})
    give(study.folder, "Ben", {"P0_d.mp4": Answer(LEFT, 2500)})
    with pytest.raises(InputError, match="onsets differ"):
        answer_all(study, Answer(LEFT), "Cleo", Queue.DISAGREEMENTS)
    assert look_at(study, "P0_d.mp4") == ("review", None)
    answer_all(study, Answer(LEFT, 366), "Cleo", Queue.DISAGREEMENTS)
    assert row_of(study, "P0_d.mp4").onset_ms == 366


def test_a_lone_answer_against_a_sure_code_stands_and_is_offered_for_adjudication(study):
    answers = {"P0_1.mp4": Answer(RIGHT), "P0_2.mp4": Answer(LEFT), "P0_d.mp4": Answer(RIGHT)}
    give(study.folder, "Anna", answers)
    assert look_at(study, "P0_1.mp4") == ("human", RIGHT)
    queue = ReviewQueue(study, Assignment("Cleo", Queue.DISAGREEMENTS))
    (clip,) = queue.upcoming(9)
    assert queue.answers_to_weigh(clip) == {"Anna": Answer(RIGHT), "machine": Answer(LEFT, 400)}
    assert queue.answer(clip, Answer(LEFT)) == Answer(LEFT, 400)
    assert waiting(study, "Cleo", Queue.DISAGREEMENTS) == []


@pytest.mark.parametrize(
    "change", [{"length_ms": 1000}, {"rule": "mb2-first-look"}, {"face": "child"}]
)
def test_a_code_that_answered_another_question_is_queued_again(tmp_path, change):
    tracks = {f"P_{n}.mp4": planted_track([(500, 24 * (n % 2) - 12)], 4200) for n in range(6)}
    with Study.open(plant_tracks(tmp_path, tracks, start_ms=0.0)) as study:
        change_sampling(study, audit_percent=0)
        give(study.folder, "Anna", {"P_0.mp4": Answer(RIGHT, 1700), "P_1.mp4": Answer(LEFT)})
        give(study.folder, "Anna", {"P_1.mp4": "look"})
        sitting = ReviewQueue(study, Assignment("Anna", Queue.ALL))
        (shown,) = sitting.upcoming(1)
        assert waiting(study, "Ben") == []
        with study.transaction():
            study.db.execute("UPDATE tracks SET face = ?", [change.get("face", "largest")])
            study.settings.coding = Settings(**change)
            link_trials(study)
        assert waiting(study, "Anna") == ["P_0.mp4"]
        assert not sitting.is_current(shown)
        assert sitting.undo() is None


def test_time_courses_have_their_own_audit_share_and_adjudication(tmp_path):
    tracks = {f"P_{n}.mp4": planted_track([(500, 24 * (n % 2) - 12)]) for n in range(20)}
    first, second = (timeline("centre", onset_ms, LEFT) for onset_ms in (500, 900))
    with Study.open(plant_tracks(tmp_path, tracks)) as study:
        audited = waiting(study, "Anna", Queue.DOUBTFUL, False, "timeline")
        assert len(audited) == 2
        give(study.folder, "Anna", {f"P_{n}.mp4": Answer([LEFT, RIGHT][n % 2]) for n in range(20)})
        assert waiting(study, "Anna", Queue.DOUBTFUL, False, "timeline") == audited
        change_sampling(study, double_coding=True)
        answer_all(study, Answer(timeline=first), "Anna", Queue.DOUBTFUL, False, "timeline")
        answer_all(study, Answer(timeline=second), "Ben", Queue.SECOND, False, "timeline")
        disputed = waiting(study, "Cleo", Queue.DISAGREEMENTS, False, "timeline")
        assert len(disputed) == 5
        answer_all(study, Answer(timeline=second), "Cleo", Queue.DISAGREEMENTS, False, "timeline")
        assert row_of(study, disputed[0]).timeline == second


def test_coders_who_split_the_work_skip_each_others_clips_as_they_go(study):
    queues = [ReviewQueue(study, Assignment(name, Queue.ALL, split=True)) for name in "AB"]
    for queue in queues * 21:
        queue.answer(queue.upcoming(1)[0], Answer(RIGHT))
    assert [queue.upcoming(1) for queue in queues] == [[], []]
    assert len({code.segment for code in standing_codes(study)}) == 42


def test_undo_goes_back_through_earlier_sittings_and_keeps_the_history(study):
    order = waiting(study, "Anna")
    answer_all(study, Answer(RIGHT, 500, note="sure"), "Anna")
    queue = ReviewQueue(study, Assignment("Anna"))
    assert [queue.undo()[1], queue.undo()[1]] == [Answer(RIGHT, 500, note="sure")] * 2
    assert [clip.trial.clip for clip in queue.upcoming(9)] == order[-2:]
    assert look_at(study, order[-1]) == (CODES[order[-1]].status, CODES[order[-1]].look)
    assert study.db.execute("SELECT count(*) FROM human_codes").fetchone() == (8,)
    for change in ("DELETE FROM human_codes", "UPDATE human_codes SET look = 'none'"):
        with pytest.raises(sqlite3.IntegrityError, match="append-only"):
            study.db.execute(change)


def test_a_disagreement_waits_for_an_adjudication_which_closes_both_answers(study):
    segment = segments(study)["P0_d.mp4"]
    add_code(study, segment, "Anna", Answer(LEFT))
    assert look_at(study, "P0_d.mp4") == ("human", LEFT)
    add_code(study, segment, "Ben", Answer(RIGHT))
    assert look_at(study, "P0_d.mp4") == ("review", None)
    assert waiting(study, "Cleo", Queue.DISAGREEMENTS) == ["P0_d.mp4"]

    rulings = answer_all(study, Answer("none"), "Cleo", Queue.DISAGREEMENTS)
    assert look_at(study, "P0_d.mp4") == ("human", "none")
    assert "P0_d.mp4" not in waiting(study, "Cleo")
    assert ReviewQueue(study, Assignment("Ben")).undo() is None
    add_code(study, segment, "Ben", Answer(LEFT))
    assert [code.answer.look for code in standing_codes(study)] == [LEFT, RIGHT, "none"]

    rulings.undo()
    assert look_at(study, "P0_d.mp4") == ("review", None)


def test_a_human_code_survives_recoding_but_not_a_change_of_video(study, tmp_path):
    for clip in DOUBTFUL:
        add_code(study, segments(study)[clip], "Anna", Answer(RIGHT))
    (tmp_path / "videos" / "P1_d.mp4").write_text("another take")
    plant_study(tmp_path, CODES | dict.fromkeys(DOUBTFUL, sure(LEFT)))
    assert [look_at(study, clip) for clip in DOUBTFUL] == [("human", RIGHT), ("auto", LEFT)]


def test_a_name_in_other_letter_case_is_the_same_coder(study):
    add_code(study, segments(study)["P0_d.mp4"], "Anna Li", Answer(LEFT))
    assert coder_name(study, " anna  LI ") == "Anna Li"
    for name in ("Machine", " ", "x" * 61, "bell\a"):
        with pytest.raises(InputError):
            coder_name(study, name)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("Ana", ["Anna"]), ("Anan", ["Anna"]), ("coder 1", ["coder1"]), ("coder2", []), ("Ben", [])],
)
def test_a_near_miss_of_a_name_is_noticed_but_not_the_next_in_a_series(typed, meant):
    assert namesakes(typed, ["Anna", "coder1"]) == meant


def sure_clips(numbers):
    trial = SimpleNamespace(
        start_ms=None, end_ms=None, machine=MachineCode(status="auto", cause="")
    )
    return [Clip(n, f"video {n}", None, "largest", trial) for n in numbers]


def test_early_and_late_clips_are_as_likely_to_be_audited_once_a_study_has_grown():
    early = kept = 0
    for seed in range(300):
        sampling = Sampling(seed=seed)
        done = {clip.segment for clip in audit_sample(sure_clips(range(100)), "look", sampling)}
        drawn = {clip.segment for clip in audit_sample(sure_clips(range(200)), "look", sampling)}
        early += sum(segment < 100 for segment in drawn) / len(drawn) / 300
        kept += len(done & drawn) / len(done) / 300
    assert early == pytest.approx(0.5, abs=0.02)
    assert kept > 0.85


@given(st.permutations(range(30)), st.integers(0, 100))
def test_the_audit_has_its_quota_whatever_the_order_of_the_clips(order, percent):
    sample = audit_sample(sure_clips(order), "look", Sampling(percent))
    assert sample == audit_sample(sure_clips(range(30)), "look", Sampling(percent))
    assert len(sample) == -(-30 * percent // 100)


def test_a_small_studys_responses_follow_each_answer(tmp_path, whichside):
    folder = plant_study(tmp_path, {"P0_TB.mp4": doubtful()}, target_side="left", mirrored=True)
    whichside("merge", folder)
    with Study.open(folder) as study, closing(gaze_follower.Follower(folder)) as follower:
        add_code(study, segments(study)["P0_TB.mp4"], "Anna", Answer(LEFT))
        follower.catch_up(study)
        assert ",gaze,1," in (folder / "responses.csv").read_text()


def test_the_file_of_a_large_study_follows_without_being_waited_for(study, monkeypatch):
    monkeypatch.setattr(gaze_follower, "INSTANT_TRIALS", 0)
    follower = gaze_follower.Follower(study.folder)
    add_code(study, segments(study)["P0_d.mp4"], "Anna", Answer(RIGHT))
    follower.catch_up(study)
    deadline = time.monotonic() + 60
    while gaze_rows(study.folder)["P0_d.mp4"]["status"] != "human":
        assert time.monotonic() < deadline
        time.sleep(0.05)
    add_code(study, segments(study)["P1_d.mp4"], "Anna", Answer("unusable"))
    follower.catch_up(study)
    follower.close()
    assert gaze_rows(study.folder)["P1_d.mp4"]["status"] == "unusable"
    followed = (study.folder / "gaze.csv").read_bytes()
    refresh_files(study)
    assert (study.folder / "gaze.csv").read_bytes() == followed
