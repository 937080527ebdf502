"""What responses.csv holds, and when a merge is refused."""

import json
import random

import pandas as pd
import pytest
from looks.planted_tracks import planted_track

from whichside.errors import InputError
from whichside.formats.trial import Trial
from whichside.scoring.verdicts import Answer
from whichside.study.merge.responses import responses
from whichside.study.store import Study
from whichside.study.store.choices import store_choice
from whichside.study.store.trials import add_trials

HEADER = "clip,participant,task,target_side"


def test_on_target_means_the_target_side(coded):
    coded.merge(coded.choices)
    assert coded.results("gaze") == coded.gaze_scores
    assert coded.results("choice") == coded.choice_scores
    first_columns = ["participant", "task", "trial", "measure", "on_target", "reason"]
    assert list(coded.rows()[0])[:6] == first_columns


@pytest.fixture
def losses(lab):
    looks = ["image_right", "image_left", "none", "return", "doubtful", "no face", "cut off", None]
    lines = [HEADER + ",trial"]
    for trial, look in enumerate(looks, 1):
        if look:
            lab.film(f"{trial}.mp4", look)
        lines.append(f"{trial}.mp4,P01,TB,left,{trial}")
    lab.code("--not-mirrored", trials="\n".join(lines))
    return lab


def test_every_empty_value_has_its_reason(losses):
    run = losses.merge("participant,task,trial,choice\nP01,TB,1,right\nP01,TB,2,\n", "--json")
    assert list(losses.results("gaze").values()) == [
        *(1, 0, "looked straight ahead", "returned to centre", "awaiting review"),
        *("no face", "cut off", "file missing"),
    ]
    assert list(losses.results("choice").values()) == [0, *["no answer"] * 7]
    assert all(row["on_target"] == "" for row in losses.rows() if row["reason"])
    assert {"task": "TB", "measure": "choice", "reason": "no answer", "n": 7} in run.json["counts"]
    doubtful = next(row for row in losses.rows() if row["status"] == "review")
    assert (doubtful["side"], doubtful["onset_ms"]) == ("", "")


def test_a_setting_counts_returns_and_is_remembered(losses):
    losses.merge(None, "--count-returns")
    losses.merge()
    assert losses.results("gaze")["P01 TB 4"] == 0
    losses.merge(None, "--no-count-returns")
    assert losses.results("gaze")["P01 TB 4"] == "returned to centre"


def test_a_person_settles_a_doubtful_clip(losses):
    losses.answer("5.mp4", Answer("image_left"))
    row = responses(losses.study).query("trial == '5' and measure == 'gaze'").iloc[0]
    assert (row["on_target"], row["status"]) == (0, "human")


def test_uneven_loss_is_counted_by_task_and_pointed_out(lab):
    lines = [HEADER]
    for person in range(10):
        for task, look in (("TB", "image_left"), ("FB", "none" if person < 6 else "image_left")):
            lab.film(f"{person}{task}.mp4", look)
            lines.append(f"{person}{task}.mp4,P{person},{task},left")
    lab.code("--mirrored", trials="\n".join(lines))
    said = lab.merge().said
    assert "Task TB FB All" in said and "looked straight ahead 0 6 6" in said
    assert "60% of gaze values are empty in FB, against 0% in TB" in said


def test_calibration_and_filler_rounds_stay_out(filmed):
    filmed.film("cal.mp4")
    filmed.film("filler.mp4")
    trials = filmed.trials.replace("target_side", "target_side,known_side,analyse")
    trials += "cal.mp4,P01,cal,,left,\nfiller.mp4,P01,TB,left,,false\n"
    filmed.code("--not-mirrored", trials=trials)
    filmed.merge(filmed.choices + "P01,cal,left\nP02,cal,left\n")
    assert filmed.results("gaze") == filmed.gaze_scores
    assert filmed.results("choice") == filmed.choice_scores


