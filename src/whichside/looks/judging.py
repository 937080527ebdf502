"""Judging all of one participant's tracks together."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import NamedTuple

from whichside.looks.doubts import Doubt, doubts_of, refusal
from whichside.looks.first_look import FirstLook, why_no_response
from whichside.looks.moves import moves
from whichside.looks.places import Layout, centred_on_start, lay_out, likeliest_place
from whichside.looks.rules import RULES, SMALLEST_LOOK_DEG, Criteria, Question
from whichside.looks.sitting import Evidence
from whichside.looks.timeline import Span, Timeline
from whichside.looks.track import TAIL_MS, Fixation, Seat, Shift, Track
from whichside.looks.verdict import SURE, SURE_PLACE, Scoring, verdict
from whichside.sides import ScreenSide

USUAL_SIDE_STARTS = 0.15  # the share of trials that open on a side with a true clock
FEWEST_SIDE_STARTS, LEAST_SIDE_STARTS = 2, 0.25
SUSPECT_P, TOO_MANY_P = 0.15, 0.055  # to send such trials to review, and to tell the lab
LATE_WINDOW = Doubt(
    "late window",
    "the eyes were already on a side as this window opened, as in many of this participant's, "
    "so the clock may be off",
)
_START = attrgetter("start_ms")
_WHOSE_EYES = ("two faces", "no child")


class Trial(NamedTuple):
    track: Track
    question: Question
    is_placed: bool = True
    """Whether the lab stated where in the recording the window starts."""
    known_side: ScreenSide | None = None


@dataclass(frozen=True, slots=True)
class Judgement:
    """Each list has an entry for each trial."""

    looks: list[FirstLook]
    timelines: list[Timeline]
    unsure_ms: list[float]
    """Time in the window whose place is in doubt."""
    layouts: list[Layout]
    opened_on_a_side: int
    clock_may_be_off: bool


def judge(trials: Sequence[Trial], criteria: Criteria) -> Judgement:
    """Fit one participant's sitting, and give each trial its first look and its timeline."""
    return _judge(trials, criteria, Scoring(by_landing=True, count_returns=criteria.count_returns))


def judge_alone(trial: Trial, criteria: Criteria) -> Judgement:
    """Judge a clip with no participant. It has no response, so its landing raises no doubt."""
    return _judge([trial], criteria, Scoring(by_landing=False))


def _judge(trials: Sequence[Trial], criteria: Criteria, scoring: Scoring) -> Judgement:
    refusals = [refusal(t.track, t.question.length_ms, t.is_placed) for t in trials]
    fixations = [() if no else _fixations(t) for t, no in zip(trials, refusals, strict=True)]
    evidence = [
        Evidence(own, trial.track.seat or Seat(0, 0, 1), trial.known_side is not None)
        for trial, own in zip(trials, fixations, strict=True)
    ]
    layouts = lay_out(evidence, criteria.target_degrees)
    if (
        not scoring.by_landing
        and RULES[trials[0].question.rule].hold_ms
        and not layouts[0].knows_reach
    ):
        edge_deg = criteria.min_degrees or SMALLEST_LOOK_DEG
        layouts = [centred_on_start(layouts[0], fixations[0], edge_deg)]
    looks, timelines, unsure_ms = [], [], []
    for trial, refused, own, layout in zip(trials, refusals, fixations, layouts, strict=True):
        if refused:
            looks.append(FirstLook(None, None, None, "unusable", refused.reason, refused.cause))
        else:
            looks.append(_first_look(trial, own, layout, criteria, scoring))
        timeline, doubted_ms = _timeline(trial, own, layout)
        timelines.append(timeline)
        unsure_ms.append(doubted_ms)
    asides = [_aside_at_first(layout) for layout in layouts]
    count = sum(aside > 0.5 for aside in asides)
    p_value = _side_starts_p(count, sum(map(bool, fixations)))
    for index, aside in enumerate(asides):
        if p_value < SUSPECT_P and aside > 1 - SURE_PLACE:
            looks[index] = _held_back(looks[index], scoring)
        if p_value < TOO_MANY_P and aside > 0.5:
            unsure_ms[index] = trials[index].question.length_ms
    return Judgement(looks, timelines, unsure_ms, layouts, count, p_value < TOO_MANY_P)


