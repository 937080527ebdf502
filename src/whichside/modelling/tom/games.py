"""The games table, checked once and split into games."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from whichside.errors import InputError
from whichside.modelling.tom.agents import ROLES
from whichside.modelling.tom.arrays import Flags, Floats, Integers
from whichside.modelling.tom.kernels.kinds import MISSED
from whichside.modelling.tom.labels import (
    GAME_LABELS,
    OPTIONAL_LABELS,
    read_labels,
    refuse,
    with_columns,
)
from whichside.tables.values import to_levels, to_numbers

COLUMNS = ("participant", "role", "choice", "opponent_choice")
OPTIONAL_COLUMNS = ("condition", "opponent", *OPTIONAL_LABELS, "trial", "rt_ms")
MAX_TRIALS = 10_000  # over five hours of play; more is a fault in the trial column


@dataclass(frozen=True, eq=False)
class Game:
    """One participant's run of trials against one opponent.

    The arrays span every trial from the first to the last. ``own`` and ``other`` are both
    ``MISSED`` on a trial that was missed, or that the table leaves out (``recorded`` is false).
    ``signs`` is 1 where the participant is the seeker, and −1 where the hider.
    """

    participant: str
    condition: str
    opponent: str
    game: str
    group: str
    first_trial: int
    signs: Floats
    own: Integers
    other: Integers
    recorded: Flags
    rt_ms: Floats

    @property
    def role(self) -> str:
        return "both" if np.ptp(self.signs) else ROLES[int(self.signs[0] < 0)]

    @property
    def answered(self) -> Flags:
        return self.own != MISSED

    @property
    def outcomes(self) -> Integers:
        """+1 for a win, −1 for a loss or a miss (the opponent scores), 0 where not recorded."""
        won = self.answered & ((self.own == self.other) == (self.signs > 0))
        return np.where(won, 1, -1) * self.recorded

    def with_labels_swapped(self) -> "Game":
        own, other = (np.where(self.answered, 1 - side, MISSED) for side in (self.own, self.other))
        return replace(self, own=own, other=other)

    def standardised(self) -> "Game":
        """This game or its mirror image: whichever the participant opens with option 1."""
        answers = self.own[self.answered]
        return self.with_labels_swapped() if len(answers) and answers[0] == 0 else self

    def __str__(self) -> str:
        number = f", game {self.game}" if self.game else ""
        return f"{self.participant}, {self.condition}, against {self.opponent}{number}"


def read_games(table: pd.DataFrame) -> list[Game]:
    """Split a table of text, or of values, into games sorted by their labels."""
    table = with_columns(table, COLUMNS, OPTIONAL_COLUMNS, "games")
    labels = read_labels(table)
    if "trial" not in table:  # a game's rows are then in the order of play
        table = table.assign(
            trial=labels.groupby(list(labels), observed=True).cumcount().to_numpy() + 1
        )
    trial, signs, own, other, rt_ms = _read_trials(table)
    codes = np.column_stack([labels[name].cat.codes for name in labels])
    order = np.lexsort((trial, *codes.T[::-1]))
    new_game = np.r_[True, (np.diff(codes[order], axis=0) != 0).any(axis=1)]
    refuse(
        table.iloc[order],
        np.r_[False, np.diff(trial[order]) == 0] & ~new_game,
        "These rows repeat a trial of the same game. If a participant met an opponent twice, "
        "name the framings in a column 'condition', or number the games in a column 'game'.",
    )
    starts = np.flatnonzero(new_game)
    games = []
    for names, rows in zip(
        labels.iloc[order[starts]].to_numpy(), np.split(order, starts[1:]), strict=True
    ):
        first = int(trial[rows[0]])
        at = (trial[rows] - first).astype(np.int64)
        if at[-1] >= min(MAX_TRIALS, 10 * len(rows)):
            raise InputError(
                f"{', '.join(filter(None, names))} has {len(rows):,} rows for trials {first:,} to "
                f"{first + at[-1]:,}. Number a game's trials 1, 2, 3, up to {MAX_TRIALS:,}."
            )
        participant, condition, opponent, game, group = names
        games.append(
            Game(
                *(participant, condition, opponent, game, group),
                first_trial=first,
                signs=np.repeat(signs[rows], np.diff(at, append=at[-1] + 1)),
                own=_spread(own[rows], at, MISSED),
                other=_spread(other[rows], at, MISSED),
                recorded=_spread(np.ones(len(rows), bool), at, False),
                rt_ms=_spread(rt_ms[rows], at, np.nan),
            )
        )
    return games


def label_table(games: Sequence[Game]) -> pd.DataFrame:
    """One row of labels for each game, with ``game`` and ``group`` only where they are used."""
    columns = {
        name: [getattr(game, name) for game in games] for name in (*GAME_LABELS, *OPTIONAL_LABELS)
    }
    return pd.DataFrame({name: values for name, values in columns.items() if any(values)})


def trial_table(games: Sequence[Game]) -> pd.DataFrame:
    """The games as a table again, one row for each recorded trial."""
    table = label_table(games)
    table = table.loc[table.index.repeat([len(game.own) for game in games])]
    trials = np.concatenate([game.first_trial + np.arange(len(game.own)) for game in games])
    table.insert(len(GAME_LABELS), "trial", trials)
    table["role"] = np.where(np.concatenate([game.signs for game in games]) > 0, *ROLES)
    for column, side in (("choice", "own"), ("opponent_choice", "other")):
        choices = np.concatenate([getattr(game, side) for game in games])
        table[column] = pd.arrays.IntegerArray(choices, choices == MISSED)
    rt_ms = np.concatenate([game.rt_ms for game in games])
    if not np.isnan(rt_ms).all():
        table["rt_ms"] = rt_ms
    return table[np.concatenate([game.recorded for game in games])].reset_index(drop=True)


def _read_trials(table: pd.DataFrame) -> tuple[Floats, Floats, Integers, Integers, Floats]:
    trial = np.asarray(to_numbers(table, "trial"), np.float64)
    whole = (np.abs(trial) < 1e15) & (trial == np.round(trial))
    refuse(table, ~whole, "Every row needs its trial, as a whole number.")
    role = to_levels(table, "role", {name: name for name in ROLES})
    refuse(table, role.isna(), "Every row needs the participant's role: seeker or hider.")
    own, other = (_read_choices(table, name) for name in ("choice", "opponent_choice"))
    missed = np.isnan(own) | np.isnan(other)
    if missed.all():
        raise InputError("No trial has both a choice and an opponent_choice.")
    rt_ms = to_numbers(table, "rt_ms").to_numpy() if "rt_ms" in table else np.nan * trial
    refuse(table, (rt_ms < 0) & ~missed, "A reaction time cannot be negative; leave it empty.")
    return (
        trial,
        np.where(role == "seeker", 1.0, -1.0),
        np.where(missed, MISSED, own).astype(np.int64),
        np.where(missed, MISSED, other).astype(np.int64),
        np.where(missed, np.nan, rt_ms),
    )


def _read_choices(table: pd.DataFrame, name: str) -> Floats:
    choices = np.asarray(to_numbers(table, name), np.float64)
    valid = np.isnan(choices) | (choices == 0) | (choices == 1)
    refuse(table, ~valid, f"Write {name} as 0 or 1, or leave it empty for a missed trial.")
    return choices


def _spread(values: np.ndarray, at: Integers, filler: float) -> np.ndarray:
    spread = np.full(at[-1] + 1, filler, values.dtype)
    spread[at] = values
    return spread
