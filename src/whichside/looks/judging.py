"""Judging all of one participant's tracks together."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

from whichside.looks.clock import SUSPECT_P, TOO_MANY_P, held_back, side_starts_p
from whichside.looks.doubts import Doubt, doubts_of, refusal, untrusted_ms
from whichside.looks.first_look import FirstLook, with_places
from whichside.looks.moves import moves
from whichside.looks.places import Layout, centred_on_start, lay_out, likeliest_place
from whichside.looks.rules import RULES, SMALLEST_LOOK_DEG, Criteria, Question
from whichside.looks.sitting import Evidence
from whichside.looks.timeline import Span, Timeline
from whichside.looks.track import TAIL_MS, Fixation, Seat, Shift, Track
from whichside.looks.verdict import SURE, SURE_PLACE, Scoring, verdict
from whichside.sides import ScreenSide

FEWEST_CENTRE_STARTS = 2

_START = attrgetter("start_ms")
_NO_SEAT = Seat(0.0, 0.0, 1.0)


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
    clock_may_be_off: bool = False


def judge(trials: Sequence[Trial], criteria: Criteria) -> Judgement:
    """Fit one participant's sitting, and give each trial its first look and its timeline."""
    cases = [_Case(trial) for trial in trials]
    layouts = lay_out([case.evidence for case in cases], criteria.target_degrees)
    n_aside = sum(_aside_at_first(layout) > 0.5 for layout in layouts)
    n_seen = sum(bool(layout.places) for layout in layouts)
    p_value = side_starts_p(n_aside, n_seen)
    found = Judgement([], [], [], layouts, clock_may_be_off=p_value < TOO_MANY_P)
    knows_centre = n_seen - n_aside >= FEWEST_CENTRE_STARTS
    scoring = Scoring(True, criteria.count_returns, knows_centre)
    for case, layout in zip(cases, layouts, strict=True):
        look, aside = case.first_look(layout, criteria, scoring), _aside_at_first(layout)
        timeline, unsure_ms = case.timeline(layout)
        if p_value < SUSPECT_P and aside > 1 - SURE_PLACE:
            look = held_back(look, criteria.count_returns)
        found.looks.append(with_places(look, timeline.spans))
        found.timelines.append(timeline)
        found.unsure_ms.append(
            case.length_ms if found.clock_may_be_off and aside > 0.5 else unsure_ms
        )
    return found


def judge_alone(trial: Trial, criteria: Criteria) -> Judgement:
    """Judge a clip with no participant. It has no response, so its landing raises no doubt."""
    case = _Case(trial)
    (layout,) = lay_out([case.evidence], criteria.target_degrees)
    if case.rule.hold_ms and not layout.knows_reach:
        layout = centred_on_start(layout, case.fixations, criteria.min_degrees or SMALLEST_LOOK_DEG)
    timeline, unsure_ms = case.timeline(layout)
    look = case.first_look(layout, criteria, Scoring(by_landing=False))
    return Judgement([look], [timeline], [unsure_ms], [layout])


class _Case:
    """One trial's track, cut to its window: from the fixation that it opens in to just past it."""

    def __init__(self, trial: Trial) -> None:
        self.track, self.length_ms = trial.track, trial.question.length_ms
        self.rule = RULES[trial.question.rule]
        self.refusal = refusal(self.track, self.length_ms, trial.is_placed)
        whole = () if self.refusal else self.track.fixations
        self.first = max(bisect_right(whole, 0, key=_START) - 1, 0)
        end = bisect_right(whole, self.length_ms + TAIL_MS, key=_START)
        self.fixations: Sequence[Fixation] = whole[self.first : end]
        self.evidence = Evidence(
            self.fixations, self.track.seat or _NO_SEAT, bool(trial.known_side)
        )

    def first_look(self, layout: Layout, criteria: Criteria, scoring: Scoring) -> FirstLook:
        if self.refusal:
            return FirstLook(None, None, None, "unusable", self.refusal.reason, self.refusal.cause)
        opens_on_centre = bool(self.fixations) and _aside_at_first(layout) <= 1 - SURE
        look_deg = layout.reach_deg if layout.knows_reach else SMALLEST_LOOK_DEG
        doubts = doubts_of(
            self.track, self.length_ms, opens_on_centre, criteria.min_degrees or look_deg
        )
        if not self.fixations:
            doubt = doubts[0] if doubts else Doubt("eyes hidden", "the eyes were never seen")
            return FirstLook(None, None, None, "review", doubt.reason, doubt.cause)
        shifts = {shift.landing: shift for shift in map(self._renumbered, self.track.shifts)}
        found = moves(self.fixations, shifts, layout, self.rule, self.length_ms, criteria)
        return verdict(found, self.fixations, layout.places, doubts, scoring)

    def timeline(self, layout: Layout) -> tuple[Timeline, float]:
        """Return the likeliest places within the window, and for how long they are in doubt."""
        spans, unsure_ms = [], untrusted_ms(self.track, self.length_ms)
        for fixation, placed in zip(self.fixations, layout.places, strict=True):
            start_ms, end_ms = max(fixation.start_ms, 0.0), min(fixation.end_ms, self.length_ms)
            if start_ms < end_ms:
                chance, place = likeliest_place(placed)
                unsure_ms += (end_ms - start_ms) * (chance < SURE_PLACE)
                spans.append(Span(start_ms, end_ms, place))
        return Timeline.of(spans), min(unsure_ms, self.length_ms)

    def _renumbered(self, shift: Shift) -> Shift:
        if not self.first:
            return shift
        return shift._replace(start=shift.start - self.first, landing=shift.landing - self.first)


def _aside_at_first(layout: Layout) -> float:
    """The chance that the eyes were first seen on a side."""
    return layout.places[0].left + layout.places[0].right if layout.places else 0.0
