"""Linear mixed models against dense algebra, and `stats lmm` as it is used."""

import numpy as np
import pandas as pd
import pytest
from glmm.glmm_data import repeated, saved, simulated, words
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from whichside.errors import InputError
from whichside.modelling import fit_lmm
from whichside.modelling.multiplicity import tukey
from whichside.report.glmm.models import model_section
from whichside.report.plain import as_text

DATA = simulated(1, groups=16).assign(
    ms=lambda d: 600 + 20 * d["x"] * d["site"] + 15 * d["item"] + 90 * np.sin(d.index**2.0)
)


@pytest.fixture
def lmm(whichside, tmp_path):
    return lambda *args, data=DATA: whichside("stats", "lmm", saved(data, tmp_path), *args)


@pytest.mark.parametrize("bars", ["(x | g) + (1 | item)", "(1 | site/g) + (0 + x | g)"])
def test_the_fit_maximises_the_normal_likelihood(bars):
    fit = fit_lmm(f"ms ~ x + f + {bars}", DATA, ml=True)

    def likelihood(scale):
        covariance = fit.sigma**2 * np.eye(len(DATA))
        for term, found in zip(fit.design.random, fit.estimate.random, strict=True):
            loadings, codes = scale * found.factor.T @ term.z, term.group.codes
            covariance += loadings.T @ loadings * (codes[:, None] == codes)
        mean = fit.estimate.beta @ fit.design.x
        return stats.multivariate_normal.logpdf(DATA["ms"], mean, covariance)

    assert fit.logLik == pytest.approx(likelihood(1), abs=1e-6)
    assert max(likelihood(0.99), likelihood(1.01)) < fit.logLik


@settings(max_examples=15)
@given(st.integers(-8, 8), st.integers(-(10**6), 10**6), st.integers(0, 99))
def test_units_and_row_order_change_no_test(power, shift, seed):
    formula = "ms ~ x * f + (x | g) + (1 | item)"
    moved = DATA.assign(ms=(DATA["ms"] + shift) * 10.0**power, x=DATA["x"] / 10.0**power)
    fit, plain = fit_lmm(formula, moved.sample(frac=1, random_state=seed)), fit_lmm(formula, DATA)
    for ours, theirs in zip(fit.type3, plain.type3, strict=True):
        assert (ours.F, ours.df2) == pytest.approx((theirs.F, theirs.df2), rel=1e-3)


