"""Noticing blinks, with as few runs of the iris network as will do."""

import math
from collections import deque
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from whichside.gaze.motion import FOLLOW_MATCH, Sample

type Flags = NDArray[np.bool_]

GOOD_MATCH = 0.9  # a steady eye correlates with itself at 0.95 or more
MATCH_DROP = 0.08  # in noisy video a match is poor only this far below the usual one
WORST_MATCH = 0.3  # no noise excuses less
FLIGHT_DEG = 2.5  # both eyes moving this far together is no artefact of the lids

SHUT_SHARE, LOW_SHARE = 0.55, 0.8  # of the usual opening
HALF_BLINK_MS = 400.0  # lids that stay low for longer are a squint, or a look down

# From one reading to the next.
IN_A_BLINK_MS, IN_TROUBLE_MS, AT_REST_MS = 90.0, 300.0, 1600.0


class LidWatch:
    """Takes samples in order, marks those that are lost, and has the network read a few."""

    def __init__(self) -> None:
        self._matches = deque([1.0], maxlen=25)
        self._openings_px: deque[float] = deque(maxlen=5)
        self._lost: list[float] = []
        """The matches of the lost frames that came just before."""
        self._read_ms = self._calm_ms = 0.0
        self._is_low = False

    def see(self, sample: Sample) -> None:
        if sample.match:
            self._matches.append(sample.match)
        least = max(min(GOOD_MATCH, median(self._matches) - MATCH_DROP), WORST_MATCH)
        sample.is_lost = sample.match < least and not _is_in_flight(sample)
        if sample.eyes or self._is_due(sample):
            self._read(sample)
        if sample.is_lost:
            self._lost.append(sample.match)
        else:
            self._lost.clear()
            self._calm_ms = self._calm_ms if self._is_low else sample.time_ms

    def _is_due(self, sample: Sample) -> bool:
        if self._lost and not sample.is_lost and not self._is_low:
            return len(self._lost) > 1 or self._lost[0] < FOLLOW_MATCH
        wait_ms = AT_REST_MS
        if self._is_low or (self._lost and sample.is_lost):
            is_new = sample.time_ms - self._calm_ms < HALF_BLINK_MS + IN_A_BLINK_MS
            wait_ms = IN_A_BLINK_MS if is_new or self._lost else IN_TROUBLE_MS
        return sample.time_ms - self._read_ms >= wait_ms

    def _read(self, sample: Sample) -> None:
        eyes, self._read_ms = sample.read(), sample.time_ms
        usual_px = median(self._openings_px or [0.0])
        self._is_low = not eyes.are_visible or eyes.opening_px < LOW_SHARE * usual_px
        if eyes.are_visible and not (sample.is_lost and self._openings_px):
            self._openings_px.append(eyes.opening_px)


class Lids(NamedTuple):
    """A flag for each sample."""

    shut: Flags
    unsteady: Flags
    """The irises were not followed into this frame, or the lids were on their way."""
    opening: NDArray[np.float64]
    """As a share of the usual."""


def judge_lids(samples: Sequence[Sample]) -> Lids:
    """Spread the network's few readings over the frames between them.

    Only now is the usual opening known, so lids that prove low are read again until they rise.
    """
    openings_px = [s.latest_eyes.opening_px for s in samples if s.latest_eyes.are_visible]
    usual_px = sorted(openings_px)[len(openings_px) * 7 // 10] if openings_px else math.inf
    rows: list[tuple[bool, bool, float]] = []
    eyes, is_unsteady = samples[0].latest_eyes, False
    read_ms = lost_ms = samples[0].time_ms  # the window may open in a blink
    for sample in samples:
        is_lost = sample.is_lost and bool(rows)
        is_stale = is_unsteady and not is_lost and sample.time_ms - read_ms >= IN_A_BLINK_MS
        is_low = eyes.are_visible and eyes.opening_px < LOW_SHARE * usual_px
        if sample.eyes or (is_stale and is_low):
            eyes, read_ms = sample.read(), sample.time_ms
        if is_lost or not eyes.are_visible:
            lost_ms = sample.time_ms
        opening = eyes.opening_px / usual_px
        is_recent = sample.time_ms - lost_ms < HALF_BLINK_MS
        is_shut = not eyes.are_visible or (is_recent and opening < SHUT_SHARE)
        is_unsteady = is_lost or is_shut or (is_recent and opening < LOW_SHARE)
        rows.append((is_shut, is_unsteady, opening))
    lids = Lids(*map(np.array, zip(*rows, strict=True)))
    for index in reversed(range(len(samples) - 1)):  # lids that were found shut fell before
        if samples[index].is_lost and not samples[index].eyes:
            lids.shut[index] |= lids.shut[index + 1]
    return lids


def _is_in_flight(sample: Sample) -> bool:
    """Whether both irises are seen to speed the same way, which they can't be behind lids."""
    left_deg, right_deg = sample.travel_deg
    is_together = left_deg * right_deg > 0 and min(abs(left_deg), abs(right_deg)) > FLIGHT_DEG
    return is_together and sample.match > FOLLOW_MATCH
