"""Cutting the estimate of gaze into fixations, and the shifts between them."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median

from whichside.gaze.readings import Reading
from whichside.gaze.smoothing import Gaze
from whichside.gaze.steps import CLOSE_UP_DEG, Step
from whichside.looks.doubts import LONGEST_GAP_MS
from whichside.looks.track import Fixation, Shift

GLIDE_DEG = 2.5  # gaze that slides this far begins a new fixation
UNDER_WAY_MS = 10.0  # a saccade takes this long to move the iris by enough to see
LONGEST_LEAD_MS = 60.0


def find_events(
    readings: Sequence[Reading], gaze: Gaze, frame_ms: float, to_ms: float
) -> tuple[tuple[Fixation, ...], tuple[Shift, ...]]:
    """Each frame with open eyes belongs to a fixation, which begins as the eyes first move."""
    spells = list(_spells(readings, gaze))
    fixations = [_fixation(readings, gaze, spell, frame_ms, to_ms) for spell in spells]
    shifts = []
    for index, (old, new) in enumerate(pairwise(spells)):
        for onset in range(old[-1] + 1, new[0] + 1):
            if step := readings[onset].step:
                size = _size(step, gaze, _at_rest(readings, old)[-1], _at_rest(readings, new)[0])
                shifts.append(Shift(_onset_ms(readings, onset), *size, index, index + 1))
                break
    return tuple(fixations), tuple(shifts)


def _size(step: Step, gaze: Gaze, before: int, after: int) -> Step:
    """The networks read small steps as smaller still, so their close-ups count twice."""
    size_deg, sd_deg = gaze.step(before, after)
    if abs(size_deg) < abs(step.degrees) < CLOSE_UP_DEG[1] and size_deg * step.degrees > 0:
        size_deg = (size_deg + step.degrees) / 2
    return Step(round(size_deg, 2), round(sd_deg, 2), step.trouble)


def _onset_ms(readings: Sequence[Reading], first_moved: int) -> float:
    """The movement began at some time since the frame before."""
    then_ms, now_ms = readings[first_moved - 1].time_ms, readings[first_moved].time_ms
    return round(now_ms - min((now_ms - then_ms) / 2 + UNDER_WAY_MS, LONGEST_LEAD_MS), 1)


def _spells(readings: Sequence[Reading], gaze: Gaze) -> Iterator[list[int]]:
    """Yield the indices of each fixation's readings."""
    spell: list[int] = []
    rest_deg = None
    for index, (reading, degrees) in enumerate(zip(readings, gaze.degrees.tolist(), strict=True)):
        has_slid = (
            rest_deg is not None and not reading.is_moving and abs(degrees - rest_deg) > GLIDE_DEG
        )
        is_apart = spell and reading.time_ms - readings[spell[-1]].time_ms > LONGEST_GAP_MS
        if spell and (reading.step or has_slid or is_apart or not reading.is_seen):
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
    readings: Sequence[Reading], gaze: Gaze, spell: list[int], frame_ms: float, to_ms: float
) -> Fixation:
    last_ms = readings[spell[-1]].time_ms
    next_ms = readings[spell[-1] + 1].time_ms if spell[-1] + 1 < len(readings) else to_ms
    end_ms = next_ms if next_ms - last_ms <= LONGEST_GAP_MS else last_ms + frame_ms
    rest = _at_rest(readings, spell)
    return Fixation(
        round(readings[spell[0]].time_ms, 1),
        round(end_ms, 1),
        round(median(gaze.degrees[rest].tolist()), 1),
        round(median(gaze.sd_deg[rest].tolist()), 1),
        round(gaze.down_deg(spell[0], spell[-1]), 1),
    )
