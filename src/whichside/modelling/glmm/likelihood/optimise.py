"""Find the minimum of the deviance, and prove that it is one.

No parameter is bounded: a variance of zero is an ordinary minimum of a function that is even in
Lambda. Quasi-Newton steps do the travelling. A point counts as converged only if the exact
Hessian there shows no way down, so neither a saddle nor a stall can pass for a fit.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from whichside.modelling.glmm.specification.columns import Floats

# Predictors are standardised, so all of these are in logits or residual SDs, or in deviance.
_GAIN_LEFT = 1e-8  # the estimates are then within 1e-4 standard errors, before the last steps
FLAT = 1e-3  # curvature that differencing cannot tell from none
_DIFFERENCE = 1e-5
_EXACT_MODE = 1e-9
_ROUGH_MODE = 0.02  # per unit of step: far from the minimum, u need not be exact
_LAST_STEP = 3e-6
_MAX_ROUNDS = 8
_MAX_HALVINGS = 25
_NOTHING = np.zeros(0)


class Evaluation[State](NamedTuple):
    """`error` is how far `state` is from exact. The search also finds the slopes of `watched`."""

    point: Floats
    deviance: float
    gradient: Floats
    state: State
    error: float = 0.0
    watched: Floats = _NOTHING


class Objective[State](Protocol):
    """A family's deviance. A point holds the entries of Lambda, then any coefficients."""

    width: int  # of Lambda
    largest_sd: float  # past which the search has run away

    def at(self, point: Floats, near: State | None, tolerance: float) -> Evaluation[State]: ...

    def information(self, at: Evaluation[State], chart: Floats) -> Floats:
        """Return a cheap, positive guess at the Hessian along the rows of `chart`."""


@dataclass(frozen=True, eq=False)
class Minimum[State]:
    """`hessian` and `watched_slopes` are in the coordinates of `_chart`, with beta last."""

    at: Evaluation[State]
    hessian: Floats
    watched_slopes: Floats
    converged: bool
    ran_away: bool = False


def minimise[S](deviance: Objective[S], terms: Sequence[slice], start: Floats) -> Minimum[S]:
    """`terms` are the diagonal blocks of Lambda that are free."""
    at = deviance.at(start, None, _ROUGH_MODE)
    chart = _chart(deviance.width, terms, start)
    # The first step changes the curvature so much that a new estimate beats an updated one.
    at = _quasi_newton(deviance, at, chart, _rough_hessian(deviance, at, chart), max_steps=1)
    at = _quasi_newton(deviance, at, chart, _rough_hessian(deviance, at, chart))
    for _ in range(_MAX_ROUNDS):
        if at.error > _EXACT_MODE:
            at = deviance.at(at.point, at.state, _EXACT_MODE)
        chart = _chart(deviance.width, terms, at.point)
        hessian, slopes = _differences(deviance, at, chart)
        if _runs_away(deviance, at):
            return Minimum(at, hessian, slopes, converged=False, ran_away=True)
        curvatures, axes = np.linalg.eigh(hessian)
        inverse = (axes / np.maximum(np.abs(curvatures), FLAT)) @ axes.T
        slope = chart @ at.gradient
        lower = _leave_saddle(deviance, at, axes[:, 0] @ chart) if curvatures[0] < -FLAT else None
        if lower is None and slope @ inverse @ slope < 100 * _GAIN_LEFT:
            return Minimum(_polish(deviance, at, chart, inverse), hessian, slopes, True)
        at = _quasi_newton(deviance, lower or at, chart, np.linalg.inv(inverse))
    return Minimum(at, hessian, slopes, False)


def fixed_information(hessian: Floats, n_fixed: int) -> Floats:
    """Return the information about beta, allowing for the uncertainty of the covariances."""
    half, first = hessian / 2, len(hessian) - n_fixed
    curvatures, axes = np.linalg.eigh(half[:first, :first])
    shared = half[first:, :first] @ axes
    return half[first:, first:] - (shared / np.maximum(curvatures, FLAT)) @ shared.T


def principal_axes(factor: Floats) -> tuple[Floats, Floats, Floats]:
    """The singular value decomposition, which for one number is not worth a call to LAPACK."""
    if len(factor) > 1:
        return np.linalg.svd(factor)
    return np.ones((1, 1)), np.abs(factor[0]), np.copysign(1.0, factor)


def _runs_away[S](deviance: Objective[S], at: Evaluation[S]) -> bool:
    factor = at.point[: deviance.width**2]
    return float(factor @ factor) > deviance.largest_sd**2


def _chart(width: int, terms: Sequence[slice], point: Floats) -> Floats:
    """Return one direction for each free parameter, as rows, in steps that suit its size.

    Each covariance gets a Cholesky factor along its own principal axes, largest first. A zero
    variance is then always last, where it leaves the other parameters well determined.
    """
    factor, directions = point[: width**2].reshape(width, width), []
    for term in terms:
        left, sds, right = principal_axes(factor[term, term])
        for row, sd in enumerate(sds.tolist()):
            for column in range(row + 1):
                directions.append(np.zeros(len(point)))
                change = directions[-1][: width**2].reshape(width, width)
                change[term, term] = left[:, row, None] * right[column] * max(1.0, sd)
    return np.concatenate([directions, np.eye(len(point) - width**2, len(point), width**2)])


