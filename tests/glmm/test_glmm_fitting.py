"""The fitter against independent calculations, and its diagnoses."""

import numpy as np
import pandas as pd
import pytest
from glmm.glmm_data import estimates, messages, simulated
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats
from scipy.special import expit

from whichside.errors import ModelError
from whichside.modelling import fit_glmm
from whichside.modelling.glmm import heldout
from whichside.modelling.glmm.heldout import held_out_log_likelihood
from whichside.modelling.glmm.likelihood import blocks, optimise

DATA = simulated(1, slope_sd=0.7, item_sd=0.6)


def dense_laplace(fit, beta, scale):
    """The Laplace log-likelihood with one dense matrix, and the covariances times `scale`."""
    design, parts = fit.design, []
    for term, found in zip(design.random, fit.estimate.random, strict=True):
        members = np.eye(len(term.group.levels))[term.group.codes]
        parts += [members * loading[:, None] for loading in scale * found.factor.T @ term.z]
    a, y = np.hstack(parts), design.outcome.totals
    u = np.zeros(a.shape[1])
    for _ in range(12):
        p = expit(beta @ design.x + a @ u)
        curvature = np.eye(len(u)) + a.T @ (a * (p * (1 - p))[:, None])
        u += np.linalg.solve(curvature, a.T @ (y - p) - u)
    return stats.bernoulli.logpmf(y, p).sum() - u @ u / 2 - np.linalg.slogdet(curvature)[1] / 2


def integrated(rows, beta, sd, rate=expit):
    """One group's likelihood under a random intercept, on a fine grid."""
    u = np.linspace(-7, 7, 401)
    p = rate(beta[0] + beta[1] * rows["x"].to_numpy() + sd * u[:, None])
    return np.log(np.trapezoid(np.where(rows["y"], p, 1 - p).prod(axis=1) * stats.norm.pdf(u), u))


@pytest.mark.parametrize(
    "bars",
    [
        "(x | g) + (1 | item)",
        "(x || g) + (h | item)",
        "(1 | site/g) + (1 | item)",
        "(1 | g) + (1 | g:f) + (1 | item) + (1 | site)",
    ],
)
def test_the_fit_maximises_the_laplace_likelihood(bars):
    fit = fit_glmm(f"y ~ x + f + {bars}", DATA.iloc[7:])
    beta = fit.estimate.beta
    assert fit.converged
    assert fit.logLik == pytest.approx(dense_laplace(fit, beta, 1), abs=1e-6)
    for step in (-0.003, 0.003):
        assert dense_laplace(fit, beta, 1 + step) < fit.logLik
        assert dense_laplace(fit, beta + step, 1) < fit.logLik


@pytest.mark.parametrize(("link", "rate"), [("logit", expit), ("probit", stats.norm.cdf)])
def test_quadrature_maximises_the_exact_likelihood(link, rate):
    data = simulated(2, groups=20, items=6, sd=1.5)
    fit = fit_glmm("y ~ x + (1 | g)", data, link=link, agq=25)

    def exact(*point):
        return sum(integrated(rows, point[:2], point[2], rate) for _, rows in data.groupby("g"))

    found = np.array([*estimates(fit).values(), *fit.random[0].sd])
    assert fit.logLik == pytest.approx(exact(*found), abs=1e-5)
    for step in np.vstack([np.eye(3), -np.eye(3)]) * 0.01:
        assert exact(*found + step) < fit.logLik


def test_known_parameters_are_recovered():
    data = simulated(3, groups=400, items=40, slope_sd=0.6, item_sd=0.5, correlation=0.5)
    fit = fit_glmm("y ~ x + f + (x | g) + (1 | item)", data)
    for effect, truth in zip(fit.fixed, [0.3, 0.8, -0.6, 0], strict=True):
        assert abs(effect.estimate - truth) < 3 * effect.se
    assert [*fit.random[0].sd, fit.random[0].corr[0][1]] == pytest.approx([0.9, 0.6, 0.5], abs=0.12)


