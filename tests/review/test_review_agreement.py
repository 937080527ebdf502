"""`whichside agreement`, against figures worked out by hand."""

import csv

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from review.review_studies import LEFT, RIGHT, doubtful, gaze_rows, plant_study, segments, sure

from whichside.looks.first_look import FirstLook
from whichside.modelling.agreement import measure_agreement
from whichside.modelling.intervals import exact_limits
from whichside.study.review.queue import Assignment, Queue, ReviewQueue
from whichside.study.store import Study
from whichside.study.store.human_codes import Answer, add_code


def give(folder, coder, answers, **kind):
    with Study.open(folder) as study, study.transaction():
        known = segments(study)
        for clip, answer in answers.items():
            add_code(study, known[clip], coder, answer, **kind)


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
    assert whichside("agreement", small_study, "--export", small_study / "gaze.csv").exit_code == 2


def test_the_figure_is_saved(small_study, tmp_path, whichside):
    file = hand_codes(tmp_path / "codes.csv", [LEFT, RIGHT] * 5)
    whichside("agreement", small_study, "--codes", file, "--figures", tmp_path)
    assert "<svg" in (tmp_path / "agreement.svg").read_text()
