"""One participant before one camera: where the centre is, and how far off the sides are.

A webcam gives the size of a look well, but its direction only up to an offset that differs from
person to person. So the layout is inferred from where the eyes rest: mostly on three places, and
at the start of a trial mostly on the middle one. Every layout on a grid gets its posterior
probability, and a fixation's place is averaged over them all, which turns an uncertain centre into
doubt.

Each trial has a centre of its own, scattered about the participant's. Trials filmed from another
seat count for less. Nothing here knows a target, a task or a choice.
"""

from collections.abc import Sequence
from functools import cache
from statistics import median
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from whichside.looks.track import Fixation, Seat

type Floats = NDArray[np.floating]

CENTRES_DEG = np.arange(-21, 22, dtype=np.float32)
REACHES_DEG = np.geomspace(4, 36, 14, dtype=np.float32)
"""From the centre to each side, in the track's own degrees."""

OFFSET_SD_DEG = 5.5  # between people who look at the middle of a screen
USUAL_REACH_DEG, REACH_LOG_SD = 12.0, 0.5
GAIN_LOG_SD = 0.2  # of the track's degrees against true ones

CENTRE_SD_DEG, SIDE_SD_SHARE = 1.1, 0.11  # of fixations on one place, within a trial
ELSEWHERE, ELSEWHERE_DEG = 0.1, 70.0  # the share of fixations on none of the three, and their range
SAME_STAY_DEG = 3.0  # nearer fixations in a row are one piece of evidence
STAYS = 6  # that a trial may give
SHORTEST_STAY_MS = 90.0


SHIFTED, SHIFT_SD_DEG = 0.03, 6.0  # trials whose centre is nowhere near the others'
SEAT_SD = 0.28  # in face sizes
SEAT_LOG_SIZE_SD = 0.07
OTHER_SEAT = 0.04  # the weight of a trial from another seat


class Habit(NamedTuple):
    chance: float
    starts: tuple[float, float, float]
    """The shares of trials that start on the left, on the centre and on the right."""
    scatter_deg: float
    """Of the trials' centres."""


HABITS = (
    Habit(0.42, (0.07, 0.86, 0.07), 1.0),
    Habit(0.28, (0.07, 0.86, 0.07), 2.0),
    Habit(0.10, (0.07, 0.86, 0.07), 3.5),
    Habit(0.07, (0.35, 0.30, 0.35), 1.5),  # as when windows open late
    Habit(0.04, (0.80, 0.15, 0.05), 1.5),
    Habit(0.04, (0.05, 0.15, 0.80), 1.5),
    Habit(0.05, (0.07, 0.86, 0.07), 8.0),  # a gaze that roams; this one must come last
)
ROAMING_SD_DEG = 14.0  # of its later stays, which keep to no places
LATER_STAYS = (1 / 3, 1 / 3, 1 / 3)
STAY_AFTER_A_CUE = (0.45, 0.1, 0.45)  # when the participant was told to look at a side

_GAZE_STEP_DEG, _GAZE_LIMIT_DEG = 0.5, 70


class Evidence(NamedTuple):
    """What one trial tells of the sitting."""

    fixations: Sequence[Fixation]
    """From the window's start on."""
    seat: Seat
    is_cued: bool


def fit_sitting(trials: Sequence[Evidence], target_degrees: float | None) -> Floats:
    """Return the chance of each (trial, reach, centre). No trial is helped by its own cue."""
    starts, later, cued, roaming = _densities()
    stays = np.array([_stays(trial.fixations) for trial in trials])
    first, rest = starts[:, stays[:, 0]], later[stays[:, 2:]].prod(axis=1)
    own = first * (rest * later[stays[:, 1]])
    own[-1] = first[-1] * roaming[stays[:, 1:]].prod(axis=1)[:, None, None]
    is_cued = np.array([trial.is_cued for trial in trials])
    told = own
    if is_cued.any():
        told = np.where(is_cued[:, None, None], first * (rest * cued[stays[:, 1]]), own)
        told[-1] = own[-1]
    scatter = _scatter()
    messages = np.log(told @ scatter)
    # What all the other trials say of the participant's layout, for each trial and habit.
    others = _weighted_sums(messages, [trial.seat for trial in trials]) - messages
    others += _log_prior(target_degrees)
    others -= others.max(axis=(0, 2, 3), keepdims=True)
    posterior: Floats = ((np.exp(np.maximum(others, -40)) @ scatter) * own).sum(axis=0)
    return posterior / posterior.sum(axis=(1, 2), keepdims=True)


