"""A table of where the eyes were at each moment, checked and turned into numbers."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from whichside.errors import InputError
from whichside.modelling.levels import PAPER_TASKS, in_order
from whichside.modelling.responses import ONE_TASK, as_text, task_column
from whichside.sides import PLACES
from whichside.tables.keys import natural_order
from whichside.tables.spellings import whole_number
from whichside.tables.values import place, to_levels, to_numbers
from whichside.wording import shortlist

REQUIRED, OPTIONAL = ("participant", "time_ms", "aoi"), ("task", "trial")
LOST, TARGET, DISTRACTOR = 0, 1, 2
_UNSEEN = -1  # only while reading
AOIS = {"target": TARGET, "distractor": DISTRACTOR, "other": LOST, "missing": _UNSEEN}
SHORTEST_STEP_MS = 0.4  # no eye tracker in common use is faster than 2,000 samples a second

type Ints = NDArray[np.intp]
type Floats = NDArray[np.float64]
type Span = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Samples:
    """Samples in the order of their trial and time. `trials` has a row for each trial's number."""

    participants: list[str]
    tasks: list[str]
    trials: pd.DataFrame  # participant, trial, task; and as numbers, `who` and `what`
    trial: Ints
    time_ms: Floats
    aoi: NDArray[np.int8]
    is_unseen: NDArray[np.bool_]  # lost, and not merely on neither picture

    def only(self, kept: NDArray[np.bool_]) -> Self:
        columns = ("trial", "time_ms", "aoi", "is_unseen")
        return replace(self, **{name: getattr(self, name)[kept] for name in columns})

    def during(self, span: Span) -> Self:
        return self.only((self.time_ms >= span[0]) & (self.time_ms < span[1]))

    def per_trial(self, counted: NDArray[np.bool_] | None = None) -> Ints:
        trial = self.trial if counted is None else self.trial[counted]
        return np.bincount(trial, minlength=len(self.trials))

    def per_cell(self, bins: Ints, n_bins: int) -> tuple[Ints, Ints]:
        """Count samples on the target, and on either picture, by task, participant and bin."""
        shape = len(self.tasks), len(self.participants), n_bins
        row = (self.trials["what"] * shape[1] + self.trials["who"]).to_numpy()
        cell = row[self.trial] * n_bins + bins
        target, either = (
            np.bincount(cell[counted], minlength=np.prod(shape)).reshape(shape)
            for counted in (self.aoi == TARGET, self.aoi != LOST)
        )
        return target, either


def read_samples(table: pd.DataFrame) -> Samples:
    """Take a table with `REQUIRED` columns, and `OPTIONAL` ones unless they would be constant."""
    source = table.attrs.get("source", "The table")
    if table.empty:
        raise InputError(f"{source} has no samples.")
    names = pd.DataFrame(
        {
            "participant": as_text(table["participant"]),
            "task": as_text(table["task"]) if "task" in table else ONE_TASK,
            "trial": as_text(as_text(table["trial"]), whole_number) if "trial" in table else "",
        }
    ).reset_index(drop=True)
    time_ms = to_numbers(table, "time_ms").to_numpy().astype(np.float64)
    aoi = to_levels(table, "aoi", AOIS).to_numpy(na_value=_UNSEEN).astype(np.int8)
    gaps = {name: (names[name] == "").to_numpy() for name in ("participant", "task")}
    for name, empty in (gaps | {"time_ms": ~np.isfinite(time_ms)}).items():
        if empty.any():
            rows = [place(table, row) for row in table.index[empty][:1000]]
            raise InputError.listing(f"Every sample needs a {name}, and these have none:", rows)
    _check_spelling(names["participant"])
    trials, trial = _numbered(names, _task_order(table))
    order = np.lexsort((time_ms, trial))
    _check_times(table, order, trial[order], time_ms[order])
    participants = list(trials["participant"].unique())
    tasks = list(trials["task"].cat.categories)
    trial, time_ms, aoi = trial[order], time_ms[order], aoi[order]
    return Samples(participants, tasks, trials, trial, time_ms, aoi.clip(LOST), aoi == _UNSEEN)


def is_study_frames(table: pd.DataFrame) -> bool:
    """Whether the table is a study's frames, derived afresh or exported."""
    return "place" in table and bool(table["place"].isin(PLACES).all())


def share(part: Ints | Floats, whole: Ints | Floats) -> Floats:
    return np.divide(part, whole, out=np.full(whole.shape, np.nan), where=whole > 0)


def _check_spelling(participants: pd.Series) -> None:
    names = pd.Index(participants.unique())
    if len(alike := names[names.str.lower().duplicated(keep=False)]):
        raise InputError(
            f"These participants differ only in letter case: {shortlist(list(alike))}. Spell them "
            "alike, or apart."
        )


def _task_order(table: pd.DataFrame) -> list[str]:
    is_ordered = "task" in table and isinstance(table["task"].dtype, pd.CategoricalDtype)
    return list(map(str, table["task"].cat.categories)) if is_ordered else list(PAPER_TASKS)


def _numbered(names: pd.DataFrame, first_tasks: list[str]) -> tuple[pd.DataFrame, Ints]:
    """Number the trials in the order of their names, so that the rows' order changes no result."""
    tasks = task_column(names["task"])
    order = in_order(natural_order(tasks.categories), tuple(first_tasks))
    names["task"] = tasks.reorder_categories(order)
    for name in ("participant", "trial"):
        names[name] = pd.Categorical(names[name], natural_order(names[name].unique()))
    groups = names.groupby(["participant", "trial", "task"], observed=True)
    trials = groups.size().index.to_frame(index=False)
    trials["who"], trials["what"] = (
        trials[name].cat.codes.astype(np.intp) for name in ("participant", "task")
    )
    trials["trial"] = [_plain(name) for name in trials["trial"]]
    return trials, groups.ngroup().to_numpy().astype(np.intp)


def _plain(trial: str) -> int | str:
    return int(trial) if trial.isascii() and trial.isdigit() else trial


def _check_times(table: pd.DataFrame, order: Ints, trial: Ints, time_ms: Floats) -> None:
    steps_ms, same_trial = np.diff(time_ms), np.diff(trial) == 0
    if (twice := same_trial & (steps_ms == 0)).any():
        raise InputError.listing(
            "These samples repeat an earlier one's participant, task, trial and time. If they are "
            "of other trials, name the column that tells them apart: --column ITS_NAME=trial",
            [place(table, row) for row in table.index[order[1:][twice]][:1000]],
        )
    if same_trial.any() and (step_ms := np.median(steps_ms[same_trial])) < SHORTEST_STEP_MS:
        raise InputError(
            f"Samples are {step_ms:.3g} apart in time_ms, so these look like seconds. "
            "Give the times in milliseconds."
        )
