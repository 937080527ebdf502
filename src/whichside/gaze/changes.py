"""Parting the irises' travel into saccades, slow drift, and turning against the head."""

import math
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from whichside.gaze.lids import HALF_BLINK_MS, Flags, Lids
from whichside.gaze.motion import Sample

type Floats = NDArray[np.float64]

MATCH_GAIN = 0.82  # measured travel over true: lashes and reflections don't move with the iris
NEIGHBOURS = 5  # frames on either side that say what is slow; a smeared saccade takes up to four

# A head that turns about the neck moves the band one pixel in 0.55 degrees, and any other move
# less. But the band also slides with the nose, against the eyes.
MOST_TURN_DEG_PER_PX, USUAL_TURN_DEG_PER_PX = 1.3, 0.3
USUAL_TURN_WEIGHT_PX = 0.7

PURSUIT_DEG_PER_S = 9.0  # slower drift is mostly the tracking's own

# Compression moves the eyes about from frame to frame, so a step shows best between short means.
MEAN_MS = 100.0
STEP_DEG, STEP_SDS = 1.6, 3.0  # it must pass both
MOVING_DEG = 0.5  # a frame belongs to a step only if it adds this much
REVERSAL_DEG = 2.5
SHORTEST_REST_MS = 60.0  # shorter than any fixation


class Travel(NamedTuple):
    """For each sample, in degrees since the one before. All are 0 where the lids were unsteady."""

    eyes: Floats
    """Within the head."""
    quick: Floats
    """The part that is a saccade, or noise."""
    drift: Floats
    """The slow part that the head's turn does not account for."""
    head_px: Floats
    turn_deg_per_px: Floats
    noise_deg: float
    """Of the irises' position in one frame."""
    frame_ms: float


class Change(NamedTuple):
    """Samples `first` to `last`, between two rests: a saccade, a blink, both, or noise."""

    first: int
    last: int
    is_followed: bool


def part_travel(samples: Sequence[Sample], lids: Lids) -> Travel:
    steady = ~lids.unsteady
    each_eye = np.array([sample.travel_deg for sample in samples]) / MATCH_GAIN
    eyes = each_eye.mean(axis=1) * steady
    head_px = np.array([sample.head_px for sample in samples])
    turn = _turn_deg_per_px(eyes, head_px * steady)
    gaze = (eyes + turn * head_px) * steady
    frame_ms = (samples[-1].time_ms - samples[0].time_ms + 1) / max(len(samples) - 1, 1)
    drift = np.sort(_neighbourhoods(gaze))[:, NEIGHBOURS] * steady
    drift *= drift**2 / (drift**2 + (PURSUIT_DEG_PER_S * frame_ms / 1000) ** 2)
    # Half of the eyes' difference is as noisy as their mean, but lacks the noise that they share.
    apart = (each_eye[:, 0] - each_eye[:, 1]) / 2
    noise_deg = max(_spread(noise[steady]) for noise in (apart, gaze - drift)) / math.sqrt(2)
    return Travel(eyes, gaze - drift, drift, head_px, turn, noise_deg, frame_ms)


def _turn_deg_per_px(eyes: Floats, head_px: Floats) -> Floats:
    """Learn how far the head turns as the band moves, from eyes that stay on one spot meanwhile.

    This is a regression by least absolute deviations over each frame's neighbours, in which the
    few frames of a saccade have no say. Its solution is a weighted median.
    """
    ratios = np.divide(-eyes, head_px, out=np.zeros_like(eyes), where=head_px != 0)
    usual = _medians(ratios[None], np.abs(head_px)[None], USUAL_TURN_DEG_PER_PX)[0]
    return _medians(_neighbourhoods(ratios), _neighbourhoods(np.abs(head_px)), usual)


def _medians(ratios: Floats, weights_px: Floats, usual: float) -> Floats:
    """Return each row's weighted median, which leans on `usual` where the head hardly moved."""
    ratios = np.column_stack([ratios, np.full(len(ratios), usual)])
    weights_px = np.column_stack([weights_px, np.full(len(ratios), USUAL_TURN_WEIGHT_PX)])
    order = ratios.argsort(axis=1)
    gathered_px = np.take_along_axis(weights_px, order, axis=1).cumsum(axis=1)
    rows, middles = np.arange(len(ratios)), (gathered_px >= gathered_px[:, -1:] / 2).argmax(axis=1)
    return np.clip(ratios[rows, order[rows, middles]], 0, MOST_TURN_DEG_PER_PX)


def _spread(values: Floats) -> float:
    """The SD about 0, by the 68th percentile, so that saccades don't count."""
    return float(np.sort(np.abs(values))[len(values) * 68 // 100]) if len(values) else 0.0


def _neighbourhoods(values: Floats) -> Floats:
    return sliding_window_view(np.pad(values, NEIGHBOURS), 2 * NEIGHBOURS + 1)


def find_changes(samples: Sequence[Sample], lids: Lids, travel: Travel) -> list[Change]:
    """Return the changes in order, with at least one sample between any two."""
    changes: list[Change] = []
    for first, last in runs(_is_quick(travel) | _is_broken(samples, lids)):
        change = Change(first, last, not lids.unsteady[first : last + 1].any())
        if changes and _continues(changes[-1], change, samples, travel):
            before = changes.pop()
            change = Change(before.first, last, before.is_followed and change.is_followed)
        changes.append(change)
    return changes


def runs(flags: Flags) -> list[tuple[int, int]]:
    """Return the first and the last index of each run of True."""
    groups = (list(run) for flag, run in groupby(range(len(flags)), flags.__getitem__) if flag)
    return [(group[0], group[-1]) for group in groups]


def _is_quick(travel: Travel) -> Flags:
    """Flag the frames that carry the eyes along a step."""
    count = min(max(round(MEAN_MS / travel.frame_ms), 1), NEIGHBOURS)
    weights = np.maximum(1 - np.abs(np.arange(-NEIGHBOURS, NEIGHBOURS + 1)) / count, 0)
    steps = _neighbourhoods(travel.quick) @ weights
    least_deg = max(STEP_DEG, STEP_SDS * travel.noise_deg * math.sqrt(2 / count))
    adds = travel.quick * np.sign(steps) > max(MOVING_DEG, 1.5 * travel.noise_deg)
    is_quick: Flags = (adds & (np.abs(steps) > least_deg)) | (np.abs(travel.quick) > 2 * least_deg)
    is_quick[0] = False
    return is_quick


def _is_broken(samples: Sequence[Sample], lids: Lids) -> Flags:
    """Flag unsteady frames, but let long unrest with open eyes be measured in parts."""
    broken = lids.unsteady.copy()
    for first, last in runs(broken):
        since_ms = samples[first].time_ms
        for index in range(first, last):
            sample = samples[index]
            is_open = sample.eyes is not None and not lids.shut[index]
            if is_open and sample.time_ms - since_ms > HALF_BLINK_MS:
                broken[index], since_ms = False, sample.time_ms
    return broken


def _continues(before: Change, change: Change, samples: Sequence[Sample], travel: Travel) -> bool:
    """Whether there is no rest between two changes. A glance and its return are kept apart."""
    rest_ms = samples[change.first - 1].time_ms - samples[before.last].time_ms
    old_deg, new_deg = _quick_deg(before, travel), _quick_deg(change, travel)
    turns_back = old_deg * new_deg < 0 and min(abs(old_deg), abs(new_deg)) > REVERSAL_DEG
    return rest_ms < SHORTEST_REST_MS and not turns_back


def _quick_deg(change: Change, travel: Travel) -> float:
    return float(travel.quick[change.first : change.last + 1].sum())
