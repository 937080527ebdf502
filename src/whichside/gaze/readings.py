"""Reducing a run of samples to numbers: how far gaze moved in each, and now and then where to.

After this the pixels can go. The networks are the main cost, so they are asked where gaze points
only when the steps since their last answer have left that in doubt.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import batched, pairwise
from statistics import fmean

import numpy as np

from whichside.gaze.anchors import Anchor, read_anchor
from whichside.gaze.changes import Change, Floats, Travel, find_changes, part_travel
from whichside.gaze.lids import Lids, judge_lids
from whichside.gaze.motion import FOLLOW_MATCH, Sample
from whichside.gaze.steps import UNKNOWN, Step, measure_break, measure_saccade

# Variances are in square degrees.
REST_VARIANCE_PER_S = 0.4
# Where the irises jitter by more than a clear picture's do, a saccade can pass for jitter.
CLEAR_NOISE_DEG, NOISE_VARIANCE_PER_S = 0.3, 50.0  # for each square degree of the excess
HEAD_VARIANCE_PER_PX = 0.03
DRIFT_VARIANCE_PER_DEG = 0.6
ANCHOR_VARIANCE = 0.9  # gathered since the last anchor
HALF_READ_SHARE = 0.5  # of that, in a frame whose irises have been read anyway
RETRY_VARIANCE = 0.1  # after the networks saw no face
CHECKED_DEG = 3.0  # a larger step always gets an anchor
ANCHORS_APART_MS = 250.0  # within one rest; closer ones repeat each other's errors

QUICK_SHARE = 0.15  # of the quick travel between saccades, that is a true move of gaze
SETTLE_MS = 60.0
RECOVERY_MS = 200.0  # after a blink, the eyes take this long to turn back into line
ONSET_SHARE = 0.25  # of the quickest frame's travel: the eyes have moved once a frame has as much
ONSET_DEG = 2.0  # in one frame, which noise does not reach
FOLLOWED_SHARE = 0.5  # of a step, that the tracking must have seen in order to time it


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
    step: Step | None = None
    """A whole change's, in the first frame in which the eyes have moved."""
    anchor: Anchor | None = None

    def mirrored(self) -> "Reading":
        anchor = self.anchor and self.anchor._replace(gaze_deg=-self.anchor.gaze_deg)
        step = self.step and self.step._replace(degrees=-self.step.degrees)
        return replace(self, step_deg=-self.step_deg, step=step, anchor=anchor)


def read_samples(samples: Sequence[Sample]) -> list[Reading]:
    """Return a reading for each sample."""
    lids = judge_lids(samples)
    travel = part_travel(samples, lids)
    readings = _at_rest(samples, lids, travel)
    changes = find_changes(samples, lids, travel)
    settled = np.ones(len(samples), bool)
    edges = [0, *(index for c in changes for index in (c.first, c.last + 1)), len(samples)]
    rests = [range(start, stop) for start, stop in batched(edges, 2)]
    for change, (before, after) in zip(changes, pairwise(rests), strict=True):
        after = after or range(change.last, change.last + 1)  # the video ends in the change
        ready = _settled(samples, lids, change, after)
        settled[change.first : ready] = False
        if not before or lids.shut[ready]:
            step = UNKNOWN
        elif change.is_followed:
            step = measure_saccade(samples, travel, before, after)
        else:
            step = _measure_break(samples, lids, travel, before, ready)
        _enter(readings, samples, change, step, ready)
        if not before:  # with nothing to compare them with, these frames could hide a look
            for reading in readings[: change.last + 1]:
                reading.is_seen = False
    _anchor(readings, samples, lids, np.flatnonzero(settled & ~lids.shut).tolist())
    return readings


def _at_rest(samples: Sequence[Sample], lids: Lids, travel: Travel) -> list[Reading]:
    """Read every frame as if no saccade were in it. Its quick travel is then mostly noise."""
    times_ms = np.array([sample.time_ms for sample in samples])
    excess_deg = max(travel.noise_deg - CLEAR_NOISE_DEG, 0)
    variance_per_s = REST_VARIANCE_PER_S + NOISE_VARIANCE_PER_S * excess_deg**2
    variances = (
        variance_per_s * np.diff(times_ms, prepend=times_ms[0]) / 1000
        + HEAD_VARIANCE_PER_PX * np.abs(travel.head_px)
        + DRIFT_VARIANCE_PER_DEG * np.abs(travel.drift)
        + ANCHOR_VARIANCE * lids.unsteady
    )
    columns = times_ms, ~lids.shut, travel.drift + QUICK_SHARE * travel.quick, variances
    return [Reading(*row) for row in zip(*(column.tolist() for column in columns), strict=True)]


