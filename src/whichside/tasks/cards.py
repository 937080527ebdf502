"""The card game's session: who sees which match when and on which side, and what is recorded."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, permutations
from pathlib import Path
from random import Random
from typing import Self

from whichside.errors import InputError
from whichside.sides import SCREEN_SIDES
from whichside.tasks.matches import SUITS, Match, picker, read_match
from whichside.tasks.settings import CardSettings
from whichside.tasks.steps import Fields, Step

# The coder needs to see the eyes at rest before the window, whatever the cross's duration.
LEAD_MS = 750
KNOWN_LOOK_TASK = "known-side"


@dataclass(frozen=True)
class CardGame:
    settings: CardSettings
    matches: dict[str, Match]
    demonstration: Match | None

    @classmethod
    def read(cls, folder: Path, settings: CardSettings) -> Self:
        """The game with the matches that ``settings`` name, from ``folder/matches``."""
        if len(set(settings.matches)) < len(settings.matches):
            raise InputError("cards.matches names a match twice; copy its file to show it again.")
        matches = {name: read_match(folder, name) for name in settings.matches}
        name = settings.demonstration
        return cls(settings, matches, read_match(folder, name) if name else None)

    def cells(self) -> dict[str, tuple[tuple[str, ...], bool]]:
        """Each counterbalancing cell's order of matches, and whether its sides are swapped.

        Cells are filled in this order. It runs through one Latin square at a time, so that a
        sample too small to fill them all is still nearly balanced.
        """
        first, *rest = self.matches
        bases = [(first, *others) for others in permutations(rest)]
        orders = [base[turn:] + base[:turn] for base in bases for turn in range(len(base))]
        return {
            f"{' '.join(order)}, sides {'swapped' if swap else 'as written'}": (order, swap)
            for order in orders
            for swap in (False, True)
        }

    def steps(self, cell: str, rng: Random) -> list[Step]:
        """Everything that follows consent."""
        order, swap = self.cells()[cell]
        steps = [Step("camera"), *self._known_looks(rng), Step("rules")]
        if self.demonstration:
            steps += self._match(self.demonstration, "Demonstration", None, count(1))
        trials = count(1)
        for number, name in enumerate(order, start=1):
            match = self.matches[name].swapped() if swap else self.matches[name]
            steps += self._match(match, f"Match {number} of {len(order)}", name, trials)
        return steps + self.settings.closing_steps()

    def _known_looks(self, rng: Random) -> Iterator[Step]:
        """Every attempt that may be needed. A verdict says how many steps to skip if none is."""
        n_looks, n_attempts = self.settings.known_looks, self.settings.known_look_attempts
        timing = {"cross_ms": self.settings.cross_ms, "window_ms": self.settings.known_look_ms}
        timing["lead_ms"] = LEAD_MS
        trials = count(1)
        if n_looks == 0:
            return
        yield Step("looks", {"n_looks": n_looks})
        for attempts_left in reversed(range(n_attempts)):
            for side in rng.sample(SCREEN_SIDES * (n_looks // 2), n_looks):
                trial = {"task": KNOWN_LOOK_TASK, "trial": str(next(trials)), "known_side": side}
                yield Step("look", {"side": side, **timing}, {"trial": trial | {"analyse": False}})
            hidden = {"n_looks": n_looks, "skip": attempts_left * (n_looks + 1)}
            yield Step("verdict", {"may_repeat": attempts_left > 0}, hidden)

    def _match(
        self, match: Match, title: str, name: str | None, trials: Iterator[int]
    ) -> Iterator[Step]:
        """A match's steps. The demonstration has no ``name``, and is neither recorded nor paid."""
        table = match.model_dump(include={"target", "rank", "colours"})
        table |= {"title": title, "practice": name is None}
        predicted = [n for n, round_ in enumerate(match.rounds, start=1) if round_.is_predicted]
        yield Step("match", table | {"predicted": predicted})
        for number in range(1, len(match.rounds) + 1):
            trial = _trial(match, name, number, next(trials)) if name else None
            yield from self._round(match, number, table, trial)
            yield Step("score", table | _score_panel(match, number))

    def _round(
        self, match: Match, number: int, table: Fields, trial: Fields | None
    ) -> Iterator[Step]:
        round_ = match.rounds[number - 1]
        table = table | {"round": number, "picker": picker(number)}
        table["cards"] = {"left": round_.left, "right": round_.right}
        timing = {name: value for name, value in self.settings if name.endswith("_ms")}
        recorded = trial is not None and (round_.is_predicted or self.settings.record_every_round)
        # Once a card moves, the eyes follow it and anticipate nothing.
        window_ms = self.settings.cards_ms + (self.settings.blank_ms if round_.is_predicted else 0)
        shown = table | timing | {"lead_ms": LEAD_MS, "window_ms": window_ms if recorded else None}
        hidden = {"trial": trial, "pick": round_.pick}
        if not round_.is_predicted:
            yield Step("round", shown | {"pick": round_.pick}, hidden)
            return
        yield Step("round", shown | {"pick": None}, hidden)
        yield Step("predict", table | _score_panel(match, number - 1), hidden)
        yield Step("reveal", table | {"pick": round_.pick, "move_ms": self.settings.move_ms})


def score_prediction(step: Step, answer: Fields) -> Fields:
    """A prediction is correct if it names the picked card, whether or not that is on target."""
    correct = answer["side"] == step.hidden["pick"]
    return {"correct": correct, "paid": not step.shown["practice"]}


def _trial(match: Match, name: str, number: int, trial: int) -> Fields:
    """What the study needs to know of a round. ``trial`` counts rounds through the session."""
    round_ = match.rounds[number - 1]
    return {
        "task": round_.task or f"{name}-filler",
        "trial": str(trial),
        "target_side": round_.side_of(match.target),
        "analyse": round_.task is not None,
        "extra": {"match": name, "round": str(number)},
    }


def _score_panel(match: Match, n_rounds: int) -> Fields:
    hands = match.hands(n_rounds)
    return {
        "hands": hands,
        "pickers": [picker(number) for number in range(1, len(match.rounds) + 1)],
        "totals": [{suit: hand.count(suit) for suit in SUITS} for hand in hands],
    }
