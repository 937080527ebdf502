"""The jobs of ``stats tests`` and ``stats timecourse``."""

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING, Unpack

import pandas as pd

from whichside.api.sources import Data, Reading, counted, responses_from, study_folder, table_from
from whichside.defaults import SEED
from whichside.errors import InputError
from whichside.modelling import classical, responses, timecourse
from whichside.modelling.levels import PROPORTION
from whichside.modelling.timecourse import samples
from whichside.modelling.timecourse.analysis import PERMUTATIONS, REACTION_MS
from whichside.plan.reading import read_plan
from whichside.report.apa import count
from whichside.report.timecourse.planned import planned_options

if TYPE_CHECKING:
    from whichside.study.store import Study

_log = logging.getLogger(__name__)


def classical_tests(
    data: Data,
    means: Sequence[str] | None = None,
    against: float | None = None,
    **reading: Unpack[Reading],
) -> classical.ClassicalTests:
    """Test each task's rate against chance, gaze against choice, and whether gaze predicts choice.

    `means` names continuous columns to test too, between tasks and `against` a value. By default
    that is `prop_target`, against .5, if the table has it. ``.to_dict()`` gives the JSON.
    """
    means = [means] if isinstance(means, str) else means
    required = ["participant", *means] if means else responses.REQUIRED
    optional = [*responses.OPTIONAL, "on_target", "target_side", PROPORTION]
    table = responses_from(data, required, optional, **reading)
    values = {name: table[name].where(counted(table, [name])) for name in means or ()}
    return classical.classical_tests(table.assign(**values), means, against)


def analyse_timecourse(
    data: Data,
    windows: Sequence[tuple[float, float]] = (),
    *,
    bin_ms: float | None = None,
    max_trackloss: float | None = None,
    reaction_ms: tuple[float, float] = REACTION_MS,
    covariate: str | None = None,
    permutations: int = PERMUTATIONS,
    seed: int = SEED,
    **reading: Unpack[Reading],
) -> timecourse.TimeCourse:
    """Analyse looking over time: trackloss, windows, curves, switches and cluster tests.

    `data` is a study, or a table with `participant`, `time_ms` and `aoi`, and with `task` and
    `trial` unless they are constant. The first of `windows`, such as ``[(0, 3000)]``, is analysed,
    and others add their proportions. For a study, what is not given comes from its `analysis.toml`.
    A table takes bins of 100 ms and a `max_trackloss` of .25. ``.to_dict()`` gives the JSON.
    """
    required = [*samples.REQUIRED, *([covariate] if covariate else [])]
    table = table_from(data, _frames, required, samples.OPTIONAL, **reading)
    options = (
        {} if (folder := study_folder(data)) is None else planned_options(read_plan(folder), table)
    )
    given = {"windows": windows or None, "bin_ms": bin_ms, "max_trackloss": max_trackloss}
    options |= {name: value for name, value in given.items() if value is not None}
    return timecourse.analyse_timecourse(
        _with_targets(table) if samples.is_study_frames(table) else table,
        **options,
        reaction_ms=reaction_ms,
        covariate=covariate,
        permutations=permutations,
        seed=seed,
    )


def _with_targets(frames: pd.DataFrame) -> pd.DataFrame:
    """Leave out calibrations, fillers and stray videos, whose sides have an empty `aoi`.

    One in which the eyes never reach a side does not show that, so it goes with its task.
    """
    names = [name for name in ("participant", *samples.OPTIONAL, "clip") if name in frames]
    text = pd.DataFrame({name: responses.as_text(frames[name]) for name in (*names, "aoi")})
    trial, task = text.groupby(names).ngroup(), text.get("task", text["aoi"].str[:0])
    is_unknown = (text["aoi"] == "") | (text["participant"] == "")
    has_targets = task.isin(task[text["aoi"].isin(["target", "distractor"])].unique())
    is_aimless = task.isin(task[is_unknown].unique()) & ~has_targets
    left_out = trial.isin(trial[is_unknown | is_aimless].unique()).to_numpy()
    if len(frames) and left_out.all():
        raise InputError(
            "No trial has a known target. Each needs a participant and a target_side, and the "
            "participant's mirroring must be settled."
        )
    if n_left_out := trial[left_out].nunique():
        _log.warning("Left out %s with no known target.", count(n_left_out, "trial"))
    return frames[~left_out]


def _frames(study: "Study") -> pd.DataFrame:
    from whichside.study.frames import frames

    return frames(study)