def test_counts_give_the_same_fit_as_their_trials():
    counts = DATA.groupby(["g", "f"], as_index=False).agg(k=("y", "sum"), n=("y", "size"))
    counts.loc[len(counts)] = ["G00", "a", 0, 0]
    pooled, single = (
        fit_glmm("cbind(k, n - k) ~ f + (1 | g)", counts),
        fit_glmm("y ~ f + (1 | g)", DATA),
    )
    assert estimates(pooled) == pytest.approx(estimates(single), abs=1e-6)
    orderings = stats.binom.logpmf(counts["k"], counts["n"], 0.5) - counts["n"] * np.log(0.5)
    assert pooled.logLik == pytest.approx(single.logLik + orderings.sum())
    assert pooled.n_obs == len(counts)


@given(st.integers(-6, 6), st.integers(-1000, 1000), st.integers(0, 99))
def test_units_and_row_order_change_nothing(power, shift, seed):
    formula = "y ~ x + (x | g)"
    moved = DATA.assign(x=(DATA["x"] + shift) * 10.0**power).sample(frac=1, random_state=seed)
    fit, plain = fit_glmm(formula, moved), fit_glmm(formula, DATA)
    assert fit.logLik == pytest.approx(plain.logLik, abs=1e-6)
    assert fit.fixed[1].z == pytest.approx(plain.fixed[1].z, rel=1e-3)
    assert (fit.singular, fit.diagnoses) == (False, [])


def test_groups_that_are_alike_give_the_plain_regression_and_say_so():
    data = pd.concat([DATA.iloc[:24].assign(g=name) for name in "ABCDEFG"])
    fit, plain = fit_glmm("y ~ x + (1 | g)", data), fit_glmm("y ~ x", data)
    assert (fit.singular, fit.random[0].sd) == (True, [0])
    assert "the SD of (Intercept) by g is 0" in messages(fit, "singular")
    assert fit.logLik == pytest.approx(plain.logLik)
    assert fit.fixed[1].se == pytest.approx(plain.fixed[1].se, rel=1e-4)


def test_a_unanimous_baseline_cell_loses_only_what_depends_on_it():
    data = DATA.assign(y=DATA["y"].mask((DATA["f"] == "a") & (DATA["h"] == "no"), 0))
    fit = fit_glmm("y ~ f * h + x + (1 | g)", data)
    assert "responses with f = a and h = no are 0" in messages(fit, "separation")
    assert [effect.term for effect in fit.fixed if not np.isnan(effect.p)] == ["x"]
    assert estimates(fit)["(Intercept)"] == -np.inf


@given(st.integers(0, 10_000))
def test_separated_rows_are_those_that_linear_programming_finds(seed):
    data = simulated(seed, groups=4, items=4 + seed % 5)
    fit = fit_glmm("y ~ f * x + h" if seed % 2 else "y ~ f * h + x", data)
    signed, n = (fit.design.x * (2 * data["y"].to_numpy() - 1)).T, len(data)
    best = optimize.linprog(
        [0] * signed.shape[1] + [-1] * n,
        np.hstack([-signed, np.eye(n)]),
        np.zeros(n),
        bounds=[(None, None)] * signed.shape[1] + [(0, 1)] * n,
    )
    assert fit.estimate.separated_rows.tolist() == (best.x[-n:] > 0.5).tolist()


def test_a_redundant_column_is_dropped_and_named():
    fit = fit_glmm("y ~ x + twice + f + (1 | g)", DATA.assign(twice=2 * DATA["x"] + 1))
    assert "cannot tell twice from" in messages(fit, "unidentified")
    assert estimates(fit) == pytest.approx(estimates(fit_glmm("y ~ x + f + (1 | g)", DATA)))
    assert fit.df == 5


@pytest.mark.parametrize(
    "bars", ["(1 | row)", "(1 | g) + (1 | g)", "(1 | g) + (0 + h | g)", "(I(site > 2) | g)"]
)
def test_variances_that_the_design_cannot_show_are_reported(bars):
    fit = fit_glmm(f"y ~ x + {bars}", DATA.assign(row=DATA.index))
    assert "not identified" in messages(fit, "unidentified")