def _stays(fixations: Sequence[Fixation]) -> list[int]:
    """Return the rows of `_densities` for a trial's first few stays. The last row says nothing."""
    stays_deg: list[float] = []
    for start_ms, end_ms, gaze_deg, _, _ in fixations:
        if not stays_deg or (
            abs(gaze_deg - stays_deg[-1]) > SAME_STAY_DEG and end_ms - start_ms > SHORTEST_STAY_MS
        ):
            stays_deg.append(min(max(gaze_deg, -_GAZE_LIMIT_DEG), _GAZE_LIMIT_DEG))
    rows = [round((gaze_deg + _GAZE_LIMIT_DEG) / _GAZE_STEP_DEG) for gaze_deg in stays_deg]
    return (rows + [-1] * STAYS)[:STAYS]


def _weighted_sums(messages: Floats, seats: Sequence[Seat]) -> Floats:
    """Add up the trials' messages for each trial, by how alike their seats are."""
    x, y, size = np.array(seats, np.float32).T
    unit = SEAT_SD * median(size.tolist())
    scaled = np.column_stack([x / unit, y / unit, np.log(size) / SEAT_LOG_SIZE_SD])
    apart = ((scaled[:, None] - scaled) ** 2).sum(axis=2)
    weights = OTHER_SEAT + (1 - OTHER_SEAT) / (1 + apart**2)
    return (weights @ messages.reshape(*messages.shape[:2], -1)).reshape(messages.shape)


@cache
def _densities() -> tuple[Floats, Floats, Floats, Floats]:
    """Return the density of a first stay by habit, a later one, one after a cue, and a roaming one.

    The last three axes are gaze, reach and centre; a roaming stay has only the first.
    """
    gaze = np.arange(-_GAZE_LIMIT_DEG, _GAZE_LIMIT_DEG + 1, _GAZE_STEP_DEG, dtype=np.float32)
    offset, reach = gaze[:, None, None] - CENTRES_DEG, REACHES_DEG[:, None]
    side_sd = np.hypot(CENTRE_SD_DEG, SIDE_SD_SHARE * reach)
    centre_sd = np.hypot(CENTRE_SD_DEG, SIDE_SD_SHARE * reach / 2)
    places = [
        _normal(offset + reach, side_sd),
        _normal(offset, centre_sd),
        _normal(offset - reach, side_sd),
    ]
    shares = np.array([*(h.starts for h in HABITS), LATER_STAYS, STAY_AFTER_A_CUE], np.float32)
    densities = np.tensordot((1 - ELSEWHERE) * shares, places, 1) + ELSEWHERE / ELSEWHERE_DEG
    roaming = _normal(gaze, ROAMING_SD_DEG) * (1 - ELSEWHERE) + ELSEWHERE / ELSEWHERE_DEG
    densities[:, -1] = roaming[-1] = 1
    return densities[:-2], densities[-2], densities[-1], roaming


@cache
def _scatter() -> Floats:
    """Return the chance of each (habit, 1, participant's centre, trial's centre)."""
    apart = CENTRES_DEG[:, None] - CENTRES_DEG
    shifted = SHIFTED * _normal(apart, SHIFT_SD_DEG)
    usual = [(1 - SHIFTED) * _normal(apart, habit.scatter_deg) for habit in HABITS]
    return (np.array(usual) + shifted).astype(np.float32)[:, None]


@cache
def _log_prior(target_degrees: float | None) -> Floats:
    """Return the log chance of each (habit, 1, reach, centre)."""
    log_sd = GAIN_LOG_SD if target_degrees else REACH_LOG_SD
    reach = -((np.log(REACHES_DEG / (target_degrees or USUAL_REACH_DEG)) / log_sd) ** 2) / 2
    centre = -((CENTRES_DEG / OFFSET_SD_DEG) ** 2) / 2
    habit = np.log([habit.chance for habit in HABITS])
    return (habit[:, None, None, None] + reach[:, None] + centre).astype(np.float32)


def _normal(offset: Floats, sd: Floats | float) -> Floats:
    density: Floats = np.exp(-np.minimum((offset / sd) ** 2 / 2, 30)) / (2.5066 * sd)
    return density
