"""A scripted match of the card game (Lages & Scheel 2016), checked against the game's rules.

Player 1 secretly fixes a target suit. In each of eight rounds two cards lie face up; the players
pick in turn and the other gets the card left over. Every target card is worth a point to whoever
holds it.
"""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from whichside.sides import ScreenSide
from whichside.tasks.settings import read_toml
from whichside.tasks.steps import Strict, checked

type Suit = Literal["spades", "hearts", "diamonds", "clubs"]
type Rank = Literal["A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K"]
type Colour = Literal["red", "blue", "green", "yellow", "purple", "orange", "teal", "pink"]

SUITS: tuple[Suit, ...] = ("spades", "hearts", "diamonds", "clubs")
ROUNDS_PER_MATCH = 8


class Round(Strict):
    left: Suit
    right: Suit
    pick: ScreenSide
    predict: bool = False
    task: str | None = Field(default=None, pattern=r"^\w[\w-]{0,39}$")

    @property
    def is_predicted(self) -> bool:
        return self.predict or self.task is not None

    def suit_on(self, side: ScreenSide) -> Suit:
        return self.left if side == "left" else self.right

    def side_of(self, suit: Suit) -> ScreenSide | None:
        return "left" if self.left == suit else "right" if self.right == suit else None

    def swapped(self) -> Self:
        """The same round with the cards in each other's places."""
        swap = {"left": self.right, "right": self.left, "pick": other_side(self.pick)}
        return self.model_copy(update=swap)


class Match(Strict):
    reconstruction: bool = False
    target: Suit
    rank: Rank
    colours: tuple[Colour, Colour]
    rounds: list[Round]

    @model_validator(mode="after")
    def _follows_the_rules(self) -> Self:
        problems = []
        if len(self.rounds) != ROUNDS_PER_MATCH:
            problems.append(f"a match has {ROUNDS_PER_MATCH} rounds, not {len(self.rounds)}")
        if self.colours[0] == self.colours[1]:
            problems.append("the players need different colours")
        for number, round_ in enumerate(self.rounds, start=1):
            if round_.left == round_.right:
                problems.append(
                    f"round {number} shows the {self.rank} of {round_.left} twice, "
                    "but the deck has one"
                )
            if round_.task and round_.side_of(self.target) is None:
                problems.append(
                    f"round {number} is task {round_.task}, so one card must be {self.target}"
                )
        if problems:
            raise ValueError("; ".join(problems))
        return self

    def swapped(self) -> Self:
        return self.model_copy(update={"rounds": [round_.swapped() for round_ in self.rounds]})

    def hands(self, n_rounds: int) -> tuple[list[Suit], list[Suit]]:
        """The suit that each player took from each of the first ``n_rounds`` rounds."""
        hands: tuple[list[Suit], list[Suit]] = ([], [])
        for number, round_ in enumerate(self.rounds[:n_rounds], start=1):
            picking = picker(number) - 1
            hands[picking].append(round_.suit_on(round_.pick))
            hands[1 - picking].append(round_.suit_on(other_side(round_.pick)))
        return hands


def other_side(side: ScreenSide) -> ScreenSide:
    return "right" if side == "left" else "left"


def picker(round_number: int) -> int:
    """Player 1 picks in odd rounds, Player 2 in even ones."""
    return 1 if round_number % 2 else 2


def read_match(folder: Path, name: str) -> Match:
    path = folder / "matches" / f"{name}.toml"
    return checked(Match, read_toml(path), str(path))
