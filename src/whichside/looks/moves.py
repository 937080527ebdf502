"""Each movement of one trial, with the chance that it counts as a look under a rule."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from whichside.looks.places import Layout, Placed, arrival, on_side
from whichside.looks.rules import Criteria, Rule
from whichside.looks.sizes import Sizes, Weighed
from whichside.looks.timeline import LONGEST_TRANSIT_MS
from whichside.looks.track import Fixation, Shift
from whichside.sides import ImageSide

EARLIEST_MS = 50.0  # an earlier shift was under way before the cue could act
UNSURE = 0.55  # the best guess, but never a sure one
SLOW = 0.45  # that a slow shift was a look; the best guess is that it was not
SLOW_SHIFT = "slow shift"
CORRECTION_MS = 300.0
TRANSIT_MS = 60.0  # that a saccade takes


class Move(NamedTuple):
    chance: float
    towards: ImageSide
    shift: Shift
    """Its indices count the trial's fixations, and its trouble is the main one under this rule."""
    crossing: float
    """As in `Weighed`."""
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
    sizes_deg = [abs(shift.size_deg) for shift in shifts.values() if shift.onset_ms < length_ms]
    sizes = Sizes.of(layout, criteria, max(sizes_deg, default=0.0))
    for shift, (chance, crossing) in _candidates(fixations, shifts, sizes):
        left_ms, landed_ms = fixations[shift.start].end_ms, fixations[shift.start + 1].start_ms
        if shift.trouble == SLOW_SHIFT:  # which is timed by when it had got that far
            left_ms = landed_ms = shift.onset_ms
        if min(shift.onset_ms, left_ms) >= length_ms:
            return
        towards: ImageSide = "image_right" if shift.size_deg > 0 else "image_left"
        timely, trouble = _timely(shift.onset_ms, left_ms, landed_ms, rule, length_ms)
        if rule.hold_ms:
            arrived = arrival(layout.places[shift.start], layout.places[shift.landing], towards)
            held = _held(fixations, layout.places, shift.landing, towards, rule.hold_ms)
            if not trouble and min(arrived, held) < chance:
                trouble = "cut off" if held < arrived else "unclear landing"
            chance *= arrived * held
        named = shift._replace(trouble=trouble) if trouble else shift
        yield Move(chance * timely, towards, named, crossing, has_arrived=bool(rule.hold_ms))


def _candidates(
    fixations: Sequence[Fixation], shifts: dict[int, Shift], sizes: Sizes
) -> Iterator[tuple[Shift, Weighed]]:
    """Yield the shifts, and gaze that gets as far as a side by a glide or by small steps."""
    base, so_far = 0, 0.0
    for index in range(1, len(fixations)):
        if shift := shifts.get(index):
            shift = _corrected(shift, fixations) if sizes.layout else shift
            weighed = sizes.weigh(shift, fixations[shift.start], fixations[shift.landing])
            yield shift, weighed
            if weighed.chance > 0.5:
                base, so_far = index, 0.0
                continue
            so_far = max(so_far, weighed.chance)
        old, new = fixations[base], fixations[index]
        size_deg = new.gaze_deg - old.gaze_deg
        if abs(size_deg) > sizes.aside_deg / 2:
            sd_deg = math.hypot(old.sd_deg, new.sd_deg) / 2
            chance = SLOW * sizes.exceeds(abs(size_deg), sd_deg, sizes.aside_deg)
            if chance > so_far:
                slow = Shift(new.start_ms, size_deg, sd_deg, SLOW_SHIFT, base, index)
                yield slow, Weighed((chance - so_far) / (1 - so_far))
                so_far = chance


def _corrected(shift: Shift, fixations: Sequence[Fixation]) -> Shift:
    """A saccade often falls short, and a smaller one soon takes the eyes the rest of the way."""
    if shift.landing + 1 == len(fixations):
        return shift
    short, following = fixations[shift.landing : shift.landing + 2]
    rest_deg = following.gaze_deg - short.gaze_deg
    if (
        following.start_ms - short.start_ms > CORRECTION_MS
        or not 0 < rest_deg * shift.size_deg < shift.size_deg**2
    ):
        return shift
    return shift._replace(size_deg=shift.size_deg + rest_deg, landing=shift.landing + 1)


def _timely(
    onset_ms: float, left_ms: float, landed_ms: float, rule: Rule, length_ms: float
) -> tuple[float, str]:
    """The chance that a shift began within the window, and the trouble if that is in doubt.

    Between `left_ms` and `landed_ms` the eyes were unseen, so it may have begun at any time then.
    """
    if landed_ms < rule.opens_ms or landed_ms <= 0:
        return 0.0, ""
    if min(onset_ms, left_ms) < EARLIEST_MS or left_ms < rule.opens_ms:
        return UNSURE, "early shift"
    if left_ms < length_ms < landed_ms - TRANSIT_MS:
        return UNSURE, "blink"
    return float(onset_ms < length_ms), ""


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