def test_all_faults_of_a_join_are_reported_together_and_nothing_changes(coded):
    coded.merge(coded.choices)
    before = coded.state()
    bad = (
        "participant,task,choice\nP01,TB,left\nP01,TB,right\nP01,FB,up\np2,TB,left\nP01,F-B,left\n"
    )
    said = coded.merge(bad, "--count-returns", "--value", "choice:x=left", expect=2).said
    assert "choices.csv, row 3: duplicate of choices.csv, row 2 (P01, task TB)" in said
    assert "choices.csv, row 4: choice is 'up'" in said
    assert "choices.csv, row 5: participant 'p2' has no trials; did you mean 'P02'?" in said
    assert "trials.csv, row 5: participant 'P02' has no choices; did you mean 'p2'?" in said
    assert "row 6: there is no trial of P01, task F-B; did you mean 'FB'?" in said
    assert coded.state() == before


def test_a_flood_of_one_fault_hides_no_other(coded):
    flood = "".join(f"X{n},TB,up\n" for n in range(50))
    said = coded.merge(coded.choices + flood + "P02,FB,left\n", expect=2).said
    assert "duplicate of" in said and "has no trials" in said and "choice is 'up'" in said


def test_a_near_match_is_joined_only_when_told(coded):
    choices = coded.choices.replace("P02", "p2")
    coded.merge(choices, expect=2)
    coded.merge(choices, "--value", "participant:p2=P02")
    assert coded.results("choice") == coded.choice_scores


def test_007_is_not_7(filmed):
    filmed.code(
        "--not-mirrored", trials=filmed.trials.replace(",P01,", ",007,").replace(",P02,", ",7,")
    )
    filmed.merge(filmed.choices.replace("P01", "007").replace("P02", "7"))
    assert filmed.results("choice") == {"007 FB": 0, "007 TB": 1, "7 FB": 0, "7 TB": 1}
    with Study.open(filmed.study) as study:
        assert set(responses(study)["participant"]) == {"007", "7"}


def test_unmatched_people_are_kept_when_allowed(coded):
    choices = "participant,task,on_target\nP01,TB,1\nP03,TB,0\nP03,practice,1\n"
    said = coded.merge(choices, "--allow-unmatched").said
    assert coded.results("gaze") == coded.gaze_scores | {"P03 TB": "file missing"}
    assert coded.results("choice")["P02 TB"] == "no answer"
    assert coded.results("choice")["P03 TB"] == 0
    assert "1 choice in unplanned trials (practice)" in said


def test_repeated_trials_are_joined_by_trial_in_any_order(lab):
    rng = random.Random(1)
    plan = [(trial, *(rng.choice(["left", "right"]) for _ in "ab")) for trial in range(1, 13)]
    for trial, _, _ in plan:
        lab.film(f"{trial}.mp4")
    trials = [f"{trial}.mp4,P01,TB,{target},{trial}" for trial, target, _ in plan]
    choices = [f"P01,tb,{trial:02},{choice}" for trial, _, choice in plan]
    rng.shuffle(trials)
    rng.shuffle(choices)
    lab.code("--not-mirrored", trials="\n".join([HEADER + ",trial", *trials]))
    lab.merge("\n".join(["participant,task,trial,choice", *choices]))
    expected = [(f"P01 TB {trial}", int(target == choice)) for trial, target, choice in plan]
    assert list(lab.results("choice").items()) == expected
    assert (
        "has 12 trials; give 'trial'"
        in lab.merge("participant,task,choice\nP01,TB,left", expect=2).said
    )


def test_repeats_without_numbers_can_be_coded_but_not_merged(filmed):
    run = filmed.code("--not-mirrored", trials=filmed.trials.replace(",FB,", ",TB,"))
    assert "duplicate of" in run.said
    assert "trials.csv, row 2: duplicate of trials.csv, row 3" in filmed.merge(expect=2).said


