"""One participant before one camera: where the centre is, and how far off the sides are.

A webcam gives the size of a look well, but its direction only up to an offset that differs from
person to person. So the layout is inferred from where the eyes rest: mostly on three places, and
at the start of a trial mostly on the middle one. Every layout on a grid gets its posterior
probability, and a fixation's place is averaged over them all, which turns an uncertain centre into
doubt.

Each trial has a centre of its own, scattered about the participant's. Trials filmed from another
seat count for less. Nothing here knows a target, a task or a choice.
"""

import math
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

# A stay is a run of fixations on one spot. Its scatter about its place, within a trial:
CENTRE_SD_DEG, SIDE_SD_SHARE = 0.6, 0.09
TRACK_SDS_DEG, TRACK_SD_SHARE = np.array([0.8, 1.2, 1.8, 2.7, 4.0], np.float32), 0.75
ELSEWHERE, ELSEWHERE_DEG = 0.1, 70.0  # the share of stays on none of the three, and their range
STRAY = 0.3  # after the first look more do, so one glance off the screen cannot settle a layout
SAME_STAY_DEG = 2.6  # nearer fixations in a row are one stay
STAYS = 6  # that a trial may give
SHORTEST_STAY_MS = 120.0

SHIFTED, SHIFT_SD_DEG = 0.02, 7.0  # trials whose centre is nowhere near the others'
SEAT_SD = 0.28  # in face sizes
SEAT_LOG_SIZE_SD = 0.07
OTHER_SEAT = 0.04  # the weight of a trial from another seat

type Shares = tuple[float, float, float]
"""For the left, the centre and the right."""

SAME_PLACE = 0.1  # the chance that the next stay is on the same place
USUAL_STARTS: Shares = (0.07, 0.86, 0.07)


class Habit(NamedTuple):
    """How a participant's trials open."""

    chance: float
    starts: Shares = USUAL_STARTS
    scatter_deg: float = 1.3
    """Of the trials' centres."""
    apart_deg: float = 0.0
    """Between two centres, if the participant sat differently for part of the time."""
    leftwards: float = 0.5
    """The share of first moves from the centre that go left."""
    returns: float = 0.7
    """The share of first moves from a side that stop on the centre."""


# Someone who always looks left from the centre leaves the same tracks as someone who always returns
# from the right. So those habits have the same shares, and only the camera tells them apart.
HABITS = (
    Habit(0.40, scatter_deg=0.8),
    Habit(0.25, scatter_deg=1.7),
    Habit(0.05, scatter_deg=3.2),
    Habit(0.02, scatter_deg=1.4, apart_deg=7.0),
    Habit(0.01, scatter_deg=1.7, apart_deg=11.5),
    Habit(0.06, (0.33, 0.34, 0.33)),  # as when windows open late
    Habit(0.055, leftwards=0.92),
    Habit(0.055, leftwards=0.08),
    Habit(0.04, (0.86, 0.07, 0.07), returns=0.92),
    Habit(0.04, (0.07, 0.07, 0.86), returns=0.92),
    Habit(0.04, scatter_deg=8.0),  # a gaze that roams; this one must come last
)
CUED = Habit(1.0)  # being told to look at a side overrides a habit half of the time
ROAMING_SD_DEG = 14.0  # of later stays that keep to no places

_GAZE_STEP_DEG = 0.5
_GAZES_DEG = np.arange(-140, 141, dtype=np.float32) * _GAZE_STEP_DEG


class Evidence(NamedTuple):
    """What one trial tells of the sitting."""

    fixations: Sequence[Fixation]
    """From the window's start on."""
    seat: Seat
    is_cued: bool


def fit_sitting(trials: Sequence[Evidence], target_degrees: float | None) -> Floats:
    """Return the chance of each (trial, reach, centre). No trial is helped by its own cue."""
    own, cued = _likelihoods(trials)
    is_cued = np.array([trial.is_cued for trial in trials])
    told = np.where(is_cued[:, None, None], (cued + own) / 2, own) if is_cued.any() else own
    messages = np.log(_scattered(told))
    # What all the other trials say of the participant's layout, for each trial and habit.
    others = _weighted_sums(messages, [trial.seat for trial in trials]) - messages
    others += _log_prior(target_degrees)
    others -= others.max(axis=(0, 2, 3), keepdims=True)
    posterior: Floats = np.einsum("htrc,htrc->trc", _scattered(np.exp(others.clip(-30))), own)
    return posterior / posterior.sum(axis=(1, 2), keepdims=True)


