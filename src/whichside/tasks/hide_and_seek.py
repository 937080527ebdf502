"""Hide-and-seek and the casino (Devaine, Hollard & Daunizeau 2014): one game, framed two ways.

The participant wins a trial by choosing the same option as the opponent. Option 0 is on the left.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

from whichside.modelling.tom.agents import BIASED_RANDOM, make_agent
from whichside.sides import SCREEN_SIDES
from whichside.tasks.settings import SeekSettings
from whichside.tasks.steps import Fields, Step

CONDITIONS = {"hide-and-seek": "social", "casino": "non-social"}  # in the paper's order
ROLE, OPPONENT_ROLE = "seeker", "hider"


@dataclass(frozen=True)
class HideAndSeek:
    settings: SeekSettings

    def cells(self) -> dict[str, tuple[tuple[str, ...], int]]:
        """Each counterbalancing cell's order of framings, and the option that RB favours first."""
        paper, other = tuple(CONDITIONS), tuple(reversed(CONDITIONS))
        cells = [(paper, 0), (other, 1), (paper, 1), (other, 0)]
        return {
            f"{order[0]} first, RB {SCREEN_SIDES[favoured]} first": (order, favoured)
            for order, favoured in cells
            if order == paper or self.settings.framing_order == "counterbalanced"
        }

    def steps(self, cell: str, rng: Random) -> list[Step]:
        """Everything that follows consent."""
        order, favoured = self.cells()[cell]
        n_games = len(self.settings.opponents)
        steps = []
        for turn, framing in enumerate(order):
            told = {"framing": framing, "n_games": n_games, "n_trials": self.settings.trials}
            told |= self.settings.model_dump(include={"deadline_ms", "feedback_ms", "pause_ms"})
            steps.append(Step("framing", told))
            for number, opponent in enumerate(rng.sample(self.settings.opponents, n_games), 1):
                game = {
                    "game": turn * n_games + number,
                    "condition": CONDITIONS[framing],
                    "opponent": opponent,
                    "stake": self.settings.stake,
                    "parameters": self._parameters(opponent, (favoured + turn) % 2),
                }
                steps += self._game(told | {"number": number}, game, rng)
        return steps + self.settings.closing_steps()

    def _parameters(self, opponent: str, favoured: int) -> dict[str, float]:
        if opponent == BIASED_RANDOM:
            return {"p_one": self.settings.bias if favoured else 1 - self.settings.bias}
        return self.settings.model_dump(include={"log_volatility", "log_temperature"})

    def _game(self, told: Fields, game: Fields, rng: Random) -> Iterator[Step]:
        yield Step("game", told)
        for trial in range(1, self.settings.trials + 1):
            yield Step("trial", told | {"trial": trial}, game | {"draw": rng.random()})
        yield Step("total", told)


def opponent_choice(step: Step, own: Sequence[int | None], seen: Sequence[int | None]) -> int:
    """The opponent's choice on this trial, from its ``own`` and the ``seen`` earlier choices."""
    from whichside.modelling.tom.live import next_choice_probability

    game = step.hidden
    agent = make_agent(game["opponent"], game["stake"], **game["parameters"])
    return int(game["draw"] < next_choice_probability(agent, OPPONENT_ROLE, own, seen))


def load_opponents() -> None:
    """Load the compiled models now, so that no move has to wait for them."""
    from whichside.modelling.tom.live import next_choice_probability

    next_choice_probability(make_agent(BIASED_RANDOM), OPPONENT_ROLE, [], [])


def score_move(step: Step, answer: Fields) -> Fields:
    """The trial's outcome. A late move loses, and the opponent's choice then stays hidden."""
    choice, rt_ms = answer["choice"], answer["rt_ms"]
    if choice is None or rt_ms > step.shown["deadline_ms"]:
        seen = {"choice": None, "opponent_choice": None, "rt_ms": None}
        return seen | {"correct": False, "paid": True}
    hidden = step.hidden["opponent_choice"]
    seen = {"choice": choice, "opponent_choice": hidden, "rt_ms": rt_ms}
    return seen | {"correct": choice == hidden, "paid": True}
