"""Permutation tests of a regression, whose t and F find too much in few skewed or coarse values."""

import numpy as np

from whichside.defaults import SEED
from whichside.modelling.tom.arrays import Floats

SHUFFLES = 10_000
MOST_PEOPLE = 200  # with more, t and F keep their level
TIED = 1 - 1e-9


def shuffled_p(response: Floats, predictors: Floats) -> tuple[float, Floats]:
    """Return the share of shuffles that give as large an F, and as large a t for each slope.

    The predictors are columns, and independent. Past `MOST_PEOPLE`, every share is 0. The shuffles
    are fixed, and neither the order of the rows nor their labels reach the result.
    """
    if len(response) > MOST_PEOPLE:
        return 0.0, np.zeros(predictors.shape[1])
    order = np.lexsort([*predictors.T, response])
    response, predictors = response[order] - response.mean(), predictors[order] - predictors.mean(0)
    responses = np.tile(response, (SHUFFLES + 1, 1))
    np.random.default_rng(SEED).permuted(responses[1:], axis=1, out=responses[1:])
    slopes = responses @ np.linalg.pinv(predictors).T
    explained = (slopes * (responses @ predictors)).sum(axis=1) / (response @ response)
    sizes = np.column_stack([explained, slopes**2]) / np.maximum(1 - explained, 1e-12)[:, None]
    shares = (sizes[1:] >= TIED * sizes[0]).mean(axis=0)
    return float(shares[0]), shares[1:]
