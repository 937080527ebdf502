"""The four models' log posterior and its gradient, compiled.

A participant's own beta and theta are summed out over quadrature nodes, so the sampler sees only
the population's parameters. The models differ in nothing but which of the two the nodes carry.

Nothing here uses `fastmath`, under which freshly compiled and cached code round differently.
Everything compiled is in this one file, because Numba's cache watches only a function's own file.
"""

import math

import numpy as np
from numba import njit
from numba.extending import register_jitable

from whichside.modelling.mixing.counts import Floats

# Where a vector of population parameters holds those that follow the alphas. A beta or theta
# that participants have for themselves is 0 there, and the nodes supply it.
BETA, THETA, THETA_SD = -3, -2, -1
# The sampler hands its function one array, so `pack` joins these parts, and `Density` says what
# they hold. The last three are those of `Peaks`, and only the sampler's function reads them.
FORM, CELLS, PATTERNS, SIZES, POOLED, NODES, CENTRES, SPREADS, DIVIDE = range(9)
EXP_FLOOR = -40.0  # exp(-40) is 4e-18: nothing that small shows beside a term of 1
_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(10, -1, -1))
_ATANH_SERIES = tuple(1 / power for power in range(21, 0, -2))

compiled = njit(cache=True, error_model="numpy")


def pack(*parts: Floats) -> Floats:
    """Join arrays into one that starts with where each begins and ends."""
    bounds = len(parts) + 1 + np.cumsum([0, *(part.size for part in parts)])
    return np.concatenate([bounds, *(part.ravel() for part in parts)], dtype=np.float64)


@register_jitable
def _part(data: Floats, at: int) -> Floats:
    return data[int(data[at]) : int(data[at + 1])]


@register_jitable
def log_odds[T: (float, Floats)](alpha: T, beta: T, theta: T) -> T:
    """The mixing equation. It serves arrays in Python as well."""
    return beta * alpha + (1 - beta) * theta


# The library's exp and log take one number at a time, and would be most of a fit's cost. These
# two are plain arithmetic, which compiles to vector code.
@register_jitable
def _exp(x: float) -> float:
    """For x <= 0, with an error below 1e-14."""
    small, value = (x if x > EXP_FLOOR else EXP_FLOOR) / 32, 0.0
    for coefficient in _EXP_SERIES:
        value = value * small + coefficient
    for _ in range(5):
        value *= value
    return value


@register_jitable
def _log1p(x: float) -> float:
    """For 0 <= x <= 1, with an error below 1e-11."""
    ratio, value = x / (2 + x), 0.0
    for coefficient in _ATANH_SERIES:
        value = value * (ratio * ratio) + coefficient
    return 2 * ratio * value


@compiled
def _place(data: Floats, x: Floats) -> tuple[Floats, Floats, float, Floats]:
    """Map a point to the population's parameters.

    `x` has a coordinate for each alpha, then for whichever of a shared beta, a shared theta and
    theta's precision the model has. Returns the parameters, their derivatives (parameter by
    coordinate), and the log prior density of `x` with its gradient.
    """
    form, cells = _part(data, FORM), _part(data, CELLS).reshape(-1, 4)
    own_beta, own_theta, normal_precision = form[0], form[1], form[2]
    cauchy_precision, shape, rate = form[3], form[4], form[5]
    n = len(cells)
    values, slopes, gradient = np.zeros(n + 3), np.zeros((n + 3, len(x))), np.zeros(len(x))
    at_beta, at_theta = n, n + (not own_beta)
    log_prior, precision, beta, theta = 0.0, 1.0, 0.0, 0.0
    if shape > 0:
        precision = math.exp(x[-1])
        slopes[THETA_SD, -1] = -0.5 / math.sqrt(precision)
        log_prior += shape * x[-1] - rate * precision
        gradient[-1] += shape - rate * precision
    if not own_theta:
        theta, slopes[THETA, at_theta] = x[at_theta], 1.0
        log_prior += 0.5 * (math.log(precision) - precision * theta * theta)
        gradient[at_theta] -= precision * theta
        if shape > 0:
            gradient[-1] += 0.5 * (1 - precision * theta * theta)
    if not own_beta:
        beta = 1 / (1 + math.exp(-x[at_beta]))
        slopes[BETA, at_beta] = beta * (1 - beta)
        log_prior += math.log(beta * (1 - beta))
        gradient[at_beta] += 1 - 2 * beta
    values[BETA], values[THETA], values[THETA_SD] = beta, theta, 1 / math.sqrt(precision)

    for j in range(n):
        observed, information, rise, fall = cells[j, 0], cells[j, 1], cells[j, 2], cells[j, 3]
        up, down = math.exp(rise * x[j]), math.exp(-fall * x[j])
        alpha, slope = ((up - 1) / rise - (down - 1) / fall) / 2, (up + down) / 2
        gradient[j] += (rise * up - fall * down) / (up + down)
        if not own_beta:
            # Data fix only beta * alpha, which makes a funnel. So what is sampled counts SDs from
            # the mean of a normal approximation to alpha given beta and theta. The map is exact
            # however rough that approximation is.
            pull = information * beta
            variance = 1 / (pull * beta + normal_precision + cauchy_precision / 2)
            gap = observed - (1 - beta) * theta
            mean, sd = variance * pull * gap, math.sqrt(variance)
            alpha, slope = mean + sd * alpha, sd * slope
            by_beta = information * gap + pull * (theta - mean - alpha)
            slopes[j, at_beta] = variance * by_beta * beta * (1 - beta)
            gradient[at_beta] -= variance * pull * beta * (1 - beta)
            if not own_theta:
                slopes[j, at_theta] = -variance * pull * (1 - beta)
        values[j], slopes[j, j] = alpha, slope
        cauchy = 1 / (1 + cauchy_precision * alpha * alpha)
        log_prior += math.log(slope * cauchy) - 0.5 * normal_precision * alpha * alpha
        by_alpha = -(normal_precision + 2 * cauchy_precision * cauchy) * alpha
        for i in range(len(x)):
            gradient[i] += by_alpha * slopes[j, i]
    return values, slopes, log_prior, gradient


