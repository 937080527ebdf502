"""Which games were broken off. Only the other games show how long one was meant to be."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import median

import numpy as np

from whichside.modelling.tom.games import Game

MAX_FINAL_MISSES = 4  # after more than these, the participant had left


def find_unfinished(games: Sequence[Game]) -> list[bool]:
    """A game is unfinished if it is shorter than planned for its condition and opponent.

    Where lengths vary so much that none looks planned, only one under half the median is. So is a
    game whose gaps leave it under half as full as most, since its few trials would be scaled up.
    """
    lengths, in_cell = [_played_length(game) for game in games], defaultdict(list)
    for game, length in zip(games, lengths, strict=True):
        in_cell[game.condition, game.opponent].append(length)
    overall, least = _planned(lengths), median(lengths) / 2
    plans = {cell: _planned(own) or overall for cell, own in in_cell.items()}
    least_recorded = median(game.recorded.mean() for game in games) / 2

    def is_unfinished(game: Game, length: int) -> bool:
        planned = plans[game.condition, game.opponent]
        is_short = length not in planned and length < max(planned, default=least)
        return not length or is_short or bool(game.recorded.mean() < least_recorded)

    return list(map(is_unfinished, games, lengths))


def _played_length(game: Game) -> int:
    answered = np.flatnonzero(game.answered)
    last = int(answered[-1]) + 1 if len(answered) else 0
    return len(game.own) if last and len(game.own) - last <= MAX_FINAL_MISSES else last


def _planned(lengths: Sequence[int]) -> set[int]:
    """Those that a third of the games share: at least three, or two if they are the longest."""
    return {
        length
        for length, count in Counter(filter(None, lengths)).items()
        if count >= max(len(lengths) / 3, 2 if length == max(lengths) else 3)
    }
