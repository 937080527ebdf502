"""Agreement with JAGS and R's loo package. `benchmarks/mixing_references.py` makes `jags/`."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from whichside.modelling import fit_mixing

FITS = [
    *(f"model{number}_two_system" for number in (1, 2, 3, 4)),
    *(f"model3_{ties}" for ties in ("one_system", "registrations", "alternative")),
]
CASES = [f"{data}_{fit}" for data in ("belief", "sim") for fit in FITS] + ["twin_model3_two_system"]
JAGS = Path(__file__).with_name("jags")
OWN_CASES = list(map(json.loads, (JAGS / "fits.jsonl").read_text().splitlines()))


@pytest.mark.parametrize("case", OWN_CASES, ids=lambda case: str(case["options"]))
def test_a_simulated_study_matches_jags(case):
    fit = fit_mixing(pd.read_csv(JAGS / "responses.csv"), **case["options"])

    theirs = pd.DataFrame(case["mean_sd_mcse"], ["mean", "sd", "mcse"]).T
    ours = fit.parameters.loc[theirs.index]
    assert fit.converged
    assert (
        (ours["mean"] - theirs["mean"]).abs() < 4 * np.hypot(ours["mcse"], theirs["mcse"])
    ).all()
    assert ours["sd"].to_numpy() == pytest.approx(theirs["sd"], rel=0.25)


@pytest.mark.parametrize("priors", [{}, {"alpha_sd": 2.5}])
def test_the_toddlers_rates_are_right_or_withheld(shared, priors):
    data = pd.read_csv(shared / "stats/data/toddler_looks_and_points.csv")
    two, three = (fit_mixing(data, model, **priors) for model in (2, 3))
    assert three.converged
    assert three.has_two_peaks
    observed = three.counts.hits.sum(axis=0) / three.counts.trials.sum(axis=0)
    assert three.by_cell("population_rate")["mean"].to_numpy() == pytest.approx(observed, abs=0.025)
    assert two.missed_cells
    assert two.by_cell("population_rate")["mean"].isna().all() != bool(priors)


@pytest.mark.parametrize("prior", ["weak", "paper"])
@pytest.mark.parametrize("case", CASES)
def test_fit_matches_jags(shared, case, prior):
    folder = shared / "stats/reference/mixing"
    reference = json.loads((folder / f"{case}_{prior}.json").read_text())
    data = (folder if case.startswith("sim") else shared / "stats/data") / reference["data"]
    priors = {"preset": "paper"} if prior == "paper" else {"alpha_sd": 2.5}

    fit = fit_mixing(pd.read_csv(data), reference["model"], reference["ties"], **priors)

    assert fit.converged
    assert fit.to_dict()["alpha_index"] == reference["alpha_index"]
    theirs = pd.DataFrame(reference["parameters"]).set_index("name")
    ours = fit.parameters.loc[theirs.index]
    log_odds = ~theirs.index.str.startswith("p_")  # probabilities saturate
    errors = (ours["mean"] - theirs["mean"]) / np.hypot(ours["mcse"], theirs["mcse"])
    assert errors[log_odds].abs().max() < 4
    assert ours["sd"][log_odds].to_numpy() == pytest.approx(theirs["sd"][log_odds], rel=0.2)
    own = theirs.index.str.contains("[P", regex=False)
    for quantile in ("q2.5", "q50", "q97.5"):
        assert ((ours[quantile] - theirs[quantile]).abs() < 0.3 * theirs["sd"])[own].all()
    assert fit.dic == pytest.approx(reference["dic"]["plugin_parameters"]["DIC"], abs=3)
    loo = reference["loo_participant"]
    assert fit.looic == pytest.approx(loo["looic"], abs=1)
    assert fit.to_dict()["looic_se"] == pytest.approx(2 * loo["se"], rel=0.02)
    assert fit.elpd.to_numpy() == pytest.approx(loo["pointwise"], abs=0.2)