def _settled(samples: Sequence[Sample], lids: Lids, change: Change, after: range) -> int:
    """Return the first frame of a rest in which the networks can read the eyes well."""
    is_blink = lids.shut[change.first : change.last + 1].any()
    due_ms = samples[change.last].time_ms + (RECOVERY_MS - SETTLE_MS if is_blink else SETTLE_MS)
    due = next((index for index in after if samples[index].time_ms >= due_ms), after[-1])
    near = range(max(due - 1, after[0]), min(due + 2, after.stop))
    return next((index for index in near if samples[index].eyes), due)  # a reading is saved


def _measure_break(
    samples: Sequence[Sample], lids: Lids, travel: Travel, before: range, ready: int
) -> Step:
    shut_ms = [samples[i].time_ms for i in range(before.stop, ready) if lids.shut[i]]
    old = before[-2:][0] if shut_ms else before[-1]  # the lids fall a frame before that shows
    recovered = min((samples[ready].time_ms - shut_ms[-1]) / RECOVERY_MS, 1) if shut_ms else 1
    turn = fmean(travel.turn_deg_per_px[old : ready + 1])
    return measure_break(samples[old], samples[ready], turn, recovered)


def _enter(
    readings: list[Reading], samples: Sequence[Sample], change: Change, step: Step, ready: int
) -> None:
    """Share a step out among its frames, and mark the first in which the eyes have moved."""
    shares, onset = _shares(samples[change.first : change.last + 1], step.degrees)
    for index, share in enumerate(shares.tolist(), change.first):
        reading = readings[index]
        reading.step_deg, reading.variance = share * step.degrees, share * step.sd_deg**2
        reading.is_moving = True
    for reading in readings[change.last + 1 : ready + 1]:  # the step was measured beyond these
        reading.step_deg = 0.0
    readings[change.first + onset].step = step


def _shares(during: Sequence[Sample], degrees: float) -> tuple[Floats, int]:
    """A step that the tracking mostly missed is taken to come as the irises were lost."""
    along_deg = np.array([max(s.speed_deg * math.copysign(1, degrees), 0) for s in during])
    is_lost = np.array([sample.match < FOLLOW_MATCH for sample in during])
    along_deg[is_lost | (along_deg < ONSET_SHARE * along_deg.max())] = 0
    quick_deg = along_deg[along_deg > ONSET_DEG].sum()
    if not along_deg.any() or (is_lost.any() and quick_deg < FOLLOWED_SHARE * abs(degrees)):
        has_moved = is_lost | (along_deg > ONSET_DEG)
        return np.eye(len(during))[has_moved.argmax()], int(has_moved.argmax())
    onset = int(along_deg.argmax())
    while onset and along_deg[max(onset - 2, 0) : onset].any():  # compression may skip a frame
        onset -= 1
    along_deg[:onset] = 0
    return along_deg / along_deg.sum(), onset


def _anchor(
    readings: list[Reading], samples: Sequence[Sample], lids: Lids, settled: list[int]
) -> None:
    gathered, done, due_ms = np.inf, 0, -np.inf
    for index in settled:
        since = readings[done : index + 1]
        gathered += sum(reading.variance for reading in since)
        gathered += ANCHOR_VARIANCE * (abs(sum(r.step_deg for r in since)) > CHECKED_DEG)
        done = index + 1
        if any(reading.is_moving for reading in since):
            due_ms = -np.inf
        enough = ANCHOR_VARIANCE * (HALF_READ_SHARE if samples[index].eyes else 1)
        if gathered >= enough and samples[index].time_ms >= due_ms:
            due_ms = samples[index].time_ms + ANCHORS_APART_MS
            readings[index].anchor = read_anchor(samples[index], float(lids.opening[index]))
            gathered = 0.0 if readings[index].anchor else ANCHOR_VARIANCE - RETRY_VARIANCE
