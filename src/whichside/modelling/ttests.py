"""t-tests on one value from each participant. NaN stands for a participant who gave none."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy import special

from whichside.modelling.bayes_factors import BayesFactor, of_mean
from whichside.modelling.intervals import TAIL, Z_95, Interval, wilson_limits

NO_SPREAD = 1e-12  # of the values' size: what is left of equal values after rounding
# Shares pile up at 0 or 1, the more so the fewer their trials, and then seem extreme and precise.
NEAR_EDGE = 0.2
UNLIKE = 1.4  # a ratio of trials, or of variances, from which two conditions differ in precision

type Floats = NDArray[np.float64]
type Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class TTest:
    """An estimate with its 95% limits. Without two different values there is no test, only NaN."""

    design: Literal["one sample", "within", "between"]
    participants: int
    estimate: float
    low: float = math.nan
    high: float = math.nan
    t: float = math.nan
    df: float = math.nan
    p: float = math.nan
    bayes_factor: BayesFactor | None = None
    widened: bool = False
    """Whether the standard error allows for a rare trial, and so is not the plain test's."""


def one_sample(
    values: Floats,
    null: float,
    design: Literal["one sample", "within"] = "one sample",
    added_variance: float = 0.0,
) -> TTest:
    values = values[~np.isnan(values)]
    n, mean = len(values), float(values.mean()) if len(values) else math.nan
    if not _varies(values):
        return TTest(design, n, mean)
    se = math.sqrt(float(values.var(ddof=1)) / n + added_variance)
    return TTest(design, n, mean, *_tested(mean, null, se, n - 1), of_mean((mean - null) / se, n))


def of_shares(proportions: Floats, null: float) -> TTest:
    """Test proportions as `one_sample` does, with limits that suit them."""
    low, high = share_limits(proportions)
    return replace(one_sample(proportions, null), low=low, high=high)


def share_limits(proportions: Floats) -> Interval:
    """Return 95% limits for the mean of participants' proportions (after Korn & Graubard, 1998).

    They are Wilson's, for as many coin tosses as would be equally precise. Unlike mean ± t × SE,
    they keep their coverage near 0 and 1.
    """
    proportions = proportions[~np.isnan(proportions)]
    if (n := len(proportions)) < 2:
        return math.nan, math.nan
    mean, variance = float(proportions.mean()), float(proportions.var(ddof=1))
    if variance < NO_SPREAD:
        return wilson_limits(mean, n)
    tosses = mean * (1 - mean) / (variance / n + rare_variance(mean, 1 / n))
    return wilson_limits(mean, tosses * (Z_95 / critical_t(n - 1)) ** 2)


def rare_variance[T: (float, Floats)](rate: T, pull: float) -> T:
    """Return the variance from a rare person, whom a sample near 0 or 1 may lack.

    `pull` is that person's weight in the estimate, which for a mean is 1 / n.
    """
    return rate * (1 - rate) * (1 - 2 * rate) ** 4 * pull**2


def sparser(first: Floats, second: Floats) -> int:
    """Given participants' counts, return 1 if the first's are far lower, -1 if higher, else 0."""
    a, b = (float(own.sum()) / max(int(np.count_nonzero(own)), 1) for own in (first, second))
    return int(b > UNLIKE * a) - int(a > UNLIKE * b)


def difference(first: Floats, second: Floats, trials: Floats | None = None) -> TTest:
    """Compare two conditions: in pairs, or by Welch's test where they are separate groups.

    For shares, give `trials`, with a row for each condition. Near 0 or 1, a condition with far
    fewer is then allowed the variance of one more trial that went wholly the other way.
    """
    added = 0.0
    if trials is not None and (sign := sparser(*trials)):
        rate = float(np.nansum(np.stack([first, second]) * trials) / trials.sum())
        n_sparse = float(trials[int(sign < 0)].sum())
        added = (min(rate, 1 - rate) < NEAR_EDGE) * ((1 - 2 * rate) / max(n_sparse, 1)) ** 2
    if is_within(~np.isnan(first), ~np.isnan(second)):
        return replace(one_sample(first - second, 0, "within", added), widened=added > 0)
    a, b = first[np.isnan(second) & ~np.isnan(first)], second[np.isnan(first) & ~np.isnan(second)]
    n = np.array([len(a), len(b)])
    gap = float(a.mean() - b.mean()) if n.all() else math.nan
    if n.min() < 2 or not (_varies(a) or _varies(b)):
        return TTest("between", int(n.sum()), gap)
    variances = np.array([a.var(ddof=1), b.var(ddof=1)])
    own, pooled = variances / n, (n - 1) @ variances / (n.sum() - 2) / n
    df = float(own.sum() ** 2 / (own**2 / (n - 1)).sum())
    factor = of_mean(gap / math.sqrt(pooled.sum() + added), len(a), len(b))
    tested = _tested(gap, 0, math.sqrt(own.sum() + added), df)
    return TTest("between", int(n.sum()), gap, *tested, factor, widened=added > 0)


def is_within(has_first: Mask, has_second: Mask) -> bool:
    """Whether more people can be compared with themselves than with others."""
    groups = int((has_first & ~has_second).sum()), int((has_second & ~has_first).sum())
    return bool((has_first & has_second).sum() >= max(1, min(groups)))


def critical_t(df: float) -> float:
    return float(special.stdtrit(df, 1 - TAIL))


def _varies(values: Floats) -> bool:
    return len(values) > 1 and bool(np.ptp(values) > NO_SPREAD * max(1, np.abs(values).max()))


def _tested(
    estimate: float, null: float, se: float, df: float
) -> tuple[float, float, float, float, float]:
    t, half = (estimate - null) / se, critical_t(df) * se
    return estimate - half, estimate + half, t, df, 2 * float(special.stdtr(df, -abs(t)))
