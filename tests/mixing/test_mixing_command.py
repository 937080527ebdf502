"""`whichside stats mixing`, as a lab uses it."""

import json
import os
import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from glmm.glmm_data import long_sessions, repeated
from scipy.special import expit

from benchmarks.calibration import mixing as calibration
from benchmarks.mixing_studies import ALPHA, CELLS, study
from whichside.api.mixing import fit_mixing
from whichside.modelling.mixing import analyse_mixing, analysis, sampling, sensitivity
from whichside.modelling.mixing.fit import fit_counts
from whichside.report.document import Finding, Folded, Plot, Table
from whichside.report.mixing.results import mixing_section
from whichside.report.plain import as_text


def prose(text):
    return " ".join(text.split())


@pytest.fixture
def run(whichside, tmp_path, monkeypatch):
    """Skips the refits under other priors, which the tests of the paper's set cover."""
    monkeypatch.setattr(sensitivity, "PROBED_PRIORS", ())

    def on(data, *options):
        data.to_csv(tmp_path / "responses.csv", index=False)
        return whichside("stats", "mixing", tmp_path / "responses.csv", "--jobs", 1, *options)

    return on


@pytest.fixture(scope="module")
def paper_set(sample):
    return analyse_mixing(sample)


def test_the_default_answers_the_three_questions_without_overclaiming(paper_set):
    section = mixing_section(paper_set, full=True)
    text = prose(as_text(section))
    assert "not the authors' data" in paper_set.notice
    assert "Model 4, Model 2, Model 3 and Model 1 cannot be told apart" in text
    assert "two systems and one system cannot be told apart" in text
    assert "Alternative hypothesis and the Registrations hypothesis cannot be told apart" in text
    assert "The two kinds of model cannot be told apart" in text
    assert text.index("17 of 42") < text.index("Which model?") < text.index("alpha[gaze:FB]")
    assert "only if it holds under each prior" in text
    assert "Cauchy(0, 4)" in section.methods
    assert list(map(type, section.blocks)) == [Finding, Finding, Finding, Plot, Table, Folded]
    assert "gaze, false belief" in as_text(mixing_section(paper_set, {"FB": "false belief"}))


def test_a_clearly_better_model_gives_the_estimates(sample):
    text = prose(as_text(mixing_section(analyse_mixing(sample, alpha_sd=2.5, draws=400))))
    assert "from Model 4, because it predicts clearly better than Model 3" in text
    assert "--model 4 --ties two_system --ties one_system" in text


def test_rates_near_the_ceiling_are_covered():
    truth, held = calibration.TRUTHS[0], []
    for seed in range(5):
        fit = fit_mixing(calibration.simulate(truth, np.random.default_rng(seed)), 3, draws=400)
        rates = fit.by_cell("population_rate").assign(true=calibration.true_rates(truth)).dropna()
        held += list(rates["true"].between(rates["q2.5"], rates["q97.5"]))
    assert len(held) >= 32
    assert np.mean(held) >= 0.9


def test_a_model_that_misses_the_rates_shows_no_estimate(run):
    data = study(np.random.default_rng(0), 30, [3, -3], 1.0, cells=[CELLS[0], CELLS[4]])
    text = prose(run(data, "--ties", "one_system", "--draws", 300).stdout)
    assert "misses the observed rate (gaze:TB and choice:TB), so its estimates are withheld" in text
    assert "alpha[" not in text
    assert "Population rate" not in text
    result = run(data, "--ties", "one_system", "--draws", 300, "--json").json
    assert result["featured"] is None
    means = {row["name"]: row["mean"] for row in result["models"][0]["parameters"]}
    assert means["population_rate[gaze:TB]"] is None
    for cell in result["observed"]:
        assert cell["participant_low"] <= cell["participant_mean"] <= cell["participant_high"]


def test_a_labs_own_columns_give_the_same_fit(run, sample):
    gaze = sample[sample["measure"] == "gaze"].drop(columns="measure")
    theirs = sample.rename(columns={"participant": "child"}).replace({"on_target": {1: "hit"}})
    options = ["--column", "child=participant", "--value", "on_target:hit=1"]
    result = run(theirs, *options, "--where", "measure=gaze", "--model", 3, "--json").json
    assert result["models"][0]["looic"] == fit_mixing(gaze).looic


