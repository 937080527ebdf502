"""Allowing for the number of tests."""

import numpy as np
from numpy.typing import NDArray


def holm(p_values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Adjust for the whole family. A test that could not be made is NaN, and still counts."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def tukey(t: float, n_means: int, df: float) -> float:
    """Return the chance that the largest t among all pairs of `n_means` means reaches `t`."""
    from scipy import special  # scipy.stats has this too, but takes 50 times as long

    if n_means == 2 or not np.isfinite(t + df):
        return float(2 * special.stdtr(df, -abs(t)))
    # The trapezoid rule over the largest of the means, and over the normal score of their SD.
    largest, score = np.linspace(-8, 8, 129), np.linspace(-8, 8, 129)[:, None]
    sd = np.sqrt(special.chdtri(df, special.ndtr(score)) / df)
    below = special.ndtr(largest)
    near = below - special.ndtr(largest - abs(t) * np.sqrt(2) * sd)
    beyond = n_means * (below ** (n_means - 1) - near ** (n_means - 1))
    density = np.exp(-(largest**2 + score**2) / 2) / (2 * np.pi)
    return min(1.0, float((beyond * density).sum() * (largest[1] - largest[0]) ** 2))
