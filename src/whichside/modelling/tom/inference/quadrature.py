"""Exact evidence by quadrature, for models that learn with at most one parameter.

Temperature and bias never touch what is learnt. So each value of the learning parameter costs one
pass through the game, and the rest is the integral of a logistic regression.
"""

import numpy as np

from whichside.modelling.tom.arrays import Flags, Floats
from whichside.modelling.tom.inference.posterior import Posterior, normalised
from whichside.modelling.tom.kernels import grid
from whichside.modelling.tom.running import Replay

FIRST_GAP, FIRST_NODES = 0.3, 13  # in prior standard deviations; on each side of 0
MORE_NODES, MAX_NODES = 4, 500
NEGLIGIBLE = 7.0  # a node this far below the highest, in log density, is outside the posterior
# At high volatility the likelihood is jagged, and two rows of nodes can agree by luck. So a gap is
# halved wherever its share of the mass, times how rough the log density is there, exceeds this.
MAX_ROUGH_SHARE = 0.004
TOLERANCE = 0.01  # between the estimates from one spacing and from half of it
MAX_HEAVIEST = 0.3  # a node with more of the mass than this has not resolved the peak


def integrate_on_grid(replay: Replay) -> Posterior:
    model = replay.model
    if model.n_learning == 0:
        nodes, error = np.zeros(1), 0.0
        results = _integrals_at(replay, nodes)
        weights, log_evidence = normalised(results[:, grid.LOG_INTEGRAL])
    else:
        nodes, results, gap, error = _refine(replay, *_survey(replay))
        weights, log_sum = normalised(results[:, grid.LOG_INTEGRAL])
        log_evidence = log_sum + np.log(gap / np.sqrt(2 * np.pi))
    moments = weights @ results
    mean = np.array([weights @ nodes, moments[grid.TEMPERATURE], moments[grid.BIAS]])
    squares = [weights @ nodes**2, moments[grid.TEMPERATURE_SQUARED], moments[grid.BIAS_SQUARED]]
    sd = np.sqrt(np.maximum(squares - mean**2, 0.0))
    mean[1] *= model.temperature_sign
    count = len(model.parameters)
    return Posterior(float(log_evidence), error, mean[-count:], sd[-count:])


def _integrals_at(replay: Replay, nodes: Floats) -> Floats:
    """The inner integral and its moments at each node, with the node's log prior added."""
    points = np.zeros((len(nodes), len(replay.model.parameters)))
    points[:, 0] = nodes
    results = np.zeros((len(nodes), grid.BIAS_SQUARED + 1))
    grid.integrate_choice_rule(replay.values(points), replay.own, results)
    results[:, grid.LOG_INTEGRAL] -= nodes**2 / 2
    return results


def _inside(results: Floats) -> np.ndarray:
    """The positions of the nodes that lie within the posterior."""
    height = results[:, grid.LOG_INTEGRAL]
    return np.flatnonzero(height > height.max() - NEGLIGIBLE)


def _survey(replay: Replay) -> tuple[Floats, Floats]:
    """A coarse row of nodes, wide enough to hold the posterior."""
    nodes: Floats = FIRST_GAP * np.arange(-FIRST_NODES, FIRST_NODES + 1, dtype=np.float64)
    results, beyond = _integrals_at(replay, nodes), FIRST_GAP * np.arange(1, MORE_NODES + 1)
    while _inside(results)[0] == 0 and len(nodes) < MAX_NODES:
        more = nodes[0] - beyond[::-1]
        nodes, results = np.append(more, nodes), np.vstack([_integrals_at(replay, more), results])
    while _inside(results)[-1] == len(nodes) - 1 and len(nodes) < MAX_NODES:
        more = nodes[-1] + beyond
        nodes, results = np.append(nodes, more), np.vstack([results, _integrals_at(replay, more)])
    return nodes, results


def _refine(replay: Replay, nodes: Floats, results: Floats) -> tuple[Floats, Floats, float, float]:
    """Halve the spacing until the integral settles; return the last spacing and change."""
    gap, change = FIRST_GAP, np.inf
    while True:
        inside = _inside(results)
        kept = slice(max(inside[0] - 3, 0), inside[-1] + 4)
        nodes, results = nodes[kept], results[kept]
        weights, coarse = normalised(results[:, grid.LOG_INTEGRAL])
        if (change < TOLERANCE and weights.max() < MAX_HEAVIEST) or 2 * len(nodes) > MAX_NODES:
            return nodes, results, gap, float(change)
        gap /= 2
        between, rough = _interpolated(results, weights)
        if rough.any():
            between[rough] = _integrals_at(replay, nodes[:-1][rough] + gap)
        nodes, old = nodes[0] + gap * np.arange(2 * len(nodes) - 1), results
        results = np.empty((len(nodes), old.shape[1]))
        results[::2], results[1::2] = old, between
        change = abs(normalised(results[:, grid.LOG_INTEGRAL])[1] - np.log(2) - coarse)


def _interpolated(results: Floats, weights: Floats) -> tuple[Floats, Flags]:
    """The results halfway between the nodes, by cubics, and where those will not do."""
    between = (results[:-1] + results[1:]) / 2
    between[1:-1] += (between[1:-1] - (results[:-3] + results[3:]) / 2) / 8
    roughness = np.ones(len(results))
    roughness[2:-2] = np.abs(np.diff(results[:, grid.LOG_INTEGRAL], 4))
    share, worst = weights[:-1] + weights[1:], np.maximum(roughness[:-1], roughness[1:])
    return between, (share * worst > MAX_ROUGH_SHARE) | (share > MAX_HEAVIEST)
