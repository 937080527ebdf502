"""`stats tests`: two tasks, with gaze, choice and a proportion of looking in every trial."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.calibration import Truth, Verdict
from benchmarks.calibration._people import attended, chances, grid
from whichside.defaults import ALPHA
from whichside.modelling.classical import classical_tests

TRUTHS, STUDIES = grid(), 400


def judge(truth: Truth, rng: np.random.Generator) -> Iterator[Verdict]:
    task, who, trial = np.nonzero(attended(truth, rng))
    trials = pd.DataFrame({"participant": who, "task": task, "trial": trial})
    gaze, choice = (chances(truth, rng, (2, truth.people))[task, who] for _ in range(2))
    looking = rng.beta(4 * gaze, 4 * (1 - gaze))
    rows = [
        trials.assign(measure="gaze", on_target=rng.binomial(1, gaze), prop_target=looking),
        trials.assign(measure="choice", on_target=rng.binomial(1, choice)),
    ]
    tests = classical_tests(pd.concat(rows, ignore_index=True))
    (rate,) = (t for t in tests.chance if (t.measure, t.task) == ("gaze", "1"))
    mean, gap = tests.means[0].tasks["1"], tests.means[0].pairs["0", "1"]
    kind = "power" if truth.effect else "false finding"
    if truth.rate == 0.5:
        yield Verdict("Rate against chance", kind, rate.p_exact < ALPHA)
        yield Verdict("Mean against chance", kind, mean.p < ALPHA)
        factor = tests.evidence[tests.chance.index(rate)].bayes_factor
        yield Verdict("Bayes factor over 3", kind, bool(factor and factor.log_bf10 > np.log(3)))
    yield Verdict("Mean between tasks", kind, gap.p < ALPHA)
    if not truth.effect:
        yield Verdict("Gaze against choice", kind, tests.mcnemar[1].p_exact < ALPHA)
        yield Verdict("Gaze predicts choice", kind, (link := tests.prediction[1]).p < ALPHA)
        yield Verdict("Rate", "coverage", rate.low <= truth.rate <= rate.high)
        yield Verdict("Odds ratio", "coverage", link.low <= 1 <= link.high)
        yield Verdict("Mean", "coverage", mean.low <= truth.rate <= mean.high)
        yield Verdict("Difference of means", "coverage", not (gap.low > 0 or gap.high < 0))
