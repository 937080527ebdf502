"""Studies for the mixed models, and the verdicts on what the default model says of them.

A truth's `variant` names the design. People differ by `spread` overall, and by as much again in
each cell. With "uneven" they differ in the first cell alone, and three times as much.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd

from benchmarks.calibration import Truth, Verdict
from whichside.defaults import ALPHA
from whichside.modelling.glmm import MixedFit

TASKS = ("CL", "TB", "FB", "IG")
# The numbers of tasks and measures.
DESIGNS = {"": (2, 2), "uneven": (2, 2), "card game": (4, 2), "three tasks": (3, 1)}


def cells(truth: Truth, rng: np.random.Generator) -> pd.DataFrame:
    """Return a row for each person's cell, with its `trials` and its `departure` from the centre.

    The effect moves the second task. With unequal groups, task varies between people, and the
    first task has half as many as each other.
    """
    n_tasks, n_measures = DESIGNS[truth.variant]
    who, task, measure = np.array(
        list(product(range(truth.people), range(n_tasks), range(n_measures)))
    ).T
    departure = truth.spread * (rng.normal(size=truth.people)[who] + rng.normal(size=len(who)))
    if truth.variant == "uneven":
        departure = 3 * truth.spread * rng.normal(size=len(who)) * (task + measure == 0)
    trials = np.full(len(who), truth.trials)
    if truth.dropouts:
        leaves = (rng.random(truth.people) < 0.4)[who]
        trials = np.where(leaves, rng.integers(0, truth.trials + 1, len(who)), trials)
    if truth.unequal_groups:
        trials *= task == (who % (2 * n_tasks - 1) + 1) // 2
    table = {
        "participant": who,
        "task": pd.Categorical.from_codes(task, TASKS[:n_tasks]),
        "measure": pd.Categorical.from_codes(measure, ("gaze", "choice")),
        "departure": departure + truth.effect * (task == 1),
        "trials": trials,
    }
    return pd.DataFrame(table)[trials > 0]


def on_effects(name: str, truth: Truth, fit: MixedFit, contrast: float) -> Iterator[Verdict]:
    for term, p in fit.headline.items():
        kind = "power" if truth.effect and term == "task" else "false finding"
        yield Verdict(
            f"{name}: {'interaction' if ':' in term else f'effect of {term}'}", kind, p < ALPHA
        )
    if not truth.effect:
        found = any(pair.p_holm < ALPHA for pair in fit.pairwise)
        yield Verdict(f"{name}: any contrast, after Holm", "false finding", found)
    pair = fit.pairwise[0]
    yield Verdict(f"{name}: a contrast", "coverage", pair.low <= contrast <= pair.high)
