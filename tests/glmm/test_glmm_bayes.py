"""`stats glmm --bayes`. One sampled model has every feature, since compiling is slow."""

import numpy as np
import pytest
from glmm.glmm_data import repeated, saved, simulated

from whichside.modelling import fit_glmm, fit_lmm
from whichside.modelling.glmm.bayes import Checks


def test_the_posterior_agrees_with_maximum_likelihood_and_survives_separation(whichside, tmp_path):
    data = simulated(6, groups=50, items=45, sd=1.0, slope_sd=1.0, correlation=-0.7)
    data = data.assign(x=100 * np.sign(data["x"]), y=data["y"].mask(data["f"] == "c", 1))
    counts = data.groupby(["g", "x", "f"], as_index=False).agg(k=("y", "sum"), n=("y", "size"))
    counts = counts.rename(columns={"x": "__import__('os')"}).assign(o=0.5)
    x = "`__import__('os')`"
    formula = f"cbind(k, n - k) ~ {x} + f + offset(o) + ({x} | g)"
    result = whichside(
        "stats", "glmm", saved(counts, tmp_path), formula, "--bayes", "--json", "--jobs", 1
    ).json
    likeliest = fit_glmm(formula, counts)

    assert result["converged"]
    for ours, theirs in zip(result["fixed"][:3], likeliest.fixed, strict=False):
        assert ours["term"] == theirs.term
        assert ours["estimate"] == pytest.approx(theirs.estimate, abs=0.5 * theirs.se)
        assert ours["se"] == pytest.approx(theirs.se, rel=0.2)
    assert result["random"][0]["sd"] == pytest.approx(likeliest.random[0].sd, rel=0.15)
    assert result["random"][0]["corr"][0][1] == pytest.approx(
        likeliest.random[0].corr[0][1], abs=0.2
    )
    assert result["random"][0]["corr"][0][1] < -0.4
    assert 3 < result["fixed"][3]["low"] < result["fixed"][3]["high"] < 15
    assert "its size comes from the prior" in result["messages"][0]


@pytest.mark.parametrize(
    ("figures", "problem"),
    [
        ((1.02, 900, 0), "R-hat"),
        ((np.nan, 900, 0), "R-hat"),
        ((1, 90, 0), "90"),
        ((1, 900, 1), "1 div"),
    ],
)
def test_each_failed_check_is_named(figures, problem):
    (named,) = Checks(1000, *figures).problems
    assert problem in named


def test_a_linear_posterior_agrees_with_reml_in_the_responses_own_units(whichside, tmp_path):
    data, formula = repeated(trials=2, effect=1), "ms ~ task + (1 | participant:task)"
    options = ["--bayes", "--draws", 1000, "--json", "--jobs", 1]
    result, reml = (
        whichside("stats", "lmm", saved(data, tmp_path), formula, *options).json,
        fit_lmm(formula, data),
    )
    assert result["converged"]
    assert result["sigma"] == pytest.approx(reml.sigma, rel=0.05)
    for ours, theirs in zip(result["means"], reml.means, strict=True):
        assert ours["estimate"] == pytest.approx(theirs.estimate, abs=0.2 * theirs.se)
        assert ours["se"] == pytest.approx(theirs.se, rel=0.15)
