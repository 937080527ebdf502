"""Reducing a run of samples to numbers: how far gaze moved in each, and now and then where to.

After this the pixels can go. The networks are the main cost, so they are asked where gaze points
only when the steps since their last answer have left that in doubt.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from whichside.gaze.anchors import Anchor, read_anchor
from whichside.gaze.changes import Change, Floats, Travel, find_changes, part_travel
from whichside.gaze.lids import Lids, judge_lids
from whichside.gaze.motion import Sample
from whichside.gaze.steps import UNKNOWN, Step, measure_break, measure_saccade

# Variances are in square degrees.
REST_VARIANCE_PER_S = 0.4
HEAD_VARIANCE_PER_PX = 0.03
DRIFT_VARIANCE_PER_DEG = 0.6
PURSUIT_DEG_PER_S = 8.0  # slower drift is mostly the tracking's own
ANCHOR_VARIANCE = 0.9  # gathered since the last anchor
CHECKED_DEG = 3.0  # a larger step always gets an anchor

SETTLE_MS = 60.0
RECOVERY_MS = 200.0  # after a blink, the eyes take this long to turn back into line
ONSET_SHARE, ONSET_DEG = 0.15, 1.5  # the eyes have moved once they have gone either of these


@dataclass(slots=True)
class Reading:
    """One frame with a face."""

    time_ms: float
    is_seen: bool
    step_deg: float
    """Gaze's move since the reading before."""
    variance: float
    is_moving: bool = False
    """Whether the frame is part of a change."""
    is_onset: bool = False
    trouble: str = ""
    anchor: Anchor | None = None

    def mirrored(self) -> "Reading":
        anchor = self.anchor and self.anchor._replace(gaze_deg=-self.anchor.gaze_deg)
        return replace(self, step_deg=-self.step_deg, anchor=anchor)


def read_samples(samples: Sequence[Sample]) -> list[Reading]:
    """Return a reading for each sample."""
    lids = judge_lids(samples)
    travel = part_travel(samples, lids)
    readings = _at_rest(samples, lids, travel)
    changes = find_changes(samples, lids, travel)
    settled = np.ones(len(samples), bool)
    for change, following in zip(changes, [*changes[1:], None], strict=False):
        rest_end = following.first - 1 if following else len(samples) - 1
        after = _settled(samples, lids, change, rest_end)
        settled[change.first : after] = False
        _enter(readings, change, _measure(samples, lids, travel, change, after), travel, after)
    _anchor(readings, samples, lids, np.flatnonzero(settled & ~lids.shut).tolist())
    return readings


def _at_rest(samples: Sequence[Sample], lids: Lids, travel: Travel) -> list[Reading]:
    """Read every frame as if no saccade were in it."""
    times_ms = np.array([sample.time_ms for sample in samples])
    lapses_s = np.diff(times_ms, prepend=times_ms[0] - 1) / 1000
    pursuit = travel.drift**2 / (travel.drift**2 + (PURSUIT_DEG_PER_S * lapses_s) ** 2)
    flicks = travel.quick * travel.quick**2 / (travel.quick**2 + (3 * travel.noise_deg + 0.2) ** 2)
    variances = (
        REST_VARIANCE_PER_S * lapses_s
        + HEAD_VARIANCE_PER_PX * np.abs(travel.head_px)
        + DRIFT_VARIANCE_PER_DEG * np.abs(travel.drift) * pursuit
        + (flicks / 2) ** 2
    )
    variances[1:][lids.unsteady[1:]] += ANCHOR_VARIANCE
    columns = times_ms, ~lids.shut, travel.drift * pursuit + flicks, variances
    return [Reading(*row) for row in zip(*(column.tolist() for column in columns), strict=True)]


def _settled(samples: Sequence[Sample], lids: Lids, change: Change, rest_end: int) -> int:
    """Return the frame in which to measure the eyes after a change."""
    is_blink = lids.shut[change.first : change.last + 1].any()
    wait_ms = RECOVERY_MS - SETTLE_MS if is_blink else 0 if not change.is_followed else SETTLE_MS
    first = min(change.last + 1, rest_end)
    due_ms = samples[change.last].time_ms + wait_ms
    return next((i for i in range(first, rest_end) if samples[i].time_ms >= due_ms), rest_end)


def _measure(
    samples: Sequence[Sample], lids: Lids, travel: Travel, change: Change, after: int
) -> Step:
    if change.first == 0 or lids.shut[after]:
        return UNKNOWN
    if change.is_followed:
        return measure_saccade(samples, change, travel)
    before = change.first - 1
    shut_ms = [samples[i].time_ms for i in range(change.first, after) if lids.shut[i]]
    if shut_ms and before and not lids.unsteady[before] and abs(travel.quick[before]) < 1:
        before -= 1  # the lids had begun to fall a frame before that showed
    recovered = min((samples[after].time_ms - shut_ms[-1]) / RECOVERY_MS, 1) if shut_ms else 1
    turn = fmean(travel.turn_deg_per_px[before : after + 1])
    return measure_break(samples[before], samples[after], turn, recovered)


def _enter(readings: list[Reading], change: Change, step: Step, travel: Travel, after: int) -> None:
    """Share a step out among its frames, and mark the first in which the eyes have moved."""
    last = change.last if change.is_followed else after
    shares, onset = _shares(travel.quick[change.first : last + 1], step.degrees, change.is_followed)
    for index, share in enumerate(shares.tolist(), change.first):
        reading = readings[index]
        reading.step_deg, reading.variance = share * step.degrees, share * step.sd_deg**2
        reading.is_moving = index <= change.last
    reading = readings[min(change.first + onset, change.last)]
    reading.is_onset, reading.trouble = True, step.trouble


def _shares(quick_deg: Floats, degrees: float, is_followed: bool) -> tuple[Floats, int]:
    """A step that the tracking mostly missed is taken to come as the irises were lost."""
    along_deg = np.maximum(quick_deg * np.sign(degrees), 0)
    if not is_followed:
        along_deg[along_deg < ONSET_DEG] = 0
    if along_deg.sum() <= (0 if is_followed else abs(degrees) / 2):
        return np.eye(1, len(quick_deg))[0], 0
    has_moved = along_deg.cumsum() >= min(ONSET_SHARE * along_deg.sum(), ONSET_DEG)
    return along_deg / along_deg.sum(), int(has_moved.argmax())


def _anchor(
    readings: list[Reading], samples: Sequence[Sample], lids: Lids, settled: list[int]
) -> None:
    gathered, done = np.inf, 0
    for index in settled:
        since = readings[done : index + 1]
        gathered += sum(reading.variance for reading in since)
        gathered += ANCHOR_VARIANCE * (abs(sum(r.step_deg for r in since)) > CHECKED_DEG)
        done = index + 1
        is_cheap = samples[index].eyes is not None or index == settled[-1]
        if gathered >= ANCHOR_VARIANCE * (0.5 if is_cheap else 1):
            readings[index].anchor = read_anchor(samples[index], float(lids.opening[index]))
            gathered = 0.0 if readings[index].anchor else ANCHOR_VARIANCE - 0.1
