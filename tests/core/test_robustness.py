"""The report's sensitivity analysis, on responses whose tipping points are known."""

import numpy as np
import pandas as pd
import pytest

from whichside.modelling.glmm.default import fit_default
from whichside.modelling.robustness import (
    CONDITIONS,
    INTERACTION,
    Doubt,
    Question,
    probe_robustness,
)
from whichside.parallel import Workers
from whichside.report.robustness import DOUBTFUL, robustness_section

ABOVE_CHANCE = Question("chance", "CL")


def gaze(on, off, empty=0):
    values = [1.0] * on + [0.0] * off + [np.nan] * empty
    people = [f"p{at}" for at in range(len(values))]
    return pd.DataFrame(
        {"participant": people, "task": "CL", "measure": "gaze", "on_target": values}
    )


def probe(table, doubt, term=INTERACTION, name="doubt"):
    fits = {term: fit_default}
    return probe_robustness(table, fits, {name: doubt}, seed=1, workers=Workers(jobs=1))


# Exact two-sided p: 15 of 20 gives .041, 15 of 21 gives .078, 18 of 21 gives .001.
@pytest.mark.parametrize(("on", "holds"), [(15, False), (18, True)])
def test_one_unsettled_trial_overturns_only_a_narrow_result(on, holds):
    table = gaze(on, 20 - on, empty=1)
    result = probe(table, Doubt(table["on_target"].isna().to_numpy()))
    assert result.reported[ABOVE_CHANCE].sign == 1
    assert result.holds("doubt", ABOVE_CHANCE) is holds


# From 18 of 20, three errors leave 15 (p = .041) and four leave 14 (p = .115).
@pytest.mark.parametrize(("share", "holds"), [(0, True), (0.15, True), (0.151, False)])
def test_errors_all_fall_one_way_and_are_rounded_up(share, holds):
    result = probe(gaze(18, 2), Doubt(np.ones(20, dtype=bool), share))
    assert result.holds("doubt", ABOVE_CHANCE) is holds


def test_a_null_result_can_be_overturned_too():
    table = gaze(14, 6, empty=3)  # 17 of 23 gives p = .035
    result = probe(table, Doubt(table["on_target"].isna().to_numpy()))
    assert result.reported[ABOVE_CHANCE].sign == 0
    assert result.holds("doubt", ABOVE_CHANCE) is False


def study(gaze_hits, choice_hits, n=40):
    """Each cell's hits fall to other participants, so that they do not differ."""
    rng = np.random.default_rng(1)
    rows = [
        (f"p{at}", task, measure, float(rank < hits))
        for measure, by_task in (("gaze", gaze_hits), ("choice", choice_hits))
        for task, hits in by_task.items()
        for at, rank in enumerate(rng.permutation(n))
    ]
    return pd.DataFrame(rows, columns=["participant", "task", "measure", "on_target"])


def test_a_push_stops_where_the_effect_vanishes():
    # Pushed all the way, gaze would differ from choice as clearly as before, but in reverse.
    table = study({"A": 4, "B": 36}, {"A": 22, "B": 18})
    result = probe(table, Doubt((table["measure"] == "gaze").to_numpy(), 0.85))
    for question in (Question("interaction"), Question("systems")):
        assert result.reported[question].sign == 1
        assert result.holds("doubt", question) is False
    assert result.pushed["doubt"][Question("interaction")][0].p > 0.5


def test_an_interaction_is_probed_when_gaze_is_below_choice_in_every_task():
    # Moving both tasks the same way leaves it; moving them against each other removes it.
    table = study({"A": 40, "B": 88}, {"A": 112, "B": 112}, n=160)
    result = probe(table, Doubt((table["measure"] == "gaze").to_numpy(), 0.08))
    assert result.reported[Question("interaction")].sign == 1
    assert result.holds("doubt", Question("interaction")) is False


def test_the_alternative_falls_when_true_belief_is_pushed_towards_the_others():
    table = study({"TB": 36, "FB": 8, "IG": 9}, {})
    result = probe(table, Doubt(np.ones(len(table), dtype=bool), 0.25))
    question = Question("hypothesis")
    assert result.reported[question].sign == -1
    assert [answer.sign for answer in result.pushed["doubt"][question]] == [0, -1]


@pytest.mark.parametrize(("share", "holds"), [(0.02, True), (0.15, False)])
def test_a_difference_between_conditions_is_pushed_towards_none(share, holds):
    table = study({"A": 32, "B": 16}, {})
    result = probe(table, Doubt(np.ones(len(table), dtype=bool), share), CONDITIONS)
    assert result.reported[Question("conditions")].sign == 1
    assert result.holds("doubt", Question("conditions")) is holds


def test_undecided_tests_are_not_counted_as_conclusions_that_hold():
    table = pd.concat([gaze(18, 2, empty=1), gaze(10, 10).assign(task="FB")])
    doubt = Doubt(table["on_target"].isna().to_numpy())
    result = probe(table, doubt, CONDITIONS, DOUBTFUL)
    finding = robustness_section(result, {DOUBTFUL: doubt}, {}).blocks[0]
    assert [answer.sign for answer in result.reported.values()].count(0) == 1
    assert finding.startswith("Of 2 reliable results on first looks, 2 remained so")


def test_a_test_that_could_not_be_significant_is_not_probed():
    assert not probe(gaze(5, 0), Doubt(np.ones(5, dtype=bool), 0.2), CONDITIONS).reported
