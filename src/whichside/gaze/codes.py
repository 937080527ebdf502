"""What the coder is asked and what it answers. Standard library only."""

import math
from dataclasses import dataclass
from typing import Literal

from whichside.errors import InputError
from whichside.looks.first_look import FirstLook
from whichside.looks.rules import RULES, Criteria, Question

type Subject = Literal["largest", "child"]

SUBJECTS: tuple[Subject, ...] = ("largest", "child")

CODER_VERSION = "4"
"""Raised whenever the same video could give another track, so that studies are tracked afresh."""

VIDEO_SUFFIXES = frozenset(
    {".3gp", ".avi", ".flv", ".m2ts", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts"}
    | {".ogv", ".webm", ".wmv"}
)

MAX_WINDOW_MS = 60_000.0
"""A first look is a matter of seconds; a longer window is a slip of units."""


@dataclass(frozen=True)
class Settings:
    """How to code."""

    rule: str = "lages-2016"
    min_degrees: float | None = None
    """The smallest look. Without it: 4 degrees, and half the sides' distance if that is known."""
    length_ms: float | None = None
    """Replaces the rule's length for windows that state no end."""
    target_degrees: float | None = None
    """How far each side lies from the centre, in degrees of gaze."""
    face: Subject = "largest"
    """Whose eyes to follow: the "largest" face's or a "child"'s."""

    def __post_init__(self) -> None:
        if self.rule not in RULES:
            raise InputError(f"There is no rule {self.rule!r}; choose {' or '.join(RULES)}.")
        if self.min_degrees is not None and not 2 <= self.min_degrees <= 45:
            raise InputError(
                f"The smallest look is set to {self.min_degrees:g} degrees; choose 2 to 45. "
                "A webcam cannot tell smaller looks from noise."
            )
        if self.length_ms is not None and not 200 <= self.length_ms <= MAX_WINDOW_MS:
            raise InputError(
                f"The length is set to {self.length_ms:g} ms; "
                f"give 200 to {MAX_WINDOW_MS:.0f}, in milliseconds."
            )
        if self.target_degrees is not None and not 4 <= self.target_degrees <= 45:
            raise InputError(
                f"The sides are set to lie {self.target_degrees:g} degrees from the centre; "
                "give 4 to 45. A webcam cannot tell nearer sides apart."
            )
        if self.face not in SUBJECTS:
            raise InputError(f"There is no face {self.face!r}; choose {' or '.join(SUBJECTS)}.")

    def criteria(self, count_returns: bool = False) -> Criteria:
        return Criteria(self.min_degrees, self.target_degrees, count_returns)


@dataclass(frozen=True)
class Window:
    """The part of a recording to code, in ms on a player's clock."""

    start_ms: float | None = None
    end_ms: float | None = None

    def span_ms(self, settings: Settings) -> tuple[float, float]:
        """Return start and end. A missing end comes from the settings, or else from the rule."""
        start_ms = self.start_ms or 0.0
        if self.end_ms is not None:
            return start_ms, self.end_ms
        return start_ms, start_ms + (settings.length_ms or RULES[settings.rule].length_ms)

    def question(self, settings: Settings) -> Question:
        return Question(settings.rule, *self.span_ms(settings))

    def reach(self, settings: Settings) -> "Window":
        """Return the stretch to track, which is long enough for every rule."""
        if self.end_ms is not None:
            return self
        length_ms = max(settings.length_ms or 0, *(rule.length_ms for rule in RULES.values()))
        return Window(self.start_ms, (self.start_ms or 0.0) + length_ms)

    def fault(self, settings: Settings) -> str:
        """Say why no video could be coded in this window, or return ""."""
        start_ms, end_ms = self.span_ms(settings)
        if not (math.isfinite(end_ms) and 0 <= start_ms < end_ms):
            return (
                f"the window from {start_ms:g} to {end_ms:g} ms must run forwards from 0 or later"
            )
        if end_ms - start_ms > MAX_WINDOW_MS:
            return (
                f"the window lasts {(end_ms - start_ms) / 1000:g} s, and the limit is "
                f"{MAX_WINDOW_MS / 1000:g} s; give each trial its own start_ms and end_ms"
            )
        return ""


@dataclass(frozen=True, slots=True)
class Code(FirstLook):
    """The machine's answer for a window judged alone, whose `confidence` is in its `look`."""
