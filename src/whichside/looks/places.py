"""Which place each fixation is on, averaged over all the layouts that a sitting leaves open."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from statistics import median
from typing import NamedTuple

import numpy as np

from whichside.looks.sitting import (
    CENTRES_DEG,
    REACHES_DEG,
    Evidence,
    Floats,
    fit_sitting,
)
from whichside.looks.track import Fixation
from whichside.sides import ImageSide, Place

FEWEST_TRIALS = 4  # to know the sides' distance without being told
MOST_TRIALS = 250  # in one fit; more would add nothing but time and memory

OWN_SD_SHARE = 0.3  # of a fixation's SD; the rest is shared by its trial, and moves the centre too
EDGE_SD_SHARE = 0.06  # of the reach, since a degree is read differently across the screen
ASIDE_SD_DEG = 1.1  # of a fixation's distance from the first
OFF_SCREEN_DEG = 10.0  # beyond a side
DOWN_DEG, DOWN_SD_DEG = 11.0, 1.5  # below where trials usually start
SUREST_DOWN = 0.85  # up and down are read too roughly to drop a look without review

_LINE_DEG = np.arange(-50, 51, dtype=np.float32)


class Placed(NamedTuple):
    """One fixation's chances."""

    left: float
    """That it is left of the centre's edge, on the screen or not."""
    right: float
    away: float


@dataclass(frozen=True, slots=True)
class Layout:
    """The sitting as it holds for one trial. The centre reaches half way to each side."""

    centre_deg: float
    centre_sd_deg: float
    reach_deg: float
    reach_sd_deg: float
    knows_reach: bool
    places: list[Placed]
    """For each of the trial's fixations."""


def lay_out(trials: Sequence[Evidence], target_degrees: float | None) -> list[Layout]:
    """Return a layout for each of one participant's trials.

    They are fitted in an order of their own, so that not even rounding depends on the caller's.
    """
    order = sorted(range(len(trials)), key=trials.__getitem__)
    n_parts, layouts = math.ceil(len(trials) / MOST_TRIALS), dict[int, Layout]()
    for part in (order[first::n_parts] for first in range(n_parts)):
        layouts.update(zip(part, _layouts([trials[i] for i in part], target_degrees), strict=True))
    return [layouts[index] for index in range(len(trials))]


def centred_on_start(layout: Layout, fixations: Sequence[Fixation], edge_deg: float) -> Layout:
    """Take the first fixation for the centre, unless it is probably on a side.

    One trial cannot settle the layout, so this convention serves a rule that needs places.
    """
    if not fixations or layout.places[0].left + layout.places[0].right > 0.5:
        return layout
    aside_deg = np.array([fixation.gaze_deg - fixations[0].gaze_deg for fixation in fixations])
    sides = _chance_positive((np.outer(aside_deg, [-1, 1]) - edge_deg) / ASIDE_SD_DEG).tolist()
    pairs = zip(sides, layout.places, strict=True)
    places = [Placed(left, right, old.away) for (left, right), old in pairs]
    return Layout(fixations[0].gaze_deg, 0.0, 2 * edge_deg, 0.0, False, places)


def likeliest_place(place: Placed) -> tuple[float, Place]:
    here = 1 - place.away
    chances: list[tuple[float, Place]] = [
        (here * place.left, "image_left"),
        (here * place.right, "image_right"),
        (here * (1 - place.left - place.right), "centre"),
        (place.away, "away"),
    ]
    return max(chances)


def on_side(place: Placed, side: ImageSide) -> float:
    return place.right if side == "image_right" else place.left


def crossed(start: Placed, landing: Placed, side: ImageSide) -> float:
    """The chance that a move crossed the edge of a side."""
    return max(on_side(landing, side) - on_side(start, side), 0.0)


def arrival(start: Placed, landing: Placed, side: ImageSide) -> float:
    """The chance that it did, and stayed on the screen."""
    return crossed(start, landing, side) * (1 - landing.away)


def _layouts(trials: Sequence[Evidence], target_degrees: float | None) -> list[Layout]:
    posterior = fit_sitting(trials, target_degrees).reshape(len(trials), -1)
    knows_reach = bool(target_degrees) or sum(bool(t.fixations) for t in trials) >= FEWEST_TRIALS
    moments, edges = (posterior @ matrix for matrix in _summaries())
    chances = _chances(trials, edges.reshape(len(trials), 4, -1), moments[:, 1], knows_reach)
    places, layouts = map(Placed._make, chances), []
    means, squares = moments[:, :2], moments[:, 2:]
    sds = np.sqrt(np.maximum(squares - means**2, 0)).tolist()
    for trial, (centre, reach), (centre_sd, reach_sd) in zip(
        trials, means.tolist(), sds, strict=True
    ):
        own = list(islice(places, len(trial.fixations)))
        layouts.append(Layout(centre, centre_sd, reach, reach_sd, knows_reach, own))
    return layouts


def _chances(
    trials: Sequence[Evidence], edges: Floats, reaches_deg: Floats, knows_reach: bool
) -> list[list[float]]:
    """`edges` holds the chance of each (trial, edge, degree), from the screen's left edge on."""
    rows = [(index, *f[2:]) for index, trial in enumerate(trials) for f in trial.fixations]
    if not rows:
        return []
    owners, gaze, sd, down = np.array(rows, np.float32).T
    owners = owners.astype(int)
    blur = np.hypot(OWN_SD_SHARE * sd, EDGE_SD_SHARE * reaches_deg[owners])
    is_beyond = _chance_positive((gaze[:, None] - _LINE_DEG) / blur[:, None])
    off_left, left, right, off_right = (edges[owners] @ is_beyond[..., None]).T[0]
    usual_down = median(trial.fixations[0].down_deg for trial in trials if trial.fixations)
    on_screen = 1 - SUREST_DOWN * _chance_positive((down - usual_down - DOWN_DEG) / DOWN_SD_DEG)
    if knows_reach:
        on_screen *= off_left - off_right
    chances: list[list[float]] = np.array([1 - left, right, 1 - on_screen]).T.tolist()
    return chances


def _chance_positive(z: Floats) -> Floats:
    """The logistic curve of SD 1, whose tails are heavier than the normal's."""
    return 0.5 + 0.5 * np.tanh(0.907 * z)


@cache
def _summaries() -> tuple[Floats, Floats]:
    """Return the matrices that take the grid of layouts to their moments and to their edges."""
    centre, reach = (axis.ravel() for axis in np.meshgrid(CENTRES_DEG, REACHES_DEG))
    beyond = reach + OFF_SCREEN_DEG
    edges = np.column_stack([centre + away for away in (-beyond, -reach / 2, reach / 2, beyond)])
    nearness = 1 - np.abs(edges.clip(_LINE_DEG[0], _LINE_DEG[-1])[..., None] - _LINE_DEG)
    moments = np.column_stack([centre, reach, centre**2, reach**2])
    return moments, nearness.clip(0).reshape(len(centre), -1)
