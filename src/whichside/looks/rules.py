"""What is asked of a trial: a published rule, a window, and the sizes that the lab declares."""

from dataclasses import dataclass
from typing import NamedTuple

SMALLEST_LOOK_DEG = 4.0


@dataclass(frozen=True)
class Rule:
    """A published definition of the first look. Times count from the cue."""

    name: str
    summary: str
    length_ms: float
    opens_ms: float = 0.0
    """A look that begins earlier does not count."""
    hold_ms: float = 0.0
    """How long the eyes must stay on a new side. With 0, the movement itself is the look."""


RULES = {
    rule.name: rule
    for rule in (
        Rule("lages-2016", "the first sideways saccade within 3000 ms", length_ms=3000.0),
        Rule(
            "mb2-first-look",
            "the first side fixated for at least 150 ms, in a window of 4000 ms that opens "
            "120 ms after the cue",
            length_ms=4120.0,
            opens_ms=120.0,
            hold_ms=150.0,
        ),
    )
}


class Question(NamedTuple):
    """The rule's name and the window as resolved, in ms of the recording."""

    rule: str
    start_ms: float
    end_ms: float

    @property
    def length_ms(self) -> float:
        return self.end_ms - self.start_ms


class Criteria(NamedTuple):
    """What the lab declares about the size of looks, and which of them it scores."""

    min_degrees: float | None = None
    """The smallest look. Without it: 4 degrees, and half the sides' distance if that is known."""
    target_degrees: float | None = None
    """From the centre to each side."""
    count_returns: bool = False
