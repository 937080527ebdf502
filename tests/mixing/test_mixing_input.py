"""Ties, the forms that data take, and refusals."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.mixing_studies import CELLS, study
from whichside.errors import ModelError
from whichside.modelling import fit_mixing
from whichside.modelling.mixing import compare_mixing
from whichside.modelling.mixing.counts import count_responses
from whichside.modelling.mixing.ties import alpha_index, spell_ties

NAMES = [":".join(cell) for cell in CELLS]


@pytest.mark.parametrize(
    ("ties", "expected"),
    [
        ("Two-systems", "01234567"),
        ("one-system", "01230123"),
        ("Registrations", "00012345"),
        ("alternative", "01123456"),
        ("FB=IG", "01123445"),
        (" Gaze : tb = choice:CL ,", "01234560"),
        ("gaze:TB=gaze:FB, gaze:IG=gaze:CL, gaze:CL=gaze:FB", "00001234"),
        ("gaze=choice,TB=CL", "01200120"),
    ],
)
def test_ties_join_the_cells_that_they_name(ties, expected):
    assert "".join(map(str, alpha_index(spell_ties(ties), NAMES))) == expected


@given(st.lists(st.lists(st.sampled_from(NAMES), min_size=2, unique=True), min_size=1, max_size=4))
def test_ties_hold_in_any_order(chains):
    written = ["=".join(chain) for chain in chains]
    index = alpha_index(",".join(written), NAMES)
    assert index == alpha_index(",".join(reversed(written)), NAMES)
    assert all(len({index[NAMES.index(cell)] for cell in chain}) == 1 for chain in chains)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": 5}, "no Model 5"),
        ({"ties": "registration"}, "two_system, one_system, registrations"),
        ({"ties": "gaze:XX=gaze:FB"}, "no response for 'gaze:XX'"),
        ({"ties": "gaze=FB"}, "mixes measures and tasks"),
        ({"ties": "gaze:FB=gaze:FB"}, "joins no two cells"),
        ({"preset": "weak"}, "default or paper"),
        ({"alpha_sd": float("nan")}, "prior SD of alpha"),
        ({"precision_prior": (0, 1)}, "shape and rate"),
        ({"draws": 10}, "250 to 25,000"),
    ],
)
def test_bad_options_are_explained(sample, options, message):
    with pytest.raises(ModelError, match=message):
        fit_mixing(sample, **options)


def test_sizes_past_the_limits_are_refused(sample):
    with pytest.raises(ModelError, match="at least 3 participants"):
        fit_mixing(sample[sample["participant"] < "P03"])
    with pytest.raises(ModelError, match="at most 64 combinations"):
        fit_mixing(sample.assign(task=[f"T{at % 99}" for at in range(len(sample))]))
    with pytest.raises(ModelError, match="at most 2,000 responses from one"):
        fit_mixing(pd.concat([sample, *[sample.head(8)] * 250]))


def test_order_of_rows_and_text_cells_change_nothing(sample):
    shuffled = sample.sample(frac=1, random_state=1).astype(object).fillna("").astype(str)
    assert count_responses(shuffled) == count_responses(sample)


def test_participants_and_cells_without_responses():
    data = study(np.random.default_rng(1), 12)
    data.loc[data["participant"] == "P0003", "on_target"] = np.nan
    data.loc[(data["task"] == "CL") & (data["measure"] == "gaze"), "on_target"] = np.nan

    fit = fit_mixing(data, 3, alpha_sd=2.5, draws=250)

    assert fit.converged
    assert fit.counts.empty_cells == ("gaze:CL",)
    assert "P0003" not in fit.elpd.index
    unseen = fit.parameters.loc["beta[P0003]"]
    assert (unseen["mean"], unseen["sd"]) == pytest.approx((0.5, 12**-0.5))
    predicted = fit.predictions.query("participant == 'P0003'")["p_on_target"]
    assert predicted.to_numpy() == pytest.approx(fit.by_cell("population_rate")["mean"].to_numpy())


def test_fits_of_different_responses_are_not_compared(sample):
    fits = [fit_mixing(data, 1, draws=400) for data in (sample, sample[1:])]
    with pytest.raises(ModelError, match="different responses"):
        compare_mixing(fits)


def test_fits_that_differ_only_in_their_priors_are_told_apart_by_name(sample):
    fits = [fit_mixing(sample, 2, hierarchical=flag, draws=400) for flag in (False, True)]
    labels = compare_mixing(fits).contenders
    assert sorted("Gamma(2, 2)" in label for label in labels) == [False, True]
