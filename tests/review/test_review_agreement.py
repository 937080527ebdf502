"""`whichside agreement`, against figures worked out by hand."""

import csv

import numpy as np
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
    sure,
    timeline,
)

from whichside import coder_agreement
from whichside.looks.first_look import FirstLook
from whichside.modelling.agreement import measure_agreement
from whichside.modelling.intervals import exact_limits
from whichside.scoring.verdicts import Answer
from whichside.study.review.queue import Assignment, Queue, ReviewQueue
from whichside.study.store import Study


def review(folder, answer_to, queue=Queue.DOUBTFUL):
    with Study.open(folder) as study, study.transaction():
        queue = ReviewQueue(study, Assignment("Anna", queue))
        for number, clip in enumerate(queue.upcoming(1000)):
            queue.answer(clip, answer_to(number, clip))


def pairs(run):
    return {tuple(pair["coders"]): pair for pair in run.json["pairs"]}


def test_kappa_and_intervals_match_worked_values():
    first, second = "y" * 25 + "n" * 25, "y" * 20 + "n" * 5 + "y" * 10 + "n" * 15
    result = measure_agreement(first, second)
    assert (result.n, result.agreement, result.kappa) == pytest.approx((50, 0.7, 0.4))
    # R: prop.test(35, 50, correct = FALSE) and binom.test(1, 20)
    assert result.agreement_interval == pytest.approx((0.56250, 0.80896), abs=1e-5)
    assert result.kappa_interval == pytest.approx((0.12499, 0.61793), abs=1e-5)
    assert exact_limits(1, 20) == pytest.approx((0.001265, 0.248733), abs=1e-6)


def test_perfect_agreement_on_few_clips_is_not_certainty():
    assert measure_agreement("ab" * 5, "ab" * 5).kappa_interval == pytest.approx(
        (0.445, 1), abs=1e-3
    )
    assert measure_agreement("aaa", "aaa").kappa is None


def test_disagreements_gathered_in_one_participant_widen_the_interval():
    first, second = "ab" * 20, "ba" * 2 + "ab" * 18
    spread = measure_agreement(first, second, [n % 10 for n in range(40)])
    gathered = measure_agreement(first, second, [n // 4 for n in range(40)])
    assert spread.kappa == gathered.kappa
    assert gathered.kappa_interval[0] < spread.kappa_interval[0] - 0.1


def test_one_clip_a_participant_gives_the_plain_interval():
    first, second = "ab" * 5, "ba" + "ab" * 4
    assert measure_agreement(first, second, range(10)) == measure_agreement(first, second)


def test_the_interval_of_kappa_covers_the_truth():
    rng, covered = np.random.default_rng(1), 0
    for _ in range(400):
        first, guess = rng.choice(3, (2, 60), p=[0.45, 0.45, 0.1])
        low, high = measure_agreement(
            first, np.where(rng.random(60) < 0.9, first, guess)
        ).kappa_interval
        covered += low <= 0.9 <= high
    assert 0.92 < covered / 400 < 0.99


@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("abc")), min_size=1))
def test_agreement_is_symmetric_and_within_its_interval(codes):
    first, second = zip(*codes, strict=True)
    result = measure_agreement(first, second)
    assert result == measure_agreement(second, first)
    if result.kappa is not None:
        assert -1 <= result.kappa_interval[0] <= result.kappa <= result.kappa_interval[1] <= 1


