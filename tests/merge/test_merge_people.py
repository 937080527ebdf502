"""What people say outranks the machine, for as long as it answers the question that is asked."""

import pytest

from whichside.looks.timeline import Timeline
from whichside.scoring.verdicts import Answer, may_be_a_slip
from whichside.study.frames import frames
from whichside.study.looks import current_looks
from whichside.study.merge.responses import responses
from whichside.study.store import Study
from whichside.study.store.human_codes import history, import_answers, standing_codes

LEFT, RIGHT = "image_left", "image_right"
TRIALS = "clip,participant,task,target_side\na.mp4,P01,TB,left\n"
RIGHT_THEN_LEFT = Timeline.of([(0, 400, "centre"), (400, 1000, RIGHT), (1000, 3000, LEFT)])


@pytest.fixture
def one(lab):
    """One trial, whose look the machine is sure was a return to the centre, moving left."""
    for name in ("a.mp4", "b.mp4", "c.mp4"):
        lab.film(name, {"a.mp4": "return", "b.mp4": LEFT, "c.mp4": RIGHT}[name])
    lab.code("--mirrored", trials=TRIALS + "b.mp4,P01,FB,left\nc.mp4,P01,IG,left\n")
    lab.gaze = lambda task="TB": (
        responses(lab.study).astype(object).fillna("").set_index("task").loc[task]
    )
    assert (lab.gaze()["status"], lab.gaze()["reason"]) == ("auto", "returned to centre")
    return lab


@pytest.mark.parametrize("adjudication", [False, True])
def test_nothing_of_the_machines_look_stays_under_a_persons(one, adjudication):
    one.answer("a.mp4", Answer(LEFT), adjudication=adjudication)
    assert one.gaze()[["status", "on_target", "reason", "onset_ms"]].tolist() == [
        "human",
        1,
        "",
        "",
    ]


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (Answer(RIGHT, ending="centre"), "returned to centre"),
        (Answer(RIGHT, ending="within"), "moved within one side"),
        (Answer(LEFT, ending="within"), "moved within one side"),
        (Answer(LEFT, ending="away"), "looked away"),
        (Answer("none"), "looked straight ahead"),
        (Answer("none", ending="within"), "eyes held on one side"),
        (Answer("unusable"), "coder could not tell"),
    ],
)
def test_a_person_can_say_all_that_decides_the_value(one, answer, reason):
    one.answer("a.mp4", answer)
    assert one.gaze()[["on_target", "reason"]].tolist() == ["", reason]


def test_a_threshold_changes_nothing_that_people_have_settled(one):
    for clip in ("a.mp4", "b.mp4", "c.mp4"):
        one.answer(clip, Answer(LEFT, 500))
    columns = ["on_target", "reason", "status", "onset_ms"]
    before = responses(one.study)[columns]
    one.code("--min-degrees", 25)
    assert responses(one.study)[columns].equals(before)


@pytest.mark.parametrize(
    ("change", "back"),
    [
        (("--length-ms", 2500), ("--forget", "length-ms")),
        (("--rule", "mb2-first-look"), ("--rule", "lages-2016")),
    ],
)
def test_an_answer_to_another_question_is_history_until_that_is_asked_again(one, change, back):
    one.answer("a.mp4", Answer(LEFT, 2700))
    one.code(*change)
    assert one.gaze()["status"] != "human"
    with Study.open(one.study) as study:
        assert (len(standing_codes(study)), len(history(study))) == (0, 1)
    one.code(*back)
    assert one.gaze()[["status", "onset_ms"]].tolist() == ["human", 2700]


def test_stating_the_same_window_asks_no_other_question(one):
    one.answer("a.mp4", Answer(LEFT))
    one.merge(trials="clip,participant,task,target_side,start_ms,end_ms\na.mp4,P01,TB,left,0,3000")
    assert one.gaze()["status"] == "human"


