"""The material of a report on a plain table: of responses, of frames or of games."""

from dataclasses import replace

import pandas as pd

from whichside.errors import InputError
from whichside.modelling.responses import ONE_TASK, as_text, task_column
from whichside.plan.defaults import BOTH, default_plan
from whichside.plan.reading import Plan, parse_plan
from whichside.report import apa
from whichside.report.document import Finding, Section
from whichside.report.whole.material import Material, completed
from whichside.report.whole.selection import GAZE_VALUES, has_value, is_gaze
from whichside.tables.notice import notice_of

COLUMNS = ("task", "trial", "measure", *GAZE_VALUES, "time_ms", "aoi", "opponent_choice")
_ONE_TASK = (
    "The table has no task column, so all its rows are taken together. If it holds several "
    "conditions, give --column ITS_NAME=task."
)


def of_table(table: pd.DataFrame, plan: Plan) -> Material:
    """`table` has a `participant`, and any of the `COLUMNS` in that spelling."""
    table = table if table.index.is_unique else table.reset_index(drop=True)
    people = apa.count(table["participant"].nunique(), "participant")
    record = [
        Section("", [Finding(f"The table has {apa.count(len(table), 'row')} from {people}.")])
    ]
    material = Material("", notice_of(table), plan, "", record=record)
    if "opponent_choice" in table:
        return replace(material, games=table)
    cautions = [] if "task" in table else [_ONE_TASK]
    tasks = task_column(as_text(table["task"])).astype(str) if "task" in table else ONE_TASK
    table = table.assign(task=tasks)
    found, possible = table["task"].unique().tolist(), _possible(table)
    if not (possible or plan.outcomes):
        raise InputError(
            f"{table.attrs.get('source', 'The table')} has no outcome to report. It needs values "
            "of on_target, prop_target or onset_ms, or time_ms and aoi. Rename a column with "
            "--column ITS_NAME=on_target, or name your own outcome in a plan."
        )
    plan = completed(
        plan if plan.text else parse_plan(default_plan(found, possible)), found, possible
    )
    frames = table if "time_course" in possible else None
    return replace(material, plan=plan, responses=table, frames=frames, cautions=cautions)


def _possible(table: pd.DataFrame) -> list[str]:
    if "time_ms" in table and "aoi" in table:
        return ["time_course"]
    gaze, choices = table[is_gaze(table)], table[~is_gaze(table)]
    outcomes = zip(("first_look", "looking", "latency"), GAZE_VALUES, strict=True)
    possible = [key for key, column in outcomes if has_value(gaze, column).any()]
    if has_value(choices, "on_target").any():
        possible.append(BOTH if "first_look" in possible else "choice")
    return possible