@njit(inline="always")
def _chances(values: Floats, nodes: Floats) -> tuple[Floats, Floats]:
    """Return the chances of a hit under each alpha, then of a miss, by node; and their logs."""
    n, n_nodes = len(values) - 3, nodes.shape[1]
    size, eta = n * n_nodes, np.empty(n * n_nodes)
    beta, theta, theta_sd = values[BETA], values[THETA], values[THETA_SD]
    for j in range(n):
        alpha, row = values[j], eta[j * n_nodes :]
        for k in range(n_nodes):
            row[k] = log_odds(alpha, beta + nodes[0, k], theta + theta_sd * nodes[1, k])
    chance, log_chance = np.empty((2, size)), np.empty((2, size))
    for i in range(size):
        chance[1, i] = _exp(-abs(eta[i]))  # the odds of the less likely response
    for i in range(size):
        log_chance[0, i] = (eta[i] if eta[i] < 0 else 0.0) - _log1p(chance[1, i])
    for i in range(size):
        chance[0, i] = (chance[1, i] if eta[i] < 0 else 1.0) / (1 + chance[1, i])
    for i in range(size):
        chance[1, i], log_chance[1, i] = 1 - chance[0, i], log_chance[0, i] - eta[i]
    return chance.reshape(2 * n, n_nodes), log_chance.reshape(2 * n, n_nodes)


