"""The sigmoids and the Bayesian step that the learners share, with the VBA toolbox's constants."""

import math

from whichside.modelling.tom.kernels.compiling import inline

EPSILON = 1e-9  # no probability comes closer than this to 0 or 1


@inline
def chance(odds_against: float) -> float:
    return EPSILON + (1.0 - 2.0 * EPSILON) / (1.0 + odds_against)


@inline
def sigmoid(x: float) -> float:
    return chance(math.exp(-x))


@inline
def logit(p: float) -> float:
    return -math.log(1.0 / p - 1.0)


@inline
def clamp(x: float) -> float:
    """``logit(sigmoid(x))``: a soft limit of ±20.72 on log-odds."""
    if abs(x) > 3.0:
        return logit(sigmoid(x))
    # Here it is x − 2ε·sinh x to 1e-13. The series is quicker, and free of the rounding noise
    # that k-ToM's nested differences would amplify.
    square = x * x
    tail = 1 / 5040 + square * (1 / 362880 + square * (1 / 39916800 + square * (1 / 6227020800)))
    return x - 2.0 * EPSILON * x * (1.0 + square * (1 / 6 + square * (1 / 120 + square * tail)))


@inline
def expected_sigmoid(mean: float, variance: float) -> float:
    """The approximate mean of the sigmoid of a Gaussian."""
    return sigmoid(mean / math.sqrt(1.0 + 0.36 * variance))


@inline
def observe(mean: float, variance: float, outcome: float) -> tuple[float, float]:
    """Update a Gaussian belief about the log-odds of a binary outcome (one Laplace step)."""
    expected = sigmoid(mean)
    variance = 1.0 / (1.0 / variance + expected * (1.0 - expected))
    return clamp(mean + variance * (outcome - expected)), variance


@inline
def advantage(belief: float, gain: float) -> float:
    """How much more option 1 pays than option 0, if the other side plays 1 with this probability.

    ``gain`` is the stake for a seeker and minus the stake for a hider.
    """
    return gain * (2.0 * belief - 1.0)
