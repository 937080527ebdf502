"""Looking times: how long the eyes were on each place, and on the target."""

from typing import Literal, NamedTuple

from whichside.looks.timeline import Timeline
from whichside.sides import IMAGE_SIDES, PLACES, ImageSide, Place

type Aoi = Literal["target", "distractor", "other", "missing"]

MAX_UNSEEN = 0.5  # ManyBabies 2 drops a trial with over half of its gaze missing
TOO_MUCH_UNSEEN = "eyes unseen for too long"
NEITHER_SIDE = "looked at neither side"


class LookingTimes(NamedTuple):
    """Time on each place. The five add up to the length of the window."""

    image_left_ms: float
    centre_ms: float
    image_right_ms: float
    away_ms: float
    unseen_ms: float

    def by_target(self, target: ImageSide) -> tuple[float, float]:
        """Return the time on the target and the time on the distractor."""
        sides_ms = self.image_left_ms, self.image_right_ms
        return sides_ms if target == "image_left" else sides_ms[::-1]

    def prop_target(self, target: ImageSide, max_unseen: float = MAX_UNSEEN) -> float | str:
        """Return target / (target + distractor), or the reason why the trial has no such value."""
        target_ms, distractor_ms = self.by_target(target)
        if self.unseen_ms > max_unseen * sum(self):
            return TOO_MUCH_UNSEEN
        if not target_ms + distractor_ms:
            return NEITHER_SIDE
        return target_ms / (target_ms + distractor_ms)


def looking_times(timeline: Timeline, from_ms: float, to_ms: float) -> LookingTimes:
    """Add up each place's time between two moments, which count from the window's start."""
    totals_ms = dict.fromkeys(PLACES, 0.0)
    for start_ms, end_ms, place in timeline.spans:
        if place != "unseen" and end_ms > from_ms and start_ms < to_ms:
            totals_ms[place] += min(end_ms, to_ms) - max(start_ms, from_ms)
    totals_ms["unseen"] = max(to_ms - from_ms - sum(totals_ms.values()), 0.0)
    return LookingTimes(*totals_ms.values())


def aoi(place: Place, target: ImageSide | None) -> Aoi | None:
    """Name a place as Peekbank does, or return None for a side when the target is unknown."""
    if place not in IMAGE_SIDES:
        return "missing" if place == "unseen" else "other"
    if target is None:
        return None
    return "target" if place == target else "distractor"
