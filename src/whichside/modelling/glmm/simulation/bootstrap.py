"""Percentile intervals from refitting a model to responses that it generated itself."""

from dataclasses import replace
from functools import partial

import numpy as np

from whichside.errors import InputError, ModelError
from whichside.modelling.glmm.effects import Bootstrap, Targets, sd_intervals
from whichside.modelling.glmm.fit import MixedFit
from whichside.modelling.glmm.simulation.simulate import MAX_SIMULATIONS, Truth
from whichside.modelling.glmm.specification.columns import Floats
from whichside.modelling.glmm.specification.design import Design
from whichside.parallel import Workers, parallel_map

MIN_REPLICATES = 100  # with fewer, a 2.5% tail rests on two values
MAX_FAILED_SHARE = 0.2


def bootstrap(
    fit: MixedFit, replicates: int, seed: int, workers: Workers | None = None
) -> Bootstrap:
    if not MIN_REPLICATES <= replicates <= MAX_SIMULATIONS:
        raise InputError(f"A bootstrap takes {MIN_REPLICATES} to {MAX_SIMULATIONS:,} replicates.")
    truth, targets = Truth.of(fit), Targets(fit.design)
    refit = partial(_replicate, fit.design, truth, targets.weights, seed)
    results = [row for row in parallel_map(refit, range(replicates), workers) if row is not None]
    failed = replicates - len(results)
    if failed > MAX_FAILED_SHARE * replicates:
        raise ModelError(
            f"{failed} of {replicates} bootstrap refits did not converge, so their intervals "
            "would mislead. Simplify the model, or use --bayes."
        )
    draws = np.array(results)
    low, high = np.array([_limits(column) for column in draws.T]).T
    n = len(targets.weights)
    found = fit.method.sums(targets.weights)._replace(low=low[:n], high=high[:n])
    sds = [sd for term in fit.random for sd in term.sd]
    return Bootstrap(
        targets.effects(fit.family, found, truth.factors, fit.chance),
        sd_intervals(fit.design, np.array([sds, low[n:], high[n:]])),
        replicates,
        failed,
        int(np.isinf(draws).any(axis=1).sum()),
        seed,
    )


def _replicate(
    design: Design, truth: Truth, weights: Floats, seed: int, number: int
) -> Floats | None:
    rng = np.random.default_rng([seed, number])
    outcome = truth.family.draw(design.outcome, truth.draw_means(design, rng), truth.sigma, rng)
    try:
        found = truth.family.estimate(replace(design, outcome=outcome))
    except ModelError:
        return None
    if not found.converged:
        return None
    return np.concatenate([found.combine(weights)[0], *(term.sd for term in found.random)])


def _limits(draws: Floats) -> Floats:
    known = draws[~np.isnan(draws)]
    if not len(known):
        return np.full(2, np.nan)
    return np.quantile(known, [0.025, 0.975], method="inverted_cdf")
