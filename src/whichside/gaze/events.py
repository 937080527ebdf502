"""Cutting the estimate of gaze into fixations, and the shifts between them."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median

from whichside.gaze.readings import Reading
from whichside.gaze.smoothing import Gaze
from whichside.looks.doubts import LONGEST_GAP_MS
from whichside.looks.track import Fixation, Shift

GLIDE_DEG = 2.5  # gaze that slides this far begins a new fixation
UNDER_WAY_MS = 10.0  # a saccade takes this long to move the iris by enough to see
LONGEST_LEAD_MS = 60.0


def find_events(
    readings: Sequence[Reading], gaze: Gaze, frame_ms: float
) -> tuple[tuple[Fixation, ...], tuple[Shift, ...]]:
    """Each frame with open eyes belongs to a fixation, which begins as the eyes first move."""
    spells = list(_spells(readings, gaze))
    fixations = [_fixation(readings, gaze, spell, frame_ms) for spell in spells]
    shifts = []
    for index, (old, new) in enumerate(pairwise(spells)):
        onset = next((i for i in range(old[-1] + 1, new[0] + 1) if readings[i].is_onset), None)
        if onset is None:
            continue
        before, after = _at_rest(readings, old)[-1], _at_rest(readings, new)[0]
        size_deg, sd_deg = (round(value, 2) for value in gaze.step(before, after))
        lead_ms = (readings[onset].time_ms - readings[onset - 1].time_ms) / 2 + UNDER_WAY_MS
        onset_ms = round(readings[onset].time_ms - min(lead_ms, LONGEST_LEAD_MS), 1)
        shifts.append(Shift(onset_ms, size_deg, sd_deg, readings[onset].trouble, index, index + 1))
    return tuple(fixations), tuple(shifts)


def _spells(readings: Sequence[Reading], gaze: Gaze) -> Iterator[list[int]]:
    """Yield the indices of each fixation's readings."""
    spell: list[int] = []
    rest_deg = None
    for index, (reading, degrees) in enumerate(zip(readings, gaze.degrees.tolist(), strict=True)):
        has_slid = (
            rest_deg is not None and not reading.is_moving and abs(degrees - rest_deg) > GLIDE_DEG
        )
        is_apart = spell and reading.time_ms - readings[spell[-1]].time_ms > LONGEST_GAP_MS
        if spell and (reading.is_onset or has_slid or is_apart or not reading.is_seen):
            yield spell
            spell, rest_deg = [], None
        if reading.is_seen:
            spell.append(index)
            if rest_deg is None and not reading.is_moving:
                rest_deg = degrees
    if spell:
        yield spell


def _at_rest(readings: Sequence[Reading], spell: list[int]) -> list[int]:
    return [index for index in spell if not readings[index].is_moving] or spell[-1:]


def _fixation(
    readings: Sequence[Reading], gaze: Gaze, spell: list[int], frame_ms: float
) -> Fixation:
    last_ms = readings[spell[-1]].time_ms
    next_ms = readings[min(spell[-1] + 1, len(readings) - 1)].time_ms
    end_ms = next_ms if 0 < next_ms - last_ms <= LONGEST_GAP_MS else last_ms + frame_ms
    rest = _at_rest(readings, spell)
    return Fixation(
        round(readings[spell[0]].time_ms, 1),
        round(end_ms, 1),
        round(median(gaze.degrees[rest].tolist()), 1),
        round(median(gaze.sd_deg[rest].tolist()), 1),
        round(gaze.down_deg(spell[0], spell[-1]), 1),
    )
