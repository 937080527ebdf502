"""Cluster-mass permutation tests (Maris & Oostenveld, 2007), with whole participants permuted.

Values have a row for each participant and a column for each time bin, and NaN where there is none.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import Any

import numpy as np
from scipy import special

from whichside.modelling.timecourse.samples import Floats
from whichside.modelling.ttests import critical_t

FEWEST_IN_BIN = 0.25  # of the participants. The wild t of a ragged end would drown every cluster.
FEWEST_IN_GROUP = 4  # two or three noisy people often agree by luck, which gives a wild t
LEAST_SD = 1e-3  # a bin in which all look alike has a very large t, not an infinite one
CELLS_AT_ONCE = 250_000
TIE = 1e-9

type Statistic = Callable[[Floats], tuple[Floats, Floats, Floats]]  # an estimate, its t and df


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
    """`p_floor` is the smallest p that so many participants allow."""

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


@dataclass(frozen=True, eq=False)
class Permuting:
    edges_ms: Floats
    permutations: int
    seed: int

    def paired(self, values: Floats, difference: str) -> ClusterTest | None:
        """Test whether participants' differences centre on zero, by flipping their signs."""
        values, _ = _usable(values)
        if (n := len(values)) < 2:
            return None
        present = (~np.isnan(values)).sum(axis=0)[:, None]
        counts = present.clip(2)
        filled = np.nan_to_num(values).T
        squares = (filled**2).sum(axis=1)[:, None]

        def statistic(signs: Floats) -> tuple[Floats, Floats, Floats]:
            mean = filled @ signs / counts
            variance = np.maximum((squares - counts * mean**2) / (counts - 1), LEAST_SD**2)
            return mean, mean / np.sqrt(variance / counts), present - 1.0

        is_exact = 2 ** (n - 1) <= self.permutations
        if is_exact:  # a flip of everyone only mirrors another, so one person is left as they are
            draws = iter([1.0 - 2 * (np.arange(2 ** (n - 1)) >> np.arange(n)[:, None] & 1)])
        else:
            draws = self._draws(values, lambda rng, k: 1.0 - 2 * rng.integers(0, 2, (n, k), bool))
        names = "paired t", difference
        return self._test(values, statistic, np.ones(n), draws, is_exact, 0.5 ** (n - 1), names)

    def across(
        self, values: Floats, predictor: Floats, difference: str | None
    ) -> ClusterTest | None:
        """Test the slope on a property of participants, which with two values makes two groups."""
        values, kept = _usable(np.where(np.isnan(predictor)[:, None], np.nan, values))
        predictor, n = predictor[kept], len(values)
        levels, sizes = np.unique(predictor, return_counts=True)
        are_groups = len(levels) == 2
        if len(levels) < 2 or (are_groups and sizes.min() < FEWEST_IN_GROUP):
            return None
        statistic = _welch(values, *levels) if are_groups else _slope(values, predictor)
        orders = math.factorial(n) // math.prod(map(math.factorial, sizes.tolist()))
        is_exact = are_groups and orders <= self.permutations
        if is_exact:
            splits = np.full((n, orders), levels[0])
            splits[np.array([*combinations(range(n), sizes[1])]).T, np.arange(orders)] = levels[1]
            draws = iter([splits])
        else:
            draws = self._draws(
                values, lambda rng, k: rng.permuted(np.tile(predictor, (k, 1)), axis=1).T
            )
        floor = (1 + (are_groups and int(sizes[0]) == int(sizes[1]))) / orders
        names = "Welch's t" if are_groups else "t of the least-squares slope", difference
        return self._test(values, statistic, predictor, draws, is_exact, floor, names)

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
        statistic: Statistic,
        observed: Floats,
        draws: Iterator[Floats],
        is_exact: bool,
        p_floor: float,
        names: tuple[str, str | None],
    ) -> ClusterTest:
        threshold = critical_t(len(values) - 1)
        null = np.concatenate([_largest_mass(statistic(draw)[1], threshold) for draw in draws])
        estimate, t, df = (column[:, 0] for column in statistic(observed[:, None]))
        added = 0 if is_exact else 1  # the data are themselves one of the permutations
        clusters = []
        for start, end in _runs(t, threshold):
            mass = float(t[start:end].sum())
            p = float(((null >= abs(mass) * (1 - TIE)).sum() + added) / (len(null) + added))
            mcse = added * math.sqrt(p * (1 - p) / len(null))
            start_ms, end_ms = self.edges_ms[[start, end]].tolist()
            clusters.append(Cluster(start_ms, end_ms, mass, p, mcse))
        rows = np.where(df > 0, [estimate, t, df, 2 * special.stdtr(df, -np.abs(t))], np.nan)
        bins = [
            dict(zip(("time_ms", "estimate", "t", "df", "p"), row, strict=True))
            for row in np.vstack([self.edges_ms[:-1], rows]).T.tolist()
        ]
        floor, null_95 = max(p_floor, added / (len(null) + 1)), float(np.quantile(null, 0.95))
        return ClusterTest(
            *names, len(values), threshold, bins, clusters, len(null), is_exact, null_95, floor
        )


def _welch(values: Floats, low: float, high: float) -> Statistic:
    """With one variance for both, a small and noisy group would often seem to differ."""
    filled = np.nan_to_num(values).T
    powers = np.stack([~np.isnan(values).T, filled, filled**2])
    totals = powers.sum(axis=2, keepdims=True)

    def statistic(given: Floats) -> tuple[Floats, Floats, Floats]:
        upper = powers @ (1.0 * (given == high))
        counts, sums, squares = np.stack([totals - upper, upper], axis=1)
        is_tested, counts = (counts > 1).all(axis=0), counts.clip(2)
        means = sums / counts
        errors = np.maximum((squares - sums * means) / (counts - 1), LEAST_SD**2) / counts
        gap, variance = (means[1] - means[0]) * is_tested, errors.sum(axis=0)
        df = variance**2 / (errors**2 / (counts - 1)).sum(axis=0) * is_tested
        return gap / (high - low), gap / np.sqrt(variance), df

    return statistic


def _slope(values: Floats, predictor: Floats) -> Statistic:
    present = 1.0 * ~np.isnan(values).T
    df = present.sum(axis=1)[:, None] - 2
    counts, filled = df.clip(1) + 2, np.nan_to_num(values).T
    centred = (filled - filled.sum(axis=1)[:, None] / counts) * present
    squares = (centred**2).sum(axis=1)[:, None]
    shift, scale = predictor.mean(), predictor.std()

    def statistic(given: Floats) -> tuple[Floats, Floats, Floats]:
        x = (given - shift) / scale
        spread = present @ x**2 - (present @ x) ** 2 / counts
        spread[spread < TIE] = np.inf  # all in the bin have the same value
        slope = (products := centred @ x) / spread
        variance = np.maximum((squares - slope * products) / (counts - 2), LEAST_SD**2)
        return slope / scale, products / np.sqrt(variance * spread), df

    return statistic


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
