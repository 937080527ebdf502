"""Where the eyes were throughout a window, by the machine's account or a person's."""

import json
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

from whichside.sides import ImageSide, Place

ACROSS: dict[Place, int] = {"image_left": -1, "centre": 0, "image_right": 1}
LONGEST_TRANSIT_MS = 400.0  # a shift between two places, or a blink; after longer, eyes were lost
TOUCHING_MS = 1.0  # Datavyu starts a cell 1 ms after the last


class Span(NamedTuple):
    start_ms: float
    end_ms: float
    place: Place


class Saccade(NamedTuple):
    """A move from one place to another."""

    onset_ms: float
    """When the eyes left the first place."""
    towards: ImageSide
    start: Place
    landing: Span


@dataclass(frozen=True, slots=True)
class Timeline:
    """Spans in order, in ms from the window's start. Time that none covers is `unseen`."""

    spans: tuple[Span, ...] = ()

    @classmethod
    def of(cls, spans: Iterable[tuple[float, float, Place]]) -> Self:
        """Sort spans and join those that continue each other. The later wins an overlap."""
        joined: list[Span] = []
        for start_ms, end_ms, place in sorted(spans):
            if end_ms <= start_ms:
                continue
            if joined and start_ms - joined[-1].end_ms <= TOUCHING_MS:
                last = joined.pop()
                if last.place == place:
                    start_ms, end_ms = last.start_ms, max(last.end_ms, end_ms)
                elif start_ms > last.start_ms:
                    joined.append(Span(last.start_ms, start_ms, last.place))
            joined.append(Span(start_ms, end_ms, place))
        return cls(tuple(joined))

    @classmethod
    def from_json(cls, text: str) -> Self:
        return cls(tuple(Span(*span) for span in json.loads(text)))

    def to_json(self) -> str:
        return json.dumps(self.spans, separators=(",", ":"))

    @property
    def saccades(self) -> list[Saccade]:
        """The moves between the centre and the sides, including those that a blink hides."""
        held = [span for span in self.spans if span.place in ACROSS]
        return [
            Saccade(old.end_ms, _towards(old.place, new.place), old.place, new)
            for old, new in pairwise(held)
            if old.place != new.place and new.start_ms - old.end_ms <= LONGEST_TRANSIT_MS
        ]

    def places_at(self, times_ms: Iterable[float]) -> list[Place]:
        starts_ms = [span.start_ms for span in self.spans]
        found = ((time_ms, bisect_right(starts_ms, time_ms) - 1) for time_ms in times_ms)
        return [
            self.spans[index].place
            if index >= 0 and time_ms < self.spans[index].end_ms
            else "unseen"
            for time_ms, index in found
        ]


def _towards(old: Place, new: Place) -> ImageSide:
    return "image_right" if ACROSS[new] > ACROSS[old] else "image_left"