def _rough_hessian[S](deviance: Objective[S], at: Evaluation[S], chart: Floats) -> Floats:
    """A slope in a variance is a curvature in its SD. Without it, steps overshoot zero."""
    shape, size = (deviance.width, deviance.width), deviance.width**2
    factor, slope = at.point[:size].reshape(shape), at.gradient[:size].reshape(shape)
    directions = chart[:, :size].reshape(-1, *shape)
    spread = np.abs(directions).sum(axis=0)
    free = spread @ spread.T > 0
    covariance = factor @ factor.T + FLAT * np.eye(len(factor))
    by_covariance = np.linalg.solve(covariance, factor @ (slope * free).T)
    sizes, axes = np.linalg.eigh(by_covariance + by_covariance.T)
    rising = (axes * np.maximum(sizes / 2, 0)) @ axes.T
    of_squaring = (rising @ directions).reshape(-1, size) @ chart[:, :size].T
    return deviance.information(at, chart) + of_squaring + np.eye(len(chart)) / 10


def _differences[S](
    deviance: Objective[S], at: Evaluation[S], chart: Floats
) -> tuple[Floats, Floats]:
    """Return the Hessian, and the slopes of what is watched."""
    gradients, watched = [], []
    for direction in chart:
        moved = deviance.at(at.point + _DIFFERENCE * direction, at.state, _EXACT_MODE)
        gradients.append(moved.gradient)
        watched.append(moved.watched)
    hessian = (np.array(gradients) - at.gradient) @ chart.T / _DIFFERENCE
    return (hessian + hessian.T) / 2, (np.array(watched) - at.watched) / _DIFFERENCE


def _quasi_newton[S](
    deviance: Objective[S],
    at: Evaluation[S],
    chart: Floats,
    hessian: Floats,
    max_steps: int | None = None,
) -> Evaluation[S]:
    """BFGS with Powell's damping, which keeps the Hessian positive where the surface is not."""
    slope, sizes = chart @ at.gradient, (chart**2).sum(axis=1)
    for _ in range(max_steps or 40 + 4 * len(chart)):
        step = -np.linalg.solve(hessian, slope)
        if -slope @ step < _GAIN_LEFT or _runs_away(deviance, at):
            break
        reach, move = max(1.0, np.abs(at.point).max() / 2), step @ chart
        lower = _line_search(deviance, at, move * min(1.0, reach / np.abs(move).max()))
        if lower is None:
            break
        step, change = chart @ (lower.point - at.point) / sizes, chart @ lower.gradient - slope
        at, slope = lower, slope + change
        foreseen = hessian @ step
        expected, found = step @ foreseen, step @ change
        if found < 0.1 * expected:
            change += (foreseen - change) * (0.1 * expected - found) / (expected - found)
        hessian = hessian + change[:, None] * (change / (step @ change))
        hessian -= foreseen[:, None] * (foreseen / expected)
    return at


def _line_search[S](
    deviance: Objective[S], at: Evaluation[S], step: Floats
) -> Evaluation[S] | None:
    for _ in range(_MAX_HALVINGS):
        tolerance = min(_ROUGH_MODE, max(_EXACT_MODE, _ROUGH_MODE * np.abs(step).max()))
        slope, shrink = float(at.gradient @ step), 0.1
        if (trial := _attempt(deviance, at, step, tolerance)) is not None:
            rise = trial.deviance - at.deviance
            if rise < 1e-4 * slope + 1e-13 * abs(at.deviance):
                return trial
            shrink = min(0.5, max(0.1, -slope / (2 * (rise - slope))))
        step = step * shrink
        if at.error > max(_EXACT_MODE, tolerance * shrink):
            at = deviance.at(at.point, at.state, _EXACT_MODE)  # the fault may be the yardstick's
        if np.abs(step).max() < _EXACT_MODE:
            break
    return None


def _leave_saddle[S](
    deviance: Objective[S], at: Evaluation[S], direction: Floats
) -> Evaluation[S] | None:
    for length in (0.5, -0.5, 0.1, -0.1, 0.02, -0.02):
        trial = _attempt(deviance, at, length * direction, _EXACT_MODE)
        if trial is not None and trial.deviance < at.deviance - _GAIN_LEFT:
            return trial
    return None


def _polish[S](
    deviance: Objective[S], at: Evaluation[S], chart: Floats, inverse: Floats
) -> Evaluation[S]:
    """Newton's steps bring a variance that belongs at zero all the way there."""
    for _ in range(_MAX_ROUNDS):
        step = -(inverse @ (chart @ at.gradient)) @ chart
        if np.abs(step).max() < _LAST_STEP:
            break
        trial = _attempt(deviance, at, step, _EXACT_MODE)
        if trial is None or trial.deviance > at.deviance * (1 + 1e-13):
            break
        at = trial
    return at


def _attempt[S](
    deviance: Objective[S], at: Evaluation[S], step: Floats, tolerance: float
) -> Evaluation[S] | None:
    try:
        trial = deviance.at(at.point + step, at.state, tolerance)
    except np.linalg.LinAlgError:
        return None
    return trial if np.isfinite(trial.deviance + trial.gradient.sum()) else None
