"""When the eyes first went from the picture that they were on at the onset to the other one."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from whichside.modelling.timecourse.proportions import NAMES
from whichside.modelling.timecourse.samples import DISTRACTOR, LOST, TARGET, Samples, Span

LATEST_START_MS = 100  # a trial whose first sample comes later has no known starting picture
STARTS = {LOST: None, TARGET: "target", DISTRACTOR: "distractor"}


@dataclass(frozen=True, eq=False)
class Switches:
    """`switch_ms` is the landing on the other picture, and `leave_ms` the start of that move."""

    onset_ms: float
    trials: pd.DataFrame
    means: pd.DataFrame
    reaction_time: dict[str, Any]


def switches(samples: Samples, span: Span, reaction_ms: Span) -> Switches:
    """Time the switches within `span`, from its start."""
    samples = samples.during(span)
    time_ms, aoi, n = samples.time_ms - span[0], samples.aoi, len(samples.trials)
    present, first = np.unique(samples.trial, return_index=True)
    start = np.full(n, LOST)
    start[present] = np.where(time_ms[first] <= LATEST_START_MS, aoi[first], LOST)
    began_on = start[samples.trial]
    across = np.flatnonzero((began_on != LOST) & (aoi != LOST) & (aoi != began_on))
    switched, landing = np.unique(samples.trial[across], return_index=True)
    last_on_start = np.maximum.accumulate(np.where(aoi == began_on, np.arange(len(aoi)), 0))
    switch_ms, leave_ms = np.full((2, n), np.nan)
    switch_ms[switched] = time_ms[across[landing]]
    leave_ms[switched] = time_ms[last_on_start[across[landing]] + 1]
    trials = samples.trials[NAMES].assign(
        start=np.array([STARTS[code] for code in start], object),
        switch_ms=switch_ms,
        leave_ms=leave_ms,
    )
    trials = trials.iloc[present]
    means = (
        trials.groupby(["task", "start"], observed=True)["switch_ms"]
        .agg(trials="size", switched="count", mean_ms="mean")
        .reset_index()
    )
    timely = trials["switch_ms"].between(*reaction_ms, inclusive="left")
    reactions = (
        trials[timely & (trials["start"] == STARTS[DISTRACTOR])]
        .groupby("task", observed=True, as_index=False)["switch_ms"]
        .agg(trials="size", mean_ms="mean")
    )
    return Switches(span[0], trials, means, {"window_ms": reaction_ms, "means": reactions})
