"""Cluster-mass permutation tests (Maris & Oostenveld, 2007), with whole participants permuted.

Values have a row for each participant and a column for each time bin, and NaN where there is none.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from whichside.modelling.timecourse.samples import Floats, share
from whichside.modelling.timecourse.statistics import (
    Statistic,
    robust_slope,
    signed_mean,
    slope,
    steadied,
)
from whichside.modelling.ttests import UNLIKE, Mask, critical_t, sparser

FEWEST_IN_BIN = 0.25  # of the participants. The wild t of a ragged end would drown every cluster.
FEWEST_IN_GROUP = 4  # two or three noisy people often agree by luck, which gives a wild t
CELLS_AT_ONCE = 250_000
TIE = 1e-9


@dataclass(frozen=True)
class Cluster:
    """A run of bins. Its edges move with the threshold and the sample, and are not tested."""

    start_ms: float
    end_ms: float
    sum: float
    p: float
    p_mcse: float


@dataclass(frozen=True)
class ClusterTest:
    """`p_floor` is the smallest p that so many participants allow.

    `checked` says that the conditions were unlike in precision, so that a p may be the check's.
    """

    statistic: str
    difference: str | None
    n_participants: int
    threshold: float
    bins: list[dict[str, Any]]
    clusters: list[Cluster]
    permutations: int
    exact: bool
    null_95: float
    p_floor: float
    checked: bool


class _Orders(NamedTuple):
    observed: Floats
    draws: Iterator[Floats]
    is_exact: bool
    p_floor: float


class _Check(NamedTuple):
    """A second statistic, for where the usual t gives false clusters. The larger p counts."""

    statistic: Statistic
    lean: Floats | None = None
    """The sign of a false cluster in each bin, if it has only one."""

    def doubts(self, start: int, end: int, mass: float) -> bool:
        return self.lean is None or mass * float(np.nansum(self.lean[start:end])) > 0


@dataclass(frozen=True, eq=False)
class Permuting:
    edges_ms: Floats
    permutations: int
    seed: int

    def paired(self, values: Floats, difference: str) -> ClusterTest | None:
        """Test whether participants' values centre on zero, by flipping their signs."""
        return self._flip(_usable(values)[0], difference)

    def within(self, values: Floats, sampled: Floats, difference: str) -> ClusterTest | None:
        """Compare two tasks, which come first in both arrays. `sampled` counts a value's samples.

        The task with fewer trials seems the more extreme by luck, so that direction is checked.
        """
        gaps, _ = _usable(values[0] - values[1])
        if not (sign := sparser(*sampled)):
            return self._flip(gaps, difference)
        rates = _rates(np.vstack([*values]), np.vstack([*sampled]))
        statistic = steadied(signed_mean(gaps), gaps, rates, 1 / max(len(gaps), 1))
        check = _Check(statistic, lean=sign * (rates - 0.5))
        return self._flip(gaps, difference, check)

    def _flip(
        self, values: Floats, difference: str, check: _Check | None = None
    ) -> ClusterTest | None:
        if (n := len(values)) < 2:
            return None
        is_exact = 2 ** (n - 1) <= self.permutations
        if is_exact:  # a flip of everyone only mirrors another, so one person is left as they are
            draws = iter([1.0 - 2 * (np.arange(2 ** (n - 1)) >> np.arange(n)[:, None] & 1)])
        else:
            draws = self._draws(values, lambda rng, k: 1.0 - 2 * rng.integers(0, 2, (n, k), bool))
        orders = _Orders(np.ones(n), draws, is_exact, 0.5 ** (n - 1))
        return self._test(values, 1, signed_mean(values), check, orders, ("paired t", difference))

    def across(
        self, values: Floats, sampled: Floats, predictor: Floats, difference: str | None
    ) -> ClusterTest | None:
        """Test the slope on a property of participants, which with two values makes two groups."""
        values, kept = _usable(np.where(np.isnan(predictor)[:, None], np.nan, values))
        sampled, predictor, n = sampled[kept], predictor[kept], len(values)
        levels, sizes = np.unique(predictor, return_counts=True)
        are_groups, check = len(levels) == 2, None
        if len(levels) < 2 or (are_groups and sizes.min() < FEWEST_IN_GROUP):
            return None
        centred = predictor - predictor.mean()
        if _are_unlike(values, sampled, centred > 0):
            rates, pull = _rates(values, sampled), float(abs(centred).max() / (centred @ centred))
            check = _Check(steadied(robust_slope(values, predictor), values, rates, pull))
        n_orders = math.factorial(n) // math.prod(map(math.factorial, sizes.tolist()))
        is_exact = are_groups and n_orders <= self.permutations
        if is_exact:
            splits = np.full((n, n_orders), levels[0])
            splits[np.array([*combinations(range(n), sizes[1])]).T, np.arange(n_orders)] = levels[1]
            draws = iter([splits])
        else:
            draws = self._draws(
                values, lambda rng, k: rng.permuted(np.tile(predictor, (k, 1)), axis=1).T
            )
        floor = (1 + (are_groups and int(sizes[0]) == int(sizes[1]))) / n_orders
        orders = _Orders(predictor, draws, is_exact, floor)
        names = "two-sample t" if difference else "t of the least-squares slope", difference
        return self._test(values, 2, slope(values, predictor), check, orders, names)

    def _draws(
        self, values: Floats, draw: Callable[[np.random.Generator, int], Floats]
    ) -> Iterator[Floats]:
        rng, at_once = (
            np.random.default_rng(self.seed),
            max(100, CELLS_AT_ONCE // sum(values.shape)),
        )
        for done in range(0, self.permutations, at_once):
            yield draw(rng, min(at_once, self.permutations - done))

    def _test(
        self,
        values: Floats,
        n_parameters: int,
        statistic: Statistic,
        check: _Check | None,
        orders: _Orders,
        names: tuple[str, str | None],
    ) -> ClusterTest:
        threshold, observed = critical_t(len(values) - 1), orders.observed[:, None]
        statistics = [statistic, check.statistic] if check else [statistic]
        nulls = np.hstack(
            [[_largest_mass(one(draw).t, threshold) for one in statistics] for draw in orders.draws]
        )
        added, n = 0 if orders.is_exact else 1, nulls.shape[1]  # the data are one permutation
        found = [one(observed) for one in statistics]
        estimate, t, clusters = found[0].estimate[:, 0], found[0].t[:, 0], []
        for start, end in _runs(t, threshold):
            mass = float(t[start:end].sum())
            masses = [abs(mass)]
            if check and check.doubts(start, end, mass):
                masses += _largest_mass(found[1].t[start:end], threshold).tolist()
            reached = nulls[: len(masses)] >= np.array(masses)[:, None] * (1 - TIE)
            p = float((reached.sum(axis=1).max() + added) / (n + added))
            start_ms, end_ms = self.edges_ms[[start, end]].tolist()
            clusters.append(Cluster(start_ms, end_ms, mass, p, added * math.sqrt(p * (1 - p) / n)))
        df = (~np.isnan(values)).sum(axis=0) - n_parameters
        rows = np.where(df > 0, [estimate, t, df, 2 * special.stdtr(df, -np.abs(t))], np.nan)
        bins = [
            dict(zip(("time_ms", "estimate", "t", "df", "p"), row, strict=True))
            for row in np.vstack([self.edges_ms[:-1], rows]).T.tolist()
        ]
        floor, null_95 = max(orders.p_floor, added / (n + 1)), float(np.quantile(nulls[0], 0.95))
        figures = len(values), threshold, bins, clusters, int(n), orders.is_exact, null_95, floor
        return ClusterTest(names[0], names[1], *figures, bool(check))


def _are_unlike(values: Floats, sampled: Floats, groups: Mask) -> bool:
    """Whether two groups differ in their numbers of trials, or the smaller is the noisier."""
    small, large = sorted((groups, ~groups), key=np.count_nonzero)
    noise = [np.ma.masked_invalid(values[own]).var(axis=0, ddof=1).mean() for own in (small, large)]
    return bool(sparser(sampled[small], sampled[large]) or noise[0] > UNLIKE * noise[1])


def _rates(values: Floats, sampled: Floats) -> Floats:
    return share(np.nansum(values * sampled, axis=0), sampled.sum(axis=0))


def _usable(values: Floats) -> tuple[Floats, Any]:
    """Leave out participants with no value, and empty the bins that too few of them reach."""
    kept = ~np.isnan(values).all(axis=1)
    counts = (~np.isnan(values)).sum(axis=0)
    fewest = max(min(3, kept.sum()), FEWEST_IN_BIN * kept.sum())
    return np.where(counts >= fewest, values[kept], np.nan), kept


def _largest_mass(t: Floats, threshold: float) -> Floats:
    """Return each permutation's largest cluster. `t` has a row for each bin."""
    up, down, largest = np.zeros((3, t.shape[1]))
    for row in t:
        up = (up + row) * (row > threshold)
        down = (down - row) * (row < -threshold)
        np.maximum(largest, up + down, out=largest)
    return largest


def _runs(t: Floats, threshold: float) -> list[tuple[int, int]]:
    signs = np.sign(t) * (np.abs(t) > threshold)
    changes = np.flatnonzero(np.diff(signs, prepend=0, append=0)).tolist()
    return [(start, end) for start, end in pairwise(changes) if signs[start]]
