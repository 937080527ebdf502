"""Whether a shift was large enough to be a look. All degrees are the track's own."""

import math
from typing import NamedTuple, Self

from whichside.looks.places import Layout
from whichside.looks.rules import SMALLEST_LOOK_DEG, Criteria
from whichside.looks.sitting import USUAL_REACH_DEG
from whichside.looks.track import Fixation, Shift

# Before it is measured, a change at the eyes is probably a blink, a correction or noise.
SLIGHT, SLIGHT_SD_DEG, SACCADE_SD_DEG = 0.45, 1.2, 12.0
MISREAD, MISREAD_SDS = 0.1, 2.0  # a few changes are measured much worse than they seem
ABOUT_HALF = 0.6  # of the sides' distance as learnt
HINT_HOLDS = 0.6  # so a small shift before a large look is never surely the one or the other
NEAREST_SIDE_DEG = 6.0
UNKNOWN_ASIDE_DEG = 5.0  # gaze that ends this far off may be on a side whose distance is unknown

# The rest apply where that distance is known, and their sizes are shares of it.
USUAL, UNDERSHOOT, USUAL_SD_SHARE = 0.48, 0.9, 0.11  # changes from one place to the next
REFIXATION, REFIXATION_SD_SHARE = 0.08, 0.3  # larger changes within one place
SLIGHT_SHARE = 0.13  # between near sides, slight changes are smaller too
OFF_PLACE = 0.08  # changes that keep to no place
MIDPOINT_SD_DEG, MIDPOINT_SD_SHARE = 0.8, 0.35  # the second is of the track's own SD
PULL = 0.15  # damps what a usual size says of the landing, since places rest on sizes too


class Weighed(NamedTuple):
    chance: float
    """That a shift was a look."""
    crossing: float = 1.0
    """How much its size raises the odds that it went from one place to the next."""


class Sizes(NamedTuple):
    """What one trial's shifts are measured against."""

    least_deg: float
    least_sd_deg: float
    aside_deg: float
    """How far gaze must slide to be on a side."""
    hinted_deg: float
    """The smallest look if the trial's own largest shift shows how far off the sides are."""
    layout: Layout | None = None
    """Given if a look from the centre to a side is what counts."""

    @classmethod
    def of(cls, layout: Layout, criteria: Criteria, largest_deg: float) -> Self:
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
        return cls(least_deg, share * layout.reach_sd_deg, least_deg, least_deg, layout)

    def exceeds(self, size_deg: float, sd_deg: float, least_deg: float) -> float:
        """Errors are logistic, since a normal curve would make light of the rare large ones."""
        excess = (size_deg - least_deg) / math.hypot(sd_deg, self.least_sd_deg)
        return 0.5 + 0.5 * math.tanh(0.907 * excess)

    def weigh(self, shift: Shift, old: Fixation, new: Fixation) -> Weighed:
        """Weigh three accounts of a shift: within a place, from one to the next, or of any size."""
        size_deg, sd_deg = abs(shift.size_deg), shift.sd_deg
        is_large = self.exceeds(size_deg, sd_deg, self.least_deg)
        is_large += HINT_HOLDS * (self.exceeds(size_deg, sd_deg, self.hinted_deg) - is_large)
        other = (1 - SLIGHT) * 2 * _density(size_deg, math.hypot(SACCADE_SD_DEG, sd_deg))
        if not self.layout:
            slight = SLIGHT * 2 * _measured(size_deg, SLIGHT_SD_DEG, sd_deg)
            return Weighed(other * is_large / (slight + other))
        other *= 1 - USUAL / (1 - SLIGHT)
        slight, usual = self._by_size(size_deg, sd_deg, self.layout.reach_deg)
        crossing = 1 + PULL * usual / other
        within, between = _by_midpoint(old, new, self.layout)
        slight, usual = slight * within, usual * between
        return Weighed((usual + other * is_large) / (slight + usual + other), crossing)

    def _by_size(self, size_deg: float, sd_deg: float, reach_deg: float) -> tuple[float, float]:
        """Return how often a change of this size is within a place, and between two."""
        slight_deg = min(SLIGHT_SD_DEG, SLIGHT_SHARE * reach_deg)
        within = SLIGHT * _measured(size_deg, slight_deg, sd_deg)
        within += REFIXATION * _measured(size_deg, REFIXATION_SD_SHARE * reach_deg, sd_deg)
        spread_deg = math.hypot(USUAL_SD_SHARE * reach_deg, 2 * self.least_sd_deg)
        return 2 * within, USUAL * _measured(size_deg - UNDERSHOOT * reach_deg, spread_deg, sd_deg)


def _by_midpoint(old: Fixation, new: Fixation, layout: Layout) -> tuple[float, float]:
    """Return how well a shift's midpoint fits a change within a place, and one between two.

    This is evidence besides the size: a look that was read too short still straddles an edge.
    """
    reach_deg = layout.reach_deg
    aside_deg = abs((old.gaze_deg + new.gaze_deg) / 2 - layout.centre_deg)
    sd_deg = math.hypot(
        MIDPOINT_SD_DEG,
        MIDPOINT_SD_SHARE * new.sd_deg,
        layout.centre_sd_deg,
        layout.reach_sd_deg / 2,
    )
    to_place_deg = min(aside_deg, abs(aside_deg - reach_deg))
    within = _density(to_place_deg, math.hypot(sd_deg, (new.gaze_deg - old.gaze_deg) / 2))
    between = _density(aside_deg - reach_deg / 2, sd_deg)
    return OFF_PLACE + reach_deg * within, OFF_PLACE + reach_deg * between


def _measured(off_deg: float, spread_deg: float, sd_deg: float) -> float:
    """The density of a size that varies by `spread_deg`, and is measured with a stated SD."""
    plain, misread = (
        _density(off_deg, math.hypot(spread_deg, n * sd_deg)) for n in (1, MISREAD_SDS)
    )
    return plain + MISREAD * (misread - plain)


def _density(degrees: float, sd_deg: float) -> float:
    return math.exp(-min((degrees / sd_deg) ** 2 / 2, 500)) / (2.5066 * sd_deg)
