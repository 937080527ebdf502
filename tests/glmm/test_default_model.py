"""The model that is chosen without a formula, and its tests by participant."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest
from glmm.glmm_data import long_sessions, repeated, saved, words
from scipy import stats

from benchmarks.calibration import Truth, glmm, lmm, tally
from whichside.errors import InputError, ModelError
from whichside.modelling.glmm import fit_glmm
from whichside.modelling.glmm.default import fit_default
from whichside.modelling.glmm.effects import effects_of
from whichside.modelling.glmm.inference import participants

CELLS = "(1 | participant:task) + (1 | participant:measure) + (1 | participant:task:measure)"


def in_groups(data):
    """Each participant keeps one task; a third of them the first."""
    first = data["participant"].factorize()[0] % 3 == 0
    return data[(data["task"] == "TB") == first]


@pytest.mark.parametrize(
    ("data", "outcome", "expected"),
    [
        (repeated(), "on_target", f"task * measure + (1 | participant) + {CELLS}"),
        (repeated(trials=1), "on_target", "task * measure + (1 | participant)"),
        (repeated(trials=1), "ms", f"task * measure + (1 | participant) + {CELLS[:50]}"),
        (
            in_groups(repeated()),
            "ms",
            "task * measure + (1 | participant) + (1 | participant:measure)",
        ),
        (in_groups(repeated(trials=1)).query("measure == 'gaze'"), "ms", "task"),
        (
            repeated().drop(columns=["task", "measure", "trial"]),
            "on_target",
            "1 + (1 | participant)",
        ),
    ],
)
def test_random_effects_follow_the_design(data, outcome, expected):
    assert fit_default(data, outcome).formula == f"{outcome} ~ {expected}"


def test_a_balanced_design_gives_the_paired_t_test():
    data = repeated(1, people=12, effect=0.5).query("measure == 'gaze'")
    means = data.pivot_table("ms", "participant", "task")
    paired, (test,) = stats.ttest_rel(means["FB"], means["TB"]), fit_default(data, "ms").type3
    assert (test.F, test.df2, test.p) == pytest.approx(
        (paired.statistic**2, 11, paired.pvalue), rel=1e-4
    )


@pytest.mark.parametrize(
    ("module", "truth"),
    [(glmm, Truth(12, 16, 0.5, 0.8)), (lmm, Truth(12, 8, 0.5, 0.8, unequal_groups=True))],
)
def test_a_slice_of_the_calibration_keeps_its_word(module, truth):
    tallies = tally(module.judge, [truth], 80)
    for kind, low, high in (("false finding", 0, 0.07), ("coverage", 0.9, 1)):
        assert low <= np.mean([each.share for each in tallies if each.kind == kind]) <= high


def test_the_papers_model_finds_an_interaction_that_the_default_knows_for_noise():
    data = repeated(20)
    assert fit_default(data, preset="paper").headline["task:measure"] < 0.01
    fit = fit_default(data)
    assert fit.headline["task:measure"] == fit["anova"][1]["p"] > 0.05
    assert fit["fixed"][3]["p"] == pytest.approx(fit.headline["task:measure"])


@pytest.mark.parametrize(
    "args", [("glmm",), ("glmm", "--preset", "paper"), ("lmm", "--outcome", "ms")]
)
def test_the_printed_formula_refits_the_same_model_when_tasks_are_numbers(
    whichside, tmp_path, args
):
    path = saved(repeated(people=12, tasks=(1, 2, 3, 4), trials=3, effect=1), tmp_path)
    default = whichside("stats", args[0], path, *args[1:], "--json").json
    bare = whichside("stats", args[0], path, default["formula"], "--json").json
    assert (bare["df"], bare["logLik"]) == (default["df"], pytest.approx(default["logLik"]))
    printed = re.search(
        "To refit: whichside (.*)", whichside("stats", args[0], path, *args[1:]).stdout
    )
    again = whichside(*[path if w == "DATA" else w for w in shlex.split(printed[1])], "--json").json
    for table in ("fixed", "type3", "pairwise"):
        assert [row["p"] for row in again[table]] == pytest.approx(
            [row["p"] for row in default[table]]
        )


def test_a_unanimous_cell_still_gets_a_test_and_an_interval():
    data = repeated(people=14, trials=4)
    fit = fit_default(data.assign(on_target=data["on_target"].mask(data["task"] == "FB", 1)))
    assert fit.headline["task"] < 0.01
    assert 0.7 < fit.rates[-1].low < fit.rates[-1].rate == fit.rates[-1].high == 1
    assert "no test" not in " ".join(fit.messages)


@pytest.mark.parametrize(("people", "hopeless"), [(4, True), (9, False)])
def test_a_test_that_could_not_have_been_significant_says_so(whichside, tmp_path, people, hopeless):
    data = repeated(people=people, trials=1).query("measure == 'gaze'")
    text = words(whichside("stats", "glmm", saved(data, tmp_path)).stdout)
    assert ("no result could have been significant" in text) == hopeless
    assert ("no reliable effect of task" in text) != hopeless
    extreme = fit_default(data.assign(on_target=(data["task"] == "FB") * 1))
    assert (extreme.headline["task"] >= 0.05) == hopeless


@pytest.mark.parametrize(
    ("people", "trials", "verdict"), [(5, 100, "reliably above"), (3, 1, "no result could")]
)
def test_a_few_peoples_rate_is_tested_if_it_can_be(whichside, tmp_path, people, trials, verdict):
    rows = np.arange(people * trials)
    data = pd.DataFrame({"participant": rows // trials, "on_target": (rows % 20 < 19) * 1})
    assert verdict in words(whichside("stats", "glmm", saved(data, tmp_path)).stdout)


def test_a_group_of_one_gets_no_test():
    data = repeated(people=8).query("(participant == 'P0') == (task == 'TB')")
    assert np.isnan(fit_default(data, "ms").headline["task"])


def test_a_factor_with_one_participant_in_each_level_is_refused():
    data = repeated(people=8, trials=3)
    with pytest.raises(ModelError, match="Each level of age has just one participant"):
        fit_default(data.assign(age=data["participant"].factorize()[0] + 20), "ms", ["age"])


def test_letter_case_makes_no_second_condition_of_a_measurement():
    data = repeated(people=8, trials=3)
    typed = data.assign(
        task=data["task"].mask(data["participant"] < "P3", data["task"].str.lower())
    )
    assert fit_default(typed, "ms").headline == pytest.approx(fit_default(data, "ms").headline)


def test_a_measurement_that_is_in_the_table_twice_is_refused():
    data = repeated(people=8, trials=3)
    with pytest.raises(InputError, match="Remove row 96 and 97"):
        fit_default(pd.concat([data, data[:2]], ignore_index=True), "ms")


def test_percentages_are_not_tested_against_one_half(whichside, tmp_path):
    data = repeated(people=8, trials=3)
    path = saved(data.assign(prop_target=data["ms"] / 12), tmp_path)
    assert "divide them by 100" in words(whichside("stats", "lmm", path).stderr)
    assert "Chance is 50" in words(whichside("stats", "lmm", path, "--chance", 50).stdout)


def test_random_effects_that_run_away_give_way_to_a_simpler_model():
    data = repeated(people=24, trials=2).query("measure == 'gaze'")
    fit = fit_default(data.assign(on_target=data["participant"].factorize()[0] % 2))
    assert (fit.formula, fit.headline["task"]) == ("on_target ~ task", pytest.approx(1))
    assert "did not converge to a sound fit" in fit.messages[0]
    assert fit.rates[0].low < 0.32


def test_a_formula_without_the_slopes_that_its_design_calls_for_is_told_so(whichside, tmp_path):
    path = saved(repeated(people=12), tmp_path)
    for bars, told in (("(1 | participant)", True), ("(task | participant)", False)):
        text = words(whichside("stats", "glmm", path, f"on_target ~ task + {bars}").stdout)
        assert ("does not let that effect vary" in text) == told
        assert "--small-sample corrects them" in text


def test_another_labs_columns_are_read_as_they_are_saved(whichside, tmp_path):
    data = repeated(people=12, trials=4).query("measure == 'gaze'")
    theirs = pd.concat([data.assign(lab="A"), data.assign(lab="B", on_target=1)]).drop(
        columns="measure"
    )
    theirs = theirs.rename(columns={"participant": "Child"}).replace({"task": {"FB": "f"}})
    options = [
        "--column",
        "Child=participant",
        "--value",
        "task:f=FB",
        "--where",
        "lab=A",
        "--json",
    ]
    result = whichside("stats", "glmm", saved(theirs, tmp_path), *options).json
    assert result["logLik"] == pytest.approx(fit_default(data).logLik)
    assert result["fixed"][1]["term"] == "taskFB"


def test_single_trials_leave_room_for_a_typical_rate_that_they_cannot_show():
    data = pd.DataFrame({"participant": range(12), "on_target": [0] * 2 + [1] * 10})
    (rate,) = fit_default(data).rates  # a common sample, if people vary around .97
    assert rate.participant_high < 0.96 < 0.97 < rate.high


@pytest.mark.parametrize("link", ["logit", "probit"])
def test_participants_scores_are_those_of_the_likelihood_that_was_maximised(link):
    """Without the slope of Laplace's determinant, they would not sum to zero."""
    formula = "on_target ~ task + (1 | participant) + (1 | participant:task)"
    fit = fit_glmm(formula, repeated(), link=link, small_sample=True)
    scores, _ = participants._by_participant(fit.design, fit.family, fit.estimate)
    assert np.abs(scores).mean() > 0.1
    assert scores.sum(axis=0) == pytest.approx(0, abs=1e-3)


