"""The learning rules that are simple enough to follow a game at one point at a time.

Each learns from trials ``start`` to ``stop − 1`` and writes, to ``value[trial + 1]``, how much
better option 1 then looks than option 0. ``state`` carries it from one call to the next and is
set up when ``start`` is 0. A missed trial leaves it as it was. ``gains`` has each trial's stake,
which is negative for a hider, and then that of the trial to come.
"""

import math

from whichside.modelling.tom.arrays import Floats, Integers
from whichside.modelling.tom.kernels.compiling import helper
from whichside.modelling.tom.kernels.kinds import MISSED
from whichside.modelling.tom.kernels.sigmoids import (
    advantage,
    clamp,
    expected_sigmoid,
    observe,
    sigmoid,
)


@helper
def sequence_learner(
    depth: int,
    parameters: Floats,
    gains: Floats,
    state: Floats,
    other: Integers,
    start: int,
    stop: int,
    value: Floats,
) -> None:
    """n-BSL: one 0-ToM belief for each pattern of the other side's last ``depth`` choices."""
    patterns = 1 << depth
    if start == 0:
        for pattern in range(patterns):
            state[pattern, 0], state[pattern, 1] = 0.0, 1.0
    volatility = math.exp(parameters[0])
    for trial in range(start, stop):
        value[trial + 1] = 0.0
        recent, unbroken = 0, trial >= depth
        for earlier in range(trial - depth if unbroken else trial, trial + 1):
            unbroken = unbroken and other[earlier] != MISSED
            recent = 2 * recent + other[earlier]
        if not unbroken:
            continue
        for pattern in range(patterns):
            mean, variance = state[pattern, 0], state[pattern, 1] + volatility
            if pattern == recent >> 1:
                mean, variance = observe(mean, variance, other[trial] * 1.0)
            else:
                mean = clamp(mean)
            state[pattern, 0], state[pattern, 1] = mean, variance
        pattern = recent & (patterns - 1)
        belief = expected_sigmoid(state[pattern, 0], state[pattern, 1])
        value[trial + 1] = advantage(belief, gains[trial + 1])


@helper
def reward_learner(
    win_stay: bool,
    parameters: Floats,
    gains: Floats,
    state: Floats,
    own: Integers,
    other: Integers,
    start: int,
    stop: int,
    value: Floats,
) -> None:
    """RL, or win-stay lose-switch. A win is worth +1 and a loss −1, whatever the stake."""
    learning_rate = sigmoid(parameters[0])
    if start == 0:
        state[0, 0], state[0, 1] = 0.0, 0.0
    for trial in range(start, stop):
        chosen = own[trial]
        if chosen != MISSED:
            reward = 1.0 if (chosen == other[trial]) == (gains[trial] > 0.0) else -1.0
            if win_stay:
                state[0, chosen], state[0, 1 - chosen] = reward, -reward
            else:
                state[0, chosen] += learning_rate * (reward - state[0, chosen])
        value[trial + 1] = state[0, 1] - state[0, 0]


@helper
def volterra(
    lags: int,
    decaying: bool,
    parameters: Floats,
    gains: Floats,
    state: Floats,
    own: Integers,
    other: Integers,
    start: int,
    stop: int,
    value: Floats,
) -> None:
    """A weighted sum of both sides' last choices; the weights are free or decay exponentially.

    The other side's weights are those of the first role, and change sign in the other.
    """
    for side in range(2 if start == 0 else 0):
        for lag in range(lags):
            if decaying:
                rate = math.exp(parameters[2 * side + 1])
                state[lag, side] = parameters[2 * side] * math.exp(-rate * (lag + 1))
            else:
                state[lag, side] = parameters[side * lags + lag]
    for trial in range(start, stop):
        total, turn = 0.0, gains[trial + 1] / gains[0]
        for lag in range(lags if lags <= trial else trial + 1):
            mine, theirs = own[trial - lag], other[trial - lag]
            if mine != MISSED:
                total += state[lag, 0] * (2 * mine - 1) + turn * state[lag, 1] * (2 * theirs - 1)
        value[trial + 1] = total
