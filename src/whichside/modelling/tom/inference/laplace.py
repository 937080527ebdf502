"""Variational Laplace, searched as the VBA toolbox searches it."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dgesv

from whichside.modelling.tom.arrays import Floats
from whichside.modelling.tom.kernels import kinds, scoring
from whichside.modelling.tom.running import Replay

MAX_TRIES = 32
TOLERANCE = 1e-5  # on the relative change of the log joint
# The toolbox's step has no lower limit, so near zero its derivatives are rounding noise. k-ToM's
# learning takes differences of differences, so its volatility needs the higher floor.
LEAST_STEP, LEAST_NESTED_STEP = 1e-7, 1e-5


@dataclass(frozen=True)
class Laplace:
    """A Gaussian at the point where the search stopped.

    ``covariance`` comes from the outer products of the trials' scores, as the free energy does.
    ``curvature`` is the expected information plus the prior's, a steadier guide to the shape.
    """

    mean: Floats
    covariance: Floats
    curvature: Floats
    log_likelihood: float
    free_energy: float


class _Point(NamedTuple):
    parameters: Floats
    log_likelihood: float
    log_joint: float
    step: Floats  # Gauss and Newton's
    precision: Floats
    curvature: Floats


class _Surface:
    """The log joint of one game."""

    def __init__(self, replay: Replay) -> None:
        model = replay.model
        self.replay, self.prior_mean = replay, np.array(model.prior_mean)
        self.least_step = np.full(len(self.prior_mean), LEAST_STEP)
        if model.kind == kinds.TOM and model.order > 1:
            self.least_step[0] = LEAST_NESTED_STEP

    def at(self, parameters: Floats) -> _Point:
        if self.replay.model.kind == kinds.VOLTERRA:
            p, log_likelihood = self.replay.probabilities(parameters[None])
            gradients = self.replay.regressors.T * (p[0] * (1 - p[0]))
        else:
            points, steps = scoring.neighbours(parameters, self.least_step)
            p, log_likelihood = self.replay.probabilities(points)
            gradients = (p[:0:-1] - p[0]) / steps[:, None]
        gradients = np.ascontiguousarray(gradients)
        slope, precision, curvature = scoring.score(p[0].copy(), gradients, self.replay.own)
        distance = parameters - self.prior_mean
        log_joint = log_likelihood[0] - 0.5 * distance.dot(distance)
        step = dgesv(precision, slope - distance)[2]  # a fifth of the time of NumPy's solver
        return _Point(parameters, log_likelihood[0], log_joint, step, precision, curvature)


def fit_laplace(replay: Replay) -> Laplace:
    """Climb from the prior's mean, halving any step that goes down."""
    surface = _Surface(replay)
    start = best = surface.at(surface.prior_mean)
    step = best.step
    for _ in range(MAX_TRIES):
        tried = surface.at(best.parameters + step)
        change = tried.log_joint - best.log_joint
        settled = abs(change) <= TOLERANCE * abs(best.log_joint)
        if change >= 0 and math.isfinite(tried.step.sum()):
            best, step = tried, tried.step
        else:
            step = step / 2
        if settled:
            break
    # If no step was taken, the toolbox reports the prior.
    precision = np.eye(len(step)) if best is start else best.precision
    return Laplace(
        mean=best.parameters,
        covariance=np.linalg.inv(precision),
        curvature=best.curvature,
        log_likelihood=float(best.log_likelihood),
        free_energy=float(best.log_joint - 0.5 * np.linalg.slogdet(precision)[1]),
    )
