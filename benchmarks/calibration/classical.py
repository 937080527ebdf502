"""`stats tests`: two tasks, with gaze, choice and a proportion of looking in every trial.

The tests are called on arrays, as checking a table would take five times as long as they do.
"""

from collections.abc import Iterator

import numpy as np

from benchmarks.calibration import Truth, Verdict
from benchmarks.calibration._people import attended, chances, grid
from whichside.defaults import ALPHA
from whichside.modelling.classical.analysis import evidence_of
from whichside.modelling.classical.prediction import prediction_tests
from whichside.modelling.classical.rates import CodedResponses, cells, chance_tests, mcnemar_tests
from whichside.modelling.timecourse.samples import share
from whichside.modelling.ttests import difference, of_shares

TRUTHS, STUDIES = grid(), 400


def judge(truth: Truth, rng: np.random.Generator) -> Iterator[Verdict]:
    task, who, _ = np.nonzero(attended(truth, rng))
    gaze, choice = (chances(truth, rng, (2, truth.people))[task, who] for _ in range(2))
    own, n = task == 1, int(task.sum())
    on_target = 1.0 * rng.binomial(1, np.concatenate([gaze[own], choice[own]]))
    measure, pair = np.divmod(np.arange(2 * n), n)
    coded = CodedResponses(["1"], who[own][pair], 0 * pair, measure, pair, on_target)
    rate, (mcnemar,), (link,) = (
        chance_tests(coded)[0],
        mcnemar_tests(coded),
        prediction_tests(coded, 0 * pair),
    )
    cell, looking = task * truth.people + who, rng.beta(4 * gaze, 4 * (1 - gaze))
    sums, counts = (np.bincount(cell, v, 2 * truth.people).reshape(2, -1) for v in (looking, None))
    means = share(sums, counts)
    mean, gap = of_shares(means[1], 0.5), difference(*means, counts)
    kind = "power" if truth.effect else "false finding"
    if truth.rate == 0.5:
        yield Verdict("Rate against chance", kind, rate.p_exact < ALPHA)
        yield Verdict("Mean against chance", kind, mean.p < ALPHA)
        factor = evidence_of(*next(cells(coded))[-2:]).bayes_factor
        yield Verdict("Bayes factor over 3", kind, bool(factor and factor.log_bf10 > np.log(3)))
    yield Verdict("Mean between tasks", kind, gap.p < ALPHA)
    if not truth.effect:
        yield Verdict("Gaze against choice", kind, mcnemar.p_exact < ALPHA)
        yield Verdict("Gaze predicts choice", kind, link.p < ALPHA)
        yield Verdict("Rate", "coverage", rate.low <= truth.rate <= rate.high)
        yield Verdict("Odds ratio", "coverage", link.low <= 1 <= link.high)
        yield Verdict("Mean", "coverage", mean.low <= truth.rate <= mean.high)
        yield Verdict("Difference of means", "coverage", not (gap.low > 0 or gap.high < 0))
