"""A coder's labelled spans on one recording, cut into each window's timeline."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping
from itertools import accumulate, zip_longest
from typing import NamedTuple

from whichside.formats.hand_codes.labels import IGNORE
from whichside.looks.first_look import OPENING_MS, first_look
from whichside.looks.rules import Question
from whichside.looks.timeline import LONGEST_TRANSIT_MS, Timeline
from whichside.sides import IMAGE_SIDES, PLACES


class Span(NamedTuple):
    start_ms: float
    end_ms: float
    label: str


class Answer(NamedTuple):
    """`look` is a side, none or unusable. Without a timeline, the coder stated it outright."""

    look: str
    onset_ms: float | None = None
    timeline: Timeline | None = None


class Record:
    """Spans labelled with keys of `labels.SPELLINGS`. One with no length holds until the next."""

    def __init__(self, spans: Iterable[Span]) -> None:
        ordered = sorted(span for span in spans if span.label != IGNORE)
        self.spans = [
            span._replace(end_ms=following.start_ms if following else math.inf)
            if span.end_ms <= span.start_ms
            else span
            for span, following in zip_longest(ordered, ordered[1:])
        ]
        self.labels = {span.label for span in ordered}
        self._starts = [span.start_ms for span in ordered]
        self._reach = list(accumulate((span.end_ms for span in self.spans), max))

    def answer(self, question: Question, sides: Mapping[str, str]) -> Answer | None:
        """Return None if nobody coded the window. `sides` puts left and right in the picture."""
        length_ms = question.length_ms
        spans = [s._replace(label=sides.get(s.label, s.label)) for s in self._around(question)]
        if not (inside := [s for s in spans if s.start_ms < length_ms and s.end_ms > 0]):
            return None
        # A record of nothing but whichside's own answers, like its export, lists first looks.
        is_continuous = not self.labels <= {*IMAGE_SIDES, "none", "unusable"}
        places = {place: place for place in PLACES if is_continuous}
        timeline = Timeline.of((a, b, places[label]) for a, b, label in spans if label in places)
        found = first_look(timeline, question)
        stated = next((span for span in inside if span.label not in places), None)
        if stated and stated.start_ms <= (found.onset_ms or math.inf):
            is_timed = stated.label in IMAGE_SIDES and stated.start_ms > 0
            return Answer(stated.label, stated.start_ms if is_timed else None)
        if (
            "centre" not in self.labels
            and len(inside) == 1
            and abs(inside[0].start_ms) <= OPENING_MS
        ):
            return Answer("unusable", None, timeline)  # gaze that stayed, or a verdict on the clip?
        return Answer(found.look or "unusable", found.onset_ms, timeline)

    def _around(self, question: Question) -> Iterable[Span]:
        """Yield spans from the window's start, with enough either side to tell a move under way."""
        zero_ms = question.start_ms
        from_ms, to_ms = zero_ms - LONGEST_TRANSIT_MS, question.end_ms + 2 * LONGEST_TRANSIT_MS
        near = self.spans[bisect_right(self._reach, from_ms) : bisect_left(self._starts, to_ms)]
        for start_ms, end_ms, label in near:
            start_ms, end_ms = max(start_ms, from_ms) - zero_ms, min(end_ms, to_ms) - zero_ms
            yield Span(round(start_ms, 1), round(end_ms, 1), label)
