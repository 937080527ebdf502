"""The learning rules with several parameters, which follow a game at many points at once.

They keep to the convention of ``learners``, but ``points`` and ``state`` have a row for each
quantity and a column for each point, as ``values`` has for each trial. The inner loops run over
the points, without calls or branches, and so compile to vector code.
"""

import math

from whichside.modelling.tom.arrays import Floats, Integers
from whichside.modelling.tom.kernels.compiling import helper
from whichside.modelling.tom.kernels.elementary import exp, log, within
from whichside.modelling.tom.kernels.kinds import MISSED
from whichside.modelling.tom.kernels.sigmoids import EPSILON, advantage, chance, sigmoid

STATE_ROWS = 9
# A belief that would reach certainty stops this far short: log-odds of ±9.21, the bound in the
# toolbox of 2017.
INFLUENCE_LIMIT = 1e-4


@helper
def hierarchical_filter(
    points: Floats,
    gains: Floats,
    state: Floats,
    other: Integers,
    start: int,
    stop: int,
    values: Floats,
) -> None:
    """HGF: 0-ToM with a volatility that is itself learnt."""
    mean, variance, top_mean, top_variance = state[0], state[1], state[2], state[3]
    coupling, meta_volatility, volatility, step = state[4], state[5], state[6], state[7]
    new_variance, tonic, count = state[8], points[1], len(mean)
    for i in range(count if start == 0 else 0):
        mean[i], variance[i], top_mean[i], top_variance[i] = 0.0, 1.0, 0.0, 1.0
        coupling[i] = within(1.4 / (1.0 + math.exp(-points[0, i])), EPSILON, 1.4 - EPSILON)
        meta_volatility[i] = within(1.0 / (1.0 + math.exp(-points[2, i])), EPSILON, 1.0 - EPSILON)
    for trial in range(start, stop):
        seen, gain, value = other[trial] * 1.0, gains[trial + 1], values[trial + 1]
        if seen != MISSED:
            for i in range(count):
                volatility[i] = exp(coupling[i] * top_mean[i] + tonic[i])
            for i in range(count):
                expected = chance(exp(-mean[i]))
                drifted = variance[i] + volatility[i]
                new_variance[i] = drifted / (1.0 + drifted * expected * (1.0 - expected))
                step[i] = new_variance[i] * (seen - expected)
            for i in range(count):  # the soft limit of `clamp`
                step[i] = -log(1.0 / chance(exp(-mean[i] - step[i])) - 1.0) - mean[i]
            _learn_volatility(state)
        for i in range(count):
            value[i] = advantage(chance(exp(-mean[i] / math.sqrt(1.0 + 0.36 * variance[i]))), gain)


@helper
def _learn_volatility(state: Floats) -> None:
    """Update the HGF's upper level by the step that its lower level takes, and take that step."""
    mean, variance, top_mean, top_variance = state[0], state[1], state[2], state[3]
    coupling, meta_volatility, volatility, step = state[4], state[5], state[6], state[7]
    new_variance = state[8]
    for i in range(len(mean)):
        precision = 1.0 / (variance[i] + volatility[i])
        share, contrast = volatility[i] * precision, (volatility[i] - variance[i]) * precision
        surprise = (new_variance[i] + step[i] * step[i]) * precision - 1.0
        information = 0.5 * coupling[i] * coupling[i] * share * (share + contrast * surprise)
        drifted = top_variance[i] + meta_volatility[i]
        top_variance[i] = drifted / (1.0 + drifted * (information if information > 0.0 else 0.0))
        top_mean[i] += 0.5 * coupling[i] * share * top_variance[i] * surprise
    for i in range(len(mean)):
        mean[i], variance[i] = mean[i] + step[i], new_variance[i]


@helper
def influence_learner(
    order: int,
    as_printed: bool,
    points: Floats,
    gains: Floats,
    state: Floats,
    own: Integers,
    other: Integers,
    start: int,
    stop: int,
    values: Floats,
) -> None:
    """1- and 2-Inf: track the other side, allowing for one's own influence on it.

    As printed, 2-Inf's second-order term favours one option, and a 1-Inf belief that reaches
    certainty flips on every trial from then on.
    """
    unguarded, learning_rate, influence = state[0], state[1], state[2]
    counter_influence, temperature, log_odds = state[3], state[4], state[5]
    limit, count = 0.0 if as_printed and order == 1 else INFLUENCE_LIMIT, len(unguarded)
    for i in range(count if start == 0 else 0):
        unguarded[i], temperature[i] = 0.5, math.exp(points[order + 1, i])
        learning_rate[i], influence[i] = sigmoid(points[0, i]), sigmoid(points[1, i])
        counter_influence[i] = sigmoid(points[2, i]) if order == 2 else 0.0
    for trial in range(start, stop):
        mine, seen, payoff_slope = own[trial] * 1.0, other[trial] * 1.0, -2.0 * gains[trial]
        answered = count if mine != MISSED else 0
        for i in range(answered):
            log_odds[i] = log(unguarded[i] / (1.0 - unguarded[i]))
        for i in range(answered):
            belief = EPSILON + (1.0 - 2.0 * EPSILON) * unguarded[i]
            their_belief = 0.5 + log_odds[i] * temperature[i] * (1.0 / payoff_slope)
            error = seen - belief
            second = payoff_slope * counter_influence[i] * their_belief * (1.0 - their_belief)
            their_error = mine - their_belief - second * (1.0 if as_printed else error)
            pull = influence[i] * payoff_slope * belief * (1.0 - belief) * their_error
            moved = belief + learning_rate[i] * error + pull
            moved = 1.0 - limit if moved >= 1.0 else moved
            moved = limit if moved <= 0.0 else moved
            is_certain = (unguarded[i] == 0.0) | (unguarded[i] == 1.0)
            unguarded[i] = 1.0 - unguarded[i] if is_certain else moved
        gain, value = gains[trial + 1], values[trial + 1]
        for i in range(count):
            value[i] = advantage(EPSILON + (1.0 - 2.0 * EPSILON) * unguarded[i], gain)