def test_pairs_are_of_the_codes_before_adjudication(tmp_path, whichside):
    codes = {"A_1.mp4": sure(LEFT, 400), "A_2.mp4": sure(RIGHT, 500), "B_1.mp4": doubtful(LEFT)}
    folder = plant_study(tmp_path, codes | {"B_2.mp4": doubtful()})
    clips = [*codes, "B_2.mp4"]
    annas = [Answer(LEFT, 400), Answer(RIGHT, 600), Answer(RIGHT, 100), Answer("none")]
    bens = [Answer(LEFT, 440), Answer(RIGHT, 700), Answer(LEFT, 900), Answer("unusable")]
    give(folder, "Anna", dict(zip(clips, annas, strict=True)))
    give(folder, "Ben", dict(zip(clips, bens, strict=True)))
    before = whichside("agreement", folder, "--json")
    assert "--adjudicate" in before.stderr
    give(folder, "Ben", {"B_1.mp4": Answer(RIGHT)}, adjudication=True)
    after = whichside("agreement", folder, "--json")
    assert pairs(after) == pairs(before)
    assert (after.json["n_adjudicated"], after.json["n_disputed"]) == (1, 1)

    people, machine = pairs(after)["Anna", "Ben"], pairs(after)["machine", "Anna"]
    assert (people["n"], people["agreement"], people["kappa"]) == pytest.approx((4, 0.5, 1 / 3))
    assert people["confusion"] == [[1, 0, 0, 0], [1, 1, 0, 0], [0, 0, 0, 1], [0, 0, 0, 0]]
    assert (people["sides"]["n"], people["sides"]["agreement"]) == pytest.approx((3, 2 / 3))
    onsets = people["onsets"]
    assert (onsets["n"], onsets["mean_ms"], onsets["share_within_tolerance"]) == (2, 70, 0.5)
    assert (machine["n"], machine["n_without_guess"], machine["sure"]["n"]) == (3, 1, 2)

    text = whichside("agreement", folder).stdout
    assert "Anna and Ben" in text
    assert "50.0%" in text


def test_the_audit_counts_only_the_random_sample_and_says_when_a_study_has_outgrown_it(
    tmp_path, whichside
):
    codes = {f"P{n}_sure.mp4": sure(LEFT) for n in range(100)}
    folder = plant_study(tmp_path, codes)
    wrong = [RIGHT, "none", "unusable"]
    review(folder, lambda number, _: Answer(wrong[number] if number < 3 else LEFT))
    audit = whichside("agreement", folder, "--json").json["audit"]
    assert audit["interval"] == pytest.approx([0.02814, 0.60009], abs=1e-5)
    expected = {"n_auto": 100, "n": 9, "errors": 2, "wrong_side": 1, "n_cant_tell": 1}
    assert {name: audit[name] for name in expected} == expected
    assert "unfinished" not in whichside("agreement", folder).stdout

    codes |= {f"P{n}_doubted.mp4": doubtful(LEFT) for n in range(20)}
    plant_study(tmp_path, codes)
    review(folder, lambda *_: Answer(RIGHT))
    assert whichside("agreement", folder, "--json").json["audit"] == audit

    plant_study(tmp_path, codes | {f"P{n}_later.mp4": sure(LEFT) for n in range(100)})
    assert "unfinished" in whichside("agreement", folder).stdout
    review(folder, lambda *_: Answer(LEFT), Queue.ALL)
    audit = whichside("agreement", folder, "--json").json["audit"]
    assert (audit["n"], audit["errors"], audit["n_waiting"]) == (199, 2, 0)


@pytest.fixture
def small_study(tmp_path):
    looks = [LEFT, RIGHT] * 5
    return plant_study(tmp_path, {f"P{n}_TB.mp4": sure(look) for n, look in enumerate(looks)})


def hand_codes(path, looks, coder="Anna"):
    rows = [f"P{n}_TB.mp4,{coder},{look}" for n, look in enumerate(looks)]
    path.write_text("\n".join(["clip,coder,look", *rows]))
    return path


def test_hand_codes_are_compared_but_not_stored(small_study, tmp_path, whichside):
    file = hand_codes(tmp_path / "codes.csv", [LEFT, RIGHT] * 4 + [RIGHT, RIGHT])
    (pair,) = whichside("agreement", small_study, "--codes", file, "--json").json["pairs"]
    assert pair["coders"] == ["machine", "Anna"]
    assert (pair["n"], pair["agreement"], pair["kappa"]) == pytest.approx((10, 0.9, 0.8))
    text = " ".join(whichside("agreement", small_study, "--codes", file).stdout.split())
    assert "Where the machine was sure, it agreed with Anna in 90.0% of 10 clips" in text
    assert whichside("agreement", small_study, "--json").json["pairs"] == []

    give(small_study, "Anna", {"P0_TB.mp4": Answer(LEFT)})
    found = pairs(whichside("agreement", small_study, "--codes", file, "--json"))
    assert found["Anna", "Anna (file)"]["n"] == 1


