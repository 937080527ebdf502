"""Running a model over a game: the door from Python to the compiled learning rules."""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from whichside.errors import InputError
from whichside.modelling.tom.agents import Agent, signs_of
from whichside.modelling.tom.arrays import Floats, Integers
from whichside.modelling.tom.kernels import engine, filters, kinds, ktom
from whichside.modelling.tom.models import Model

POINTS_AT_ONCE = 256  # so that their state stays in the processor's cache


class _Layout(NamedTuple):
    rule: Integers
    plan: Integers
    state_rows: int

    def new_state(self, points: int) -> Floats:
        if self.rule[engine.KIND] in (kinds.HGF, kinds.INFLUENCE, kinds.INFLUENCE_AS_PRINTED):
            return np.empty((filters.STATE_ROWS, points))
        return np.empty((self.state_rows, ktom.STATE_WIDTH))


def _as_point(agent: Agent) -> Floats:
    return np.array(agent.parameters, np.float64).reshape(-1, 1)


def _gains(signs: Floats, stake: float) -> Floats:
    """The trial to come is taken to have the last one's role."""
    return stake * np.concatenate([signs, signs[-1:]])


@cache
def _layout(model: Model) -> _Layout:
    rule = np.array([model.kind, model.order, model.n_learning, model.temperature_sign], np.int64)
    plan = ktom.plan_recursion(model.order if model.kind == kinds.TOM else 0)
    rows = 2**model.order if model.kind == kinds.BSL else max(len(plan), model.order)
    return _Layout(rule, plan, rows)


def encode_choices(
    own: Sequence[int | None], other: Sequence[int | None]
) -> tuple[Integers, Integers]:
    """Both sides' choices as arrays; a trial that lacks either is missed by both."""
    if len(own) != len(other):
        raise InputError("Both sides need a choice, or None, on every trial.")
    pairs = np.array([own, other], dtype=np.float64)
    missed = np.isnan(pairs).any(axis=0)
    if not (missed | ((pairs == 0) | (pairs == 1)).all(axis=0)).all():
        raise InputError("A choice is 0, 1 or None.")
    coded = np.where(missed, kinds.MISSED, pairs).astype(np.int64)
    return coded[0], coded[1]


class Replay:
    """One model following one recorded game, at whatever parameters it is asked about.

    ``points`` always has one row of parameters per point. Results by trial have one column more
    than the game has trials: the last is for the trial to come. ``signs`` are the roles.
    """

    def __init__(
        self, model: Model, own: Integers, other: Integers, signs: Floats, stake: float
    ) -> None:
        self.model, self.own, self.other = model, own, other
        self.gains, self._layout = _gains(signs, stake), _layout(model)

    @cached_property
    def regressors(self) -> Floats:
        """Trials × parameters, for a model whose log-odds are linear in its parameters."""
        regressors = self._learn(np.eye(len(self.model.parameters)))
        regressors[:, -1] = 1.0
        return regressors

    def values(self, points: Floats) -> Floats:
        """How much better option 1 looks than option 0, before each trial."""
        return self._learn(np.ascontiguousarray(points.T)).T.copy()

    def probabilities(self, points: Floats) -> tuple[Floats, Floats]:
        """The probability of choosing 1 on each trial, and each point's log-likelihood."""
        columns = np.ascontiguousarray(points.T)
        is_linear = self.model.kind == kinds.VOLTERRA
        values = self.regressors[:, :-1] @ columns[:-1] if is_linear else self._learn(columns)
        return values.T, engine.choose(self._layout.rule, columns, self.own, values)

    def log_likelihoods(self, points: Floats) -> Floats:
        starts = range(0, len(points), POINTS_AT_ONCE)
        parts = [self.probabilities(points[at : at + POINTS_AT_ONCE])[1] for at in starts]
        return np.concatenate(parts)

    def states(self, parameters: Floats) -> Iterator[Floats]:
        """The learning rule's state before each trial. The array is reused."""
        state, values = self._layout.new_state(1), np.zeros((len(self.own) + 1, 1))
        for trial in range(len(self.own)):
            self._advance(parameters[:, None].copy(), state, max(trial - 1, 0), trial, values)
            yield state

    def _learn(self, columns: Floats) -> Floats:
        values = np.zeros((len(self.own) + 1, columns.shape[1]))
        self._advance(columns, self._layout.new_state(columns.shape[1]), 0, len(self.own), values)
        return values

    def _advance(
        self, columns: Floats, state: Floats, start: int, stop: int, values: Floats
    ) -> None:
        rule, plan, _ = self._layout
        game = (self.gains, state, self.own, self.other)
        engine.advance(rule, plan, columns, *game, start, stop, values)


def choice_probabilities(
    agent: Agent, role: str, own: Sequence[int | None], other: Sequence[int | None]
) -> Floats:
    """The probability that ``agent`` chooses 1 on each trial so far, and then on the next.

    ``own`` and ``other`` are its choices and the other side's, with None for a missed trial.
    """
    signs = signs_of(role, max(len(own), 1))
    replay = Replay(agent.model, *encode_choices(own, other), signs, agent.stake)
    return replay.probabilities(np.array([agent.parameters], np.float64))[0][0]


def play_games(player: Agent, opponent: Agent, signs: Floats, draws: Floats) -> Integers:
    """Choices by game, side (``player`` first) and trial, from uniform draws of that shape.

    ``signs`` are the player's roles. NaN in both sides' draws makes a missed trial.
    """
    first, second = _layout(player.model), _layout(opponent.model)
    choices = np.empty(draws.shape, np.int64)
    engine.play(
        np.array([first.rule, second.rule]),
        (first.plan, second.plan),
        (_as_point(player), _as_point(opponent)),
        np.array([_gains(signs, player.stake), _gains(-signs, opponent.stake)]),
        (first.new_state(1), second.new_state(1)),
        draws,
        np.zeros((2, draws.shape[2] + 1, 1)),
        choices,
    )
    return choices
