"""The marginal deviance of a binomial mixed model, with its exact gradient.

The linear predictor is offset + beta x + (Lambda u) z, where u is standard normal and Lambda
Lambda' is the covariance of the random effects. A point holds Lambda's entries, then beta.
The approximations are lme4's: Laplace's, with expected information in the determinant, or
adaptive Gauss-Hermite quadrature for a single scalar term.
"""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from whichside.modelling.glmm.likelihood.blocks import Curvature, Layout
from whichside.modelling.glmm.likelihood.links import Link, Rows
from whichside.modelling.glmm.likelihood.optimise import Evaluation
from whichside.modelling.glmm.specification.columns import Floats

_MAX_MODE_STEPS = 200
_NODE_BATCH_CELLS = 12_000  # stays in the processor's cache
# In SDs of the latent error. Beyond these the random effects predict single responses, and with
# several of them Laplace's approximation has a host of optima that the likelihood has not.
_RUNAWAY_SD_ALONE, _RUNAWAY_SD_TOGETHER = 12.0, 6.0


@dataclass(frozen=True, eq=False)
class Observations:
    """Rows in the order of the first random term's levels."""

    x: Floats
    z: Floats
    offset: Floats
    successes: Floats
    failures: Floats


class Mode(NamedTuple):
    """The most probable u at a point, to within `step`, Newton's next, of size `error`.

    `penalised` is what that u minimises: the rows' deviance plus its own sum of squares.
    """

    loadings: Floats
    u: Floats
    eta: Floats
    rows: Rows
    penalised: float
    curvature: Curvature
    score: Floats
    step: Floats
    error: float


class _Integral(NamedTuple):
    """Minus twice the log of the integral over u, less log det H; then its slopes.

    `by_loadings` leaves out what the loadings do to eta at the mode.
    """

    deviance: float
    by_eta: Floats
    by_loadings: Floats | float
    by_u: Floats
    by_log_determinant: Floats | float


