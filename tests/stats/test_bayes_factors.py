"""Bayes factors for a proportion and a mean, against BayesFactor and plain integration."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, special, stats

from whichside.modelling.bayes_factors import of_mean, of_proportion


def test_every_reference_matches(shared):
    cases = json.loads((shared / "stats/reference/bayes_factors/simple.json").read_text())
    found = [of_mean(case["t"], case["n1"], case["n2"]) for case in cases["ttest"]]
    found += [of_proportion(case["on_target"], case["n"]) for case in cases["proportion"]]
    for ours, case in zip(found, cases["ttest"] + cases["proportion"], strict=True):
        key = "log_bf10" + "_greater" * (case["alternative"] == "greater")
        key += "_wide" * (case["rscale"] == 1)
        assert getattr(ours, key) == pytest.approx(case["log_bf10"], abs=1e-5)


@given(st.integers(1, 100_000), st.floats(0, 1))
def test_a_proportions_factor_is_the_likelihood_averaged_over_the_prior(n, rate):
    ones, log_odds = round(n * rate), np.linspace(-40, 40, 100_001)
    log_ratio = ones * special.log_expit(log_odds) + (n - ones) * special.log_expit(-log_odds)
    terms = log_ratio + n * np.log(2) + stats.logistic.logpdf(log_odds, scale=0.5)
    expected = special.logsumexp(terms, b=log_odds[1] - log_odds[0])
    assert of_proportion(ones, n).log_bf10 == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(("t", "n"), [(0.0, 2), (-2.5, 12), (1.0, 100), (4.0, 30)])
def test_a_means_factor_is_the_noncentral_t_averaged_over_the_prior(t, n):
    def weighted(effect):
        return stats.nct.pdf(t, n - 1, effect * n**0.5) * stats.cauchy.pdf(effect, scale=0.5**0.5)

    reach = (abs(t) + 6) / n**0.5
    below, above = (integrate.quad(weighted, *ends)[0] for ends in ((-reach, 0), (0, reach)))
    found, null = of_mean(t, n), stats.t.pdf(t, n - 1)
    assert found.log_bf10 == pytest.approx(np.log((below + above) / null), abs=1e-5)
    assert found.log_bf10_greater == pytest.approx(np.log(2 * above / null), abs=1e-5)
