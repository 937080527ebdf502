"""The whole analysis of a table of samples."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from whichside.defaults import CHANCE, SEED
from whichside.errors import InputError
from whichside.looks.looking import MAX_UNSEEN
from whichside.modelling.responses import as_text
from whichside.modelling.timecourse import proportions
from whichside.modelling.timecourse.clusters import ClusterTest, Permuting
from whichside.modelling.timecourse.proportions import Trackloss, WindowProportions
from whichside.modelling.timecourse.samples import (
    Floats,
    Samples,
    Span,
    is_study_frames,
    read_samples,
    share,
)
from whichside.modelling.timecourse.switches import Switches, switches
from whichside.modelling.ttests import is_within
from whichside.tables.notice import notice_of
from whichside.tables.plain import plain
from whichside.tables.values import to_numbers
from whichside.wording import shortlist

BIN_MS, MAX_TRACKLOSS, PERMUTATIONS = 100.0, 0.25, 10_000
REACTION_MS = (367.0, 2000.0)
MAX_BINS, MAX_TASKS, MAX_WINDOWS, MAX_PERMUTATIONS = 2000, 12, 20, 1_000_000


@dataclass(frozen=True, eq=False)
class TimeCourse:
    """`by_task` tests each task against chance and `pairs` each two. Too few people give None."""

    tasks: list[str]
    window_ms: Span
    bin_ms: float
    trackloss: Trackloss
    windows: list[WindowProportions]
    bins: pd.DataFrame
    switches: Switches
    against_chance: ClusterTest | None
    by_task: dict[str, ClusterTest | None]
    pairs: dict[tuple[str, str], ClusterTest | None]
    covariate: tuple[str, ClusterTest | None] | None
    notice: str

    def to_dict(self) -> dict[str, Any]:
        """Return what ``--json`` prints. `p_adjusted` allows for the number of tasks or pairs."""
        by_task, pairs = _family(self.by_task), _family(self.pairs)
        several = {
            "clusters": [
                {**cluster, "p": cluster["p_adjusted"], "difference": test["difference"]}
                for test in pairs
                for cluster in test["clusters"]
            ]
        }
        tests = {
            "against_chance": self.against_chance,
            "by_task": by_task,
            "between_tasks": several if len(self.pairs) > 1 else next(iter(pairs), None),
            "pairs": pairs,
            "covariate": self.covariate and self.covariate[1],
        }
        parts = ("window_ms", "bin_ms", "trackloss", "windows", "bins", "switches")
        return plain({name: getattr(self, name) for name in parts} | {"cluster_tests": tests})


def adjusted(p: float, n_tests: int) -> float:
    """Bonferroni's, which also holds for each test's lesser clusters."""
    return min(1.0, p * n_tests)


def analyse_timecourse(
    table: pd.DataFrame,
    windows: Sequence[Span] = (),
    *,
    bin_ms: float = BIN_MS,
    max_trackloss: float | None = None,
    max_unseen: float = MAX_UNSEEN,
    reaction_ms: Span = REACTION_MS,
    covariate: str | None = None,
    permutations: int = PERMUTATIONS,
    seed: int = SEED,
) -> TimeCourse:
    """Analyse the first of `windows`, by default all from time 0. Others add their proportions."""
    _check_options([*windows, reaction_ms], bin_ms, max_trackloss or 0, permutations)
    # A study's trials begin at the centre, so a limit on trackloss would drop the slow looks.
    if max_trackloss is None and not is_study_frames(table):
        max_trackloss = MAX_TRACKLOSS
    samples = read_samples(table)
    span = windows[0] if windows else _whole(samples, bin_ms)
    edges_ms = _edges(samples, span, bin_ms)
    for other in windows[1:]:
        _check_reached(samples, other)
    loss = proportions.trackloss(samples.during(span), max_trackloss, max_unseen)
    _check_kept(loss)
    kept = samples.only(~loss.trials["excluded"].to_numpy()[samples.trial])
    inside = kept.during(span)
    bins = np.searchsorted(edges_ms, inside.time_ms, side="right") - 1
    target, either = inside.per_cell(bins, len(edges_ms) - 1)
    values, pooled = share(target, either), share(target.sum(axis=0), either.sum(axis=0))
    sampled, by_task = either.astype(np.float64), dict(zip(samples.tasks, values, strict=True))
    permuting = Permuting(edges_ms, permutations, seed)
    by_covariate = None
    if covariate:
        predictor = _per_person(table, covariate, samples)
        by_covariate = covariate, permuting.across(pooled, sampled.sum(axis=0), predictor, None)
    onset_ms = 0.0 if samples.time_ms.min() <= bin_ms and span[1] > 0 else span[0]
    return TimeCourse(
        samples.tasks,
        span,
        bin_ms,
        loss,
        [proportions.window_proportions(kept, window) for window in (span, *windows[1:])],
        proportions.curves(samples.tasks, values, edges_ms),
        switches(kept, (onset_ms, span[1]), reaction_ms),
        against_chance(permuting, pooled, "target - distractor"),
        {task: against_chance(permuting, own, task) for task, own in by_task.items()},
        {
            (a, b): between(permuting, values[[i, j]], sampled[[i, j]], f"{a} - {b}")
            for (i, a), (j, b) in combinations(enumerate(by_task), 2)
        },
        by_covariate,
        notice_of(table),
    )


def against_chance(permuting: Permuting, values: Floats, name: str) -> ClusterTest | None:
    return permuting.paired(2 * (values - CHANCE), name)


def between(permuting: Permuting, values: Floats, sampled: Floats, name: str) -> ClusterTest | None:
    """Both arrays run over two tasks, participants and bins. `sampled` counts a value's samples."""
    has_first, has_second = sampled.any(axis=2)
    if is_within(has_first, has_second):
        return permuting.within(values, sampled, name)
    group = np.where(has_first == has_second, np.nan, has_first)
    return permuting.across(np.fmax(*values), sampled.sum(axis=0), group, name)


