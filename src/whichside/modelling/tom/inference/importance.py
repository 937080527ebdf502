"""Exact evidence by adaptive importance sampling, for models that learn with several parameters.

Each round draws from a Gaussian fitted to all earlier draws, and every draw is weighted against
the mixture of all rounds. The draws are a fixed low-discrepancy sequence,
so there is no seed and a game always gets the same evidence.
"""

from functools import cache

import numpy as np

from whichside.modelling.tom.arrays import Floats
from whichside.modelling.tom.inference.laplace import Laplace
from whichside.modelling.tom.inference.posterior import Posterior, normalised
from whichside.modelling.tom.kernels import kinds
from whichside.modelling.tom.running import Replay

DRAWS_PER_ROUND = 1024
MAX_ROUNDS = 16
# The standard error of the log evidence, were the draws independent. On the HGF's smooth surface
# a low-discrepancy sequence does ten times better than that, so it can stop sooner.
TOLERANCE, SMOOTH_TOLERANCE = 0.03, 0.05
WIDENING = 1.2  # a proposal narrower than the posterior gives wild weights
LEAST_EFFECTIVE_DRAWS = 25  # a covariance is not fitted to fewer
# With a strong influence, learning is chaotic and the likelihood is a thicket of spikes, which can
# hold half the evidence. So those models survey more, and then close in on the best fit seen.
CHAOTIC = (kinds.INFLUENCE, kinds.INFLUENCE_AS_PRINTED)
CHAOTIC_SURVEYS, CLOSING_SDS = 4, (0.4, 0.2)
# Spikes that no draw has hit hold about as much as those that one draw has. So the stated error
# also takes in the whole share of this many of the heaviest draws.
LONE_DRAWS = 8


@cache
def _standard_draws(dimensions: int) -> Floats:
    """Rounds × dimensions × draws of a standard Gaussian, from Sobol's sequence."""
    from scipy.stats import qmc  # slow to import, and not needed for Laplace fits

    sequence = qmc.MultivariateNormalQMC(np.zeros(dimensions), rng=0)
    draws = sequence.random(MAX_ROUNDS * DRAWS_PER_ROUND).reshape(MAX_ROUNDS, -1, dimensions)
    return np.ascontiguousarray(draws.swapaxes(1, 2))


class _Gaussian:
    def __init__(self, mean: Floats, covariance: Floats) -> None:
        self.mean = mean
        self.factor = np.linalg.cholesky(covariance)
        self.whitening = np.linalg.inv(self.factor)
        self.log_scale = np.log(self.factor.diagonal()).sum()

    def log_density(self, points: Floats) -> Floats:
        """Of each column, without the constant that all Gaussians of one dimension share."""
        standard = self.whitening @ (points - self.mean[:, None])
        return -0.5 * np.einsum("ij,ij->j", standard, standard) - self.log_scale


class _Draws:
    """All rounds so far."""

    def __init__(self, replay: Replay) -> None:
        self.replay = replay
        dimensions = len(replay.model.parameters)
        self.prior = _Gaussian(np.array(replay.model.prior_mean), np.eye(dimensions))
        self.proposals: list[_Gaussian] = []
        self.points = np.empty((dimensions, 0))
        self.log_joint = np.empty(0)
        self.density = np.empty(0)  # summed over the proposals

    def add(self, proposal: _Gaussian) -> None:
        standard = _standard_draws(len(proposal.mean))[len(self.proposals)]
        points = proposal.mean[:, None] + proposal.factor @ standard
        log_joint = self.replay.log_likelihoods(points.T) + self.prior.log_density(points)
        density = np.zeros(DRAWS_PER_ROUND)
        for earlier in self.proposals:
            density += np.exp(earlier.log_density(points))
        self.proposals.append(proposal)
        self.points = np.hstack([self.points, points])
        self.log_joint = np.concatenate([self.log_joint, np.fmax(log_joint, -1e300)])
        self.density = np.concatenate([self.density, density])
        self.density += np.exp(proposal.log_density(self.points))

    def log_weights(self) -> Floats:
        return self.log_joint - np.log(self.density * DRAWS_PER_ROUND)

    def moments(self, weights: Floats) -> tuple[Floats, Floats]:
        mean = self.points @ weights
        centred = self.points - mean[:, None]
        return mean, (centred * weights) @ centred.T

    def around_best_fit(self, sd: float) -> _Gaussian:
        best = (self.log_joint - self.prior.log_density(self.points)).argmax()
        return _Gaussian(self.points[:, best], sd**2 * np.eye(len(self.points)))

    def next_proposal(self, log_weights: Floats, weights: Floats) -> _Gaussian:
        while 1 / weights.dot(weights) < LEAST_EFFECTIVE_DRAWS:
            weights = normalised(log_weights := log_weights * 0.7)[0]
        mean, covariance = self.moments(weights)
        return _Gaussian(mean, WIDENING**2 * covariance + 1e-8 * np.eye(len(mean)))


def integrate_by_sampling(replay: Replay, start: Laplace) -> Posterior:
    draws = _Draws(replay)
    around_peak, is_chaotic = np.linalg.inv(start.curvature), replay.model.kind in CHAOTIC
    if replay.model.kind == kinds.VOLTERRA:  # one peak, nearly Gaussian
        draws.add(_Gaussian(start.mean, 1.1 * around_peak))
    else:  # the search may have missed the highest peak, so the whole prior is surveyed too
        draws.add(_Gaussian(start.mean, WIDENING**2 * around_peak))
        for _ in range(CHAOTIC_SURVEYS if is_chaotic else 1):
            draws.add(_Gaussian(draws.prior.mean, 1.5**2 * np.eye(len(start.mean))))
        for sd in CLOSING_SDS if is_chaotic else ():
            draws.add(draws.around_best_fit(sd))
    tolerance = SMOOTH_TOLERANCE if replay.model.kind == kinds.HGF else TOLERANCE
    while True:
        weights, log_evidence = normalised(log_weights := draws.log_weights())
        error = float(weights.std() * np.sqrt(len(weights)))
        if error < tolerance or len(draws.proposals) == MAX_ROUNDS:
            if is_chaotic:
                error = float(np.hypot(error, np.sort(weights)[-LONE_DRAWS:].sum()))
            mean, covariance = draws.moments(weights)
            return Posterior(log_evidence, error, mean, np.sqrt(covariance.diagonal()))
        draws.add(draws.next_proposal(log_weights, weights))
