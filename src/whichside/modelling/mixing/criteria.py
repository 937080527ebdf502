"""How well a fit predicts: leave-one-participant-out, and DIC as WinBUGS computes it."""

import math
from dataclasses import dataclass

import numpy as np
from arviz_stats.base.array import array_stats
from scipy.special import log_expit

from whichside.modelling.mixing.counts import Floats
from whichside.modelling.mixing.kernel import log_odds
from whichside.modelling.mixing.participants import Weighed
from whichside.modelling.mixing.sampling import Chains, sample

MAX_PARETO_K = 0.7  # above it, importance sampling cannot be trusted (Vehtari et al., 2017)
MAX_REFITS, REFIT_DRAWS = 60, 500  # each refit costs about as much as the fit itself
FLAT_LOG_LIKELIHOOD = 1e-6  # a smaller range over all draws leaves nothing to reweigh


@dataclass(frozen=True)
class HeldOut:
    """Each pattern's log probability under the model as fitted without one such participant."""

    elpd: Floats
    p_loo: float
    max_pareto_k: float  # among the patterns that still rest on importance sampling
    refits: int
    problems: list[str]


def hold_out(chains: Chains, log_likelihood: Floats, seed: int) -> HeldOut:
    """Use Pareto-smoothed importance sampling, and really refit where that is unreliable."""
    density = chains.density
    fitted = np.array([_log_mean_exp(column) for column in log_likelihood.T])
    elpd, k = fitted.copy(), np.zeros(len(fitted))
    for pattern in np.flatnonzero(np.ptp(log_likelihood, axis=0) > FLAT_LOG_LIKELIHOOD).tolist():
        column = log_likelihood[:, pattern]
        try:
            log_weights, k[pattern] = array_stats.psislw(column)
            elpd[pattern] = _log_mean_exp(column + log_weights) + math.log(len(column))
        except ValueError:  # a stuck chain leaves no tail to fit
            k[pattern] = math.inf
    unreliable = np.flatnonzero(~(k <= MAX_PARETO_K))
    refits = 0
    if len(unreliable) <= MAX_REFITS and not chains.problems:
        for pattern in unreliable.tolist():
            refit = sample(density.without(pattern), REFIT_DRAWS, seed)
            if refit.problems:
                break
            held_out = density.log_likelihood(refit.flat)[:, pattern]
            elpd[pattern], k[pattern] = _log_mean_exp(held_out), -math.inf
            refits += 1
    left = int(density.sizes[unreliable[refits:]].sum())
    problems = [f"Pareto k is above {MAX_PARETO_K} for {left} of the participants"] if left else []
    return HeldOut(elpd, float((fitted - elpd) @ density.sizes), float(k.max()), refits, problems)


def _log_mean_exp(values: Floats) -> float:
    """SciPy's `logsumexp` takes several times as long."""
    top = values.max()
    return float(top + np.log(np.exp(values - top).mean()))


def dic_penalty(chains: Chains, weighed: Weighed) -> float:
    """pD: the mean deviance less the deviance at the posterior means of alpha, beta and theta."""
    density = chains.density
    alpha = chains.flat.mean(axis=0)[: density.n_alphas]
    eta = log_odds(alpha, weighed.beta.mean[:, None], weighed.theta.mean[:, None])
    at_means = -2 * np.vdot(density.pooled, log_expit(np.hstack([eta, -eta])))
    return weighed.mean_deviance - float(at_means)
