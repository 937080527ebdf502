"""What the quadrature weights say about each pattern of responses, and so about each person."""

import math
from dataclasses import dataclass

import numpy as np

from whichside.modelling.mixing.counts import Floats, Ints
from whichside.modelling.mixing.density import Density
from whichside.modelling.mixing.kernel import BETA, THETA, THETA_SD, pack, weigh, weigh_all

# Steps of the even grid that participants' values are drawn from. At these sizes the grid widens
# no posterior by as much as 1%.
MIN_BETA_STEPS = 32
MAX_Z_STEP = 0.25


@dataclass(frozen=True)
class Own:
    """A participant's own beta or theta, for every pattern."""

    given_draw: Floats  # its mean under each draw of the population's parameters: (draw, pattern)
    mean_square: Floats

    @property
    def mean(self) -> Floats:
        return self.given_draw.mean(axis=0)

    @property
    def sd(self) -> Floats:
        return np.sqrt(np.maximum(self.mean_square - self.mean**2, 0))


@dataclass(frozen=True)
class Weighed:
    log_likelihood: Floats  # (draw, pattern), with the participant's own parameters summed out
    beta: Own
    theta: Own
    mean_deviance: float  # given the participants' own parameters, as DIC takes it
    population_rate: Floats  # (draw, alpha): the chance of a hit for a new participant


def weigh_draws(density: Density, values: Floats) -> Weighed:
    """Average over the nodes exactly, for each row of population parameters."""
    log_likelihood, means, squares, deviance, rates = weigh_all(pack(*density.parts), values)
    beta, theta = map(Own, means, squares)
    return Weighed(log_likelihood, beta, theta, deviance, rates)


def predicted_rates(density: Density, values: Floats) -> Floats:
    """Return the chance of a hit for a participant with each pattern, under each alpha."""
    data = pack(*density.parts)
    weighed = (weigh(data, row) for row in values)
    total = sum(chance[: density.n_alphas] @ weights for _, weights, chance, _ in weighed)
    return np.transpose(total) / len(values)


def draw_own(
    density: Density, values: Floats, patterns: Ints, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Draw a beta and a theta for each row of `values` and each listed pattern.

    The fit's own nodes are too few to stand for continuous values, so this weighs a fine even
    grid, picks a step of it and then a point within that step.
    """
    grid, beta_step, z_step = _even_grid(density)
    data, size = pack(*density.parts[:-1], grid), grid.shape[1]
    picks = np.empty((len(values), len(patterns)), np.int64)
    for at, row in enumerate(values):
        # Each pattern's weights sum to 1, so pattern p owns the running total from p to p + 1.
        running = weigh(data, row)[1].T.cumsum()
        picks[at] = running.searchsorted(patterns + rng.random(len(patterns))) - patterns * size
    picks = picks.clip(0, size - 1)
    beta = grid[0, picks] + beta_step[picks] * rng.uniform(-0.5, 0.5, picks.shape)
    z = grid[1, picks] + z_step * rng.uniform(-0.5, 0.5, picks.shape)
    return beta + values[:, [BETA]], z * values[:, [THETA_SD]] + values[:, [THETA]]


def _even_grid(density: Density) -> tuple[Floats, Floats, float]:
    """Return the middles of the steps, each step's width in beta, and the width in z."""
    rule = density.rule
    beta, width, z, z_step = np.zeros(1), np.zeros(1), np.zeros(1), 0.0
    if rule.beta_order:
        steps = max(MIN_BETA_STEPS, 3 * rule.beta_order)
        edges = np.linspace(0, 1, steps + 1) ** rule.crowding
        beta, width = (edges[1:] + edges[:-1]) / 2, np.diff(edges)
    if rule.theta_order:
        z_step = min(MAX_Z_STEP, 1.2 / math.sqrt(rule.theta_order))
        reach = math.ceil(max(4.0, rule.nodes[1].max()) / z_step)
        z = np.linspace(-reach * z_step, reach * z_step, 2 * reach + 1)
    log_weight = np.add.outer(np.log(width) if rule.beta_order else width, -(z**2) / 2)
    nodes = np.array([np.repeat(beta, len(z)), np.tile(z, len(beta)), log_weight.ravel()])
    return nodes, np.repeat(width, len(z)), z_step
