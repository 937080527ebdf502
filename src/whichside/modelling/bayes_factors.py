"""Default Bayes factors for a proportion and a mean, as R's BayesFactor gives them."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy import special

PROPORTION_SCALE, MEAN_SCALE, WIDE_SCALE = 0.5, math.sqrt(0.5), 1.0
NODES = 48

type Floats = NDArray[np.float64]

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(NODES)


@dataclass(frozen=True)
class BayesFactor:
    """Natural logs of the evidence for an effect over none. `greater` allows only a positive one.

    The prior is logistic on a proportion's log odds, and Cauchy on a standardised mean.
    """

    of: Literal["proportion", "mean"]
    rscale: float
    log_bf10: float
    log_bf10_greater: float
    rscale_wide: float
    log_bf10_wide: float
    log_bf10_greater_wide: float


def of_proportion(ones: int, n: int) -> BayesFactor:
    """Test `ones` of `n` independent responses against one half."""
    return _both_priors("proportion", PROPORTION_SCALE, lambda scale: _proportion(ones, n, scale))


def of_mean(t: float, n1: int, n2: int | None = None) -> BayesFactor:
    """Test one sample, or two with a pooled variance, from Student's t (Rouder et al., 2009)."""
    n, df = (n1, n1 - 1) if n2 is None else (n1 * n2 / (n1 + n2), n1 + n2 - 2)
    return _both_priors("mean", MEAN_SCALE, lambda scale: _mean(t, n, df, scale))


def _both_priors(
    of: Literal["proportion", "mean"], scale: float, logs: Callable[[float], tuple[float, float]]
) -> BayesFactor:
    return BayesFactor(of, scale, *logs(scale), WIDE_SCALE, *logs(WIDE_SCALE))


def _proportion(ones: int, n: int, scale: float) -> tuple[float, float]:
    above, below = _above_half(ones, n, scale), _above_half(n - ones, n, scale)
    return float(np.logaddexp(above, below)), above + math.log(2)


def _above_half(ones: int, n: int, scale: float) -> float:
    """Integrate over positive log odds, in pieces that widen away from the likelihood's peak."""
    peak = max(0.0, math.log((ones + 0.5) / (n - ones + 0.5)))
    width = math.sqrt(1 / (ones + 0.5) + 1 / (n - ones + 0.5))
    edges = np.maximum(0, peak + width * np.array([-200, -8, -1, 0, 0.1, 1, 8, 200]))
    log_odds, weights = _pieces(np.unique(edges))
    log_prior = special.log_expit(log_odds / scale) + special.log_expit(-log_odds / scale)
    log_ratio = n * (math.log(2) + special.log_expit(log_odds)) - (n - ones) * log_odds
    return float(special.logsumexp(log_prior + log_ratio, b=weights / scale))


def _mean(t: float, n: float, df: int, scale: float) -> tuple[float, float]:
    """The Cauchy prior is a normal one whose variance g is integrated over, here on a log scale."""
    log_g, weights = _pieces(np.linspace(-12, 48, 7))
    g = np.exp(log_g)
    log_prior = math.log(scale / math.sqrt(2 * math.pi)) - log_g / 2 - scale**2 / (2 * g)
    unexplained = df + t**2 / (1 + n * g)
    log_ratio = -np.log1p(n * g) / 2 - (df + 1) / 2 * np.log(unexplained / (df + t**2))
    positive = special.stdtr(df + 1, t * np.sqrt(n * g / (1 + n * g) * (df + 1) / unexplained))
    either = special.logsumexp(log_prior + log_ratio, b=weights)
    return float(either), float(special.logsumexp(log_prior + log_ratio, b=2 * weights * positive))


def _pieces(edges: Floats) -> tuple[Floats, Floats]:
    """Return Gauss–Legendre nodes and weights between each edge and the next."""
    halves = np.diff(edges)[:, None] / 2
    return (edges[:-1, None] + halves * (_NODES + 1)).ravel(), (halves * _WEIGHTS).ravel()
