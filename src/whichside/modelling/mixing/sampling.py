"""Draw the population's parameters with nutpie, and try harder until the checks pass."""

from dataclasses import dataclass, replace
from itertools import count
from typing import Any

import numpy as np
from arviz_stats.base.array import array_stats
from numpy.typing import NDArray

from whichside.modelling.mixing.counts import Floats
from whichside.modelling.mixing.density import QUADRATURE_TOLERANCE, Density
from whichside.modelling.mixing.kernel import BETA
from whichside.modelling.mixing.nuts import run_nuts
from whichside.modelling.mixing.peaks import Peaks, find_peaks

CHAINS = 4
# The bounds of Vehtari et al. (2021).
MAX_RHAT = 1.01
MIN_ESS = 400
MAX_DIVERGENT_SHARE = 0.001
# Where theta is summed out, the posterior is nearly standard normal, for which this integrator is
# exact. Unchecked, its steps would grow until they only swung from one side to the other.
NEARLY_NORMAL: dict[str, Any] = {"exact_normal_trajectory": True, "max_step_size": 1.2}
# Follows a ridge, which the default diagonal metric cannot, at some cost in warm-up.
LOW_RANK_METRIC: dict[str, Any] = {"adaptation": "low_rank", "mass_matrix_eigval_cutoff": 1.2}
STEEP_ACCEPT = 0.94  # with a shared weight, long-tailed alphas need short steps
GUESSES, GUESS_SD = 16, 1.3  # points around the peaks, at which the first rule is chosen
QUADRATURE_AIM = QUADRATURE_TOLERANCE / 4  # a few draws only estimate the error, so leave room
CHECKED_DRAWS = 50  # at which quadrature is checked


@dataclass(frozen=True)
class Effort:
    warm_up: int
    thin: int  # a longer run keeps every nth draw, so that later steps cost the same
    target_accept: float


ATTEMPTS = (
    Effort(100, 1, 0.9),
    Effort(300, 2, 0.95),
    Effort(800, 4, 0.98),
    Effort(1500, 12, 0.995),
)


@dataclass(frozen=True)
class Chains:
    """`values` has the shape (chain, draw, parameter): the alphas, beta, theta and theta's SD."""

    density: Density
    values: Floats
    diverging: NDArray[np.bool_]  # for each iteration after warm-up, kept or not
    attempt: int  # counted from 1
    max_rhat: float
    min_ess: float
    min_tail_ess: float
    quadrature_error: float
    lesser_peak: float  # the share of draws beyond a deep valley, if there is one

    @property
    def flat(self) -> Floats:
        return self.values.reshape(-1, self.values.shape[-1])

    @property
    def divergences(self) -> int:
        return int(self.diverging.sum())

    @property
    def problems(self) -> list[str]:
        """Name each failed check. A statistic that is NaN fails."""
        allowed = MAX_DIVERGENT_SHARE * self.diverging.size
        ess = np.minimum(self.min_ess, self.min_tail_ess)
        checks = {
            f"R-hat is {self.max_rhat:.3f}, above {MAX_RHAT}": self.max_rhat <= MAX_RHAT,
            f"the effective sample size is {ess:.0f}, below {MIN_ESS}": ess >= MIN_ESS,
            f"{self.divergences} transitions diverged": self.divergences <= allowed,
            f"quadrature errs by {self.quadrature_error:.2g}, above {QUADRATURE_TOLERANCE}": (
                self.quadrature_error <= QUADRATURE_TOLERANCE
            ),
        }
        return [problem for problem, passed in checks.items() if not passed]


def sample(density: Density, draws: int, seed: int) -> Chains:
    """Return `draws` a chain from the first attempt that passes, or else from the last."""
    rng, peaks = np.random.default_rng(seed), find_peaks(density)
    guesses = rng.normal(0, GUESS_SD, (GUESSES, density.n_coordinates))
    values = peaks.unfold(density, guesses, rng)[0]
    reach = 3 * density.model.alpha_sd  # a guess can land where the prior has no mass
    values[:, :BETA] = values[:, :BETA].clip(-reach, reach)
    density = density.suited_to(values, QUADRATURE_AIM)
    level = 0
    for attempt in count(1):
        chains = _run(density, peaks, attempt, ATTEMPTS[level], draws, rng)
        # If only the first rule was too coarse, the same effort will do with a finer one.
        level += attempt > 1 or bool(replace(chains, quadrature_error=0.0).problems)
        if not chains.problems or level == len(ATTEMPTS):
            break
        if chains.quadrature_error > QUADRATURE_AIM:
            density = density.suited_to(spread(chains.flat, CHECKED_DRAWS), QUADRATURE_AIM)
    return chains


def spread(values: Floats, n: int) -> Floats:
    """Take about `n` rows, evenly spaced."""
    return values[:: max(1, len(values) // n)]


def _run(
    density: Density,
    peaks: Peaks,
    attempt: int,
    effort: Effort,
    draws: int,
    rng: np.random.Generator,
) -> Chains:
    model = density.model
    is_steep = not model.own_beta and (model.cauchy_scale or density.has_unanimous_cell)
    first_settings = NEARLY_NORMAL if model.own_theta else {}
    points, diverging = run_nuts(
        peaks.packed(density),
        density.n_coordinates,
        chains=CHAINS,
        tune=effort.warm_up,
        draws=draws * effort.thin,
        seed=int(rng.integers(2**32)),
        target_accept=max(effort.target_accept, STEEP_ACCEPT if is_steep else 0),
        **(first_settings if effort is ATTEMPTS[0] else LOW_RANK_METRIC),
    )
    kept = points[:, :: effort.thin].reshape(CHAINS * draws, -1)
    flat, lesser_peak = peaks.unfold(density, kept, rng)
    values = flat.reshape(CHAINS, draws, -1)
    sampled = np.moveaxis(values[..., density.sampled], -1, 0)
    return Chains(
        density,
        values,
        diverging,
        attempt,
        max_rhat=float(array_stats.rhat(sampled).max()),
        min_ess=float(array_stats.ess(sampled).min()),
        min_tail_ess=float(array_stats.ess(sampled, method="tail", prob=0.05).min()),
        quadrature_error=density.quadrature_error(spread(flat, CHECKED_DRAWS)),
        lesser_peak=lesser_peak,
    )
