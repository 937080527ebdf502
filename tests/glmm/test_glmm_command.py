"""What `stats glmm` reports, compares and writes."""

import re
import subprocess
import sys
from itertools import product

import numpy as np
import pandas as pd
import pytest
from glmm.glmm_data import saved, simulated, words
from scipy import stats
from scipy.special import expit

from whichside.api.models import fit_glmm
from whichside.tables.plain import plain

DATA = simulated(1, slope_sd=0.7)


@pytest.fixture
def glmm(whichside, tmp_path):
    return lambda *args, data=DATA: whichside("stats", "glmm", saved(data, tmp_path), *args)


def test_the_summary_reads_like_lme4s_and_says_what_was_used(glmm, tmp_path):
    data = DATA.assign(x=DATA["x"].mask(DATA.index < 5))
    run = glmm("y ~ x + f + (x | g)", "--modes", "--figures", tmp_path, data=data)
    for phrase in [
        "The outcome that counts as 1 is y = 1. 355 rows used; 5 dropped",
        "Baselines: f = a.",
        "AIC BIC logLik deviance df.resid",
        "Groups Name Variance Std.Dev. Corr",
        "Number of obs: 355, groups: g, 30",
        "Estimate Std. Error z value Pr(>|z|)",
        "Covariates are at their means.",
        "Conditional modes by g. g (Intercept) x G00",
    ]:
        assert phrase in words(run.stdout)
    assert "reconstruction" not in run.stdout
    assert "whichside stats power" in run.stderr
    assert {"glmm_rates.png", "glmm_conditional_modes.svg"} <= {p.name for p in tmp_path.iterdir()}


def test_rates_and_contrasts_equal_those_of_refits_with_other_baselines(glmm):
    formula = "y ~ f * h + (1 | g)"
    result = glmm(formula, "--json", "--contrasts", "sum").json
    refit = glmm(formula, "--json", "--baseline", "f=b", "--baseline", "h=yes").json["fixed"]
    rate = next(row for row in result["rates"] if row["cell"] == {"f": "b", "h": "yes"})
    assert len(result["rates"]) == 6
    expected = expit([refit[0][key] for key in ("estimate", "low", "high")])
    assert [rate[key] for key in ("rate", "low", "high")] == pytest.approx(expected, abs=1e-4)
    assert rate["observed"] == DATA.query("f == 'b' and h == 'yes'")["y"].mean()
    spread = stats.norm(refit[0]["estimate"], result["random"][0]["sd"][0])
    assert rate["population"] == pytest.approx(spread.expect(expit), abs=1e-5)

    pairs = {(c["level"], c["versus"], *c["within"].values()): c for c in result["pairwise"]}
    assert len(pairs) == 3 * 2 + 3
    for key in ("estimate", "se", "p", "odds_ratio", "odds_ratio_low"):
        assert pairs["c", "b", "yes"][key] == pytest.approx(refit[2][key], rel=1e-3)
    assert refit[2]["odds_ratio"] == pytest.approx(np.exp(refit[2]["estimate"]))
    ordered = sorted(pairs.values(), key=lambda pair: pair["p"])
    holm = np.maximum.accumulate([min(1, (9 - at) * pair["p"]) for at, pair in enumerate(ordered)])
    assert [pair["p_holm"] for pair in ordered] == pytest.approx(holm)


def test_factors_that_do_not_interact_are_contrasted_once_even_with_an_empty_cell(glmm):
    result = glmm("y ~ f + h + (1 | g)", "--json", data=DATA.query("f != 'a' or h != 'no'")).json
    assert [pair["within"] for pair in result["pairwise"]] == [{}] * 4
    assert result["pairwise"][0]["estimate"] == pytest.approx(result["fixed"][1]["estimate"])


def test_a_contrast_that_a_confounded_design_cannot_make_is_not_made(glmm):
    data = DATA.assign(h=np.where(DATA["f"] == "c", "yes", "no"))
    result = glmm("y ~ f + h + (1 | g)", "--json", data=data).json
    assert [pair["p"] is None for pair in result["pairwise"]] == [False, True, True, True]
    assert None not in [rate["rate"] for rate in result["rates"]]


def test_separation_prints_the_cell_and_no_p_value_for_it(glmm):
    run = glmm("y ~ f + (1 | g)", data=DATA.assign(y=DATA["y"].mask(DATA["f"] == "c", 1)))
    assert "Separation: all 120 responses with f = c are 1" in words(run.stdout)
    assert "fc inf NA NA NA" in words(run.stdout)
    assert "c vs a – – –" in words(run.stdout)


def test_nested_models_are_compared_on_the_rows_that_they_share(glmm):
    data = DATA.assign(f=DATA["f"].mask(DATA.index < 20))
    options = ["--compare", "y ~ x + (1 | g)", "--baseline", "f=b", "--json"]
    result = glmm("y ~ x + f + (1 | g)", *options, data=data).json
    small, large = result["anova"]
    alone = glmm("y ~ x + (1 | g)", "--json", data=data.iloc[20:]).json
    assert (small["model"], small["logLik"]) == ("model 2", pytest.approx(alone["logLik"]))
    assert large["p"] == pytest.approx(stats.chi2.sf(2 * (result["logLik"] - alone["logLik"]), 2))


