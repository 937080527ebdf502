"""Running a learning rule: over recorded choices, or against another agent."""

import math

import numpy as np

from whichside.modelling.tom.arrays import Floats, Integers
from whichside.modelling.tom.kernels import filters, kinds, learners
from whichside.modelling.tom.kernels.compiling import helper, kernel
from whichside.modelling.tom.kernels.elementary import exp, within
from whichside.modelling.tom.kernels.ktom import theory_of_mind
from whichside.modelling.tom.kernels.sigmoids import chance, sigmoid

LEAST_PROBABILITY = 1e-8  # no single choice costs more than this in the likelihood
TRIALS_PER_LOG = 32  # the product of so many probabilities cannot underflow

# What compiled code needs to know of a model, as positions in one integer array.
KIND, ORDER, N_LEARNING, TEMPERATURE_SIGN = range(4)


@kernel
def advance(
    rule: Integers,
    plan: Integers,
    points: Floats,
    gains: Floats,
    state: Floats,
    own: Integers,
    other: Integers,
    start: int,
    stop: int,
    values: Floats,
) -> None:
    """Learn from trials ``start`` to ``stop − 1``; see ``learners`` for the convention.

    ``points`` is parameters × points, and ``values`` trials × points. Several points must run from
    trial 0. Learning is not repeated for one that differs from the last only in its choice rule.
    """
    kind, order = rule[KIND], rule[ORDER]
    if kind == kinds.HGF:
        filters.hierarchical_filter(points, gains, state, other, start, stop, values)
        return
    if kinds.INFLUENCE <= kind <= kinds.INFLUENCE_AS_PRINTED:
        printed = kind == kinds.INFLUENCE_AS_PRINTED
        filters.influence_learner(
            order, printed, points, gains, state, own, other, start, stop, values
        )
        return
    for point in range(points.shape[1]):
        at, value, is_new = points[:, point], values[:, point], point == 0
        for i in range(rule[N_LEARNING]):
            is_new = is_new or at[i] != points[i, point - 1]
        if not is_new:
            for trial in range(len(value)):
                value[trial] = values[trial, point - 1]
        elif kind == kinds.TOM:
            theory_of_mind(plan, at, gains, state, own, other, start, stop, value)
        elif kind == kinds.BSL:
            learners.sequence_learner(order, at, gains, state, other, start, stop, value)
        elif kind <= kinds.WIN_STAY:
            win_stay = kind == kinds.WIN_STAY
            learners.reward_learner(win_stay, at, gains, state, own, other, start, stop, value)
        elif kind >= kinds.VOLTERRA:
            decaying = kind == kinds.VOLTERRA_DECAY
            learners.volterra(order, decaying, at, gains, state, own, other, start, stop, value)


@helper
def _sharpness(rule: Integers, points: Floats, point: int) -> float:
    """The inverse temperature, which is 1 in a model that has none."""
    sign = rule[TEMPERATURE_SIGN]
    return math.exp(-sign * points[len(points) - 2, point]) if sign else 1.0


@kernel
def choose(rule: Integers, points: Floats, own: Integers, values: Floats) -> Floats:
    """Turn ``values`` into probabilities of choosing 1, and return each point's log-likelihood."""
    bias, count = points[len(points) - 1], points.shape[1]
    sharpness, product, log_likelihood = np.empty(count), np.empty(count), np.empty(count)
    for i in range(count):
        sharpness[i], product[i], log_likelihood[i] = _sharpness(rule, points, i), 1.0, 0.0
    for trial in range(len(values)):
        p_one, chosen = values[trial], own[trial] if trial < len(own) else kinds.MISSED
        for i in range(count):
            p_one[i] = chance(exp(-p_one[i] * sharpness[i] - bias[i]))
        for i in range(count if chosen != kinds.MISSED else 0):
            p_chosen = p_one[i] if chosen else 1.0 - p_one[i]
            product[i] *= within(p_chosen, LEAST_PROBABILITY, 1.0 - LEAST_PROBABILITY)
        if (trial + 1) % TRIALS_PER_LOG == 0 or trial == len(own):
            for i in range(count):
                log_likelihood[i], product[i] = log_likelihood[i] + math.log(product[i]), 1.0
    return log_likelihood


@kernel
def play(
    rules: Integers,
    plans: tuple[Integers, Integers],
    points: tuple[Floats, Floats],
    gains: Floats,
    states: tuple[Floats, Floats],
    draws: Floats,
    values: Floats,
    choices: Integers,
) -> None:
    """Let two agents, of one point each, play games, writing ``choices[game, side, trial]``.

    ``draws`` has the same shape and holds uniform numbers; NaN marks a trial that is missed.
    """
    for game in range(len(choices)):
        for trial in range(choices.shape[2]):
            for side in range(2):
                mine, draw = points[side], draws[game, side, trial]
                log_odds = values[side, trial, 0] * _sharpness(rules[side], mine, 0)
                chosen = 1 if draw < sigmoid(log_odds + mine[len(mine) - 1, 0]) else 0
                choices[game, side, trial] = kinds.MISSED if math.isnan(draw) else chosen
            for side in range(2):
                advance(
                    rules[side],
                    plans[side],
                    points[side],
                    gains[side],
                    states[side],
                    choices[game, side],
                    choices[game, 1 - side],
                    trial,
                    trial + 1,
                    values[side],
                )
