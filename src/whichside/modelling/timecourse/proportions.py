"""Trackloss, and the share of looking that went to the target, in windows and in bins.

The definitions are eyetrackingR's: a participant's proportion pools the samples of their trials.
"""

import math
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from whichside.defaults import CHANCE
from whichside.modelling.multiplicity import holm
from whichside.modelling.timecourse.samples import LOST, TARGET, Floats, Samples, Span, share
from whichside.modelling.ttests import TTest, difference, of_shares, share_limits

NAMES = ["participant", "trial", "task"]


@dataclass(frozen=True, eq=False)
class Trackloss:
    """Trials are dropped by one of the two limits, and the other is None."""

    max_trackloss: float | None
    max_unseen: float | None
    n_trials: int
    n_excluded: int
    n_participants_kept: int
    trials: pd.DataFrame


@dataclass(frozen=True, eq=False)
class WindowProportions:
    """`chance` has a row for each task and `pairs` for each two; `p_holm` allows for the rows."""

    window_ms: Span
    trials: pd.DataFrame
    participants: pd.DataFrame
    chance: list[dict[str, Any]]
    between_tasks: dict[str, Any] | None  # the pair, where there is only one
    pairs: list[dict[str, Any]]


def trackloss(samples: Samples, limit: float | None, max_unseen: float) -> Trackloss:
    """Drop trials over the `limit`, or without one, over `max_unseen`. Empty ones go too."""
    n, lost = samples.per_trial(), samples.per_trial(samples.aoi == LOST)
    counted = samples.per_trial(samples.is_unseen) if limit is None else lost
    excluded = ~(share(counted, n) <= (max_unseen if limit is None else limit))
    trials = samples.trials[NAMES].assign(
        samples=n, lost=lost, trackloss=share(lost, n), excluded=excluded
    )
    kept = trials.loc[~excluded, "participant"].nunique()
    applied = max_unseen if limit is None else None
    return Trackloss(limit, applied, len(trials), int(excluded.sum()), kept, trials)


def window_proportions(samples: Samples, span: Span) -> WindowProportions:
    samples = samples.during(span)
    target, n = (samples.per_trial(on) for on in (samples.aoi == TARGET, samples.aoi != LOST))
    elog = np.where(n > 0, np.log((target + 0.5) / (n - target + 0.5)), np.nan)
    trials = samples.trials[NAMES].assign(
        target=target, n=n, proportion=share(target, n), elog=elog
    )
    trials = trials[samples.per_trial() > 0]
    people = trials.groupby(["participant", "task"], observed=True, as_index=False).agg(
        target=("target", "sum"), n=("n", "sum"), mean_of_trials=("proportion", "mean")
    )
    people.insert(4, "proportion", share(people["target"].to_numpy(), people["n"].to_numpy()))
    values = share(*samples.per_cell(np.zeros_like(samples.trial), 1))[..., 0]
    by_task, counts = dict(zip(samples.tasks, values, strict=True)), np.zeros_like(values)
    np.add.at(counts, (samples.trials["what"], samples.trials["who"]), n > 0)
    chance = _family([({"task": task}, of_shares(own, CHANCE)) for task, own in by_task.items()])
    pairs = _family(
        [
            ({"first": a, "second": b}, difference(by_task[a], by_task[b], counts[[i, j]]))
            for (i, a), (j, b) in combinations(enumerate(by_task), 2)
        ]
    )
    only = pairs[0] if len(pairs) == 1 else None
    return WindowProportions(span, trials, people, chance, only, pairs)


def curves(tasks: list[str], values: Floats, edges_ms: Floats) -> pd.DataFrame:
    """Return the participants' mean in each task and bin. `values` is by task, person and bin."""
    rows = []
    for task, by_bin in zip(tasks, values.transpose(0, 2, 1), strict=True):
        for time_ms, own in zip(edges_ms.tolist(), by_bin, strict=False):
            if n := len(own := own[~np.isnan(own)]):
                se = own.std(ddof=1) / math.sqrt(n) if n > 1 else math.nan
                rows.append((task, time_ms, n, own.mean(), se, *share_limits(own)))
    return pd.DataFrame(
        rows, columns=["task", "time_ms", "participants", "mean", "se", "low", "high"]
    )


def _family(tests: list[tuple[dict[str, Any], TTest]]) -> list[dict[str, Any]]:
    adjusted = holm(np.array([test.p for _, test in tests])).tolist()
    return [
        {**own, **vars(test), "p_holm": p} for (own, test), p in zip(tests, adjusted, strict=True)
    ]
