"""k-ToM: an agent that imagines an opponent at each lower level, and learns which one it faces.

An agent of level k updates each imagined opponent twice: at its estimate of that opponent's
log-volatility, and at a nudged one, which gives a derivative. Each of them does the same to its
own imagined opponents. ``plan_recursion`` unrolls those 3**k updates into a table, so that a
trial is one pass down the tree (learn from the choices) and one pass up (predict the next).
"""

import math

import numpy as np

from whichside.modelling.tom.arrays import Floats, Integers
from whichside.modelling.tom.kernels.compiling import helper, inline
from whichside.modelling.tom.kernels.kinds import MISSED
from whichside.modelling.tom.kernels.sigmoids import (
    EPSILON,
    advantage,
    clamp,
    expected_sigmoid,
    observe,
    sigmoid,
)

# Columns of the plan. SOURCE is the row whose past this row continues; FIRST_IMAGINED is the row
# of its level-0 opponent. Level j is 2j rows further, and each nudged twin is one row earlier.
LEVEL, SOURCE, FIRST_IMAGINED, IS_OPPONENT = range(4)

# Columns of the state. First what the agent in this row holds itself:
VOLATILITY = 0
BELIEF = 1  # the probability that the other side plays 1
HABIT_MEAN, HABIT_VARIANCE = 2, 3  # level 0 only: the log-odds of the same
# Then what the agent that imagines it holds about it:
WEIGHT = 4  # the probability that the opponent has this level
LOG_ODDS, LOG_ODDS_VARIANCE = 5, 6  # that it plays 1 next
MEAN, VARIANCE, SLOPE = 7, 10, 13  # three each: log-volatility, log-temperature, bias
STATE_WIDTH = 16


def plan_recursion(level: int) -> Integers:
    """One row per update, breadth first.

    Nudged twins come before the agents they copy, so every reader of a state has run before that
    state is overwritten.
    """
    rows = [[level, 0, 0, 0]]
    for row in rows:
        row[FIRST_IMAGINED] = len(rows) + 1
        for imagined in range(row[LEVEL]):
            rows += [[imagined, 0, 0, 1 - row[IS_OPPONENT]] for _ in range(2)]
    for row in rows:
        for imagined in range(row[LEVEL]):
            child = row[FIRST_IMAGINED] + 2 * imagined
            source = rows[row[SOURCE]][FIRST_IMAGINED] + 2 * imagined
            rows[child - 1][SOURCE] = rows[child][SOURCE] = source
    return np.array(rows, dtype=np.int64)


@inline
def _nudge(value: float) -> float:
    """The toolbox's forward-difference step, which takes the sign of a large value."""
    return 1e-4 * value if abs(value) >= 1.0 else 1e-4


@inline
def _level_likelihood(log_odds: float, variance: float) -> float:
    """Approximately exp E[ln σ(x)] for a Gaussian x."""
    log_variance = math.log(variance)
    shifted = log_odds - 0.319 * math.exp(0.781 * log_variance)
    scale = math.sqrt(1.0 + 0.205 * math.exp(0.870 * log_variance))
    return 1.0 / (1.0 + math.exp(-shifted / scale))


@helper
def _keep_levels_possible(state: Floats, first: int, level: int) -> None:
    last = first + 2 * (level - 1)
    rest = 1.0
    for child in range(first, last, 2):
        state[child, WEIGHT] = EPSILON + (1.0 - 2.0 * EPSILON) * state[child, WEIGHT]
        rest -= state[child, WEIGHT]
    state[last, WEIGHT] = rest if rest > 0.0 else 0.0


@helper
def _start(plan: Integers, state: Floats) -> None:
    for row in range(len(plan)):
        state[row, HABIT_MEAN], state[row, HABIT_VARIANCE] = 0.0, 1.0
        for i in range(3):
            state[row, MEAN + i], state[row, VARIANCE + i] = 0.0, 1.0
        level, first = plan[row, LEVEL], plan[row, FIRST_IMAGINED]
        for child in range(first, first + 2 * level, 2):
            state[child, WEIGHT] = 1.0 / level
        if level > 0:
            _keep_levels_possible(state, first, level)


