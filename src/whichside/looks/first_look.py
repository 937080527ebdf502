"""The first look of a trial, and whether it is a response."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from whichside.looks.rules import RULES, Question, Rule
from whichside.looks.timeline import ACROSS, LONGEST_TRANSIT_MS, Span, Timeline
from whichside.sides import IMAGE_SIDES, Look, Place

type Status = Literal["auto", "review", "unusable"]

STRAIGHT_AHEAD = "looked straight ahead"
HELD_ON_A_SIDE = "eyes held on one side"
RETURNED = "returned to centre"
WITHIN_A_SIDE = "moved within one side"
WITHIN_THE_CENTRE = "moved within the centre"
LOOKED_AWAY = "looked away"

OPENING_MS = 70.0  # a record that begins within two frames tells where the eyes started


@dataclass(frozen=True, slots=True)
class FirstLook:
    """The first sideways movement that counts in one window."""

    look: Look | None
    """Movement in the picture as a player shows it; under `review`, a best guess or None."""
    onset_ms: float | None = None
    """From the window's start to the start of the movement."""
    confidence: float | None = None
    """The machine's probability that the trial's value is right."""
    status: Status = "auto"
    reason: str = ""
    """Why the status is not `auto`, in plain words."""
    cause: str = ""
    """The reason as a short fixed phrase, for counting."""
    start: Place | None = None
    """Where the eyes were before the look, or under `none`. None if that is not known."""
    landing: Place | None = None
    """Where the look ended. Under `none`, where the eyes ended if not where they began."""


_LOST = FirstLook(
    None,
    status="unusable",
    reason="the eyes were unseen or away for long enough to hide the first look",
    cause="eyes hidden",
)


def why_no_response(
    look: str, start: str | None, landing: str | None, *, count_returns: bool = False
) -> str:
    """Return "" for a look that lands on the side that it moved towards, and else the reason.

    A place that nobody stated raises no objection.
    """
    if look == "none":
        if "away" in (start, landing):
            return LOOKED_AWAY
        if landing == "centre" and start in IMAGE_SIDES:
            return RETURNED
        return HELD_ON_A_SIDE if start in IMAGE_SIDES or landing in IMAGE_SIDES else STRAIGHT_AHEAD
    if landing == "centre" and start == "centre":
        return WITHIN_THE_CENTRE
    if landing == "centre":
        return "" if count_returns else RETURNED
    if landing == "away":
        return LOOKED_AWAY
    return WITHIN_A_SIDE if start == look or landing not in (look, None) else ""


def first_look(timeline: Timeline, question: Question) -> FirstLook:
    """Apply a rule to a timeline that is taken as certain, as a person's is."""
    rule, length_ms = RULES[question.rule], question.length_ms
    held = [span for span in timeline.spans if span.place in ACROSS and span.end_ms > 0]
    looks = _fixations(held, rule) if rule.hold_ms else _movements(timeline, held, length_ms)
    found = next(looks, None)
    if found and (found.onset_ms or 0) < length_ms:
        return found
    if not _is_seen_throughout(held, length_ms):
        return _LOST
    return with_places(FirstLook("none"), [span for span in held if span.start_ms < length_ms])


def with_places(look: FirstLook, spans: Sequence[Span]) -> FirstLook:
    """Tell `none` where the eyes began and ended, which decides its reason."""
    if look.look != "none" or not spans:
        return look
    first, last = spans[0].place, spans[-1].place
    return replace(look, start=first, landing=None if last == first else last)


def _movements(timeline: Timeline, held: list[Span], length_ms: float) -> Iterator[FirstLook]:
    """Yield each change of place. Eyes that turn up on a side came from the centre."""
    saccades = {saccade.landing: saccade for saccade in timeline.saccades}
    for before, span in zip([None, *held], held, strict=False):
        if (saccade := saccades.get(span)) and saccade.onset_ms > 0:
            yield FirstLook(
                saccade.towards, saccade.onset_ms, start=saccade.start, landing=span.place
            )
        elif span.start_ms <= OPENING_MS or _resumes(before, span):
            continue
        elif span.place != "centre" and not (before and before.place == span.place):
            yield _arrival(span, None)
        elif before and before.place != "centre" and before.end_ms < length_ms:
            yield _LOST


def _fixations(held: list[Span], rule: Rule) -> Iterator[FirstLook]:
    """Yield each side that is reached once the window is open, and held for long enough."""
    for before, span in zip([None, *held], held, strict=False):
        is_new = span.place != "centre" and not _resumes(before, span)
        if (
            is_new
            and span.start_ms >= rule.opens_ms
            and span.end_ms - span.start_ms >= rule.hold_ms
        ):
            yield _arrival(span, before.place if before and before.place != span.place else None)


def _arrival(span: Span, start: Place | None) -> FirstLook:
    look: Look = "image_left" if span.place == "image_left" else "image_right"
    return FirstLook(look, span.start_ms, start=start, landing=span.place)


def _resumes(before: Span | None, span: Span) -> bool:
    """Whether only a blink parts two spans on one place."""
    if before is None or before.place != span.place:
        return False
    return span.start_ms - before.end_ms <= LONGEST_TRANSIT_MS


def _is_seen_throughout(held: list[Span], length_ms: float) -> bool:
    seen_ms = 0.0
    for span in held:
        if span.start_ms - seen_ms <= LONGEST_TRANSIT_MS:
            seen_ms = max(seen_ms, span.end_ms)
    return bool(held) and length_ms - seen_ms <= LONGEST_TRANSIT_MS
