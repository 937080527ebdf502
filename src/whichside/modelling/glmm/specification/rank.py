"""Orthogonal unit columns from any others, and which of those others are redundant."""

import numpy as np

from whichside.modelling.glmm.specification.columns import Flags, Floats

_RANK_TOLERANCE = 1e-7  # R's, so that the same columns are dropped as in lme4


def orthonormaliser(matrix: Floats) -> Floats:
    """Return T such that the rows of T @ matrix are orthogonal, with a mean square of 1.

    A row that is a combination of earlier ones is left out: its column of T is zero.
    """
    n_columns, n_rows = matrix.shape
    if n_columns == 0:
        return np.zeros((0, 0))
    if n_columns == 1:
        size = np.sqrt(matrix @ matrix.T / n_rows)
        return 1 / size if size > 0 else size[:0]
    triangle = np.zeros((n_columns, n_columns))
    triangle[:n_rows] = np.linalg.qr(matrix.T, mode="r")
    sizes = np.sqrt((triangle**2).sum(axis=0))
    kept = np.arange(n_columns)
    while (dependent := np.abs(triangle.diagonal()) <= _RANK_TOLERANCE * sizes[kept]).any():
        first = dependent.argmax()
        kept, triangle = np.delete(kept, first), np.delete(triangle, first, axis=1)
        triangle = np.linalg.qr(triangle, mode="r")
    change = np.zeros((len(kept), n_columns))
    change[:, kept] = np.linalg.inv(triangle).T * np.sqrt(n_rows)
    return change


def left_out(change: Floats) -> Flags:
    """Return which columns an `orthonormaliser` found to be combinations of earlier ones."""
    return np.logical_not(change.any(axis=0))