def test_the_default_set_as_data(paper_set):
    result = paper_set.to_dict()
    assert [(fit["model"], fit["ties"]) for fit in result["models"]] == [
        *((number, "two_system") for number in (1, 2, 3, 4)),
        *((3, ties) for ties in ("one_system", "registrations", "alternative")),
    ]
    assert [answer["preferred"] for answer in result["questions"].values()] == [None] * 3
    assert len(result["with_logistic"]["ranks"]) == 6
    narrow, _, wide = result["sensitivity"]
    assert (narrow["alpha_sd"], wide["alpha_sd"]) == (2.5, 100)
    assert wide["latent"]["choice:FB"] < 0.001 < 0.02 < narrow["latent"]["choice:FB"]


def test_json_gives_the_fit_that_python_gives(run, sample):
    (printed,) = run(sample, "--ties", "alternative", "--json").json["models"]
    fit = fit_mixing(sample, model=3, ties="alternative")
    assert (printed["model"], printed["ties"]) == (3, "alternative")
    assert (printed["dic"], printed["looic"]) == (fit.dic, fit.looic)
    assert [row["mean"] for row in printed["parameters"]] == list(fit.parameters["mean"])
    assert all(row["sd"] > 0 and row["ess"] > 400 for row in printed["parameters"])


def test_real_differences_are_found(run):
    rng = np.random.default_rng(1)
    data = study(rng, 60, beta=rng.random(60), trials=4)
    result = run(data, "--model", 1, "--model", 3, "--draws", 400)
    assert "the data favour Model 3 over Model 1" in prose(result.stdout)


def test_the_paper_preset_ranks_by_dic_and_says_when_that_misleads(run, sample):
    result = run(sample, "--model", 1, "--model", 3, "--preset", "paper", "--draws", 600)
    text = prose(result.stdout)
    assert "by DIC, the data favour Model 3 over Model 1" in text
    assert "does not confirm that Model 3 predicts better than Model 1" in text


def test_a_model_that_misfits_is_called_out(run):
    rng = np.random.default_rng(2)
    data = study(rng, 60, beta=0.2, theta=rng.normal(0, 2, 60))
    text = prose(run(data, "--model", 1, "--draws", 400, "--alpha-sd", 10).stdout)
    assert "varies more in each person's share of responses on target than Model 1 expects" in text


def test_other_tasks_skip_the_questions_that_need_the_papers(run):
    cells = [("gaze", "wall"), ("gaze", "tree: $1")]
    data = study(np.random.default_rng(3), 20, ALPHA[:2], cells=cells, trials=2)
    result = run(data, "--draws", 400)
    text = prose(result.stdout)
    assert "gaze:tree: $1" in text
    assert "cannot answer this: it needs gaze and choice in the same task" in text
    assert "cannot answer this: it needs gaze in tasks named TB, FB and IG" in text
    assert "Logistic (maximal) is left out" in text
    assert "Next" in result.stderr


@pytest.fixture
def hurried(monkeypatch):
    """Put first an attempt whose steps are far too long."""
    careless = sampling.Effort(warm_up=30, thin=1, target_accept=0.05)
    monkeypatch.setattr(sampling, "ATTEMPTS", (careless, *sampling.ATTEMPTS))
    monkeypatch.setattr(sampling, "STEEP_ACCEPT", 0)
    return careless


def test_a_failed_attempt_is_repeated(hurried, sample):
    fit = fit_mixing(sample, 2)
    assert fit.converged
    assert fit.to_dict()["checks"]["attempts"] == 2


def test_a_fit_that_still_fails_gives_no_ranking(hurried, monkeypatch, run, sample):
    monkeypatch.setattr(sampling, "ATTEMPTS", (hurried,))
    text = prose(run(sample, "--model", 1, "--model", 2).stdout)
    assert "Model 2 failed its checks" in text
    assert "no ranking is given" in text
    assert "alpha[" not in text
    result = run(sample, "--model", 1, "--model", 2, "--json")
    assert result.json["questions"]["chosen"]["ranks"] == []
    assert [(fit["converged"], fit["looic"]) for fit in result.json["models"]] == [
        (False, None)
    ] * 2
    assert "failed its checks" in result.stderr