@pytest.mark.parametrize(
    ("onset_ms", "expected"), [(433, ["", 383]), (None, ["", 333]), (2500, ["awaiting review", ""])]
)
def test_onsets_far_apart_are_a_disagreement(one, onset_ms, expected):
    one.answer("a.mp4", Answer(LEFT, 333))
    one.answer("a.mp4", Answer(LEFT, onset_ms), "Ben")
    assert one.gaze()[["reason", "onset_ms"]].tolist() == expected


def test_a_lone_answer_against_a_sure_code_may_be_a_slip(one):
    one.answer("a.mp4", Answer(LEFT))  # the machine's look, but not its landing
    one.answer("b.mp4", Answer(LEFT))
    for coder in ("Ann", "Ben"):
        one.answer("c.mp4", Answer(LEFT), coder)
    with Study.open(one.study) as study:
        rows = current_looks(study)
        slips = [may_be_a_slip(standing_codes(study, [row.segment]), row.machine) for row in rows]
    assert slips == [True, False, False]


def test_a_timeline_gives_the_look_and_the_looking_times_unless_people_differ(one):
    one.answer("a.mp4", Answer(timeline=RIGHT_THEN_LEFT))
    columns = ["status", "on_target", "onset_ms", "target_ms", "distractor_ms", "looking_reason"]
    assert one.gaze()[columns].tolist() == ["human", 0, 400, 2000, 600, ""]
    aois = frames(one.study).query("task == 'TB'")["aoi"]
    assert aois.value_counts().to_dict() == {"target": 60, "distractor": 18, "other": 12}

    one.answer("a.mp4", Answer(timeline=Timeline.of([(0, 3000, "centre")])), "Ben")
    assert one.gaze()[columns].tolist() == ["review", "", "", "", "", "awaiting review"]
    one.answer("a.mp4", Answer(timeline=RIGHT_THEN_LEFT), "Cleo", adjudication=True)
    one.answer("a.mp4", Answer(LEFT, 900))
    assert one.gaze()[columns].tolist() == ["human", 1, 900, 2000, 600, ""]


def test_a_timeline_needs_no_video_and_passes_to_it_when_it_comes(lab):
    lab.film("other.mp4")
    lab.code("--mirrored", trials=TRIALS)
    with Study.open(lab.study) as study:
        answers = {current_looks(study, "P01")[0].segment: Answer(timeline=RIGHT_THEN_LEFT)}
        assert [import_answers(study, "Ann", answers) for _ in range(2)] == [1, 0]
    without = responses(lab.study)
    assert without[["on_target", "target_ms"]].to_numpy().tolist() == [[0, 2000]]
    assert (frames(lab.study)["aoi"] == "target").sum() == 60
    lab.film("a.mp4", "none")
    lab.code()
    assert responses(lab.study).equals(without)


@pytest.mark.parametrize(
    ("look", "expected"),
    [(LEFT, [1, ""]), (RIGHT, ["", "awaiting review"]), ("none", ["", "awaiting review"])],
)
def test_looking_times_that_a_persons_look_contradicts_are_not_used(one, look, expected):
    one.answer("b.mp4", Answer(look))
    assert one.gaze("FB")[["prop_target", "looking_reason"]].tolist() == expected


def test_another_face_needs_its_own_track_and_its_own_answers(one):
    one.answer("a.mp4", Answer(LEFT, 500))
    before = responses(one.study)
    for video in one.videos.iterdir():
        video.unlink()
    one.code("--face", "child")
    assert set(responses(one.study)["reason"]) == {"file missing"}
    one.code("--face", "largest")
    assert responses(one.study).equals(before)


def test_codes_that_stop_counting_are_pointed_out(one):
    one.answer("a.mp4", Answer(RIGHT, 400))
    assert "no longer count" not in one.code().said
    one.film("a.mp4", "return", footage="the same, compressed")
    assert "1 of people's codes no longer count" in one.code().said
    one.film("a.mp4", "return")
    assert "no longer count" not in one.code().said
    assert one.gaze()["status"] == "human"