def _aside_at_first(layout: Layout) -> float:
    """The chance that the eyes were first seen on a side."""
    return layout.places[0].left + layout.places[0].right if layout.places else 0.0


def _fixations(trial: Trial) -> Sequence[Fixation]:
    """Return those from the last that began before the window, to just past its end."""
    fixations = trial.track.fixations
    first = max(bisect_right(fixations, 0, key=_START) - 1, 0)
    return fixations[
        first : bisect_right(fixations, trial.question.length_ms + TAIL_MS, key=_START)
    ]


def _first_look(
    trial: Trial,
    fixations: Sequence[Fixation],
    layout: Layout,
    criteria: Criteria,
    scoring: Scoring,
) -> FirstLook:
    track, rule, length_ms = trial.track, RULES[trial.question.rule], trial.question.length_ms
    opens_on_centre = bool(fixations) and _aside_at_first(layout) <= 1 - SURE
    doubts = doubts_of(track, length_ms, opens_on_centre)
    if not fixations:
        cause, reason, *_ = doubts[0] if doubts else ("eyes hidden", "the eyes were never seen")
        return FirstLook(None, None, None, "review", reason, cause)
    skipped = track.fixations.index(fixations[0])
    shifts = {
        shift.landing - skipped: _renumbered(shift, skipped) if skipped else shift
        for shift in track.shifts
    }
    found = moves(fixations, shifts, layout, rule, length_ms, criteria)
    return verdict(found, fixations, layout.places, doubts, scoring)


def _renumbered(shift: Shift, skipped: int) -> Shift:
    return shift._replace(start=shift.start - skipped, landing=shift.landing - skipped)


def _timeline(
    trial: Trial, fixations: Sequence[Fixation], layout: Layout
) -> tuple[Timeline, float]:
    """Return the likeliest places within the window, and for how long they are in doubt."""
    length_ms, unsure_ms = trial.question.length_ms, 0.0
    spans: list[Span] = []
    for fixation, placed in zip(fixations, layout.places, strict=True):
        start_ms, end_ms = max(fixation.start_ms, 0.0), min(fixation.end_ms, length_ms)
        if start_ms < end_ms:
            chance, place = likeliest_place(placed)
            unsure_ms += (end_ms - start_ms) * (chance < SURE_PLACE)
            spans.append(Span(start_ms, end_ms, place))
    if any(lapse.cause in _WHOSE_EYES for lapse in trial.track.lapses):
        unsure_ms = length_ms
    return Timeline.of(spans), unsure_ms


def _side_starts_p(aside: int, total: int) -> float:
    """A binomial test. In a long session it would be too keen, so a share must open on a side."""
    if aside < max(FEWEST_SIDE_STARTS, LEAST_SIDE_STARTS * total):
        return 1.0
    log_odds = math.log(USUAL_SIDE_STARTS / (1 - USUAL_SIDE_STARTS))
    log_none = total * math.log(1 - USUAL_SIDE_STARTS)
    return sum(
        math.exp(math.log(math.comb(total, count)) + count * log_odds + log_none)
        for count in range(aside, min(total, aside + 50) + 1)
    )


def _held_back(look: FirstLook, scoring: Scoring) -> FirstLook:
    """Keep a look that may be the second of its trial from being scored."""
    if look.status != "auto" or why_no_response(
        look.look or "none", look.start, look.landing, count_returns=scoring.count_returns
    ):
        return look
    cause, reason, *_ = LATE_WINDOW
    return replace(look, status="review", confidence=0.5, cause=cause, reason=reason)
