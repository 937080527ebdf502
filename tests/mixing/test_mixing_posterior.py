"""The posterior, against answers worked out by brute force."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, log_expit, logsumexp, roots_hermitenorm, softmax

from benchmarks.mixing_studies import ALPHA, CELLS, study
from whichside.modelling import fit_glmm, fit_mixing
from whichside.modelling.glmm.heldout import held_out_log_likelihood
from whichside.modelling.mixing import MixingAnalysis, compare_mixing, kernel
from whichside.modelling.mixing.counts import count_responses
from whichside.modelling.mixing.density import density_of
from whichside.modelling.mixing.models import Model
from whichside.modelling.mixing.peaks import Peaks
from whichside.modelling.mixing.quadrature import Rule
from whichside.modelling.mixing.sampling import sample as sample_chains
from whichside.report.mixing.results import mixing_section
from whichside.report.plain import as_text


def table(hits, trials):
    """Responses in gaze:TB and gaze:FB, from counts by participant and cell."""
    rows = [
        (f"P{i:03d}", task, "gaze", int(trial < hits[i][j]))
        for i in range(len(hits))
        for j, task in enumerate(["TB", "FB"][: len(hits[i])])
        for trial in range(trials)
    ]
    return pd.DataFrame(rows, columns=["participant", "task", "measure", "on_target"])


@pytest.mark.parametrize("hierarchical", [False, True])
@pytest.mark.parametrize("model", [1, 2, 3, 4])
def test_posterior_matches_weighted_draws_from_the_prior(model, hierarchical):
    hits, trials, n = np.array([[2, 0], [1, 1], [2, 1], [0, 0]]), 2, 300_000
    data = table(hits, trials)
    data.loc[len(data)] = ["P000", "FB", "gaze", np.nan]
    rng = np.random.default_rng(1)
    alpha = rng.normal(0, 2.5, (n, 1, 2))
    beta = rng.random((n, 4 if model in (3, 4) else 1, 1))
    sd = rng.gamma(3, 1 / 5, (n, 1, 1)) ** -0.5 if hierarchical else np.ones((n, 1, 1))
    theta = sd * rng.normal(size=(n, 4 if model in (2, 4) else 1, 1))
    eta = beta * alpha + (1 - beta) * theta
    each = (hits * eta + trials * log_expit(-eta)).sum(axis=2)
    joint = each.sum(axis=1)
    weight = softmax(joint)

    fit = fit_mixing(data, model, alpha_sd=2.5, precision_prior=(3, 5) if hierarchical else None)

    assert fit.converged
    expected = {
        "alpha": (fit.by_cell("alpha").iloc[1], alpha[:, 0, 1]),
        "beta": (fit.by_participant("beta").iloc[0], beta[:, 0, 0]),
        "theta": (fit.by_participant("theta").iloc[-1], theta[:, -1, 0]),
    }
    if hierarchical:
        expected["theta_sd"] = (fit.parameters.loc["theta_sd"], sd[:, 0, 0])
    for name, (row, draws) in expected.items():
        mean = weight @ draws
        spread = np.sqrt(weight @ (draws - mean) ** 2)
        assert row["mean"] == pytest.approx(mean, abs=0.1 * spread), name
        assert row["sd"] == pytest.approx(spread, rel=0.15), name
        assert weight @ (draws < row["q25"]) == pytest.approx(0.25, abs=0.04), name
    assert fit.predictions["p_on_target"][0] == pytest.approx(
        weight @ expit(eta[:, 0, 1]), abs=0.02
    )
    held_out = logsumexp(joint) - logsumexp(joint[:, None] - each, axis=0)
    assert fit.elpd.to_numpy() == pytest.approx(held_out, abs=0.2)
    assert fit.mean_deviance == pytest.approx(-2 * weight @ joint, abs=0.3)


def test_the_default_prior_reaches_a_unanimous_cell():
    hits = np.zeros((24, 1), int)
    alpha, theta = np.meshgrid(np.sinh(np.linspace(-7, 7, 281)), np.linspace(-5, 5, 41))
    edges = np.linspace(0, 1, 301) ** 3
    beta = (edges[1:] + edges[:-1]) / 2
    rate = expit(alpha[..., None] * beta + theta[..., None] * (1 - beta)) @ np.diff(edges)
    prior = np.exp(-((alpha / 100) ** 2 + theta**2) / 2) / (1 + (alpha / 4) ** 2)
    weights = prior * np.hypot(1, alpha) * (1 - rate) ** 24  # the middle term is the grid's step

    fit = fit_mixing(table(hits, 1), 3)

    found = fit.by_cell("population_rate").iloc[0]
    assert fit.converged
    assert weights[rate < found["q50"]].sum() / weights.sum() == pytest.approx(0.5, abs=0.04)
    assert found["q2.5"] < 0.01 < found["mean"] < 0.06
    assert fit_mixing(table(hits, 1), 3, alpha_sd=2.5).missed_cells == ("gaze:TB",)


def test_two_separate_modes_get_their_right_shares():
    # With one cell, alpha and theta can change places. Only their priors tell them apart.
    rng = np.random.default_rng(2)
    weight = rng.random(90)
    hits, trials = rng.binomial(8, expit(2.5 * weight - (1 - weight)))[:, None], 8
    alpha, theta = np.meshgrid(*[np.linspace(-5, 6, 111)] * 2)
    beta = (np.arange(100) + 0.5) / 100
    eta = alpha[..., None] * beta + theta[..., None] * (1 - beta)
    log_posterior = -((alpha / 2.5) ** 2 + theta**2) / 2
    for count, size in enumerate(np.bincount(hits[:, 0])):
        log_posterior += size * logsumexp(count * eta + trials * log_expit(-eta), axis=-1)
    mass = softmax(log_posterior)
    assert mass[np.abs(theta - alpha) < 0.5].sum() < 1e-4  # no chain would cross unaided

    fit = fit_mixing(table(hits, trials), 3, alpha_sd=2.5)

    assert fit.converged
    swapped = (fit.draws["theta"] > fit.draws["alpha"][..., 0]).mean()
    assert 0.03 < swapped < 0.97
    assert swapped == pytest.approx(mass[theta > alpha].sum(), abs=0.04)
    assert fit.chains.lesser_peak == pytest.approx(min(swapped, 1 - swapped), abs=0.01)
    # The posterior means lie in the valley, where DIC's penalty turns into a reward.
    assert fit.p_dic < 0
    fits = [fit, fit_mixing(table(hits, trials), 1, alpha_sd=2.5)]
    assert list(compare_mixing(fits, "dic").unranked) == ["Model 3"]
    assert compare_mixing(fits).preferred == "Model 3"
    analysis = MixingAnalysis(fits, "looic", {}, {}, fit, None, [], None)
    assert "Model 3 explains these data in two ways" in as_text(mixing_section(analysis))


def test_model_2_near_chance_has_a_peak_at_each_end_of_its_weight():
    data = study(np.random.default_rng(5), 30, np.zeros(8), beta=1.0, trials=4)
    counts = count_responses(data)
    # Given beta, each alpha is drawn from its prior times a rough likelihood, and then reweighed.
    rng, (z, z_weights) = np.random.default_rng(0), roots_hermitenorm(21)
    observed = np.log(counts.hits.sum(axis=0) / counts.misses.sum(axis=0))[:, None]
    alpha, beta, log_mass = np.sinh(np.linspace(-6.5, 6.5, 601)), expit(np.linspace(-7, 7, 29)), []
    prior = np.hypot(1, alpha) * np.exp(-((alpha / 100) ** 2) / 2) / (1 + (alpha / 4) ** 2)
    for weight in beta:
        rough = -((weight * alpha - observed) ** 2) / (2 * 0.25**2)
        proposal = prior * np.exp(rough)
        picks = np.array([rng.choice(len(alpha), 500, p=each / each.sum()) for each in proposal])
        eta = weight * alpha[picks].T[:, None] + (1 - weight) * z[:, None]
        each = log_expit(eta) @ counts.hits.T + log_expit(-eta) @ counts.misses.T
        exact = logsumexp(each, b=z_weights[:, None], axis=1).sum(axis=1)
        ratios = exact - np.take_along_axis(rough, picks, axis=1).sum(axis=0)
        log_mass.append(logsumexp(ratios) + np.log(proposal.sum(axis=1)).sum())
    mass = softmax(log_mass + np.log(beta * (1 - beta)))

    fit = fit_mixing(data, 2)

    assert fit.converged
    assert fit.has_two_peaks
    assert 0.1 < mass[beta < 0.25].sum() < 0.9
    assert (fit.draws["beta"] < 0.25).mean() == pytest.approx(mass[beta < 0.25].sum(), abs=0.06)


@given(
    st.sampled_from([1, 2, 3, 4]),
    st.sampled_from(["two_system", "one_system", "alternative"]),
    st.sampled_from([None, (2.0, 3.0)]),
    st.integers(0, 1000),
)
def test_gradient_is_the_slope_of_the_density(number, ties, precision_prior, seed):
    rng = np.random.default_rng(seed)
    counts = count_responses(study(rng, 8, trials=3))
    density = density_of(counts, Model(number, ties, 10.0, precision_prior, [None, 4][seed % 2]))
    size = density.n_coordinates
    two = Peaks(
        rng.normal(size=(2, size)), rng.normal(0, 0.2, (2, size, size)), rng.normal(size=size + 2)
    )
    data, z = two.packed(density), rng.normal(size=size)
    gradient, unused = np.empty((2, len(z)))
    kernel.folded_density(data, z, gradient)
    above, below = (
        np.array([kernel.folded_density(data, z + h, unused) for h in step * np.eye(len(z))])
        for step in (1e-5, -1e-5)
    )
    assert gradient == pytest.approx((above - below) / 2e-5, abs=1e-4)


def test_quadrature_holds_with_many_trials():
    rng = np.random.default_rng(3)
    data = study(rng, 8, ALPHA[:2], rng.random(8), rng.normal(size=8), 40, CELLS[:2])
    fit = fit_mixing(data, 4, draws=400)
    values = fit.chains.flat[0]
    beta, z = np.meshgrid((np.arange(400) + 0.5) / 400, np.linspace(-7, 7, 400))
    eta = beta.reshape(-1, 1) * values[:2] + ((1 - beta) * z).reshape(-1, 1)
    joint = log_expit(eta) @ fit.counts.hits.T + log_expit(-eta) @ fit.counts.misses.T
    prior = softmax(-(z.reshape(-1, 1) ** 2) / 2)

    density = fit.chains.density
    ours = density.log_likelihood(values[None])[0, density.pattern_of]

    assert fit.converged
    assert ours == pytest.approx(logsumexp(joint, b=prior, axis=0), abs=0.005)


def test_too_coarse_a_rule_fails_its_check(sample):
    chains = sample_chains(density_of(count_responses(sample), Model(3)), 250, 1)
    coarse = replace(chains.density, rule=Rule(2, 0))
    failed = replace(chains, quadrature_error=coarse.quadrature_error(chains.flat[:50]))
    assert any("quadrature" in problem for problem in failed.problems)


def test_an_influential_participant_is_really_left_out():
    hits = [[6, 2]] * 3 + [[5, 3]] * 2 + [[0, 12]]
    data = table(hits, 12)

    fit = fit_mixing(data, 1)

    others = fit_mixing(data[data["participant"] != "P005"], 1, seed=5)
    alpha, beta, theta = (others.draws[name] for name in ("alpha", "beta", "theta"))
    rate = expit(beta[..., None] * alpha + ((1 - beta) * theta)[..., None])
    expected = np.log(np.mean((1 - rate[..., 0]) ** 12 * rate[..., 1] ** 12))
    assert fit.converged
    assert fit.held_out.refits == 1
    assert fit.elpd["P005"] == pytest.approx(expected, abs=0.7)


def test_logistic_models_are_scored_like_mixing_models():
    # Model 2 can take the form of a logistic model with a random intercept. At the same
    # estimates, the two must give a held-out participant the same score.
    rng = np.random.default_rng(4)
    data = study(rng, 20, ALPHA[:2] * 3, 0.25, rng.normal(0, 2, 20), 4, CELLS[:2])
    formula = "on_target ~ 0 + task + (1 | participant)"
    others = fit_glmm(formula, data[data["participant"] != "P0002"])
    log_odds = {effect.term: effect.estimate for effect in others.fixed}
    sd = others.random[0].sd[0]
    values = np.array([[2 * log_odds["taskTB"], 2 * log_odds["taskFB"], 0.5, 0, 2 * sd]])
    density = density_of(count_responses(data), Model(2))

    mixing = density.log_likelihood(values, Rule(0, 200))[0, density.pattern_of[2]]

    assert sd > 0.5
    logistic = held_out_log_likelihood(fit_glmm(formula, data))["P0002"]
    assert logistic == pytest.approx(mixing, abs=1e-3)