def _family(tests: dict[Any, ClusterTest | None]) -> list[dict[str, Any]]:
    made = [plain(test) for test in tests.values() if test]
    for test in made:
        for cluster in test["clusters"]:
            cluster["p_adjusted"] = adjusted(cluster["p"], len(made))
    return made


def _per_person(table: pd.DataFrame, name: str, samples: Samples) -> Floats:
    groups = to_numbers(table, name).groupby(as_text(table["participant"]).to_numpy())
    if varying := [str(who) for who, n in groups.nunique().items() if n > 1]:
        raise InputError(
            f"--covariate needs one value for each participant, but {name} varies within "
            f"{shortlist(varying)}."
        )
    values = groups.first().reindex(samples.participants)
    if values.nunique() < 2 or np.isinf(values).any():
        raise InputError(f"--covariate {name} must be finite, and differ between participants.")
    return values.to_numpy().astype(np.float64)


def _whole(samples: Samples, bin_ms: float) -> Span:
    """What came before the cue is no response to it."""
    first, last = samples.time_ms.min() // bin_ms, samples.time_ms.max() // bin_ms
    return float(max(first, 0 if last >= 0 else first) * bin_ms), float((last + 1) * bin_ms)


def _edges(samples: Samples, span: Span, bin_ms: float) -> Floats:
    """Bins are counted from time 0, so the window may cut the first and the last short."""
    _check_reached(samples, span)
    if len(samples.tasks) > MAX_TASKS:
        raise InputError(
            f"There are {len(samples.tasks):,} tasks, and the limit is {MAX_TASKS}. Choose some "
            "with --where task=NAME, or join some with --value task:OLD=NEW."
        )
    first = max(span[0], samples.time_ms.min()) // bin_ms
    last = min(math.ceil(span[1] / bin_ms), samples.time_ms.max() // bin_ms + 1)
    if last - first > MAX_BINS:
        raise InputError(
            f"The window holds {last - first:,.0f} bins, and the limit is {MAX_BINS:,}. Check that "
            "time_ms counts from each trial's start, or give a shorter --window or longer --bin-ms."
        )
    return np.clip(np.arange(first, last + 1) * bin_ms, *span)


def _check_reached(samples: Samples, span: Span) -> None:
    if not len(samples.during(span).trial):
        raise InputError(
            f"No sample lies in the window from {span[0]:g} to {span[1]:g} ms. Times run from "
            f"{samples.time_ms.min():g} to {samples.time_ms.max():g} ms."
        )


def _check_kept(loss: Trackloss) -> None:
    if loss.n_excluded < loss.n_trials:
        return
    if loss.max_trackloss is None:
        raise InputError(
            f"In every trial the eyes were unseen for over {loss.max_unseen:.0%} of the window, or "
            "the time course awaits 'whichside review --time-course'."
        )
    raise InputError(
        f"In every trial the eyes were on neither picture for over {loss.max_trackloss:.0%} of the "
        f"window, and in the best for {loss.trials['trackloss'].min():.0%}. Time at the centre "
        "counts too, so open the --window later, or raise --max-trackloss."
    )


def _check_options(spans: list[Span], bin_ms: float, limit: float, permutations: int) -> None:
    for start, end in spans:
        if not (math.isfinite(end - start) and end - start >= 10):
            raise InputError(
                f"The window from {start:g} to {end:g} must run forwards for 10 ms or more. "
                "Give it in milliseconds, as in 367:2000."
            )
    faults = {
        f"Give at most {MAX_WINDOWS} windows.": len(spans) > MAX_WINDOWS + 1,
        "--bin-ms must be from 1 to 60,000 milliseconds.": not 1 <= bin_ms <= 60_000,
        "--max-trackloss is a share from 0 to 1, such as 0.25.": not 0 <= limit <= 1,
        f"--permutations must be from 100 to {MAX_PERMUTATIONS:,}.": not (
            100 <= permutations <= MAX_PERMUTATIONS
        ),
    }
    if found := [message for message, is_wrong in faults.items() if is_wrong]:
        raise InputError(" ".join(found))