@pytest.mark.parametrize(
    ("other", "note"),
    [
        ("y ~ x + (x || g)", ""),
        ("y ~ x", "conservative"),
        ("y ~ h + (1 | g)", "not nested"),
        ("y ~ x + (1 | item)", "not nested"),
    ],
)
def test_only_nested_models_get_a_test(glmm, other, note):
    row = glmm("y ~ x + (x | g)", "--compare", other, "--json").json["anova"][1]
    assert (row["p"] is None) == (note == "not nested")
    assert note in row["note"] and bool(note) == bool(row["note"])


def test_bootstrap_intervals_are_near_walds_and_repeat_on_any_number_of_cores(glmm):
    formula = "y ~ x + f + (1 | g)"
    wald = glmm(formula, "--json").json
    one, two = (glmm(formula, "--json", "--bootstrap", 200, "--jobs", n).json for n in (1, 2))
    assert one == two
    for ours, theirs in zip(one["fixed"], wald["fixed"], strict=True):
        for key in ("low", "high"):
            assert 0 < abs(ours[key] - theirs[key]) < 0.7 * theirs["se"]
    sd = one["bootstrap"]["sds"][0]
    assert 0 <= sd["low"] < sd["sd"] < sd["high"] < 1.8


def test_a_nearly_unanimous_cell_gets_an_open_bootstrap_interval(glmm):
    data = DATA.assign(y=DATA["y"].mask(DATA["f"] == "c", DATA.index != 2).astype(int))
    run = glmm("y ~ f + (1 | g)", "--bootstrap", 100, "--jobs", 1, data=data)
    assert ", inf]" in run.stdout
    assert "a cell was unanimous" in words(run.stdout)


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ([], "has no column 'participant'"),
        (["y ~ x + (x | g)", "--agq", 5], "just one random effect"),
        (["y ~ x + (1 | g)", "--agq", 0], "from 1 to 100"),
        (["y ~ f + (1 | g)", "--baseline", "f=z"], "Its levels are: a, b, c"),
        (["y ~ f + (1 | g)", "--baseline", "f"], "as in task=CL"),
        (["y ~ x + (1 | g)", "--baseline", "x=1"], "write factor(x)"),
        (["y ~ x + (1 | g)", "--compare", "h ~ x + (1 | g)"], "the same response"),
        (["y ~ x + (1 | g)", "--bootstrap", 5], "100 to 100,000"),
        (["y ~ x + (1 | g)", "--bayes", "--agq", 5], "does not go with"),
    ],
)
def test_bad_options_are_explained(glmm, args, message):
    run = glmm(*args)
    assert (run.exit_code, run.stdout) == (2, "")
    assert message in run.stderr


def test_the_papers_analysis_is_labelled_when_its_data_are_the_reconstruction(glmm, samples):
    data = pd.read_csv(samples / "belief_tracking_reconstructed.csv").sample(frac=1, random_state=1)
    text = words(glmm(data=data).stdout)
    assert "not the authors' data" in text
    assert "Baselines: task = CL and measure = gaze." in text
    assert "the interaction of task and measure improved the fit, χ²(3) = 17.68, p < .001" in text
    assert (
        "at least two measures"
        in glmm("--preset", "paper", data=data.query("measure == 'gaze'")).stderr
    )


@pytest.mark.parametrize("args", [[], ["on_target ~ task * measure + (1 | participant)"]])
def test_rates_are_in_the_usual_order_whatever_the_baselines(glmm, samples, tmp_path, args):
    data = pd.read_csv(samples / "belief_tracking_reconstructed.csv")
    text = glmm(*args, "--figures", tmp_path, data=data).stdout
    cells = re.findall(r"^ +(TB|FB|IG|CL) +(gaze|choice) ", text, re.MULTILINE)
    assert cells == list(product(("TB", "FB", "IG", "CL"), ("gaze", "choice")))
    labels = re.findall(r"\b(TB|FB|IG|CL)(?:<| -->)", (tmp_path / "glmm_rates.svg").read_text())
    assert labels == ["TB", "FB", "IG", "CL"]


def test_double_bars_are_advised_only_where_they_remove_a_correlation(glmm):
    data = simulated(3, sd=0)
    for slope, advised in (("x", True), ("f", False)):
        (message,) = glmm(f"y ~ x + f + ({slope} | g)", "--json", data=data).json["messages"]
        assert "singular" in message
        assert ("||" in message) == advised


def test_a_plain_fit_loads_no_heavy_library(tmp_path):
    code = (
        "import atexit, sys; from whichside.cli import main; "
        "heavy = {'scipy', 'numba', 'matplotlib', 'pymc'}; "
        "atexit.register(lambda: print('loaded', heavy & set(sys.modules))); main()"
    )
    args = ["stats", "glmm", saved(DATA, tmp_path), "y ~ x + (1 | g)"]
    run = subprocess.run([sys.executable, "-c", code, *args], capture_output=True, text=True)
    assert "Fixed effects" in run.stdout
    assert run.stdout.endswith("loaded set()\n")


def test_python_has_every_key_of_the_json(glmm):
    formula, other = "y ~ f + (1 | g)", "y ~ 0 + (1 | g)"
    printed, fit = (
        glmm(formula, "--compare", other, "--json").json,
        fit_glmm(formula, DATA, compare=other),
    )
    assert plain(fit.to_dict()) == printed
    assert fit["rates"][0]["rate"] == fit.rates[0].rate
    assert fit["fixed"][1]["odds_ratio"] == fit.fixed[1].odds_ratio == np.exp(fit.fixed[1].estimate)
    assert (printed["anova"][1]["df"], "sigma" in fit) == (3, False)
