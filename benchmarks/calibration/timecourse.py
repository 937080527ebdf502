"""`stats timecourse`: two tasks of 2 s, in which a look lasts about 600 ms and a tenth are lost."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.calibration import Truth, Verdict
from benchmarks.calibration._people import attended, chances, grid
from whichside.defaults import ALPHA
from whichside.modelling.timecourse import analyse_timecourse

TRUTHS, STUDIES = grid(((5, 8), (12, 1), (12, 20), (40, 4), (500, 1))), 400
N_SAMPLES, STEP_MS, LOOK_MS = 20, 100, 600


def simulate(truth: Truth, rng: np.random.Generator) -> pd.DataFrame:
    task, who, trial = np.nonzero(attended(truth, rng))
    shape = len(task), N_SAMPLES
    looks = rng.random(shape) < chances(truth, rng, (2, truth.people))[task, who, None]
    looks = np.where(rng.random(shape) < 0.1, 2, looks)
    began = np.maximum.accumulate(np.arange(N_SAMPLES) * (rng.random(shape) < STEP_MS / LOOK_MS), 1)
    aoi = np.take_along_axis(looks, began, axis=1).ravel()
    names = {"participant": who, "task": task, "trial": trial}
    return pd.DataFrame({name: np.repeat(v, N_SAMPLES) for name, v in names.items()}).assign(
        time_ms=np.tile(STEP_MS * np.arange(N_SAMPLES), len(task)),
        aoi=pd.Categorical.from_codes(aoi, ["distractor", "target", "missing"]),
    )


def judge(truth: Truth, rng: np.random.Generator) -> Iterator[Verdict]:
    course = analyse_timecourse(simulate(truth, rng), permutations=1000, seed=rng.integers(2**32))
    kind, window = "power" if truth.effect else "false finding", course.windows[0]

    def finds(*tests) -> bool:
        return any(c.p * len(tests) < ALPHA for test in tests if test for c in test.clusters)

    yield Verdict("Cluster between tasks", kind, finds(*course.pairs.values()))
    yield Verdict("Window between tasks", kind, window.pairs[0]["p"] < ALPHA)
    if truth.rate == 0.5:
        yield Verdict("Cluster against chance", kind, finds(*course.by_task.values()))
        yield Verdict(
            "Window against chance", kind, any(r["p_holm"] < ALPHA for r in window.chance)
        )
    if not truth.effect:
        for name, row in (("Window", window.chance[0]), ("Curve", course.bins.iloc[10])):
            yield Verdict(
                name, "coverage", not (row["low"] > truth.rate or row["high"] < truth.rate)
            )
