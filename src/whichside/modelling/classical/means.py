"""A continuous measure's mean in each task, from one mean for each participant."""

import math
from dataclasses import dataclass, replace
from itertools import combinations

import pandas as pd

from whichside.defaults import CHANCE
from whichside.errors import InputError
from whichside.modelling.levels import PROPORTION
from whichside.modelling.ttests import TTest, difference, of_shares, one_sample


@dataclass(frozen=True)
class MeanTests:
    """`tasks` are tested `against` a value, if there is one, and `pairs` against each other."""

    column: str
    against: float | None
    tasks: dict[str, TTest]
    pairs: dict[tuple[str, str], TTest]


def mean_tests(responses: pd.DataFrame, column: str, against: float | None) -> MeanTests:
    """`responses` must come from `check_responses`, with the `column` among its `numbers`."""
    given = responses.dropna(subset=column)
    if given.empty:
        raise InputError(f"Column {column!r} has no values.")
    if given["measure"].nunique() > 1 and column != PROPORTION:
        raise InputError(
            f"Column {column!r} has values for both gaze and choice, which one mean would mix. "
            "Choose with --where measure=gaze or --where measure=choice."
        )
    is_share = column == PROPORTION and given[column].between(0, 1).all()
    if column == PROPORTION and against is None and not is_share:
        raise InputError(
            f"{PROPORTION} runs from {given[column].min():g} to {given[column].max():g}, so it is "
            "no proportion. For percentages, give --against 50."
        )
    cells = given.groupby(["participant", "task"], observed=True)[column]
    means = cells.mean().unstack()
    by_task = {str(task): values.to_numpy() for task, values in means.items()}
    against = CHANCE if against is None and column == PROPORTION else against
    test_of = of_shares if is_share else one_sample
    tasks = {task: test_of(values, against or 0) for task, values in by_task.items()}
    if against is None:
        tasks = {
            task: replace(test, t=math.nan, df=math.nan, p=math.nan, bayes_factor=None)
            for task, test in tasks.items()
        }
    counts = cells.size().unstack(fill_value=0).to_numpy(float).T
    pairs = {
        (a, b): difference(by_task[a], by_task[b], counts[[i, j]] if is_share else None)
        for (i, a), (j, b) in combinations(enumerate(by_task), 2)
    }
    return MeanTests(column, against, tasks, pairs)
