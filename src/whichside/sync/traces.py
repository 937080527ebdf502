"""Thin a measured curve to what a figure needs."""

import numpy as np
from numpy.typing import ArrayLike

from whichside.sync.evidence import MAX_TRACE_POINTS, Trace


def trace_of(times_ms: ArrayLike, values: ArrayLike) -> Trace:
    """Keep the highest of each run of values, so that no peak is lost."""
    times_ms, values = np.asarray(times_ms, float), np.asarray(values, float)
    if not len(values):
        return Trace()
    starts = np.arange(0, len(values), -(-len(values) // MAX_TRACE_POINTS))
    highest = np.maximum.reduceat(values, starts)
    return Trace(tuple(times_ms[starts].round(1).tolist()), tuple(highest.round(1).tolist()))