def test_a_variance_that_runs_away_is_not_called_converged():
    data = DATA.assign(y=(DATA["x"] > 0) ^ (DATA["site"] > 1))
    fit = fit_glmm("y ~ x + (x | g)", data)
    assert not fit.converged
    assert "did not converge" in messages(fit, "convergence")
    assert "SDs ran away" in messages(fit, "convergence")
    assert all(np.isnan(effect.p) for effect in fit.fixed)


def test_a_search_that_stalls_is_not_called_converged(monkeypatch):
    monkeypatch.setattr(optimise, "_MAX_HALVINGS", 0)
    fit = fit_glmm("y ~ x + (1 | g)", DATA)
    assert not fit.converged
    assert "stalled" in messages(fit, "convergence")


def test_a_search_that_starts_on_a_saddle_leaves_it(monkeypatch):
    best = fit_glmm("y ~ x + (x | g)", DATA).logLik
    monkeypatch.setattr("whichside.modelling.glmm.likelihood.binomial._STARTING_SDS", [0.0])
    assert fit_glmm("y ~ x + (x | g)", DATA).logLik == pytest.approx(best, abs=1e-6)


def test_poor_approximation_is_pointed_out_until_quadrature_mends_it():
    data = simulated(4, groups=80, items=5, sd=4)
    assert "--agq 25" in messages(fit_glmm("y ~ x + (1 | g)", data), "approximation")
    assert not fit_glmm("y ~ x + (1 | g)", data, agq=25).diagnoses


def test_sizes_past_the_limit_are_refused(monkeypatch):
    many = pd.DataFrame({"a": np.arange(20_000) // 2, "b": np.arange(20_000) % 9973})
    with pytest.raises(ModelError, match="crossed random effects need"):
        fit_glmm("y ~ (1 | a) + (1 | b)", many.assign(y=many.index % 2))
    monkeypatch.setattr(blocks, "MAX_STORED_CELLS", 1000)
    with pytest.raises(ModelError, match="fewer random slopes"):
        fit_glmm("y ~ (x | g)", DATA)


def test_held_out_likelihood_is_a_refit_and_an_exact_integral():
    data = simulated(5, groups=12)
    found = held_out_log_likelihood(fit_glmm("y ~ x + (1 | g)", data))
    for name in ("G00", "G07"):
        rest = fit_glmm("y ~ x + (1 | g)", data[data["g"] != name])
        exact = integrated(data[data["g"] == name], rest.estimate.beta, rest.random[0].sd[0])
        assert found[name] == pytest.approx(exact, abs=1e-6)


def test_held_out_likelihood_with_slopes_matches_simulation(monkeypatch):
    monkeypatch.setattr(heldout, "MAX_REFITS", 3)
    found = held_out_log_likelihood(fit_glmm("y ~ x + (x | g)", DATA))
    rest = fit_glmm("y ~ x + (x | g)", DATA[DATA["g"].str[1:].astype(int) % 3 != 1])
    own = DATA[DATA["g"] == "G04"]
    draws = rest.estimate.random[0].factor @ np.random.default_rng(0).normal(size=(2, 100_000))
    a, b = rest.estimate.beta[:, None] + draws
    p = expit(a[:, None] + b[:, None] * own["x"].to_numpy())
    simulated_likelihood = np.where(own["y"], p, 1 - p).prod(axis=1).mean()
    assert found["G04"] == pytest.approx(np.log(simulated_likelihood), abs=0.02)
    assert found.attrs["folds"] == 3


def test_holding_out_the_only_dissenter_is_refused():
    data = DATA.assign(y=DATA["y"].mask(DATA["f"] == "c", DATA["g"] != "G03").astype(int))
    with pytest.raises(ModelError, match="Without g G03"):
        held_out_log_likelihood(fit_glmm("y ~ f + (1 | g)", data))
