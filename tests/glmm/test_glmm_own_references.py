"""Both families against R's numbers for simulated data, which benchmarks/glmm_reference.py made."""

import json
from pathlib import Path

import pandas as pd
import pytest

from whichside.modelling import fit_glmm, fit_lmm

FOLDER = Path(__file__).parent / "reference"
DATA = pd.read_csv(FOLDER / "data.csv")
CASES = json.loads((FOLDER / "numbers.json").read_text())
LINEAR = [name for name, case in CASES.items() if "sigma" in case]


def column(rows, key):
    return [row[key] for row in rows]


def fitted(name, **changes):
    case = CASES[name]
    function = fit_lmm if name in LINEAR else fit_glmm
    return function(case["formula"], DATA, **case["options"] | changes), case


@pytest.mark.parametrize("name", CASES)
def test_the_fit_is_lme4s(name):
    fit, case = fitted(name)
    assert (fit.converged, fit.singular, fit.n_obs) == (True, case["singular"], case["n_obs"])
    assert fit.logLik == pytest.approx(case["logLik"], abs=1e-5)
    assert column(fit["random"], "terms") == column(case["random"], "terms")
    for ours, theirs in zip(fit.fixed, case["fixed"], strict=True):
        assert ours.term == theirs["term"]
        assert ours.estimate == pytest.approx(theirs["estimate"], abs=1e-3 * ours.se)
        assert ours.se == pytest.approx(theirs["se"], rel=5e-4 if name in LINEAR else 3e-3)


@pytest.mark.parametrize("name", LINEAR)
def test_tests_and_means_are_lmertests_and_emmeanss(name):
    fit, case = fitted(name)
    assert fit.sigma == pytest.approx(case["sigma"], rel=1e-5)
    assert column(fit["fixed"], "df") == pytest.approx(case["df"], rel=1e-3)
    for table in ("type3", "means", "pairwise"):
        ours = fit[table][: len(case[table])]  # R's contrasts are of the first factor only
        # emmeans counts an empty cell among the means that Tukey's test allows for.
        for key in case[table][0].keys() - {"term", "_row", "p_tukey" * (name == "empty_cell")}:
            expected = pytest.approx(column(case[table], key), rel=1e-3, abs=1e-5)
            assert column(ours, key) == expected, (table, key)


@pytest.mark.parametrize("contrasts", ["treatment", "sum", "centred"])
def test_type_iii_wald_tests_are_cars_whatever_the_coding(contrasts):
    fit, case = fitted("type3", contrasts=contrasts)
    assert column(fit["type3"], "term") == column(case["type3"], "term")
    assert column(fit["type3"], "chisq") == pytest.approx(column(case["type3"], "chisq"), rel=5e-3)
    assert column(fit["type3"], "p") == pytest.approx(column(case["type3"], "p"), abs=1e-3)
