"""95% intervals for a rate."""

import math
from statistics import NormalDist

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


def rate_limits(ones: Counts, trials: Counts) -> Interval:
    """Return limits for the pooled rate of participants' counts (after Korn & Graubard, 1998).

    Repeated trials count for as many independent ones as would be equally precise, and never for
    less than one from each participant.
    """
    from scipy import special

    rate, effective = ones.sum() / trials.sum(), trials.sum() ** 2 / (trials @ trials)
    if (effect := design_effect(ones, trials)) is not None:
        allowance = (Z_95 / special.stdtrit(len(trials) - 1, 1 - TAIL)) ** 2  # for few participants
        effective = max(effective, trials.sum() / effect * allowance)
    return wilson_limits(float(rate), float(effective))