def test_a_factor_between_participants_has_no_more_df_than_participants():
    group = np.repeat(list("ABCD"), 10)
    ms = np.tile(np.linspace(-1, 1, 10), 4) + np.repeat([0, 0.2, 0.4, 0.9], 10)
    (test,) = fit_default(
        pd.DataFrame({"participant": range(40), "task": group, "ms": ms}), "ms"
    ).type3
    assert (test.df1, test.df2) == pytest.approx((3, 39))
    assert test.p == pytest.approx(stats.f_oneway(*ms.reshape(4, 10)).pvalue, abs=0.015)


def test_the_rate_that_is_told_weighs_participants_alike(whichside, tmp_path):
    path = saved(long_sessions(), tmp_path)
    (rate,) = whichside("stats", "glmm", path, "--json").json["rates"]
    assert (rate["observed"], rate["participant_mean"]) == pytest.approx((183 / 264, 0.33125))
    text = words(whichside("stats", "glmm", path).stdout)
    assert "Averaged over participants, the rate on target was .33" in text


def test_advice_names_no_option_that_the_formula_would_refuse():
    data = repeated(people=12, trials=6)
    nested, crossed = (
        " ".join(fit_glmm(f"on_target ~ task + (1 | participant){more}", data).advice)
        for more in ("", " + (1 | trial)")
    )
    assert "--small-sample" in nested
    assert "too readily" in crossed and "--small-sample" not in crossed


def test_a_word_among_a_covariates_few_numbers_is_named():
    data = repeated(people=12, trials=2)
    data["age"] = (3 + data["participant"].factorize()[0] % 3).astype(str)
    data.loc[data["participant"] == data["participant"].iloc[0], "age"] = "4 and a half"
    slipped, meant = (
        " ".join(fit_glmm(f"on_target ~ {age} + (1 | participant)", data).advice)
        for age in ("age", "factor(age)")
    )
    assert "age has '4 and a half' among its numbers, so it was fitted as a factor" in slipped
    assert "among its numbers" not in meant


def test_effects_are_found_where_the_first_manual_put_them():
    data = long_sessions()
    (rate,) = effects_of(fit_glmm("on_target ~ 1", data)).rates
    assert rate.rate == pytest.approx(183 / 264)
