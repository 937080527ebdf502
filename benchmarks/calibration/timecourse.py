"""`stats timecourse`: two tasks of 2 s, in which a look lasts about 600 ms and a tenth are lost.

The tests are called on arrays, as checking a table would take five times as long as they do.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.calibration import Truth, Verdict
from benchmarks.calibration._people import attended, chances, grid
from whichside.defaults import ALPHA
from whichside.modelling.multiplicity import holm
from whichside.modelling.timecourse.analysis import MAX_TRACKLOSS, adjusted, against_chance, between
from whichside.modelling.timecourse.clusters import Permuting
from whichside.modelling.timecourse.samples import share
from whichside.modelling.ttests import difference, of_shares, share_limits

TRUTHS, STUDIES = grid(((5, 8), (12, 1), (12, 20), (40, 4), (500, 1))), 400
N_SAMPLES, STEP_MS, LOOK_MS = 20, 100, 600


def looks_of(truth: Truth, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
    """Return each trial's task, person and number, and its samples: 0, 1 (target) or 2 (lost)."""
    task, who, trial = np.nonzero(attended(truth, rng))
    shape = len(task), N_SAMPLES
    looks = rng.random(shape) < chances(truth, rng, (2, truth.people))[task, who, None]
    looks = np.where(rng.random(shape) < 0.1, 2, looks)
    began = np.maximum.accumulate(np.arange(N_SAMPLES) * (rng.random(shape) < STEP_MS / LOOK_MS), 1)
    return task, who, trial, np.take_along_axis(looks, began, axis=1)


def simulate(truth: Truth, rng: np.random.Generator) -> pd.DataFrame:
    task, who, trial, aoi = looks_of(truth, rng)
    names = {"participant": who, "task": task, "trial": trial}
    return pd.DataFrame({name: np.repeat(v, N_SAMPLES) for name, v in names.items()}).assign(
        time_ms=np.tile(STEP_MS * np.arange(N_SAMPLES), len(task)),
        aoi=pd.Categorical.from_codes(aoi.ravel(), ["distractor", "target", "missing"]),
    )


def judge(truth: Truth, rng: np.random.Generator) -> Iterator[Verdict]:
    task, who, _, aoi = looks_of(truth, rng)
    kept = (aoi == 2).mean(axis=1) <= MAX_TRACKLOSS
    target, either = np.zeros((2, 2, truth.people, N_SAMPLES), int)
    for counts, counted in ((target, aoi == 1), (either, aoi != 2)):
        np.add.at(counts, (task[kept], who[kept]), counted[kept].astype(int))
    values, window = share(target, either), share(target.sum(axis=2), either.sum(axis=2))
    trials = np.zeros_like(window)
    np.add.at(trials, (task, who), kept)
    permuting = Permuting(STEP_MS * np.arange(N_SAMPLES + 1.0), 1000, rng.integers(2**32))
    kind = "power" if truth.effect else "false finding"

    def finds(*tests) -> bool:
        return any(adjusted(c.p, len(tests)) < ALPHA for t in tests if t for c in t.clusters)

    yield Verdict("Cluster between tasks", kind, finds(between(permuting, values, either, "0 - 1")))
    yield Verdict("Window between tasks", kind, difference(*window, trials).p < ALPHA)
    if truth.rate == 0.5:
        tests = [against_chance(permuting, own, "task") for own in values]
        yield Verdict("Cluster against chance", kind, finds(*tests))
        p_values = np.array([of_shares(own, 0.5).p for own in window])
        yield Verdict("Window against chance", kind, (holm(p_values) < ALPHA).any())
    if not truth.effect:
        age = np.bincount(who, minlength=truth.people) + rng.normal(size=truth.people)
        pooled = share(target.sum(axis=0), either.sum(axis=0))  # the older give more trials
        test = permuting.across(pooled, either.sum(axis=0), age, None)
        yield Verdict("Cluster on a covariate", kind, finds(test))
        for name, shares in (("Window", window[0]), ("Curve", values[0, :, 10])):
            low, high = share_limits(shares)
            yield Verdict(name, "coverage", not (low > truth.rate or high < truth.rate))