class Deviance:
    def __init__(self, data: Observations, layout: Layout, link: Link, n_nodes: int) -> None:
        self.data, self.layout, self.link, self.n_nodes = data, layout, link, n_nodes
        self.trials = data.successes + data.failures
        self.width = len(data.z)
        limit = _RUNAWAY_SD_ALONE if self.width == 1 else _RUNAWAY_SD_TOGETHER
        self.largest_sd = limit * link.noise_sd

    def split(self, point: Floats) -> tuple[Floats, Floats]:
        """Return Lambda and beta."""
        return point[: self.width**2].reshape(self.width, -1), point[self.width**2 :]

    def at(self, point: Floats, near: Mode | None, tolerance: float) -> Evaluation[Mode]:
        """Evaluate a point, finding u to within `tolerance` from the mode of a point nearby."""
        mode = self.mode(point, near, tolerance)
        deviance, by_eta, by_loadings = self.with_slopes(mode)
        gradient = np.concatenate([(self.data.z @ by_loadings.T).ravel(), self.data.x @ by_eta])
        return Evaluation(point, deviance, gradient, mode, mode.error)

    def with_slopes(self, mode: Mode) -> tuple[float, Floats, Floats]:
        """Return the deviance, and its slopes in each row's fixed part of eta and its loadings."""
        layout = self.layout
        information, expected = self._expected(mode)
        slope = information * self.link.information_growth(mode.eta, mode.rows)
        integral = self._laplace(mode) if self.n_nodes == 1 else self._quadrature(mode, expected)

        spread = np.einsum("abi,bi->ai", expected.inverse_by_row(), mode.loadings)
        spread *= integral.by_log_determinant
        by_weights = slope * np.einsum("ai,ai->i", spread, mode.loadings)
        by_u = integral.by_u + layout.total(mode.loadings * by_weights)
        # The mode moves with the point; one solve carries that into every parameter's slope.
        carried = mode.curvature.solve(by_u).take(layout.index)
        by_eta = by_weights - mode.rows.curvature * np.einsum("ai,ai->i", mode.loadings, carried)
        by_eta += integral.by_eta
        by_loadings = by_eta * mode.u.take(layout.index) + integral.by_loadings
        by_loadings += 2 * information * spread + mode.rows.score * carried
        deviance = integral.deviance + expected.log_determinant() + by_u @ mode.step
        return float(deviance), by_eta, by_loadings

    def information(self, at: Evaluation[Mode], chart: Floats) -> Floats:
        """The average information: what the parameters do to eta with u held still."""
        u = at.state.u.take(self.layout.index)
        directions = np.concatenate(
            [(self.data.z[:, None] * u).reshape(-1, u.shape[1]), self.data.x]
        )
        return 2 * self.shift_information(at.state, chart @ directions)

    def shift_information(self, mode: Mode, directions: Floats) -> Floats:
        """Return the information about shifts of eta, once u has taken up what it can.

        For `x` this is what lme4 calls RX'RX. `directions` has one shift in each row.
        """
        weights, expected = self._expected(mode)
        weighted = directions * weights
        shared = self.layout.totals(mode.loadings, weighted)
        return weighted @ directions.T - shared.T @ expected.solve_each(shared)

    def mode(self, point: Floats, near: Mode | None, tolerance: float) -> Mode:
        data, layout = self.data, self.layout
        factor, beta = self.split(point)
        loadings, fixed = np.dot(factor.T, data.z), beta @ data.x + data.offset
        u = np.zeros(layout.size) if near is None else near.u + near.step
        step, lowest = u, np.inf
        for _ in range(_MAX_MODE_STEPS):
            eta = fixed + np.einsum("ai,ai->i", loadings, u.take(layout.index))
            rows = self.link.rows(eta, data.successes, data.failures)
            penalised = float(2 * rows.loss.sum() + u @ u)
            if not penalised <= lowest * (1 + 1e-12):
                step = step / 2
                u = u - step
                continue
            lowest = penalised
            score = layout.total(loadings * rows.score) - u
            if near is not None:  # the neighbour's curvature is good enough for a first step
                step, near = near.curvature.solve(score), None
            else:
                curvature = Curvature(layout, loadings, rows.curvature)
                step = curvature.solve(score)
                if (error := float(np.abs(step).max())) < tolerance:
                    return Mode(loadings, u, eta, rows, penalised, curvature, score, step, error)
            u = u + step
        raise np.linalg.LinAlgError("The conditional modes were not found.")

    def _expected(self, mode: Mode) -> tuple[Floats, Curvature]:
        """Return each row's expected information, and the H that has it for weights."""
        if self.link.canonical:
            return mode.rows.curvature, mode.curvature
        information = mode.rows.information(self.trials)
        return information, Curvature(self.layout, mode.loadings, information)

    def _laplace(self, mode: Mode) -> _Integral:
        deviance = mode.penalised + float(mode.score @ mode.step)
        return _Integral(deviance, -2 * mode.rows.score, 0.0, -2 * mode.score, 1.0)

    def _quadrature(self, mode: Mode, expected: Curvature) -> _Integral:
        data, level, loading = self.data, self.layout.index[0], mode.loadings[0]
        starts = np.searchsorted(level, np.arange(self.layout.size))
        sd = np.sqrt(expected.block_inverses.ravel())
        at_mode = np.add.reduceat(mode.rows.loss, starts) + mode.u**2 / 2
        # Posterior sums, not yet normalised, of 1, t and t squared; of the score, and times t.
        moments, scores = np.zeros((3, len(sd))), np.zeros((2, len(level)))
        nodes, weights = hermite_rule(self.n_nodes)
        batch = max(1, _NODE_BATCH_CELLS // len(level))
        for first in range(0, len(nodes), batch):
            t, weight = nodes[first : first + batch, None], weights[first : first + batch, None]
            rows = self.link.rows(
                mode.eta + t * (sd[level] * loading), data.successes, data.failures
            )
            loss = np.add.reduceat(rows.loss, starts, axis=1) + (mode.u + t * sd) ** 2 / 2
            mass = weight * np.exp(t * t / 2 + at_mode - loss)
            powers = t.T ** np.arange(3)[:, None]
            moments += powers @ mass
            scores += powers[:2] @ (mass.take(level, axis=1) * rows.score)
        mean_t, mean_t_squared = moments[1:] / moments[0]
        by_eta, by_eta_t = -2 * scores / moments[0, level]
        by_u = self.layout.total(loading * by_eta) + 2 * (mode.u + sd * mean_t)
        by_sd = self.layout.total(loading * by_eta_t) + 2 * (mode.u * mean_t + sd * mean_t_squared)
        return _Integral(
            2 * (at_mode - np.log(moments[0])).sum(),
            by_eta,
            by_eta_t * sd[level],
            by_u,
            (1 - by_sd * sd / 2)[level],
        )


@cache
def hermite_rule(n_nodes: int) -> tuple[Floats, Floats]:
    """Return nodes and weights for an expectation over the standard normal distribution."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(n_nodes)
    return nodes, weights / weights.sum()
