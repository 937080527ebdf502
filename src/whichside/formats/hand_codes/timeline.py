"""Reduce a coder's record of where the eyes were to the first look, as the machine defines it."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate, zip_longest
from typing import NamedTuple

from whichside.formats.hand_codes.labels import LOOKS, SIDES
from whichside.gaze.codes import Rule

ACROSS = {"left": -1, "centre": 0, "right": 1}
MAX_TRANSIT_MS = 400.0  # a shift between two places, or a blink; after longer the eyes were lost
OPENING_MS = 70.0  # a record that begins within two frames tells where the eyes started


class Span(NamedTuple):
    start_ms: float
    end_ms: float
    label: str


class FirstLook(NamedTuple):
    """`look` is "left" or "right" from the coder's viewpoint, or one of whichside's answers."""

    look: str
    onset_ms: float | None = None


class Timeline:
    """One coder's spans on one recording, labelled with keys of `labels.SPELLINGS`.

    A span with no length is an event, which holds until the next one.
    """

    def __init__(self, spans: Iterable[Span]) -> None:
        ordered = sorted(spans)
        self.spans: list[Span] = []
        for span, following in zip_longest(ordered, ordered[1:]):
            if span.end_ms <= span.start_ms:
                span = span._replace(end_ms=following.start_ms if following else math.inf)
            if self.spans and _continues(self.spans[-1], span):
                before = self.spans.pop()
                span = Span(before.start_ms, max(before.end_ms, span.end_ms), span.label)
            self.spans.append(span)
        self._marks_centre = any(span.label == "centre" for span in self.spans)
        self._starts = [span.start_ms for span in self.spans]
        self._reach = list(accumulate((span.end_ms for span in self.spans), max))

    def first_look(self, start_ms: float, end_ms: float, rule: Rule) -> FirstLook | None:
        """Return the window's first look, or None if nobody coded the window."""
        first = bisect_right(self._reach, start_ms)
        last = bisect_left(self._starts, end_ms + MAX_TRANSIT_MS)
        length_ms = end_ms - start_ms
        spans = [
            Span(span.start_ms - start_ms, span.end_ms - start_ms, span.label)
            for span in self.spans[first:last]
            if span.end_ms > start_ms
        ]
        inside = [span for span in spans if span.start_ms < length_ms]
        if not inside:
            return None
        places = [span for span in spans if span.label in ACROSS]
        if places and places[0].start_ms <= OPENING_MS:
            if (
                inside == places[:1]
                and places[0].start_ms >= -OPENING_MS
                and not self._marks_centre
            ):
                return FirstLook("unusable")  # gaze that stayed, or a verdict on the whole clip?
            places[0] = places[0]._replace(start_ms=min(places[0].start_ms, 0))
        found = (_first_fixation if rule.hold_ms else _first_movement)(places, length_ms, rule)
        # Whichside's own answers state the result outright, unless a look came before them.
        stated = next((span for span in inside if span.label not in (*ACROSS, "away")), None)
        if stated and not (found and (found.onset_ms or math.inf) < stated.start_ms):
            timed = stated.label in LOOKS and stated.start_ms > 0
            return FirstLook(stated.label, stated.start_ms if timed else None)
        return found or FirstLook("none" if _seen_throughout(places, length_ms) else "unusable")


def _continues(before: Span, span: Span) -> bool:
    touching = span.start_ms - before.end_ms <= 1  # Datavyu starts a cell 1 ms after the last
    return touching and span.label == before.label and span.label in ACROSS


def _first_movement(places: Sequence[Span], length_ms: float, rule: Rule) -> FirstLook | None:
    """The first change of place, a return to the centre included, timed from when the eyes left."""
    before = None
    for span in places:
        if span.start_ms > rule.opens_ms:
            followed = before is not None and span.start_ms - before.end_ms <= MAX_TRANSIT_MS
            onset_ms = min(before.end_ms, span.start_ms) if before and followed else span.start_ms
            origin = before.label if before else "centre"
            step = ACROSS[span.label] - ACROSS[origin]
            if onset_ms >= length_ms:
                return None
            if step and (followed or span.label in SIDES):
                return FirstLook("right" if step > 0 else "left", onset_ms)
            if not followed and origin in SIDES:
                return FirstLook("unusable")
        before = span
    return None


def _first_fixation(places: Sequence[Span], length_ms: float, rule: Rule) -> FirstLook | None:
    """The first side that is reached inside the window and held for long enough."""
    for before, span in zip([None, *places], places, strict=False):
        resumed = (
            before is not None
            and before.label == span.label
            and span.start_ms - before.end_ms <= MAX_TRANSIT_MS
        )
        held = span.label in SIDES and span.end_ms - span.start_ms >= rule.hold_ms
        if held and not resumed and rule.opens_ms <= span.start_ms < length_ms:
            return FirstLook(span.label, span.start_ms)
    return None


def _seen_throughout(places: Sequence[Span], length_ms: float) -> bool:
    seen_until = 0.0
    for span in places:
        if span.start_ms - seen_until <= MAX_TRANSIT_MS:
            seen_until = max(seen_until, span.end_ms)
    return bool(places) and length_ms - seen_until <= MAX_TRANSIT_MS