def test_a_failed_model_3_is_not_said_to_predict_worse(monkeypatch, sample):
    def failing_model_3(counts, model, draws, seed):
        fit = fit_counts(counts, model, 400, seed)
        return replace(fit, chains=replace(fit.chains, max_rhat=2)) if model.number == 3 else fit

    monkeypatch.setattr(sensitivity, "PROBED_PRIORS", ())
    monkeypatch.setattr(analysis, "fit_counts", failing_model_3)
    one_task = sample[sample["task"] == "FB"]
    text = prose(as_text(mixing_section(analyse_mixing(one_task))))
    assert "(two systems), no ranking is given" in text
    assert "predicts these data better" not in text


def test_figures_and_draws_are_saved(run, tmp_path):
    import arviz

    rng = np.random.default_rng(4)
    data = study(rng, 15, ALPHA[:4], rng.random(15), cells=CELLS[:4], trials=2)
    folders = ("--figures", tmp_path, "--save-draws", tmp_path)
    (printed,) = run(data, "--ties", "FB=IG", "--draws", 500, "--json", *folders).json["models"]

    assert len(list(tmp_path.glob("mixing_*.svg"))) == len(list(tmp_path.glob("*.png"))) == 4
    saved = arviz.from_netcdf(tmp_path / "model3_ties1.nc")
    means = {row["name"]: row["mean"] for row in printed["parameters"]}
    beta = saved["posterior"]["beta"].sel(participant="P0007")
    assert float(beta.mean()) == pytest.approx(means["beta[P0007]"], abs=0.03)
    assert -2 * arviz.loo(saved).elpd == pytest.approx(printed["looic"], abs=0.3)


def test_bad_ties_are_refused(run, sample):
    result = run(sample, "--ties", "gaze:FB=gaze:UN")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "The cells are gaze:TB" in result.stderr


def test_results_depend_on_neither_jobs_nor_the_cache(sample_file, tmp_path):
    def fresh_process(jobs):
        options = ["--model", "2", "--model", "3", "--draws", "500", "--json", "--jobs", jobs]
        return subprocess.run(
            [sys.executable, "-m", "whichside", "stats", "mixing", sample_file, *options],
            env={**os.environ, "NUMBA_CACHE_DIR": str(tmp_path)},
            capture_output=True,
            text=True,
            check=True,
        )

    cold, cached = fresh_process("1"), fresh_process("2")
    assert json.loads(cold.stdout) == json.loads(cached.stdout)
    assert cold.stderr.count("Compiling") == 1
    assert "Compiling" not in cached.stderr


def test_population_rates_are_held_against_the_mean_of_participants():
    data = long_sessions()
    assert fit_mixing(data, 1, draws=400).missed_cells == ("gaze:all trials",)
    fit = fit_mixing(data, 4, draws=400)
    assert not fit.missed_cells
    assert fit.by_cell("population_rate")["mean"].item() == pytest.approx(0.33, abs=0.07)


def test_where_model_3_misses_the_best_model_stands_in_and_the_ties_are_doubted(monkeypatch):
    monkeypatch.setattr(sensitivity, "PROBED_PRIORS", ())
    rng = np.random.default_rng(1)
    data = repeated(people=28, trials=4)
    cell = data["measure"] + data["task"]
    centre = cell.map({"gazeTB": 0.6, "gazeFB": 0.3, "choiceTB": 5, "choiceFB": -3})
    chance = expit(centre + np.repeat(rng.normal(0, 0.8, 28), 16))
    found = analyse_mixing(data.assign(on_target=rng.binomial(1, chance)), draws=400)
    assert found.fits[2].missed_cells
    assert found.featured.model.number == 2
    text = prose(as_text(mixing_section(found)))
    assert "--model 2 --ties two_system --ties one_system" in text
    assert re.search(r"favour Model 2 over (Model \d)[^(]* \(\1 against Model 2", text)
