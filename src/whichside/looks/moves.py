"""Each movement of one trial, with the chance that it counts as a look under a rule."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from whichside.looks.places import Layout, Placed, arrival, on_side
from whichside.looks.rules import SMALLEST_LOOK_DEG, Criteria, Rule
from whichside.looks.sitting import USUAL_REACH_DEG
from whichside.looks.timeline import LONGEST_TRANSIT_MS
from whichside.looks.track import Fixation, Shift
from whichside.sides import ImageSide

# Before it is measured, a change at the eyes is probably a blink, a correction or noise.
SLIGHT, SLIGHT_SD_DEG, SACCADE_SD_DEG = 0.55, 1.2, 12.0
# Where the sides' distance is known, this share of changes go nearly that far.
USUAL, UNDERSHOOT, USUAL_SD_SHARE = 0.35, 0.92, 0.1
REFIXATION, REFIXATION_SD_SHARE = 0.08, 0.3  # larger moves within one place
OFF_PLACE, PLACE_SD_DEG = 0.15, 0.8  # moves that keep to no place, and the scatter of the rest
MID = 0.6
SLIGHT_SHARE = 0.16  # between near sides, slight changes are smaller too
ABOUT_HALF = 0.56  # of the distance as learnt, which undershooting looks make a little short
HINT_HOLDS = 0.6  # so a small shift before a large look is never surely the one or the other
NEAREST_SIDE_DEG = 6.0

EARLIEST_MS = 50.0  # an earlier shift was under way before the cue could act
UNSURE = 0.55  # the best guess, but never a sure one
SLOW = 0.45  # that a slow shift was a look; the best guess is that it was not
SLOW_SHIFT = "slow shift"
UNKNOWN_ASIDE_DEG = 5.0  # gaze that ends this far off may be on a side whose distance is unknown
PASSING_ASIDE = 1.5  # gaze that does not end on a side must slide this much further
CORRECTION_MS = 300.0
TRANSIT_MS = 60.0  # that a saccade takes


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
    sizes_deg = [abs(shift.size_deg) for shift in shifts.values() if shift.onset_ms < length_ms]
    sizes = _Sizes.of(layout, criteria, max(sizes_deg, default=0.0))
    for shift, chance in _candidates(fixations, shifts, sizes, layout, length_ms):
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
        yield Move(chance * timely, towards, named, has_arrived=bool(rule.hold_ms))


class _Sizes(NamedTuple):
    """What a shift is measured against, in the track's own degrees."""

    least_deg: float
    least_sd_deg: float
    aside_deg: float
    """How far gaze must slide to be on a side."""
    hinted_deg: float
    """The smallest look if the trial's own largest shift shows how far off the sides are."""
    usual_deg: float | None = None
    """Of a look from the centre to a side, if such a look is what counts."""

    @classmethod
    def of(cls, layout: Layout, criteria: Criteria, largest_deg: float) -> "_Sizes":
        reach_deg = layout.reach_deg
        if least_deg := criteria.min_degrees:
            return cls(least_deg, 0.0, max(least_deg, reach_deg / 2), least_deg)
        if not layout.knows_reach:
            hinted_deg = max(min(largest_deg, USUAL_REACH_DEG) / 2, SMALLEST_LOOK_DEG)
            return cls(SMALLEST_LOOK_DEG, 0.0, UNKNOWN_ASIDE_DEG, hinted_deg)
        # Sides that seem nearer than any screen puts them show that the track reads too little.
        true_deg = criteria.target_degrees or max(reach_deg, NEAREST_SIDE_DEG)
        share = max(SMALLEST_LOOK_DEG / true_deg, ABOUT_HALF)
        least_deg = share * reach_deg
        sd_deg = share * layout.reach_sd_deg
        return cls(least_deg, sd_deg, least_deg, least_deg, UNDERSHOOT * reach_deg)

    def exceeds(self, size_deg: float, sd_deg: float, least_deg: float) -> float:
        """Errors are logistic, since a normal curve would make light of the rare large ones."""
        excess = (size_deg - least_deg) / math.hypot(sd_deg, self.least_sd_deg)
        return 0.5 + 0.5 * math.tanh(0.907 * excess)

    def is_look(self, shift: Shift, within: float = 1.0, between: float = 1.0) -> float:
        """Weigh the accounts of a shift: within a place, from one to the next, or of any size.

        `within` and `between` say how well the first two fit where on the screen it happened.
        """
        size_deg, sd_deg = abs(shift.size_deg), shift.sd_deg
        slight_sd_deg = min(SLIGHT_SD_DEG, SLIGHT_SHARE * (self.usual_deg or math.inf))
        slight = SLIGHT * 2 * _density(size_deg, math.hypot(slight_sd_deg, sd_deg))
        other = 2 * _density(size_deg, math.hypot(SACCADE_SD_DEG, sd_deg))
        usual, other_share = 0.0, 1 - SLIGHT
        if self.usual_deg:
            spread_deg = math.hypot(USUAL_SD_SHARE * self.usual_deg, 2 * self.least_sd_deg, sd_deg)
            usual = between * USUAL * _density(size_deg - self.usual_deg, spread_deg)
            wide_deg = math.hypot(REFIXATION_SD_SHARE * self.usual_deg, sd_deg)
            slight = within * (slight + REFIXATION * 2 * _density(size_deg, wide_deg))
            other_share -= USUAL
        other *= other_share
        is_large = self.exceeds(size_deg, sd_deg, self.least_deg)
        is_large += HINT_HOLDS * (self.exceeds(size_deg, sd_deg, self.hinted_deg) - is_large)
        return (usual + other * is_large) / (slight + usual + other)


