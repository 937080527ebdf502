"""The integral over temperature and bias, once a learning rule has valued every trial."""

import math

import numpy as np

from whichside.modelling.tom.arrays import Floats, Integers
from whichside.modelling.tom.kernels.compiling import helper, kernel
from whichside.modelling.tom.kernels.elementary import exp, log
from whichside.modelling.tom.kernels.kinds import MISSED

NODES = 20  # on each axis
REACH = 6.0  # prior standard deviations covered at first
NEGLIGIBLE = 10.0  # a node this far below the highest, in log density, is outside the posterior
MAX_ZOOMS = 12
# Odds are multiplied for this many trials before a logarithm is taken. The product overflows
# only where a choice has on average less than 1 chance in 250, which is no part of a posterior.
TRIALS_PER_LOG = 128

LOG_INTEGRAL, TEMPERATURE, BIAS, TEMPERATURE_SQUARED, BIAS_SQUARED = range(5)


@helper
def _fill(
    value: Floats, own: Integers, low: tuple[float, float], gap: tuple[float, float], grid: Floats
) -> float:
    """Write the log joint at each node, by temperature and then bias; return the highest."""
    log_joint, product = grid.reshape(NODES * NODES), np.ones(NODES * NODES)
    bias_against, odds_against = np.empty((2, NODES)), np.empty((NODES, len(own)))
    for i in range(NODES):
        bias_against[0, i] = math.exp(low[1] + i * gap[1])
        bias_against[1, i] = 1.0 / bias_against[0, i]
        log_temperature = low[0] + i * gap[0]
        sharpness = math.exp(-log_temperature)
        for trial in range(len(own)):
            odds_against[i, trial] = exp((1 - 2 * own[trial]) * value[trial] * sharpness)
        for j in range(NODES):
            bias = low[1] + j * gap[1]
            grid[i, j] = -0.5 * (log_temperature * log_temperature + bias * bias)
    for trial in range(len(own)):
        chosen = own[trial]
        if chosen != MISSED:
            for i in range(NODES):
                odds = odds_against[i, trial]
                for j in range(NODES):
                    product[i * NODES + j] *= 1.0 + odds * bias_against[chosen, j]
        if (trial + 1) % TRIALS_PER_LOG == 0 or trial + 1 == len(own):
            for node in range(len(product)):
                loss = log(product[node]) if product[node] < math.inf else math.inf
                log_joint[node] -= loss
                product[node] = 1.0
    highest = -math.inf
    for height in log_joint:
        highest = height if height > highest else highest
    return highest


@helper
def _zoom(first: int, last: int, low: float, gap: float) -> tuple[float, float, bool]:
    """An axis around nodes ``first`` to ``last``, and whether the present one will do."""
    open_below, open_above = first == 0, last == NODES - 1
    will_do = last - first >= NODES // 2 and not (open_below or open_above)
    first -= NODES // 4 if open_below else 2
    last += NODES // 4 if open_above else 2
    return low + first * gap, (last - first) * gap / (NODES - 1), will_do


@kernel
def integrate_choice_rule(values: Floats, own: Integers, results: Floats) -> None:
    """For each row of ``values``, the log of ∫ likelihood × prior, and the posterior's moments.

    The trapezoid rule, on a grid that closes in until the posterior fills half of each axis.
    Each row starts from the grid of the one before. ``results`` starts as zeros.
    """
    widest = (-REACH, -REACH), (2 * REACH / (NODES - 1), 2 * REACH / (NODES - 1))
    (low, gap), grid = widest, np.empty((NODES, NODES))
    for row in range(len(values)):
        highest = 0.0
        for zooms in range(MAX_ZOOMS + 1):
            highest = _fill(values[row], own, low, gap, grid)
            if highest == -math.inf:  # the last row's grid has missed this posterior altogether
                low, gap = widest
                continue
            top, bottom, left, right = NODES, 0, NODES, 0
            for i in range(NODES):
                for j in range(NODES):
                    if grid[i, j] > highest - NEGLIGIBLE:
                        top, bottom = (i if i < top else top), i
                        left, right = (j if j < left else left), (j if j > right else right)
            down, across = _zoom(top, bottom, low[0], gap[0]), _zoom(left, right, low[1], gap[1])
            if (down[2] and across[2]) or zooms == MAX_ZOOMS:
                break
            low, gap = (down[0], across[0]), (down[1], across[1])
        total, result = 0.0, results[row]
        for i in range(NODES):
            for j in range(NODES):
                if grid[i, j] > highest - 1.5 * NEGLIGIBLE:
                    weight = math.exp(grid[i, j] - highest)
                    log_temperature, bias = low[0] + i * gap[0], low[1] + j * gap[1]
                    total += weight
                    result[TEMPERATURE] += weight * log_temperature
                    result[BIAS] += weight * bias
                    result[TEMPERATURE_SQUARED] += weight * log_temperature * log_temperature
                    result[BIAS_SQUARED] += weight * bias * bias
        for moment in range(TEMPERATURE, len(result)):
            result[moment] /= total
        result[LOG_INTEGRAL] = highest + math.log(total * gap[0] * gap[1] / (2 * math.pi))