@pytest.mark.parametrize("ratio", [0.5, 30, 2000])
def test_a_one_way_layout_gives_the_analysis_of_variance_at_any_ratio_of_sds(ratio):
    rng = np.random.default_rng(0)
    values = rng.normal(0, ratio, (20, 1)) + rng.normal(size=(20, 6))
    fit = fit_lmm("y ~ (1 | g)", pd.DataFrame({"y": values.ravel(), "g": np.arange(120) // 6}))
    assert fit.converged
    assert fit.sigma**2 == pytest.approx(values.var(axis=1, ddof=1).mean(), rel=1e-3)
    assert fit.fixed[0].se == pytest.approx(stats.sem(values.mean(axis=1)), rel=1e-3)
    assert fit.fixed[0].df == pytest.approx(19, rel=1e-2)


def test_without_random_effects_it_is_the_ordinary_regression():
    slope, line = fit_lmm("ms ~ x", DATA).fixed[1], stats.linregress(DATA["x"], DATA["ms"])
    assert (slope.estimate, slope.se, slope.p) == pytest.approx(
        (line.slope, line.stderr, line.pvalue)
    )


@pytest.mark.parametrize(("t", "means", "df"), [(2.5, 3, 2.0), (1.0, 5, 11.3), (5.0, 12, 900)])
def test_tukeys_p_is_the_studentised_ranges(t, means, df):
    expected = stats.studentized_range.sf(t * 2**0.5, means, df)
    assert tukey(t, means, df) == pytest.approx(expected, rel=1e-4)


def test_the_result_comes_first_and_then_lmertests_summary(lmm, tmp_path):
    text = words(lmm("ms ~ f * h + (1 | item)", "--figures", tmp_path).stdout)
    result, output = text.split("Model output and checks")
    assert "The mean ms showed" in result and "no reliable interaction of f and h (F(2, " in result
    for phrase in ["REML criterion at convergence", "Std. Error df t value Pr(>|t|)", "Type III"]:
        assert phrase in output
    assert {"lmm_means.png", "lmm_residuals.svg"} <= {path.name for path in tmp_path.iterdir()}


def test_a_share_of_looking_is_tested_against_chance_by_default(lmm):
    data = repeated(1, people=12, trials=4, effect=3).query("measure == 'gaze'")
    text = words(lmm(data=data.assign(prop_target=data["ms"] / 1200)).stdout)
    assert "reliably above it for FB (p < .001); not reliably different for TB" in text


def test_a_chance_that_nothing_can_be_tested_against_is_refused_with_advice_that_works(lmm):
    assert "I(y - 600)" in words(lmm("ms ~ 1 + (1 | item)", "--chance", 600).stderr)
    plain, shifted = (fit_lmm(f"{y} ~ 1 + (1 | item)", DATA) for y in ("ms", "I(ms - 600)"))
    assert shifted.fixed[0].estimate == pytest.approx(plain.fixed[0].estimate - 600)


def test_reml_fits_are_compared_by_maximum_likelihood(lmm):
    formulas = ["ms ~ x + (1 | item)", "ms ~ 1 + (1 | item)"]
    result = lmm(formulas[0], "--compare", formulas[1], "--json").json
    large, small = (fit_lmm(formula, DATA, ml=True).logLik for formula in formulas)
    assert (result["REML"], result["anova"][1]["chisq"]) == (
        True,
        pytest.approx(2 * (large - small)),
    )


def test_bootstrap_intervals_are_near_satterthwaites(lmm):
    formula = "ms ~ x + (1 | item)"
    plain, resampled = (
        lmm(formula, "--json", *more).json for more in ((), ("--bootstrap", 100, "--jobs", 1))
    )
    for ours, theirs in zip(resampled["fixed"], plain["fixed"], strict=True):
        assert 0 < abs(ours["low"] - theirs["low"]) < 0.8 * theirs["se"]


def test_the_export_refits_in_lmertest(lmm, tmp_path):
    formula = "ms ~ f + (1 | item)"
    result = lmm(formula, "--ml", "--weights", "site", "--export-r", tmp_path / "r", "--json").json
    script = (tmp_path / "r" / "lmm_refit.R").read_text()
    for phrase in (
        "library(lmerTest)",
        "<- lmer(",
        "weights = site",
        "REML = FALSE",
        "anova(model1)",
    ):
        assert phrase in script
    again = fit_lmm(formula, pd.read_csv(tmp_path / "r" / "lmm_data.csv"), ml=True, weights="site")
    assert again.logLik == pytest.approx(result["logLik"])


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("f ~ x + (1 | g)", "needs numbers"),
        ("cbind(y, 1 - y) ~ x + (1 | g)", "stats glmm"),
        ("I(0 * ms + 3) ~ x + (1 | g)", "Nothing is left to explain"),
        ("ms ~ x + (1 | g:item)", "cannot be told from the residuals"),
        ("log(item) ~ x + (1 | g)", "infinite in row 0"),
    ],
)
def test_what_cannot_be_fitted_is_refused_in_words(formula, message):
    with pytest.raises(InputError, match=message):
        fit_lmm(formula, DATA)


def test_a_response_that_groups_give_exactly_is_not_called_converged():
    fit = fit_lmm("I(site^2) ~ x + (1 | g)", DATA)
    assert not fit.converged
    assert np.isnan(fit.fixed[1].p)


def test_excluded_trials_and_the_onsets_of_unscored_looks_are_left_out(lmm):
    data = repeated(people=6, trials=2).assign(onset_ms=lambda d: d["ms"])
    data["reason"] = data["participant"].map({"P0": "excluded", "P1": "returned to centre"})
    data["on_target"] = data["on_target"].where(data["reason"].isna())
    used = [
        lmm("--outcome", name, "--json", data=data).json["n_obs"] for name in ("ms", "onset_ms")
    ]
    assert used == [5 * 8, 4 * 8]
    assert lmm("onset_ms ~ task + (1 | participant)", "--json", data=data).json["n_obs"] == 4 * 8


def test_a_terms_sentence_says_that_its_covariate_is_at_zero():
    text = words(as_text(model_section(fit_lmm("x ~ f * site + (1 | g)", DATA))))
    assert "effect of f where site is 0" in text
    assert "linear effect of site (" in text