def _fits(old: Fixation, new: Fixation, layout: Layout) -> tuple[float, float]:
    """Return how well a shift's midpoint fits a move within a place, and one between two.

    The midpoint is evidence besides the size: a look that was read too short still straddles an
    edge. Both figures are near 1 when the places are too uncertain to tell.
    """
    aside_deg, reach_deg = (
        abs((old.gaze_deg + new.gaze_deg) / 2 - layout.centre_deg),
        layout.reach_deg,
    )
    sd_deg = math.hypot(
        PLACE_SD_DEG, layout.centre_sd_deg, layout.reach_sd_deg / 2, MID * new.sd_deg
    )
    loose_deg = math.hypot(sd_deg, (new.gaze_deg - old.gaze_deg) / 2)
    to_place_deg = aside_deg if aside_deg < reach_deg / 2 else aside_deg - reach_deg
    within = reach_deg * _density(to_place_deg, loose_deg) / 2.5066
    between = reach_deg * _density(aside_deg - reach_deg / 2, sd_deg) / 2.5066
    return OFF_PLACE + within, OFF_PLACE + between


def _candidates(
    fixations: Sequence[Fixation],
    shifts: dict[int, Shift],
    sizes: _Sizes,
    layout: Layout,
    length_ms: float,
) -> Iterator[tuple[Shift, float]]:
    """Yield the shifts, and gaze that gets as far as a side by a glide or by small steps."""
    base, so_far = 0, 0.0
    for index in range(1, len(fixations)):
        if shift := shifts.get(index):
            if sizes.usual_deg:
                shift = _corrected(shift, fixations)
                fits = _fits(fixations[shift.start], fixations[shift.landing], layout)
                chance = sizes.is_look(shift, *fits)
            else:
                chance = sizes.is_look(shift)
            yield shift, chance
            if chance > 0.5:
                base, so_far = index, 0.0
                continue
            so_far = max(so_far, chance)
        old, new = fixations[base], fixations[index]
        size_deg = new.gaze_deg - old.gaze_deg
        if abs(size_deg) > sizes.aside_deg / 2:
            sd_deg = math.hypot(old.sd_deg, new.sd_deg) / 2
            is_last = index == len(fixations) - 1 or new.end_ms >= length_ms
            aside_deg = sizes.aside_deg * (1 if is_last else PASSING_ASIDE)
            chance = SLOW * sizes.exceeds(abs(size_deg), sd_deg, aside_deg)
            if chance > so_far:
                slow = Shift(new.start_ms, size_deg, sd_deg, SLOW_SHIFT, base, index)
                yield slow, (chance - so_far) / (1 - so_far)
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


def _density(degrees: float, sd_deg: float) -> float:
    return math.exp(-min((degrees / sd_deg) ** 2 / 2, 500)) / sd_deg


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
