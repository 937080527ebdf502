"""Rates, tests against chance, and McNemar's test of gaze against choice, for each task.

Each test asks whether the participants' balances (on target minus off, or gaze minus choice)
centre on zero. With one trial each, that is exactly Pearson's, McNemar's and the binomial test.
With repeated trials the participant stays the unit, so that their dependence inflates nothing.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from whichside.modelling.intervals import pooled_rate
from whichside.modelling.levels import MEASURES

type Ints = NDArray[np.intp]


class _Flipped:
    participants: int

    @property
    def p_floor(self) -> float:
        """The exact p if every participant leant the same way: the smallest that there can be."""
        return min(1.0, 0.5 ** (self.participants - 1))


@dataclass(frozen=True)
class ChanceTest(_Flipped):
    """`low` and `high` are Wilson's 95% limits. A figure that does not exist is NaN."""

    measure: str
    task: str
    on_target: int
    n: int
    chisq: float
    p: float
    p_exact: float
    rate: float
    low: float
    high: float
    missing: int
    participants: int

    def pooled(self) -> dict[str, float]:
        """Return the tests of the counts alone, as if each response were another person's."""
        return _tests(_signs(self.on_target, self.n - self.on_target))


@dataclass(frozen=True)
class McNemarTest(_Flipped):
    """Counts of trials by which measure was on target. `chisq` is corrected for continuity."""

    task: str
    both: int
    gaze_only: int
    choice_only: int
    neither: int
    chisq: float
    p: float
    chisq_uncorrected: float
    p_uncorrected: float
    p_exact: float
    participants: int

    @property
    def n(self) -> int:
        return self.both + self.gaze_only + self.choice_only + self.neither

    def pooled(self) -> dict[str, float]:
        """Return the tests of the counts alone, as if each trial were another person's."""
        return _paired_tests(_signs(self.gaze_only, self.choice_only, self.both + self.neither))


@dataclass(frozen=True, eq=False)
class CodedResponses:
    """Responses as numbers. A trial's gaze and choice share a `pair`; `measure` 0 is gaze."""

    tasks: list[str]
    participant: Ints
    task: Ints
    measure: Ints
    pair: Ints
    on_target: NDArray[np.float64]


def code_responses(table: pd.DataFrame) -> CodedResponses:
    """`table` must come from `check_responses`."""
    trial = ["participant", "task", "trial"]
    repeat = table.groupby([*trial, "measure"], observed=True, sort=False).cumcount()
    pair = (
        table.assign(repeat=repeat.to_numpy()).groupby([*trial, "repeat"], observed=True).ngroup()
    )
    return CodedResponses(
        list(table["task"].cat.categories),
        table["participant"].factorize()[0],
        np.asarray(table["task"].cat.codes, np.intp),
        np.asarray((table["measure"] == MEASURES[1]), np.intp),
        np.asarray(pair, np.intp),
        table["on_target"].to_numpy(),
    )


def cells(coded: CodedResponses) -> Iterator[tuple[str, str, int, Ints, Ints]]:
    """Yield each measure and task, its rows' count, and each participant's ones and responses."""
    for cell, rows in _rows_by(coded.measure * len(coded.tasks) + coded.task).items():
        answered = rows[~np.isnan(coded.on_target[rows])]
        _, who, trials = np.unique(
            coded.participant[answered], return_inverse=True, return_counts=True
        )
        ones = np.bincount(who, coded.on_target[answered]).astype(np.intp)
        measure, task = divmod(cell, len(coded.tasks))
        yield MEASURES[measure], coded.tasks[task], len(rows), ones, trials


def paired_trials(coded: CodedResponses) -> Iterator[tuple[str, Ints, Ints, Ints]]:
    """Yield each task that has both measures, and its whole trials' rows, gazes and choices."""
    by_pair = np.full((2, coded.pair.max() + 1), np.nan)
    by_pair[coded.measure, coded.pair] = coded.on_target
    paired = (coded.measure == 0) & ~np.isnan(by_pair.sum(axis=0))[coded.pair]
    for task, rows in _rows_by(coded.task).items():
        if np.ptp(coded.measure[rows]):
            rows = rows[paired[rows]]
            gaze, choice = by_pair[:, coded.pair[rows]].astype(np.intp)
            yield coded.tasks[task], rows, gaze, choice


def chance_tests(coded: CodedResponses) -> list[ChanceTest]:
    tests = []
    for measure, task, n_rows, ones, trials in cells(coded):
        n, (rate, low, high) = int(trials.sum()), _rate_and_limits(ones, trials)
        found = _tests(2 * ones - trials)
        tested = found["chisq"], found["p"], found["p_exact"]
        counts = n_rows - n, len(trials)
        tests.append(
            ChanceTest(measure, task, int(ones.sum()), n, *tested, rate, low, high, *counts)
        )
    return tests


def mcnemar_tests(coded: CodedResponses) -> list[McNemarTest]:
    tests = []
    for task, rows, gaze, choice in paired_trials(coded):
        neither, choice_only, gaze_only, both = np.bincount(2 * gaze + choice, None, 4).tolist()
        _, who = np.unique(coded.participant[rows], return_inverse=True)
        balances = np.bincount(who, gaze - choice).astype(np.intp)
        found: dict[str, Any] = _paired_tests(balances) | {"participants": len(balances)}
        tests.append(McNemarTest(task, both, gaze_only, choice_only, neither, **found))
    return tests


def _rows_by(codes: Ints) -> dict[int, Ints]:
    order = np.argsort(codes, kind="stable")
    found, starts = np.unique(codes[order], return_index=True)
    return dict(zip(found.tolist(), np.split(order, starts[1:]), strict=True))


def _signs(positive: int, negative: int, zero: int = 0) -> Ints:
    return np.repeat([1, -1, 0], [positive, negative, zero])


def _tests(balances: Ints, correction: int = 0) -> dict[str, float]:
    chisq, p = _chi_square(balances, correction)
    return {"chisq": chisq, "p": p, "p_exact": _exact_p(balances)}


def _paired_tests(balances: Ints) -> dict[str, float]:
    chisq, p = _chi_square(balances)
    return {**_tests(balances, correction=1), "chisq_uncorrected": chisq, "p_uncorrected": p}


def _chi_square(balances: Ints, correction: int = 0) -> tuple[float, float]:
    if not balances.any():
        return math.nan, math.nan
    chisq = max(abs(int(balances.sum())) - correction, 0) ** 2 / int(balances @ balances)
    return chisq, math.erfc(math.sqrt(chisq / 2))


def _exact_p(balances: Ints) -> float:
    """The chance of a total so far from zero if each balance were as likely to have either sign."""
    if not len(balances):
        return math.nan
    sizes = np.abs(balances)
    chances = np.ones(1)  # of each sum of the balances that came out positive
    for size, count in zip(*np.unique(sizes[sizes > 0], return_counts=True), strict=True):
        log_ways = np.cumsum(np.log(np.arange(count, 0, -1) / np.arange(1, count + 1)))
        binomial = np.exp(np.append(0, log_ways) - count * math.log(2))
        wider = np.zeros(len(chances) + size * count)
        for start in range(min(size, len(chances))):
            wider[start::size] = np.convolve(chances[start::size], binomial)
        chances = wider
    smaller_side = (sizes.sum() - abs(balances.sum())) // 2
    return min(1.0, 2 * float(chances[: smaller_side + 1].sum()))


def _rate_and_limits(ones: Ints, trials: Ints) -> tuple[float, float, float]:
    if not len(trials):
        return math.nan, math.nan, math.nan
    pooled = pooled_rate(ones, trials)
    return pooled.rate, *pooled.limits
