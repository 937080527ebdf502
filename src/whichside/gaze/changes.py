"""Parting the irises' travel into saccades, slow drift, and turning against the head."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from whichside.gaze.lids import HALF_BLINK_MS, Flags, Lids
from whichside.gaze.motion import Sample

type Floats = NDArray[np.float64]

MATCH_GAIN = 0.9  # measured travel over true: lashes and reflections don't move with the iris
NEIGHBOURS = 5  # frames on either side that say what is slow; a smeared saccade takes up to four

# A head that turns about the neck moves the band one pixel in 0.55 degrees; any other move, less.
MOST_TURN_DEG_PER_PX, USUAL_TURN_DEG_PER_PX = 0.7, 0.3
USUAL_TURN_WEIGHT_PX = 0.5

QUICK_DEG, QUICK_SDS = 0.6, 3.0  # a frame's travel must pass both
SMALLEST_CHANGE_DEG = 1.5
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
    """Of one frame's travel, by how much the two eyes differ."""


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
    drift = np.median(_neighbourhoods(gaze), axis=1) * steady
    apart = np.abs(each_eye[steady, 0] - each_eye[steady, 1])
    noise_deg = float(np.percentile(apart, 80)) / 2 / 1.28 if steady.any() else 1.0
    return Travel(eyes, gaze - drift, drift, head_px, turn, noise_deg)


def _turn_deg_per_px(eyes: Floats, head_px: Floats) -> Floats:
    """Learn how far the head turns as the band moves, from eyes that stay on one spot meanwhile.

    This is a regression by least absolute deviations over each frame's neighbours, in which the
    few frames of a saccade have no say. Its solution is a weighted median.
    """
    ratios = np.divide(-eyes, head_px, out=np.zeros_like(eyes), where=head_px != 0)
    ratios, weights = (
        np.column_stack([_neighbourhoods(values), np.full(len(eyes), usual)])
        for values, usual in (
            (ratios, USUAL_TURN_DEG_PER_PX),
            (np.abs(head_px), USUAL_TURN_WEIGHT_PX),
        )
    )
    medians = np.quantile(ratios, 0.5, axis=1, weights=weights, method="inverted_cdf")
    return np.clip(medians, 0, MOST_TURN_DEG_PER_PX)


def _neighbourhoods(values: Floats) -> Floats:
    return sliding_window_view(np.pad(values, NEIGHBOURS), 2 * NEIGHBOURS + 1)


def find_changes(samples: Sequence[Sample], lids: Lids, travel: Travel) -> list[Change]:
    """Return the changes in order, with at least one sample between any two."""
    changes: list[Change] = []
    for first, last in runs(_is_quick(travel) | _is_broken(samples, lids)):
        change = Change(first, last, not lids.unsteady[first : last + 1].any())
        if change.is_followed and abs(_quick_deg(change, travel)) < QUICK_DEG:
            continue
        if changes and _continues(changes[-1], change, samples, travel):
            before = changes.pop()
            change = Change(before.first, last, before.is_followed and change.is_followed)
        changes.append(change)
    return [
        change
        for change in changes
        if not change.is_followed or abs(_quick_deg(change, travel)) >= SMALLEST_CHANGE_DEG
    ]


def runs(flags: Flags) -> list[tuple[int, int]]:
    """Return the first and the last index of each run of True."""
    groups = (list(run) for flag, run in groupby(range(len(flags)), flags.__getitem__) if flag)
    return [(group[0], group[-1]) for group in groups]


def _is_quick(travel: Travel) -> Flags:
    """Flag the frames of saccades, with the slower frame at either end of one."""
    least_deg = max(QUICK_DEG, QUICK_SDS * travel.noise_deg)
    signs = np.pad(np.sign(travel.quick) * (np.abs(travel.quick) > least_deg), 1)
    beside = np.maximum(travel.quick * signs[:-2], travel.quick * signs[2:])
    return (signs[1:-1] != 0) | (beside > least_deg / 2)


def _is_broken(samples: Sequence[Sample], lids: Lids) -> Flags:
    """Flag unsteady frames, but let long unrest with open eyes be measured in parts."""
    broken = lids.unsteady.copy()
    for first, last in runs(broken):
        since_ms = samples[first].time_ms
        for index in range(first, last):
            sample = samples[index]
            is_open = sample.eyes is not None and not lids.shut[index]
            if is_open and (index == 0 or sample.time_ms - since_ms > HALF_BLINK_MS):
                broken[index], since_ms = False, sample.time_ms
    broken[0] = lids.shut[0]
    return broken


def _continues(before: Change, change: Change, samples: Sequence[Sample], travel: Travel) -> bool:
    """Whether there is no rest between two changes. A glance and its return are kept apart."""
    rest_ms = samples[change.first - 1].time_ms - samples[before.last].time_ms
    old_deg, new_deg = _quick_deg(before, travel), _quick_deg(change, travel)
    turns_back = old_deg * new_deg < 0 and min(abs(old_deg), abs(new_deg)) > REVERSAL_DEG
    return rest_ms < SHORTEST_REST_MS and not turns_back


def _quick_deg(change: Change, travel: Travel) -> float:
    return float(travel.quick[change.first : change.last + 1].sum())