@helper
def _learn_about_opponents(plan: Integers, state: Floats, row: int, seen: float) -> None:
    """Update the probability of each level, then the parameters of an opponent at each."""
    level, first = plan[row, LEVEL], plan[row, FIRST_IMAGINED]
    to_old = plan[first, SOURCE] - first
    total = 0.0
    for child in range(first, first + 2 * level, 2):
        old = child + to_old
        weight = state[old, WEIGHT]
        if level > 1:
            for_seen = (2.0 * seen - 1.0) * state[old, LOG_ODDS]
            weight *= _level_likelihood(for_seen, state[old, LOG_ODDS_VARIANCE])
        state[child, WEIGHT] = weight
        total += weight
    for child in range(first, first + 2 * level, 2):
        old = child + to_old
        # Every likelihood underflows only at absurd volatilities; no level is then preferred.
        weight = state[child, WEIGHT] / total if total > 0.0 else 1.0 / level
        state[child, WEIGHT] = weight
        expected = sigmoid(state[old, LOG_ODDS])
        for i in range(3):
            slope = state[old, SLOPE + i]
            drifted = state[old, VARIANCE + i] + (state[row, VOLATILITY] if i == 0 else 0.0)
            variance = 1.0 / (1.0 / drifted + weight * expected * (1.0 - expected) * slope * slope)
            change = weight * variance * slope * (seen - expected)
            state[child, MEAN + i] = clamp(state[old, MEAN + i] + change)
            state[child, VARIANCE + i] = variance
        log_volatility = state[child, MEAN]
        state[child, VOLATILITY] = math.exp(log_volatility)
        state[child - 1, VOLATILITY] = math.exp(log_volatility + _nudge(log_volatility))
    _keep_levels_possible(state, first, level)


@helper
def _learn(plan: Integers, state: Floats, own: float, other: float) -> None:
    for row in range(len(plan)):
        seen = own if plan[row, IS_OPPONENT] else other
        if plan[row, LEVEL] > 0:
            _learn_about_opponents(plan, state, row, seen)
        else:
            old = plan[row, SOURCE]
            drifted = state[old, HABIT_VARIANCE] + state[row, VOLATILITY]
            state[row, HABIT_MEAN], state[row, HABIT_VARIANCE] = observe(
                state[old, HABIT_MEAN], drifted, seen
            )


@helper
def _imagine_choice(state: Floats, row: int, gain: float) -> float:
    """The probability that this imagined agent plays 1; stores its log-odds and their gradient."""
    log_temperature, bias = state[row, MEAN + 1], state[row, MEAN + 2]
    sharpness = math.exp(-log_temperature)
    value = advantage(state[row, BELIEF], gain)
    log_odds = clamp(value * sharpness + bias)
    nudged = (
        advantage(state[row - 1, BELIEF], gain) * sharpness + bias,
        value * math.exp(-log_temperature - _nudge(log_temperature)) + bias,
        value * sharpness + bias + _nudge(bias),
    )
    variance = 0.0
    for i in range(3):
        slope = (clamp(nudged[i]) - log_odds) / _nudge(state[row, MEAN + i])
        state[row, SLOPE + i] = slope
        variance += state[row, VARIANCE + i] * slope * slope
    state[row, LOG_ODDS], state[row, LOG_ODDS_VARIANCE] = log_odds, variance
    return expected_sigmoid(log_odds, variance)


@helper
def _predict(plan: Integers, state: Floats, gain: float) -> None:
    for row in range(len(plan) - 1, -1, -1):
        level, first = plan[row, LEVEL], plan[row, FIRST_IMAGINED]
        belief = 0.0
        if level == 0:
            belief = expected_sigmoid(state[row, HABIT_MEAN], state[row, HABIT_VARIANCE])
        for child in range(first, first + 2 * level, 2):
            their_gain = gain if plan[row, IS_OPPONENT] else -gain
            belief += state[child, WEIGHT] * _imagine_choice(state, child, their_gain)
        state[row, BELIEF] = belief


@helper
def theory_of_mind(
    plan: Integers,
    parameters: Floats,
    gains: Floats,
    state: Floats,
    own: Integers,
    other: Integers,
    start: int,
    stop: int,
    value: Floats,
) -> None:
    if start == 0:
        _start(plan, state)
        _predict(plan, state, gains[0])
        state[0, VOLATILITY] = math.exp(parameters[0])
    for trial in range(start, stop):
        if own[trial] != MISSED:
            _learn(plan, state, own[trial] * 1.0, other[trial] * 1.0)
        _predict(plan, state, gains[trial + 1])
        value[trial + 1] = advantage(state[0, BELIEF], gains[trial + 1])
