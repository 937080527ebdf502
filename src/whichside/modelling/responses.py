"""The one check of a responses table, which every analysis of gaze and choice starts from."""

import unicodedata
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from whichside.errors import InputError
from whichside.modelling.levels import MEASURES, PAPER_TASKS, in_order
from whichside.tables.notice import NOTICE, notice_of
from whichside.tables.spellings import FLAGS, MISSING, name_key, whole_number
from whichside.tables.values import to_numbers

COLUMNS = ("participant", "task", "measure", "on_target")
REQUIRED, OPTIONAL = ("participant", "on_target"), ("task", "measure", "trial")
ONE_TASK = "all trials"


def check_responses(table: pd.DataFrame, numbers: Sequence[str] = ()) -> pd.DataFrame:
    """Return the responses in one form, or raise an `InputError` that lists every fault.

    `table` holds text, as the table reader gives it, or values, as `pandas.read_csv` does.
    The result keeps the rows, their order and their index, and has these columns:

    - `participant`: text.
    - `task`: categorical; the paper's TB, FB, IG and CL first, then others as they appear.
    - `trial`: text, empty where the table has none.
    - `measure`: categorical; `gaze`, then `choice`, leaving out one that never occurs.
    - `on_target`: 1.0, 0.0 or NaN.
    - Those named in `numbers`, as floats. With any, `on_target` may be absent.

    Without `task` or `measure`, all rows are of one task, or of gaze; ``attrs["absent"]`` says so.
    Rows that repeat a participant, task and measure are repeated trials, but a named
    `trial` may occur only once for them.
    """
    source = table.attrs.get("source", "The responses table")
    wanted = {name_key(name): name for name in (*COLUMNS, "trial")}
    table = table.rename(columns=lambda name: wanted.get(name_key(str(name)), name))
    if repeated := sorted(set(table.columns[table.columns.duplicated()]) & {*wanted.values()}):
        raise InputError(f"{source} has several columns that mean {', '.join(repeated)}.")
    needed = ["participant", *(numbers or ["on_target"])]
    if lacking := [name for name in needed if name not in table.columns]:
        raise InputError(
            f"{source} has no column {', '.join(lacking)}. If it has another name, give "
            f"--column ITS_NAME={lacking[0]}"
        )
    constants = {"task": ONE_TASK, "measure": MEASURES[0], "on_target": "", "trial": ""}
    absent = {name: value for name, value in constants.items() if name not in table.columns}
    text = pd.DataFrame({n: as_text(table[n]) for n in (*COLUMNS, "trial") if n not in absent})
    filled = (text != "").any(axis=1).to_numpy()
    text = text[filled].assign(**absent)
    for name in ("on_target", "trial"):
        text[name] = as_text(text[name], whole_number)
    text["task"] = task_column(text["task"])
    if problems := _problems(text):
        raise InputError.listing(f"{source} cannot be read as responses:", problems)
    measure = text["measure"].str.lower()
    responses = pd.DataFrame(
        {
            "participant": text["participant"],
            "task": text["task"],
            "trial": text["trial"],
            "measure": pd.Categorical(measure, in_order(measure.unique(), MEASURES)),
            "on_target": text["on_target"].str.lower().map(FLAGS).astype(float),
            **{name: to_numbers(table, name)[filled] for name in numbers},
        }
    )
    if responses["on_target"].isna().all() and not numbers:
        raise InputError(f"{source} holds no response: on_target is empty in every row.")
    responses.attrs = {"source": source, NOTICE: notice_of(table), "absent": list(absent)}
    return responses


def scored_looks(responses: pd.DataFrame, outcomes: Sequence[str]) -> "pd.Series[bool] | None":
    """Return the rows whose `onset_ms` counts, or None unless that is the outcome of a study.

    A study also keeps the onset of a look that was not scored, such as a return to the centre.
    """
    is_onset = set(map(name_key, outcomes)) == {name_key("onset_ms")}
    if not (is_onset and {"reason", "on_target"} <= set(responses.columns)):
        return None
    is_scored = ~as_text(responses["on_target"]).str.lower().isin(MISSING)
    return is_scored if is_scored.any() else None


def as_text(column: pd.Series, tidy: Callable[[str], str] = str.strip) -> pd.Series:
    """Cells as text, with a whole number spelled alike whether it was read as 1 or as 1.0."""
    codes, values = pd.factorize(column)
    spelled = [
        f"{value:.0f}" if isinstance(value, float) and value.is_integer() else tidy(str(value))
        for value in values
    ]
    return pd.Series(np.array([*spelled, ""], object)[codes], column.index, str)


def task_column(tasks: pd.Series) -> pd.Categorical:
    """Letter case, width or a full stop never makes a second task.

    The paper's spelling holds, or else the first of the plainest.
    """

    def key(task: str) -> str:
        return unicodedata.normalize("NFKC", task).lower().removesuffix(".")

    codes, found = pd.factorize(tasks)
    plainest = sorted(found, key=lambda task: (task.endswith("."), not task.isascii()))
    spelling = {key(task): task for task in reversed([*PAPER_TASKS, *plainest])}
    spelled = [spelling[key(task)] for task in found]
    return pd.Categorical(spelled, in_order(spelled, PAPER_TASKS)).take(codes)


def _problems(text: pd.DataFrame) -> list[str]:
    measure = text["measure"].str.lower()
    trials = text.assign(measure=measure).drop(columns="on_target")
    spellings = text["participant"].unique()
    respelled = spellings[pd.Index(spellings).str.lower().duplicated()]
    checks = [
        ("participant", text["participant"] == "", "name the participant"),
        (
            "participant",
            text["participant"].isin(respelled),
            "an earlier row has that name in another letter case; spell them alike, or apart",
        ),
        ("task", text["task"] == "", "name the task"),
        ("measure", ~measure.isin(MEASURES), "write 'gaze' or 'choice'"),
        (
            "on_target",
            ~text["on_target"].str.lower().isin([*FLAGS, *MISSING]),
            "write 1 or 0, or leave it empty",
        ),
        (
            "trial",
            trials.duplicated() & (text["trial"] != ""),
            "an earlier row has the same participant, task, measure and trial; remove one, or "
            "name the column that tells them apart with --column",
        ),
    ]
    return [
        f"row {row}: {name} is {repr(value) if value else 'empty'}; {remedy}"
        for name, wrong, remedy in checks
        for row, value in text.loc[wrong.to_numpy(), name].items()
    ]
