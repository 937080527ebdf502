"""Permutation tests, for where t and F find too much: in few values, or skewed or coarse ones.

Each returns the share of shuffles that give as large a statistic, and 0 where the people are so
many that the usual test keeps its level. The shuffles are fixed, and the values are sorted first,
so that neither their order nor their labels reach the result.
"""

import numpy as np

from whichside.defaults import SEED
from whichside.modelling.tom.arrays import Floats

SHUFFLES = 10_000
MOST_PEOPLE, MOST_IN_GROUPS = 200, 1000  # skew harms a test of unequal groups for longer
TIED = 1 - 1e-9


def of_mean(values: Floats) -> float:
    """Against zero, by flipping signs."""
    if len(values) > MOST_PEOPLE:
        return 0.0
    signs = np.random.default_rng(SEED).choice([-1.0, 1.0], (SHUFFLES, len(values)))
    return float(np.mean(np.abs(signs @ np.sort(np.abs(values))) >= TIED * abs(values.sum())))


def of_groups(one: Floats, other: Floats) -> float:
    """For Welch's t."""
    if len(one) + len(other) > MOST_IN_GROUPS:
        return 0.0
    one, other = sorted((np.sort(one), np.sort(other)), key=lambda each: (len(each), each.mean()))
    groups = np.split(_shuffled(np.append(one, other)), [len(one)], axis=1)
    variance = sum(group.var(axis=1, ddof=1) / group.shape[1] for group in groups)
    gaps = groups[0].mean(axis=1) - groups[1].mean(axis=1)
    return float(_as_large(gaps**2 / np.maximum(variance, 1e-12)))


def of_regression(response: Floats, predictors: Floats) -> tuple[float, Floats]:
    """For F, and for each slope's t. The predictors are columns, and independent."""
    if len(response) > MOST_PEOPLE:
        return 0.0, np.zeros(predictors.shape[1])
    order = np.lexsort([*predictors.T, response])
    response, predictors = response[order] - response.mean(), predictors[order] - predictors.mean(0)
    responses = _shuffled(response)
    slopes = responses @ np.linalg.pinv(predictors).T
    explained = (slopes * (responses @ predictors)).sum(axis=1) / (response @ response)
    left = np.maximum(1 - explained, 1e-12)
    return float(_as_large(explained / left)), _as_large(slopes**2 / left[:, None])


def _shuffled(values: Floats) -> Floats:
    """The first row is the values as they are."""
    rows = np.tile(values, (SHUFFLES + 1, 1))
    np.random.default_rng(SEED).permuted(rows[1:], axis=1, out=rows[1:])
    return rows


def _as_large(sizes: Floats) -> Floats:
    return (sizes[1:] >= TIED * sizes[0]).mean(axis=0)
