"""The material of a report on a plain table: of responses, of frames or of games."""

from collections import Counter
from dataclasses import replace

import pandas as pd

from whichside.errors import InputError
from whichside.modelling.levels import PROPORTION
from whichside.modelling.responses import ONE_TASK, as_text, check_responses, task_column
from whichside.plan.defaults import BOTH, default_plan
from whichside.plan.reading import Looking, Plan, parse_plan
from whichside.report import apa
from whichside.report.document import Finding, Section
from whichside.report.whole.material import Material, with_whole_plan
from whichside.report.whole.selection import GAZE_VALUES, TRIAL, has_value, is_gaze
from whichside.tables.notice import notice_of
from whichside.tables.spellings import name_key
from whichside.wording import shortlist

COLUMNS = ("task", "trial", "measure", *GAZE_VALUES, "time_ms", "aoi", "opponent_choice")
_NO_WINDOW = (
    "The plan's [looking] settings were not applied: they shape a study's looking times, and a "
    "table's are taken as they are."
)
_ONE_TASK = (
    "The table has no task column, so all its rows are taken together. If it holds several "
    "conditions, give --column ITS_NAME=task."
)


def of_table(table: pd.DataFrame, plan: Plan) -> Material:
    """`table` has a `participant`, and any of the `COLUMNS` in that spelling."""
    table = table if table.index.is_unique else table.reset_index(drop=True)
    rows, people = apa.count(len(table), "row"), table["participant"].nunique()
    size = Finding(f"The table has {rows} from {apa.count(people, 'participant')}.")
    material = Material("", notice_of(table), plan, "", record=[Section("", [size])])
    if "opponent_choice" in table:
        return replace(material, games=table)
    cautions = [_ONE_TASK] * ("task" not in table) + [_NO_WINDOW] * (plan.looking != Looking())
    tasks = task_column(as_text(table["task"])).astype(str) if "task" in table else ONE_TASK
    table, frames = table.assign(task=tasks), None
    if "time_ms" in table and "aoi" in table:
        frames, table = table, table.drop_duplicates([name for name in TRIAL if name in table])
    found, possible = table["task"].unique().tolist(), _possible(table)
    spellings = Counter(map(name_key, found))
    if twins := [repr(task) for task in found if spellings[name_key(task)] > 1]:
        cautions.append(f"These are counted as different conditions: {shortlist(twins)}.")
    if possible:
        check_responses(table, [name for name in (PROPORTION, "onset_ms") if name in table])
    possible += ["time_course"] * (frames is not None)
    if not (possible or plan.outcomes):
        raise InputError(
            f"{table.attrs.get('source', 'The table')} has no outcome to report. It needs values "
            "of on_target, prop_target or onset_ms, or both time_ms and aoi. Rename a column, as "
            "in --column ITS_NAME=on_target, or name your own outcome in a plan."
        )
    plan = plan if plan.text else parse_plan(default_plan(found, possible))
    material = replace(material, plan=plan, responses=table, frames=frames, cautions=cautions)
    return with_whole_plan(material, found, possible)


def _possible(table: pd.DataFrame) -> list[str]:
    gaze, choices = table[is_gaze(table)], table[~is_gaze(table)]
    outcomes = zip(("first_look", "looking", "latency"), GAZE_VALUES, strict=True)
    possible = [key for key, column in outcomes if has_value(gaze, column).any()]
    if has_value(choices, "on_target").any():
        possible.append(BOTH if "first_look" in possible else "choice")
    return possible