@compiled
def weigh(data: Floats, values: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """Weigh every node for every pattern of responses, at one value of the population's parameters.

    Returns each pattern's log-likelihood, its posterior weights (node by pattern), and both of
    `_chances`.
    """
    nodes = _part(data, NODES).reshape(3, -1)
    chance, log_chance = _chances(values, nodes)
    weights = np.dot(log_chance.T, _part(data, PATTERNS).reshape(len(chance), -1))
    n_nodes, n_patterns = weights.shape
    top, total = np.full(n_patterns, -math.inf), np.zeros(n_patterns)
    for k in range(n_nodes):
        log_weight = nodes[2, k]
        for p in range(n_patterns):
            weights[k, p] += log_weight
            top[p] = weights[k, p] if weights[k, p] > top[p] else top[p]
    for k in range(n_nodes):
        for p in range(n_patterns):
            weights[k, p] -= top[p]
    flat = weights.ravel()
    for i in range(len(flat)):
        flat[i] = _exp(flat[i])
    for k in range(n_nodes):
        for p in range(n_patterns):
            total[p] += weights[k, p]
    for p in range(n_patterns):
        top[p] += math.log(total[p])
        total[p] = 1 / total[p]
    for k in range(n_nodes):
        for p in range(n_patterns):
            weights[k, p] *= total[p]
    return top, weights, chance, log_chance


@compiled
def weigh_all(data: Floats, draws: Floats) -> tuple[Floats, Floats, Floats, float, Floats]:
    """Average over the nodes at each row of population parameters.

    Returns the log-likelihoods (draw by pattern); the means of a participant's beta and theta,
    likewise; their mean squares over all draws; the mean deviance; and the population's rates.
    """
    nodes, n = _part(data, NODES).reshape(3, -1), draws.shape[1] - 3
    pooled = _part(data, POOLED).reshape(-1, 2 * n)
    n_draws, n_nodes, n_patterns = len(draws), nodes.shape[1], len(pooled)
    log_likelihood, means = np.empty((n_draws, n_patterns)), np.zeros((2, n_draws, n_patterns))
    squares, rates, deviance = np.zeros((2, n_patterns)), np.zeros((n_draws, n)), 0.0
    priors, powers = np.exp(nodes[2]), np.empty((4, n_nodes))
    for row in range(n_draws):
        values = draws[row]
        each, weights, chance, log_chance = weigh(data, values)
        expected = np.dot(weights, pooled)
        for k in range(n_nodes):
            beta = values[BETA] + nodes[0, k]
            theta = values[THETA] + values[THETA_SD] * nodes[1, k]
            powers[0, k], powers[1, k], powers[2, k], powers[3, k] = beta, theta, beta**2, theta**2
            for j in range(n):
                rates[row, j] += priors[k] * chance[j, k]
            for j in range(2 * n):
                deviance -= 2 * expected[k, j] * log_chance[j, k]
        moments = np.dot(powers, weights)
        for p in range(n_patterns):
            log_likelihood[row, p] = each[p]
            for own in range(2):
                means[own, row, p] = moments[own, p]
                squares[own, p] += moments[2 + own, p] / n_draws
    return log_likelihood, means, squares, deviance / n_draws, rates


@compiled
def log_posterior(data: Floats, x: Floats) -> tuple[float, Floats]:
    """Return the log density at `x`, up to a constant, and its gradient."""
    values, slopes, density, gradient = _place(data, x)
    log_likelihood, weights, chance, _ = weigh(data, values)
    sizes, nodes = _part(data, SIZES), _part(data, NODES).reshape(3, -1)
    for p in range(len(sizes)):
        density += sizes[p] * log_likelihood[p]

    n = len(values) - 3
    # The hits and misses that each node accounts for.
    expected = np.dot(weights, _part(data, POOLED).reshape(-1, 2 * n))
    score = np.zeros(n + 3)
    for k in range(len(expected)):
        beta = values[BETA] + nodes[0, k]
        theta = values[THETA] + values[THETA_SD] * nodes[1, k]
        surplus, by_alpha = 0.0, 0.0
        for j in range(n):
            residual = expected[k, j] * chance[n + j, k] - expected[k, n + j] * chance[j, k]
            score[j] += residual * beta
            surplus += residual
            by_alpha += residual * values[j]
        score[BETA] += by_alpha - surplus * theta
        score[THETA] += surplus * (1 - beta)
        score[THETA_SD] += surplus * (1 - beta) * nodes[1, k]
    for j in range(n + 3):
        for i in range(len(x)):
            gradient[i] += score[j] * slopes[j, i]
    return density, gradient


@compiled
def folded_density(data: Floats, z: Floats, gradient: Floats) -> float:
    """What the sampler draws from: see `peaks`."""
    centres, spreads, divide = _part(data, CENTRES), _part(data, SPREADS), _part(data, DIVIDE)
    size, density = len(divide) - 2, -math.inf
    x = np.empty(size)
    for j in range(size):
        gradient[j] = 0.0
    for peak in range(len(centres) // size):
        spread, side, across = spreads[peak * size * size :], 1 - 2 * peak, divide[-2]
        for i in range(size):
            x[i] = centres[peak * size + i]
            for j in range(size):
                x[i] += spread[i * size + j] * z[j]
            across += divide[i] * x[i]
        share, by_x = log_posterior(data, x)
        share += peak * divide[-1] - np.logaddexp(0.0, -side * across)
        density, pull = np.logaddexp(density, share), side / (1 + math.exp(side * across))
        for j in range(size):
            slope = 0.0
            for i in range(size):
                slope += (by_x[i] + pull * divide[i]) * spread[i * size + j]
            gradient[j] += math.exp(share - density) * (slope - gradient[j])
    return density


@compiled
def place_all(data: Floats, points: Floats) -> Floats:
    """Return the population's parameters at each point."""
    values = np.empty((len(points), len(_part(data, CELLS)) // 4 + 3))
    for row in range(len(points)):
        placed = _place(data, points[row])[0]
        for j in range(len(placed)):
            values[row, j] = placed[j]
    return values