@pytest.mark.parametrize(
    ("columns", "cells", "fault"),
    [
        ("choice,on_target", "right,1", "not a correct prediction"),
        ("choice,target_side", "left,right", "target_side is right, but left in trials.csv, row 2"),
    ],
)
def test_choices_that_contradict_the_trials_are_refused(coded, columns, cells, fault):
    choices = f"participant,task,{columns}\nP01,TB,{cells}\nP02,TB,,\n"
    assert fault in coded.merge(choices, expect=2).said


def test_a_missing_target_is_asked_for_by_merge_alone(filmed):
    filmed.code("--not-mirrored", trials=filmed.trials.replace("TB,left", "TB,"))
    assert "row 2: P01, task TB has no target_side" in filmed.merge(filmed.choices, expect=2).said
    with_target = filmed.choices.replace("choice", "choice,target_side")
    filmed.merge(with_target.replace("P01,TB,left", "P01,TB,left,left"))
    assert filmed.results("gaze") == filmed.gaze_scores


def test_further_columns_are_carried_with_their_types(filmed):
    trials = filmed.trials.replace("side\n", "side,group,room\n").replace("t\n", "t,adult,01\n")
    filmed.code("--not-mirrored", trials=trials)
    filmed.merge(
        "participant;task;choice;Certainty;age;group;room;status\n"
        "P01;TB;left;4;21,5;adult;x;ok\nP01;FB;left;NA;21,5;adult;x;ok\nP02;TB;left;0;30;adult;x;ok\n"
    )
    with Study.open(filmed.study) as study:
        table = responses(study)
    assert list(table.columns[15:]) == [
        *("group", "room", "certainty", "age", "room_choices", "status_choices")
    ]
    assert table["age"].tolist() == [21.5] * 4 + [30.0] * 4  # also for the trial with no answer
    assert table["certainty"].fillna(-1).tolist() == [-1, -1, 4, 4, -1, -1, 0, 0]
    assert set(table["room"]) == {"01"}
    assert table["onset_ms"].fillna(-1).tolist() == [600, -1] * 4
    written = pd.read_csv(filmed.study / "responses.csv")
    numbers = ["on_target", "age", "certainty", "onset_ms"]
    pd.testing.assert_frame_equal(
        written[numbers], table[numbers].reset_index(drop=True), check_dtype=False
    )


def test_a_stray_word_in_a_column_of_numbers_is_pointed_out(coded):
    choices = "participant,task,choice,rt\nP01,TB,left,1\nP01,FB,left,2\nP02,TB,left,3\n"
    said = coded.merge(choices + "P02,FB,left,#DIV/0!\n").said
    assert "choices.csv, row 5: rt is '#DIV/0!'" in said


def test_formulas_stay_text_and_read_back(filmed):
    name = "=HYPERLINK(1)"
    filmed.code("--not-mirrored", trials=filmed.trials.replace(",P01,", f",{name},"))
    filmed.merge(
        filmed.choices.replace("P01", name)
        .replace("choice", "choice,@note", 1)
        .replace("left\n", "left,-x\n")
    )
    assert filmed.rows()[0]["participant"] == f"'{name}"
    assert filmed.rows()[0]["'@note"] == "'-x"
    before = filmed.results("choice")
    own_rows = [row for row in filmed.rows() if row["measure"] == "choice"]
    again = [",".join(row[n] for n in ("participant", "task", "on_target")) for row in own_rows]
    filmed.merge("\n".join(["participant,task,on_target", *again]))
    assert filmed.results("choice") == before


def test_corrected_choices_replace_the_labs_but_not_the_services(coded):
    with Study.open(coded.study) as study:
        trial = Trial("web.webm", participant="W1", task="TB", target_side="left", mirrored=False)
        add_trials(study, [trial], "service")
        store_choice(study, "W1", "TB", "", "right")
        store_choice(study, "W1", "TB", "", "left", {"certainty": 3})
    coded.merge(coded.choices.replace("left", "right"))
    coded.merge(coded.choices)
    assert coded.results("choice") == coded.choice_scores | {"W1 TB": 1}


