"""The jobs of ``stats tests`` and ``stats timecourse``."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Unpack

import pandas as pd

from whichside.api.sources import Data, Reading, responses_from, table_from
from whichside.defaults import SEED
from whichside.modelling import classical, responses, timecourse
from whichside.modelling.timecourse import samples
from whichside.modelling.timecourse.analysis import BIN_MS, MAX_TRACKLOSS, PERMUTATIONS, REACTION_MS

if TYPE_CHECKING:
    from whichside.study.store import Study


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
    optional = [*responses.OPTIONAL, "on_target", "target_side", "prop_target"]
    return classical.classical_tests(
        responses_from(data, required, optional, **reading), means, against
    )


def analyse_timecourse(
    data: Data,
    windows: Sequence[tuple[float, float]] = (),
    *,
    bin_ms: float = BIN_MS,
    max_trackloss: float = MAX_TRACKLOSS,
    reaction_ms: tuple[float, float] = REACTION_MS,
    covariate: str | None = None,
    permutations: int = PERMUTATIONS,
    seed: int = SEED,
    **reading: Unpack[Reading],
) -> timecourse.TimeCourse:
    """Analyse looking over time: trackloss, windows, curves, switches and cluster tests.

    `data` is a study, or a table with `participant`, `time_ms` and `aoi`, and with `task` and
    `trial` unless they are constant. The first of `windows`, such as ``[(0, 3000)]``, is analysed,
    and others add their proportions. ``.to_dict()`` gives the JSON.
    """
    required = [*samples.REQUIRED, *([covariate] if covariate else [])]
    return timecourse.analyse_timecourse(
        table_from(data, _frames, required, samples.OPTIONAL, **reading),
        windows,
        bin_ms=bin_ms,
        max_trackloss=max_trackloss,
        reaction_ms=reaction_ms,
        covariate=covariate,
        permutations=permutations,
        seed=seed,
    )


def _frames(study: "Study") -> pd.DataFrame:
    from whichside.study.frames import frames

    return frames(study)
