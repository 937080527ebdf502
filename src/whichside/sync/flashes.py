"""Find flashes of the screen by the light that they throw on the face.

A flash brightens the picture within a frame or two, and soon leaves it as it was. A movement
brightens some parts and darkens others, and a lamp or the camera's exposure does not go back.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from whichside.gaze.video import Frame

GRID = (16, 12)
MAX_LENGTH_MS = 1500.0
EDGE_FRAMES = 2  # a rolling shutter spreads an edge over two frames
MIN_RISE = 1.5  # grey levels, over the whole picture
MIN_SCORE = 8.0  # times the usual change between frames
MIN_ONE_WAY = 0.8  # of all the change at an edge

type Floats = NDArray[np.float64]


class Flash(NamedTuple):
    time_ms: float
    rise: float


def thumbnails(frames: Iterable[Frame]) -> tuple[Floats, Floats]:
    """Return the frames' times, and the brightness of each in a row of coarse cells."""
    times_ms, cells = [], []
    for frame in frames:
        luma = frame.picture.planes[0]
        step = max(1, luma.shape[0] // 120)
        small = cv2.resize(
            luma[::step, ::step].astype(np.float32), GRID, interpolation=cv2.INTER_AREA
        )
        times_ms.append(frame.time_ms)
        cells.append(small.ravel())
    return np.array(times_ms), np.array(cells, float).reshape(-1, GRID[0] * GRID[1])


def flashes_in(times_ms: Floats, cells: Floats) -> Iterator[Flash]:
    if len(times_ms) <= 2 * EDGE_FRAMES:
        return
    level = cells.mean(axis=1)
    least = max(MIN_RISE, MIN_SCORE * 1.48 * float(np.median(abs(np.diff(level)))))
    over = 0
    for dark in np.flatnonzero(level[EDGE_FRAMES:] - level[:-EDGE_FRAMES] > least / 2).tolist():
        lit = dark + 1 + int(np.argmax(level[dark + 1 : dark + 1 + EDGE_FRAMES]))
        lit += int(lit + 1 < len(level) and level[lit + 1] > level[lit])
        rise = level[lit] - level[dark]
        end = int(np.searchsorted(times_ms, times_ms[lit] + MAX_LENGTH_MS, "right"))
        back = lit + np.flatnonzero(level[lit:end] < level[dark] + rise / 3)
        if dark < over or rise < least or not len(back):
            continue
        last_lit = max(lit, back[0] - EDGE_FRAMES)
        edges = cells[lit] - cells[dark], cells[last_lit] - cells[back[0]]
        if all(edge.mean() > max(MIN_ONE_WAY * abs(edge).mean(), rise / 2) for edge in edges):
            first = dark + int(np.argmax(level[dark : lit + 1] > level[dark] + rise / 4))
            yield Flash((times_ms[first - 1] + times_ms[first]) / 2, rise)  # it came in between
            over = back[0]
