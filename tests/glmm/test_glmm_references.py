"""The commands against the reference numbers of lme4 1.1-31, lmerTest, emmeans and JAGS."""

import json

import numpy as np
import pandas as pd
import pytest

from whichside.modelling import fit_glmm

FINITE = [
    *("cbpp_agq9", "cbpp_laplace", "contraception_probit", "contraception_slopes"),
    *("paper_factors", "paper_maximal", "paper_parsimonious", "sim_crossed_slopes_10k"),
    *("sim_double_bar", "sim_missing", "sim_nested", "sim_singular", "toenail_agq25"),
    *("toenail_laplace", "verbagg_crossed", "gaze_following_weights", "gaze_following_chance"),
    *("gaze_following_first_look", "gaze_following_intercept"),
]


LINEAR = [
    *("dyestuff2_singular", "gaze_following_latency", "gaze_following_log_latency", "oats_nested"),
    *("penicillin_crossed", "sim_crossed_slopes_10k", "sim_double_bar", "sleepstudy_slopes"),
    "word_recognition_singular",
]


def coding_options(reference):
    for column, factor in reference["contrasts"].items():
        yield from ("--baseline", f"{column}={factor['levels'][0]}")
        yield from ("--contrasts", factor["coding"].removeprefix("contr."))


@pytest.fixture
def case(shared, whichside):
    def run(name):
        path = shared / "stats" / "reference" / "glmer" / f"{name}.csv"
        reference = json.loads(path.with_suffix(".json").read_text())
        options = ["--json", "--link", reference["link"], "--agq", reference["nAGQ"]]
        options += ["--weights", reference["weights"]] if "weights" in reference else []
        options += coding_options(reference)
        return whichside("stats", "glmm", path, reference["formula"], *options).json, reference

    return run


def assert_fixed_effects_match(result, reference):
    ours = {row["term"]: row for row in result["fixed"]}
    for row in reference["fixed"]:
        assert ours[row["term"]]["estimate"] == pytest.approx(row["estimate"], abs=1e-4)
        for key in ("se", "se_given_theta"):
            assert ours[row["term"]][key] == pytest.approx(row[key], rel=0.003)
        assert ours[row["term"]]["p"] == pytest.approx(row["p"], abs=0.001)


def covariance(term):
    return np.outer(term["sd"], term["sd"]) * np.array(term["corr"], float)


@pytest.mark.parametrize("name", FINITE)
def test_every_number_matches_lme4(case, name):
    result, reference = case(name)
    assert result["converged"]
    assert_fixed_effects_match(result, reference)
    assert len(result["fixed"]) == len(reference["fixed"])
    assert result["logLik"] == pytest.approx(reference["logLik"], abs=1e-5)
    assert result["logLik_full"] == pytest.approx(
        reference.get("logLik_full", reference["logLik"]), abs=1e-5
    )
    for key in ("AIC", "BIC", "fitted_first_10"):
        assert result[key] == pytest.approx(reference[key], abs=1e-4)
    for key in ("formula", "df", "n_obs", "n_rows", "n_groups", "singular"):
        assert result[key] == reference[key]
    for ours, theirs in zip(result["random"], reference["random"], strict=True):
        assert (ours["group"], ours["terms"]) == (theirs["group"], theirs["terms"])
        assert covariance(ours) == pytest.approx(covariance(theirs), abs=1e-3)
    for group, modes in reference["conditional_modes"].items():
        for ours, theirs in zip(result["conditional_modes"][group], modes, strict=False):
            assert ours == pytest.approx(theirs, abs=1e-3)


