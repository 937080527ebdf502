"""Bayes factors against plain integration."""

import numpy as np
import pytest
from glmm.glmm_data import saved, simulated, words
from scipy import special, stats

from whichside.api.models import fit_glmm

DATA = simulated(2, groups=10, items=8)


def test_a_factor_for_chance_is_the_ratio_of_two_integrals():
    counts = DATA.groupby("g")["y"].sum().to_numpy()
    mean, sd, u = np.ix_(np.linspace(-4, 4, 81), np.arange(0.025, 4, 0.05), np.linspace(-6, 6, 61))
    rate, density = special.expit(mean + sd * u), stats.norm.pdf(u)
    likelihood = np.prod([(rate**k * (1 - rate) ** (8 - k) * density).sum(2) for k in counts], 0)
    (found,) = fit_glmm("y ~ 1 + (1 | g)", DATA, bayes_factor="intercept", prior_sd=1).bayes_factors
    assert (found.wider.prior_sd, found.wider.random_prior_sd) == (1.5, 2)
    for own in (found, found.wider):
        by_mean = likelihood @ stats.norm.pdf(sd.ravel(), 0, own.random_prior_sd)
        expected = by_mean @ stats.norm.pdf(mean.ravel(), 0, own.prior_sd) * 0.1 / by_mean[40]
        assert own.log_bf10 == pytest.approx(np.log(expected), abs=0.04)


def test_a_unanimous_table_with_no_random_effects_has_a_finite_factor():
    (found,) = fit_glmm("y ~ 1", DATA[:9].assign(y=1), bayes_factor="(Intercept)").bayes_factors
    expected = stats.norm(0, 2).expect(lambda eta: (2 * special.expit(eta)) ** 9)
    assert found.log_bf10 == pytest.approx(np.log(expected), abs=0.06)


def test_many_covariances_give_the_same_factor_with_any_seed():
    data, formula = simulated(3, groups=16, slope_sd=0.6), "y ~ x + f + (x + h | g) + (1 | item)"
    a, b = (fit_glmm(formula, data, bayes_factor="f", seed=s).bayes_factors[0] for s in (1, 2))
    assert a.log_bf10 == pytest.approx(b.log_bf10, abs=0.1)
    assert max(a.mcse, a.wider.mcse) < 0.04


def test_the_command_shows_both_priors_and_explains_a_wrong_term(whichside, tmp_path):
    args = ["stats", "glmm", saved(DATA, tmp_path), "y ~ x + (1 | g)", "--bayes-factor"]
    assert "under a wider prior" in words(whichside(*args, "x").stdout)
    assert "Its coefficients are: (Intercept), x" in whichside(*args, "z").stderr