def test_two_hand_coders_are_compared_also_where_the_machine_has_no_answer(tmp_path, whichside):
    codes = [sure(LEFT), doubtful(RIGHT), doubtful(), FirstLook(None, status="unusable")]
    folder = plant_study(tmp_path, {f"P{n}_TB.mp4": code for n, code in enumerate(codes)})
    (tmp_path / "hand").mkdir()
    hand_codes(tmp_path / "hand" / "a.csv", [LEFT, RIGHT, LEFT, RIGHT], "a")
    hand_codes(tmp_path / "hand" / "b.csv", [LEFT, RIGHT, LEFT, LEFT], "b")
    found = pairs(whichside("agreement", folder, "--codes", tmp_path / "hand", "--json"))
    assert [found["a", "b"][key] for key in ("n", "agreement", "kappa")] == [4, 0.75, 0.5]
    assert [found["machine", "a"][key] for key in ("n", "n_without_guess")] == [2, 2]


@pytest.mark.parametrize("command", ["agreement", "report --jobs 1"])
def test_both_commands_take_the_labs_conventions_and_say_what_they_left_out(
    small_study, tmp_path, whichside, command
):
    file = hand_codes(tmp_path / "codes.csv", ["links", "right"] * 6, coder="")
    conventions = ["--left", "picture", "--label", "links=left", "--coder", "coder7"]
    run = whichside(*command.split(), small_study, "--codes", file, *conventions)
    assert run.exit_code == 0
    assert "2 left out, as the study has no such clip" in run.stderr
    shown = run.stdout if command == "agreement" else (small_study / "report.html").read_text()
    assert "machine and coder7" in shown


@pytest.mark.parametrize("command", ["agreement", "merge", "report --jobs 1"])
def test_the_next_command_catches_up_with_a_sitting_that_was_killed(tmp_path, whichside, command):
    folder = plant_study(tmp_path, {"P0_TB.mp4": doubtful()}, target_side="left", mirrored=True)
    assert whichside("merge", folder).exit_code == 0
    give(folder, "Anna", {"P0_TB.mp4": Answer(LEFT)})
    assert gaze_rows(folder)["P0_TB.mp4"]["status"] == "review"
    assert whichside(*command.split(), folder).exit_code == 0
    assert gaze_rows(folder)["P0_TB.mp4"]["status"] == "human"
    assert ",gaze,1," in (folder / "responses.csv").read_text()


def test_whose_left_must_be_declared_and_an_inversion_is_pointed_out(
    small_study, tmp_path, whichside
):
    file = hand_codes(tmp_path / "codes.csv", ["right", "left"] * 5)
    undeclared = whichside("agreement", small_study, "--codes", file)
    assert undeclared.exit_code == 2
    assert "--left" in undeclared.stderr
    inverted = whichside("agreement", small_study, "--codes", file, "--left", "picture")
    assert "opposite sides" in " ".join(inverted.stdout.split())
    assert whichside("agreement", small_study, "--left", "picture").exit_code == 2


def test_the_export_holds_every_row_and_no_formula(small_study, tmp_path, whichside):
    give(small_study, "Anna", {"P0_TB.mp4": Answer(LEFT, 400, note="=1+1")})
    give(small_study, "Anna", {"P0_TB.mp4": "look"})
    assert whichside("agreement", small_study, "--export", tmp_path / "all.csv").exit_code == 0
    with (tmp_path / "all.csv").open() as file:
        rows = [(row["clip"], row["look"], row["note"]) for row in csv.DictReader(file)]
    assert rows == [("P0_TB.mp4", LEFT, "'=1+1"), ("P0_TB.mp4", "", "")]
    assert whichside("agreement", small_study, "--export", tmp_path / "all.csv").exit_code == 0
    for own in ("gaze.csv", "study.sqlite"):
        refused = whichside("agreement", small_study, "--export", small_study / own, "--overwrite")
        assert "the study's own files" in refused.stderr


def test_the_export_replaces_a_persons_file_only_if_told_to(small_study, tmp_path, whichside):
    file = tmp_path / "all.csv"
    whichside("agreement", small_study, "--export", file)
    file.write_text(annotated := file.read_text() + "my own remark")
    assert whichside("agreement", small_study, "--export", file).exit_code == 2
    assert file.read_text() == annotated
    assert whichside("agreement", small_study, "--export", file, "--overwrite").exit_code == 0
    assert "remark" not in file.read_text()


def test_the_figure_is_saved(small_study, tmp_path, whichside):
    file = hand_codes(tmp_path / "codes.csv", [LEFT, RIGHT] * 5)
    whichside("agreement", small_study, "--codes", file, "--figures", tmp_path)
    assert "<svg" in (tmp_path / "agreement.svg").read_text()


