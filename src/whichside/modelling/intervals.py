"""95% intervals for a rate."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

TAIL = 0.025
Z_95 = NormalDist().inv_cdf(1 - TAIL)

type Interval = tuple[float, float]
type Counts = NDArray[np.intp] | NDArray[np.float64]


def wilson_limits(rate: float, n: float) -> Interval:
    shrink = Z_95**2 / n
    half = math.sqrt(shrink * (rate * (1 - rate) + shrink / 4))
    low, high = ((rate + shrink / 2 + side * half) / (1 + shrink) for side in (-1, 1))
    return (low if rate > 0 else 0.0), (high if rate < 1 else 1.0)


def exact_limits(count: int, n: int) -> Interval:
    """Clopper and Pearson's interval, which keeps its coverage when events are rare."""
    from scipy import special  # slow to load, so only where it is needed

    low = special.betaincinv(count, n - count + 1, TAIL) if count > 0 else 0.0
    high = special.betaincinv(count + 1, n - count, 1 - TAIL) if count < n else 1.0
    return float(low), float(high)


def design_effect(ones: Counts, trials: Counts) -> float | None:
    """A rate's cluster-robust variance over its binomial one, at least 1, from counts by cluster.

    None if the counts cannot tell: one cluster, one trial in each, or all trials alike.
    """
    n, n_clusters = int(trials.sum()), len(trials)
    rate = ones.sum() / n
    if not (n > n_clusters > 1 and 0 < rate < 1):
        return None
    clustered = ((ones - rate * trials) ** 2).sum() * n_clusters / (n_clusters - 1)
    return max(1.0, float(clustered / (n * rate * (1 - rate))))


class WeightedRate(NamedTuple):
    """`worth` is the number of independent responses that would tell as much."""

    rate: float
    worth: float

    @property
    def limits(self) -> Interval:
        return wilson_limits(self.rate, self.worth)


def pooled_rate(ones: Counts, trials: Counts) -> WeightedRate:
    """Return the share of all participants' responses, in which the diligent count for more."""
    return _weighted(ones, trials, trials)


def participants_mean(ones: Counts, trials: Counts) -> WeightedRate:
    """Return the mean of participants' own rates, which estimates that of their population."""
    return _weighted(ones, trials, np.ones(len(trials)))


def _weighted(ones: Counts, trials: Counts, weights: Counts) -> WeightedRate:
    """After Korn and Graubard (1998), with the effective number of participants for their df.

    Repeated trials count for as many independent ones as would be equally precise, and never for
    less than one from each participant.
    """
    from scipy import special

    rate = float((weights * ones / trials).sum() / weights.sum())
    people, shares = float(weights.sum() ** 2 / (weights @ weights)), weights / weights.sum()
    if people < 1.5 or trials.max() <= 1 or not 0 < rate < 1:
        return WeightedRate(rate, people)
    between = ((shares * (ones / trials - rate)) ** 2 / (1 - shares)).sum() / (rate * (1 - rate))
    allowance = (Z_95 / special.stdtrit(people - 1, 1 - TAIL)) ** 2  # for few participants
    return WeightedRate(rate, max(people, allowance / max(between, (shares**2 / trials).sum())))
