"""Joining steps and anchors into one estimate of gaze.

Gaze is the running sum of the steps, each with an error of its own. An anchor is gaze plus an error
that is partly new, partly slow to change, and partly due to the turn of the head. All are taken as
Gaussian, so the best estimate is a regression on the anchors, as a Kalman smoother would give.
"""

import math
from collections.abc import Sequence

import numpy as np

from whichside.gaze.readings import Reading

START_SD_DEG = 30.0
SLOW_SD_DEG, SLOW_MS = 0.7, 800.0
HEAD_SD = 0.08  # as a share of the head's turn from where it usually is
GAIN_SD = 0.05  # as a share of gaze's distance from where it usually is
PRIOR_ANCHORS = 4  # these figures weigh as much as this many of a track's own anchors
INFLATION = 0.55, 2.5  # the least and the most by which variances are multiplied


class Gaze:
    """The estimate for readings of which at least one has an anchor."""

    def __init__(self, readings: Sequence[Reading]) -> None:
        at = np.array([index for index, reading in enumerate(readings) if reading.anchor])
        times_ms = np.array([readings[index].time_ms for index in at])
        level, sd, down, head = np.array([r.anchor for r in readings if r.anchor]).T
        errors = (
            np.diag(sd**2)
            + SLOW_SD_DEG**2 * np.exp(-np.abs(times_ms[:, None] - times_ms) / SLOW_MS)
            + HEAD_SD**2 * np.outer(head - head.mean(), head - head.mean())
            + GAIN_SD**2 * np.outer(level - level.mean(), level - level.mean())
        )
        walk = np.cumsum([reading.step_deg for reading in readings])
        self._spread = START_SD_DEG**2 + np.cumsum([reading.variance for reading in readings])
        self._shared = np.minimum(self._spread[:, None], self._spread[at])
        self._precision = np.linalg.inv(self._shared[at] + errors)
        surprise = level - walk[at]
        self.degrees = walk + self._shared @ self._precision @ surprise
        # Where anchors and steps agree less than they should, all errors are larger than these.
        misfit = surprise @ self._precision @ surprise
        self._inflation = np.clip(
            (PRIOR_ANCHORS + misfit) / (PRIOR_ANCHORS + len(at) - 1), *INFLATION
        )
        explained = ((self._shared @ self._precision) * self._shared).sum(axis=1)
        self.sd_deg = np.sqrt(self._inflation * np.maximum(self._spread - explained, 0))
        self._anchored, self._down_deg = at, down

    def step(self, before: int, after: int) -> tuple[float, float]:
        """Return how far gaze moved between two readings, and that figure's SD."""
        shared = self._shared[after] - self._shared[before]
        variance = self._spread[after] - self._spread[before] - shared @ self._precision @ shared
        sd_deg = math.sqrt(self._inflation * max(variance, 1e-4))
        return float(self.degrees[after] - self.degrees[before]), sd_deg

    def down_deg(self, first: int, last: int) -> float:
        """Return the mean of the anchors among some readings, or else the latest before them."""
        start, end = np.searchsorted(self._anchored, [first, last + 1])
        return float(self._down_deg[min(start, max(end - 1, 0)) : max(end, 1)].mean())
