"""A t for each time bin, for many permutations at once.

Values have a row for each participant and a column for each bin, and NaN where there is none. A
statistic takes a column for each permutation, and its results have a row for each bin.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from whichside.modelling.timecourse.samples import Floats
from whichside.modelling.ttests import rare_variance

LEAST_SD = 1e-3  # under which all in a bin count as alike
NO_SPREAD = 1e-9
RARE_PEOPLE = 3  # as in the rule of three, for events that were not seen


class Estimates(NamedTuple):
    estimate: Floats
    variance: Floats
    """Infinite where a bin allows no test."""

    @property
    def t(self) -> Floats:
        return self.estimate / np.sqrt(self.variance)


type Statistic = Callable[[Floats], Estimates]


def signed_mean(values: Floats) -> Statistic:
    """The permutations are participants' signs."""
    counts, filled = (~np.isnan(values)).sum(axis=0)[:, None].clip(2), np.nan_to_num(values).T
    squares = (filled**2).sum(axis=1)[:, None]

    def statistic(signs: Floats) -> Estimates:
        mean = filled @ signs / counts
        noise = (squares - counts * mean**2) / (counts - 1)
        return Estimates(mean, _variance(mean, noise, counts, counts))

    return statistic


def slope(values: Floats, predictor: Floats) -> Statistic:
    """The permutations are orders of the predictor. For two groups this is the two-sample t."""
    present, centred = _centred(values)
    counts = present.sum(axis=1)[:, None].clip(3)
    squares = (centred**2).sum(axis=1)[:, None]
    shift, scale = predictor.mean(), predictor.std()

    def statistic(given: Floats) -> Estimates:
        x = (given - shift) / scale
        spread = present @ x**2 - (present @ x) ** 2 / counts
        spread[spread < NO_SPREAD] = np.inf  # all in the bin have the same value
        rise = (products := centred @ x) / spread
        variance = _variance(rise, (squares - rise * products) / (counts - 2), spread, counts)
        return Estimates(rise / scale, np.where(rise, variance / scale**2, np.inf))

    return statistic


def robust_slope(values: Floats, predictor: Floats) -> Statistic:
    """As `slope`, but each participant has a variance of their own, as in Welch's test."""
    plain, n = slope(values, predictor), len(values)
    present, centred = _centred(values)
    squares, shift, scale = centred**2, predictor.mean(), predictor.std()
    noise = (squares.sum(axis=0) / present.sum(axis=0).clip(1) + LEAST_SD**2)[:, None]

    def statistic(given: Floats) -> Estimates:
        x, (estimate, usual) = (given - shift) / scale, plain(given)
        weights = x**2 / np.maximum(1 - (1 + x**2) / n, 1 / n)  # a residual shrinks with leverage
        rise, shares = estimate * scale, weights * noise
        errors = squares @ weights - 2 * rise * (centred @ (weights * x))
        errors += rise**2 * (present @ (weights * x**2))
        df = np.maximum(shares.sum(axis=0) ** 2 / (shares**2).sum(axis=0) - 1, 1)
        widening = 1 + 3 / df  # about the square of a t's 95% limit over a normal's
        variance = widening * np.maximum(errors, LEAST_SD**2) / (present @ x**2 + NO_SPREAD) ** 2
        return Estimates(estimate, np.where(np.isfinite(usual), variance / scale**2, np.inf))

    return statistic


def steadied(statistic: Statistic, values: Floats, rates: Floats, pull: float) -> Statistic:
    """Pool the variance over time, and share it out as a proportion's: by rate * (1 - rate).

    Shares from few trials pile up at 0 or 1, so a bin's own variance is often far too small.
    `pull` is the most that one person's value can move the estimate, and so has its units.
    """
    counts, rates = (~np.isnan(values)).sum(axis=0).clip(1), np.nan_to_num(rates)
    shape = (np.maximum(rates * (1 - rates), LEAST_SD**2) / counts)[:, None]
    rare = RARE_PEOPLE * rare_variance(rates, pull)[:, None]

    def pooled(given: Floats) -> Estimates:
        estimate, variance = statistic(given)
        is_tested = np.isfinite(variance)
        scale = variance.sum(axis=0, where=is_tested) / (shape.T @ is_tested + NO_SPREAD)
        return Estimates(estimate, np.where(is_tested, scale * shape + rare, np.inf))

    return pooled


def _variance(estimate: Floats, noise: Floats, weight: Floats, counts: Floats) -> Floats:
    """Return an estimate's variance, such that a bin with no noise has its count as its t.

    That is the t of a mean if one more person had given 0. Were it boundless, a few people who
    agree in one bin by luck would outweigh every real cluster.
    """
    variance = np.maximum(noise, LEAST_SD**2) / weight
    if (is_alike := noise < LEAST_SD**2).any():
        np.maximum(variance, (estimate / counts) ** 2, out=variance, where=is_alike)
    return variance


def _centred(values: Floats) -> tuple[Floats, Floats]:
    """Return, by bin and participant, 1 where there is a value, and its distance from the mean."""
    present, filled = 1.0 * ~np.isnan(values).T, np.nan_to_num(values).T
    means = filled.sum(axis=1) / present.sum(axis=1).clip(1)
    return present, (filled - means[:, None]) * present
