"""The grid of truths, and its people, for the analyses that need no model."""

from itertools import product

import numpy as np
from scipy import optimize, special

from benchmarks.calibration import Truth

SIZES = ((5, 50), (12, 1), (12, 4), (12, 50), (40, 1), (40, 16), (500, 2))
SPARSE_TASK, SHORT_TASK = "task 1 has an eighth of the trials", "task 1 has half of the trials"
LONG_SESSIONS = "three people have most trials"
_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(41)


def grid(sizes=SIZES) -> list[Truth]:
    rates = ((0.03, 0.0), (0.5, 0.0), (0.5, 0.8), (0.97, 0.8))  # each with a spread
    truths = [Truth(*size, *rate) for size, rate in product(sizes, rates)]
    truths += [
        Truth(people, 8, rate, 0.8, dropouts=True, unequal_groups=between)
        for people, rate, between in product((12, 40), (0.5, 0.97), (False, True))
    ]
    truths += [
        *(
            Truth(people, trials, rate, 0.4, unequal_groups=between, variant=variant)
            for trials, variant in ((16, SPARSE_TASK), (4, SHORT_TASK))
            for rate in (0.5, 0.8, 0.97)
            for people, between in ((24, False), (18, True), (40, True))
        ),
        *(Truth(24, 48, rate, 0.8, variant=LONG_SESSIONS) for rate in (0.5, 0.8)),
    ]
    return [*truths, *(Truth(people, 8, 0.5, 0.8, effect=0.8) for people in (12, 40))]


def chances(truth: Truth, rng: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
    """Draw people's own rates, whose mean is the truth's. The effect moves those of task 1."""

    def excess(centre: float) -> float:
        return (
            special.expit(centre + truth.spread * _NODES) @ _WEIGHTS / _WEIGHTS.sum() - truth.rate
        )

    log_odds = optimize.brentq(excess, -20, 20) + truth.spread * rng.normal(size=shape)
    log_odds[1] += truth.effect
    return special.expit(log_odds)


def attended(truth: Truth, rng: np.random.Generator) -> np.ndarray:
    """Return which trials took place, by task, person and trial."""
    kept = np.ones((2, truth.people, truth.trials), bool)
    if truth.dropouts:
        stops = rng.integers(1, truth.trials + 1, (2, truth.people, 1))
        kept &= (np.arange(truth.trials) < stops) | (rng.random((truth.people, 1)) < 0.6)
    if truth.unequal_groups:
        kept[0, : truth.people // 3] = kept[1, truth.people // 3 :] = False
    if fewer := {SPARSE_TASK: 8, SHORT_TASK: 2}.get(truth.variant):
        kept[1, :, truth.trials // fewer :] = False
    if truth.variant == LONG_SESSIONS:
        kept[:, 3:, truth.trials // 12 :] = False
    return kept