@pytest.mark.parametrize("ml", [False, True])
@pytest.mark.parametrize("name", LINEAR)
def test_every_number_matches_lmertest(shared, whichside, name, ml):
    path = shared / "stats" / "reference" / "lmer" / f"{name}.csv"
    reference = json.loads(path.with_suffix(".json").read_text())
    options = [*coding_options(reference), "--json", *["--ml"] * ml]
    result = whichside("stats", "lmm", path, reference["formula"], *options).json
    reference = reference["ml"] if ml else reference
    for key in ("REML", "df", "singular", "n_obs", "n_groups"):
        assert result[key] == reference[key]
    assert result["logLik"] == pytest.approx(reference["logLik"], abs=1e-5)
    for key in ("sigma", "AIC", "BIC", "fitted_first_10"):
        assert result[key] == pytest.approx(reference[key], rel=1e-5)
    for table in ("fixed", "type3", "means", "pairwise"):
        for ours, theirs in zip(result[table], reference[table], strict=True):
            for key, value in theirs.items():
                is_number = isinstance(value, int | float)
                assert ours[key] == (
                    pytest.approx(value, rel=5e-4, abs=1e-5) if is_number else value
                )
    for ours, theirs in zip(result["random"], reference["random"], strict=True):
        assert (ours["group"], ours["terms"]) == (theirs["group"], theirs["terms"])
        if (name, ours["group"]) != ("word_recognition_singular", "item"):  # not identified
            assert ours["sd"] == pytest.approx(theirs["sd"], abs=1e-4 * reference["sigma"])


@pytest.mark.parametrize("name", ["gaze_following_first_trial", "gaze_following_all_trials"])
def test_bayes_factors_match_bridge_sampling_under_both_priors(shared, whichside, name):
    path = shared / "stats" / "reference" / "bayes_factors" / f"{name}.csv"
    reference = json.loads(path.with_suffix(".json").read_text())
    stated, wide = (reference["results"][prior]["tests"] for prior in ("mb2", "mb2_wide"))
    options = [word for test in stated for word in ("--bayes-factor", test["term"])]
    options += ["--prior-sd", 2, "--random-prior-sd", 0.1, "--json"]
    found = whichside("stats", "glmm", path, reference["formula"], *options).json["bayes_factors"]
    for ours, first, second in zip(found, stated, wide, strict=True):
        assert (ours["term"], ours["mcse"] < 0.03) == (first["term"], True)
        assert ours["log_bf10"] == pytest.approx(first["log_bf10"], abs=0.1)
        assert ours["wider"]["log_bf10"] == pytest.approx(second["log_bf10"], abs=0.1)


def test_a_unanimous_cell_is_named_and_the_rest_is_the_limiting_fit(case):
    result, reference = case("sim_separation")
    assert_fixed_effects_match(result, reference["limit_fit"])
    assert [result["fixed"][2][key] for key in ("term", "estimate", "p")] == ["condc", None, None]
    assert "all 100 responses with cond = c are 1" in result["messages"][0]
    assert result["AIC"] == pytest.approx(reference["AIC"], abs=1e-4)


def test_complete_separation_gives_no_number(case):
    result, _ = case("sim_separation_complete")
    assert "Complete separation" in result["messages"][0]
    assert not result["converged"]
    assert {row[key] for row in result["fixed"] for key in ("estimate", "se", "p")} == {None}


def test_the_papers_models_compare_as_in_lme4(whichside, samples):
    result = whichside(
        "stats", "glmm", samples / "belief_tracking_reconstructed.csv", "--json"
    ).json
    rows = result["anova"]
    assert [row["npar"] for row in rows] == [8, 11, 23]
    assert [row["AIC"] for row in rows] == pytest.approx(
        [411.42191, 399.73714, 410.09619], abs=1e-4
    )
    assert [row["p"] for row in rows[1:]] == pytest.approx([0.00051085, 0.324222], rel=1e-4)
    p = {row["term"]: row["p"] for row in result["fixed"]}
    published = {"taskTB": 0.686, "taskFB": 1.33e-9, "measurechoice": 0.0195}
    assert {term: p[term] for term in published} == pytest.approx(published, rel=0.005)
    assert "not the authors' data" in result["notice"]


def test_python_gives_the_same_keys_from_a_plain_frame(samples):
    data = pd.read_csv(samples / "belief_tracking_reconstructed.csv")
    fit = fit_glmm("on_target ~ task * measure + (1 + measure | participant)", data)
    assert fit.logLik == fit["logLik"] == pytest.approx(-188.8685688, abs=1e-5)
    assert fit["fixed"][1]["term"] == fit.fixed[1].term == "taskFB"
    assert fit.to_dict()["random"][0]["terms"] == ["(Intercept)", "measuregaze"]
    assert (fit.n_obs, fit.n_dropped, fit.singular) == (349, 11, True)
    assert "measuregaze" in repr(fit)