def test_the_audit_judges_the_value_and_not_only_the_direction(tmp_path, whichside):
    returned = FirstLook(LEFT, 400, 0.99, "auto", start=RIGHT, landing="centre")
    cases = {
        "P_invented.mp4": (sure(LEFT), Answer(LEFT, ending="within")),
        "P_dropped.mp4": (returned, Answer(LEFT)),
        "P_opposite.mp4": (sure(LEFT), Answer(RIGHT)),
        "P_empty.mp4": (returned, Answer("none")),
        "P_slip.mp4": (sure(RIGHT), Answer(LEFT)),
    }
    folder = plant_study(tmp_path, {clip: code for clip, (code, _) in cases.items()})
    give(folder, "Anna", {clip: answer for clip, (_, answer) in cases.items()})
    give(folder, "Ben", {"P_slip.mp4": Answer(RIGHT)}, adjudication=True)
    result = coder_agreement(folder)
    audit, (pair,) = result.audit, result.pairs
    assert (audit.n, audit.errors, audit.errors_before_adjudication) == (5, 3, 4)
    assert (audit.wrong_side, audit.invented, audit.dropped) == (1, 1, 1)
    assert (pair.overall.agreement, pair.values.agreement) == (0.4, 0.2)
    assert "--adjudicate" in whichside("agreement", folder).stderr


@pytest.fixture
def tracked_study(tmp_path):
    tracks = {f"P_{n}.mp4": planted_track([(500, -12), (1000 + 500 * n, 12)]) for n in range(4)}
    return plant_tracks(tmp_path, tracks, target_side="left", mirrored=True)


def switching(late_ms=0):
    return {
        f"P_{n}.mp4": Answer(
            timeline=timeline("centre", 500, LEFT, 1000 + 500 * n + late_ms, RIGHT)
        )
        for n in range(4)
    }


def test_a_file_of_timelines_is_compared_frame_by_frame(tracked_study, tmp_path):
    slots = [f'<TIME_SLOT TIME_SLOT_ID="t{ms}" TIME_VALUE="{ms}"/>' for ms in (0, 500, 3000)]
    spans = [
        f'<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="{label}" '
        f'TIME_SLOT_REF1="t{start}" TIME_SLOT_REF2="t{end}">'
        f"<ANNOTATION_VALUE>{label}</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>"
        for start, end, label in ((0, 500, "centre"), (500, 3000, "left"))
    ]
    (file := tmp_path / "P_0.eaf").write_text(
        f"<ANNOTATION_DOCUMENT><TIME_ORDER>{''.join(slots)}</TIME_ORDER>"
        f'<TIER TIER_ID="looks">{"".join(spans)}</TIER></ANNOTATION_DOCUMENT>'
    )
    result = coder_agreement(tracked_study, file, left="picture", coder="Anna")
    assert result.timeline_pairs["machine", "Anna"].frames.agreement == 30 / 90


def test_timelines_are_compared_between_machine_coders_and_imports(tracked_study, whichside):
    give(tracked_study, "Anna", switching())
    give(tracked_study, "Ben", switching(late_ms=200), imported=True)
    run = whichside("agreement", tracked_study, "--json")
    found = {tuple(pair["coders"]): pair for pair in run.json["timelines"]["pairs"]}
    assert list(found) == [("machine", "Anna"), ("machine", "Ben"), ("Anna", "Ben")]
    assert found["machine", "Anna"]["frames"]["agreement"] == 1
    people = found["Anna", "Ben"]
    assert (people["frames"]["n"], people["frames"]["agreement"]) == (360, 336 / 360)
    assert people["switches"]["onsets"]["mean_ms"] == 100
    assert people["proportions"]["mean_absolute_difference"] == pytest.approx(0.08)
    assert run.json["timelines"]["n_disputed"] == run.json["timelines"]["audit"]["n_drawn"] == 4
    assert pairs(run)["machine", "Ben"]["agreement"] == 1
    assert "--time-course --adjudicate" in run.stderr
    text = " ".join(whichside("agreement", tracked_study).stdout.split())
    assert "Coders Anna and Ben agreed on where the eyes were in 93.3% of 360 frames" in text
    assert "100.0% matched, and 50.0% of these lay within one frame" in text