def _likelihoods(trials: Sequence[Evidence]) -> tuple[Floats, Floats]:
    """Return the density of each (habit, trial, reach, centre), and of each trial after a cue.

    The places of a trial's stays form a Markov chain, which is summed from its end.
    """
    gaze_deg, sd_deg = np.array([_stays(trial.fixations) for trial in trials], np.float32).T
    is_absent = np.isnan(gaze_deg)
    rows = np.nan_to_num(gaze_deg - _GAZES_DEG[0]) / _GAZE_STEP_DEG
    noise = np.abs(np.log(sd_deg[..., None] / TRACK_SDS_DEG)).argmin(axis=-1)
    stays = _densities()[:, noise, rows.round().astype(int).clip(0, len(_GAZES_DEG) - 1)]
    stays[:, 2:] += STRAY * (1 / ELSEWHERE_DEG - stays[:, 2:])
    stays[:, is_absent] = 1
    later = stays[:, -1]
    for index in range(STAYS - 2, 0, -1):
        later = stays[:, index] * np.tensordot(_next_place(0.5, 0.5), later, 1)
    both = np.tensordot(_openings(), stays[:, None, 0] * later, 2)
    roaming = np.nanprod(_or_elsewhere(_normal(gaze_deg[1:], ROAMING_SD_DEG)), axis=0)
    both[-2] = np.tensordot(_openings()[-2].sum(axis=1), stays[:, 0], 1) * roaming[:, None, None]
    return both[:-1], both[-1]


def _stays(fixations: Sequence[Fixation]) -> list[tuple[float, float]]:
    """Return the mean gaze and SD of a trial's first few stays. Gaze is NaN after the last."""
    stays: list[tuple[float, float]] = []
    held_ms = 0.0
    for start_ms, end_ms, gaze_deg, sd_deg, _ in fixations:
        length_ms = max(end_ms - start_ms, 1.0)
        if stays and abs(gaze_deg - stays[-1][0]) <= SAME_STAY_DEG:
            held_ms += length_ms
            mean_deg, first_sd_deg = stays[-1]
            stays[-1] = mean_deg + (gaze_deg - mean_deg) * length_ms / held_ms, first_sd_deg
        elif not stays or length_ms > SHORTEST_STAY_MS:
            stays.append((gaze_deg, max(sd_deg, 0.1)))
            held_ms = length_ms
    return (stays + [(math.nan, 1.0)] * STAYS)[:STAYS]


def _scattered(values: Floats) -> Floats:
    """Go between a participant's centre and a trial's, along the last axis, for each habit."""
    return (values.reshape(len(HABITS), -1, len(CENTRES_DEG)) @ _scatter()).reshape(values.shape)


def _weighted_sums(messages: Floats, seats: Sequence[Seat]) -> Floats:
    """Add up the trials' messages for each trial, by how alike their seats are."""
    x, y, size = np.array(seats, np.float32).T
    unit = SEAT_SD * median(size.tolist())
    scaled = np.column_stack([x / unit, y / unit, np.log(size) / SEAT_LOG_SIZE_SD])
    apart = ((scaled[:, None] - scaled) ** 2).sum(axis=2)
    weights = OTHER_SEAT + (1 - OTHER_SEAT) / (1 + apart**2)
    return (weights @ messages.reshape(*messages.shape[:2], -1)).reshape(messages.shape)


@cache
def _densities() -> Floats:
    """Return the density of a stay, for each (place, track's SD, gaze, reach, centre)."""
    offsets, at = np.unique(_GAZES_DEG[:, None] - CENTRES_DEG, return_inverse=True)
    reach = REACHES_DEG[:, None]
    track_sd = np.hypot(CENTRE_SD_DEG, TRACK_SD_SHARE * TRACK_SDS_DEG)[:, None, None]
    side_sd = np.hypot(track_sd, SIDE_SD_SHARE * reach)
    centre_sd = np.hypot(track_sd, SIDE_SD_SHARE * reach / 2)
    places = [(offsets + reach, side_sd), (offsets, centre_sd), (offsets - reach, side_sd)]
    by_offset = _or_elsewhere(np.array([_normal(*place) for place in places]))
    return np.ascontiguousarray(by_offset.take(at, axis=-1).swapaxes(2, 3))


@cache
def _next_place(leftwards: float, returns: float) -> Floats:
    """Return the chance of each (place, next place)."""
    moves = [(0, returns, 1 - returns), (leftwards, 0, 1 - leftwards), (1 - returns, returns, 0)]
    return (SAME_PLACE * np.eye(3) + (1 - SAME_PLACE) * np.array(moves)).astype(np.float32)


@cache
def _openings() -> Floats:
    """Return the chance of each (habit, first place, second place). The last habit is `CUED`."""
    chances = [np.diag(h.starts) @ _next_place(h.leftwards, h.returns) for h in (*HABITS, CUED)]
    return np.array(chances, np.float32)


@cache
def _scatter() -> Floats:
    """Return the chance of each (habit, participant's centre, trial's centre)."""
    apart = CENTRES_DEG[:, None] - CENTRES_DEG
    near = [
        _normal(apart - h.apart_deg / 2, h.scatter_deg)
        + _normal(apart + h.apart_deg / 2, h.scatter_deg)
        for h in HABITS
    ]
    chances = (1 - SHIFTED) * np.array(near) / 2 + SHIFTED * _normal(apart, SHIFT_SD_DEG)
    return np.array(chances, np.float32)


def _or_elsewhere(density: Floats) -> Floats:
    return (1 - ELSEWHERE) * density + ELSEWHERE / ELSEWHERE_DEG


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
