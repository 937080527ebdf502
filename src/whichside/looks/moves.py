"""Each movement of one trial, with the chance that it counts as a look under a rule."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from whichside.looks.rules import SMALLEST_LOOK_DEG, Criteria, Rule
from whichside.looks.sitting import Layout, Placed
from whichside.looks.timeline import LONGEST_TRANSIT_MS
from whichside.looks.track import Fixation, Shift
from whichside.sides import ImageSide

# Before it is measured, a change at the eyes is probably a blink, a correction or noise.
SLIGHT, SLIGHT_SD_DEG, SACCADE_SD_DEG = 0.7, 1.1, 12.0

EARLIEST_MS = 50.0  # an earlier shift was under way before the cue could act
UNSURE = 0.55  # the best guess, but never a sure one
SLOW = 0.45  # that a slow shift was a look; the best guess is that it was not
SLOW_PART_DEG = 2.0
TRANSIT_MS = 60.0  # a landing that comes later after its onset was hidden in a blink


class Move(NamedTuple):
    chance: float
    towards: ImageSide
    shift: Shift
    """Its indices count the trial's fixations, and its trouble is the main one under this rule."""
    has_arrived: bool
    """Whether `chance` already asks that it landed on its side."""


def moves(
    fixations: Sequence[Fixation],
    shifts: dict[int, Shift],
    layout: Layout,
    rule: Rule,
    length_ms: float,
    criteria: Criteria,
) -> Iterator[Move]:
    """Yield moves in order. `shifts` are keyed by the fixation that they lead to."""
    least = _smallest_look(layout, criteria)
    for shift, chance in _candidates(fixations, shifts, layout, least):
        if shift.onset_ms >= length_ms:
            return
        towards: ImageSide = "image_right" if shift.size_deg > 0 else "image_left"
        landed_ms = fixations[shift.landing].start_ms
        timely, trouble = _timely(shift.onset_ms, landed_ms, rule, length_ms)
        if rule.hold_ms:
            start, landing = layout.places[shift.start], layout.places[shift.landing]
            chance *= arrival(start, landing, towards)
            held = _held(fixations, layout.places, shift.landing, towards, rule.hold_ms)
            timely, trouble = timely * held, "cut off" if held == UNSURE else trouble
        named = shift._replace(trouble=trouble) if trouble else shift
        yield Move(chance * timely, towards, named, has_arrived=bool(rule.hold_ms))


def on_side(place: Placed, side: ImageSide) -> float:
    return place.right if side == "image_right" else place.left


def arrival(start: Placed, landing: Placed, side: ImageSide) -> float:
    """The chance that a move crossed the edge of a side, and stayed on the screen."""
    return max(on_side(landing, side) - on_side(start, side), 0.0) * (1 - landing.away)


class _Size(NamedTuple):
    degrees: float
    sd_deg: float


def _smallest_look(layout: Layout, criteria: Criteria) -> _Size:
    if criteria.min_degrees or not layout.knows_reach:
        return _Size(criteria.min_degrees or SMALLEST_LOOK_DEG, 0.0)
    if criteria.target_degrees:  # which also tells how the track's degrees compare with true ones
        share = max(SMALLEST_LOOK_DEG / criteria.target_degrees, 0.5)
        return _Size(share * layout.reach_deg, share * layout.reach_sd_deg)
    half_deg, sd_deg = layout.reach_deg / 2, layout.reach_sd_deg / 2
    if half_deg + sd_deg < SMALLEST_LOOK_DEG:
        return _Size(SMALLEST_LOOK_DEG, 0.0)
    return _Size(max(half_deg, SMALLEST_LOOK_DEG), sd_deg)


def _candidates(
    fixations: Sequence[Fixation], shifts: dict[int, Shift], layout: Layout, least: _Size
) -> Iterator[tuple[Shift, float]]:
    """Yield the shifts, and gaze that gets as far as a side by a glide or by small steps."""
    aside = _Size(max(least.degrees, layout.reach_deg / 2), least.sd_deg)
    base, largest_deg, so_far = 0, 0.0, 0.0
    for index in range(1, len(fixations)):
        if shift := shifts.get(index):
            chance = _is_look(shift, least)
            yield shift, chance
            largest_deg = max(largest_deg, abs(shift.size_deg))
            if chance > 0.5:
                base, largest_deg, so_far = index, 0.0, 0.0
        old, new = fixations[base], fixations[index]
        size_deg = new.gaze_deg - old.gaze_deg
        if abs(size_deg) > largest_deg + SLOW_PART_DEG:
            sd_deg = math.hypot(old.sd_deg, new.sd_deg) / 2
            chance = SLOW * _exceeds(abs(size_deg), sd_deg, aside)
            if chance > so_far:
                slow = Shift(old.end_ms, size_deg, sd_deg, "slow shift", base, index)
                yield slow, (chance - so_far) / (1 - so_far)
                so_far = chance


def _is_look(shift: Shift, least: _Size) -> float:
    size_deg = abs(shift.size_deg)
    slight = SLIGHT * _density(size_deg, math.hypot(SLIGHT_SD_DEG, shift.sd_deg))
    saccade = (1 - SLIGHT) * _density(size_deg, math.hypot(SACCADE_SD_DEG, shift.sd_deg))
    return saccade / (slight + saccade) * _exceeds(size_deg, shift.sd_deg, least)


def _exceeds(size_deg: float, sd_deg: float, least: _Size) -> float:
    """Errors are logistic, since a normal curve would make light of the rare large ones."""
    excess = (size_deg - least.degrees) / math.hypot(sd_deg, least.sd_deg)
    return 0.5 + 0.5 * math.tanh(0.907 * excess)


def _density(degrees: float, sd_deg: float) -> float:
    return math.exp(-min((degrees / sd_deg) ** 2 / 2, 500)) / sd_deg


def _timely(onset_ms: float, landed_ms: float, rule: Rule, length_ms: float) -> tuple[float, str]:
    """The chance that a shift began within the window, and the trouble if that is in doubt."""
    if landed_ms < rule.opens_ms or landed_ms <= 0:
        return 0.0, ""
    is_hidden = landed_ms - onset_ms > TRANSIT_MS
    if onset_ms < (max(rule.opens_ms, EARLIEST_MS) if is_hidden else EARLIEST_MS):
        return UNSURE, "early shift"
    if is_hidden and landed_ms > length_ms + TRANSIT_MS:
        return UNSURE, "blink"
    return 1.0, ""


def _held(
    fixations: Sequence[Fixation],
    places: Sequence[Placed],
    landing: int,
    side: ImageSide,
    hold_ms: float,
) -> float:
    """The chance that the eyes stayed on a side for long enough."""
    due_ms, seen_ms = fixations[landing].start_ms + hold_ms, fixations[landing].start_ms
    for index in range(landing, len(fixations)):
        if fixations[index].start_ms - seen_ms > LONGEST_TRANSIT_MS:
            break
        if on_side(places[index], side) < on_side(places[landing], side) / 2:
            return 0.0
        if (seen_ms := fixations[index].end_ms) >= due_ms:
            return 1.0
    return UNSURE