def test_responses_are_derived_afresh(coded):
    coded.merge(coded.choices)
    coded.film("P01_TB.mp4", "image_left", footage="a second take")
    coded.code()
    assert coded.results("gaze")["P01 TB"] == 0
    coded.film("P03_TB.mp4")
    coded.code(trials=coded.trials + "P03_TB.mp4,P03,TB,left\n")
    with Study.open(coded.study) as study, pytest.raises(InputError, match="'P03' has no choices"):
        responses(study)


def test_status_counts_and_changes_nothing(losses):
    before = losses.state()
    run = losses.run("status")
    assert "Remembered --not-mirrored" in run.said and "whichside review" in run.said
    state = json.loads(losses.run("status", "--json").stdout)
    assert state["clips"] == {"auto": 4, "review": 1, "unusable": 3}
    assert (state["participants"], state["faults"]) == (1, [])
    assert losses.state() == before


def test_status_of_an_empty_study_and_of_none(lab):
    assert "is not a study" in lab.run("status", expect=2).said
    Study.open(lab.study, create=True).close()
    assert "whichside code" in lab.run("status").said


def test_the_summary_stands_alone(losses):
    said = losses.merge("participant,task,trial,choice\nP01,TB,1,right\n").said
    assert "Of 8 planned trials from 1 participant, 2 gave a gaze response and 1 a choice." in said
    assert "Gaze was missing in 6 trials (awaiting review, 1; cut off, 1; file missing, 1;" in said
    assert "The choice was missing in 7 trials (no answer)." in said


def test_a_task_that_nobody_was_filmed_in_is_left_out_unless_it_may_be_misspelt(coded):
    said = coded.merge(coded.choices + "P01,practice,left\nP02,practice,right\n").said
    assert "Left out: 2 choices in unplanned trials (practice)" in said
    assert coded.results("choice") == coded.choice_scores
    said = coded.merge(coded.choices.replace("FB", "false belief"), expect=2).said
    assert "row 3: there is no trial of P01, task false belief" in said


def test_trials_that_are_counted_differently_are_refused_with_the_numbers(filmed):
    filmed.code(
        "--not-mirrored", trials=filmed.trials.replace("e\n", "e,trial\n").replace("t\n", "t,1\n")
    )
    choices = "participant,task,trial,choice\nP01,TB,1,left\nP01,FB,2,left\nP02,TB,1,left\n"
    assert "FB, trial 2; the trials table numbers theirs 1" in filmed.merge(choices, expect=2).said
    filmed.merge(choices, "--column", "choices:trial=")
    assert filmed.results("choice")["P01 FB 1"] == 0


def test_one_sided_participants_are_still_named_once_they_are_allowed(coded):
    coded.merge(coded.choices, "--allow-unmatched")
    said = coded.merge(coded.choices.replace("P02", "p2")).said
    assert "in one table only: 'p2' has no trials (is it 'P02'?) and 'P02' has no choices" in said
    assert coded.results("choice")["P02 TB"] == "no answer"


def test_a_corrected_table_gives_what_a_new_study_would(lab):
    """The centre is judged from a participant's trials, so it moves when some are dropped."""
    for n in range(8):
        lab.film(f"{n}.mp4", planted_track([(700, 22 if n % 2 else -2)], start_deg=10))
    rows = [HEADER + ",trial", *(f"{n}.mp4,P01,TB,left,{n}" for n in range(8))]
    lab.code("--not-mirrored", trials="\n".join(rows[:2]))
    lab.merge()
    alone = lab.state()[1]
    assert lab.results("gaze")["P01 TB 0"] != 0
    lab.merge(trials="\n".join(rows))
    assert lab.results("gaze")["P01 TB 0"] == 0
    lab.merge(trials="\n".join(rows[:2]))
    assert lab.state()[1] == alone
    lab.code()
    assert lab.state()[1] == alone
