"""Find the posterior's peaks, and give the sampler coordinates in which they coincide.

The sampler's point counts SDs from a peak, which takes out the correlations between parameters.

Model 3 can have two peaks, because a high bias with low task parameters predicts much the same
rates as the reverse. So can Model 2 near chance, where a low weight suits almost any task
parameters. Chains cannot cross a deep valley. So a soft boundary divides the posterior into two
shares, and the sampler draws from their sum, each share measured from its own peak. A draw then
goes to either peak in proportion to that share's density there. This change of variables is exact
however roughly the peaks are described.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from whichside.modelling.mixing import kernel
from whichside.modelling.mixing.counts import Floats
from whichside.modelling.mixing.density import Density

type LogDensity = Callable[[Floats], tuple[float, Floats]]  # with its gradient

START = 2.0  # theta or the log odds of beta in the two searches, above and below 0
# In log density. A peak this far below the other holds too little probability to be drawn.
NEGLIGIBLE_DEPTH = 12.0
# Chains cross a valley unaided if it is this little below the lower peak, and below the higher.
CROSSABLE_DEPTH, REACHABLE_DEPTH = 2.0, 5.0
LEAST_CURVATURE = 0.25  # no coordinate's prior is much wider than this allows
STEP = 1e-4


@dataclass(frozen=True)
class Peaks:
    """`spreads` holds the symmetric square root of each peak's covariance.

    `divide` holds the slopes and the intercept of the log odds that a point belongs to the first
    peak, and then the log of the second's volume over the first's.
    """

    centres: Floats
    spreads: Floats
    divide: Floats

    def packed(self, density: Density) -> Floats:
        return kernel.pack(*density.parts, self.centres, self.spreads, self.divide)

    def unfold(self, density: Density, z: Floats, rng: np.random.Generator) -> tuple[Floats, float]:
        """Return the parameters at the sampler's points, and the lesser peak's share of them."""
        data = self.packed(density)
        points = self.centres[:, None] + z @ self.spreads
        peak = np.zeros(len(z), int)
        if len(points) == 2:
            heights = np.array([[kernel.log_posterior(data, x)[0] for x in xs] for xs in points])
            across = points @ self.divide[:-2] + self.divide[-2]
            first, second = heights + log_expit(across * [[1], [-1]])
            peak[rng.random(len(z)) < expit(second + self.divide[-1] - first)] = 1
        values = kernel.place_all(data, points[peak, np.arange(len(z))])
        return values, float(min(peak.mean(), 1 - peak.mean()))


def find_peaks(density: Density) -> Peaks:
    function = partial(kernel.log_posterior, kernel.pack(*density.parts))
    size, model = density.n_coordinates, density.model
    start, axes = np.zeros(size), np.eye(size)
    if model.own_beta and not model.own_theta:
        start[: density.n_alphas], start[density.n_alphas] = -START, START
    elif model.own_theta and not model.own_beta:
        start[density.n_alphas] = START
    tops = [_climb(function, x, axes) for x in np.unique([start, -start], axis=0)]
    (higher, first), (lower, second) = (pick(tops, key=lambda top: top[0]) for pick in (max, min))
    spread = _spread(function, first)
    apart = np.linalg.solve(spread, first - second)
    if apart @ apart > 1 and lower > higher - NEGLIGIBLE_DEPTH:
        other = _spread(function, second)
        normal = np.linalg.solve((spread @ spread + other @ other) / 2, first - second)
        middle = (first + second) / 2
        along_boundary = axes - np.outer(normal, normal) / (normal @ normal)
        valley = _climb(function, middle, along_boundary)[0]
        if valley < max(lower - CROSSABLE_DEPTH, min(lower, higher - REACHABLE_DEPTH)):
            volume = np.linalg.slogdet(other)[1] - np.linalg.slogdet(spread)[1]
            divide = np.append(normal, [-normal @ middle, volume])
            return Peaks(np.array([first, second]), np.array([spread, other]), divide)
    return Peaks(first[None], spread[None], np.zeros(size + 2))


def _climb(function: LogDensity, start: Floats, directions: Floats) -> tuple[float, Floats]:
    """Return the highest log density that the columns of `directions` lead to, and where it is."""

    def depth(steps: Floats) -> tuple[float, Floats]:
        value, gradient = function(start + directions @ steps)
        return -value, -gradient @ directions

    found = minimize(depth, np.zeros(len(start)), jac=True, method="L-BFGS-B", tol=1e-8)
    return -found.fun, start + directions @ found.x


def _spread(function: LogDensity, top: Floats) -> Floats:
    slopes = np.array([function(top + step)[1] for step in STEP * np.eye(len(top))])
    curvature = (function(top)[1] - slopes) / STEP
    sizes, axes = np.linalg.eigh((curvature + curvature.T) / 2)
    return axes / np.sqrt(np.maximum(sizes, LEAST_CURVATURE)) @ axes.T
