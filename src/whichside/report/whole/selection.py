"""The plan's rules of exclusion and its names for conditions, applied to a table."""

import operator
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from whichside.errors import InputError
from whichside.modelling.levels import PROPORTION, in_order
from whichside.plan.reading import PLAN_FILE, Exclusions
from whichside.report.evidence import task_name
from whichside.tables.keys import natural_order
from whichside.tables.spellings import is_missing, name_key, read_numbers
from whichside.tables.values import to_numbers
from whichside.wording import shortlist

TRIAL = ["participant", "task", "trial"]
GAZE_VALUES = ("on_target", PROPORTION, "onset_ms")

_RULE = re.compile(r"(.+?)(<=|>=|!=|==|=|<|>)(.+)")
_COMPOUND = re.compile(r"[,;&|<>=]| (and|or) ", re.IGNORECASE)
_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


@dataclass(frozen=True)
class Loss:
    """What one rule took: `trials` in all, among them every trial of the `participants`."""

    rule: str
    trials: int
    participants: list[str]


def select(table: pd.DataFrame, rules: Exclusions) -> tuple[pd.DataFrame, list[Loss]]:
    """Apply the rules in turn. The rows that remain keep their index."""
    losses = []
    for rule in rules.keep:
        kept = table[_meets(table, rule)]
        losses.append(_loss(f"keep only {rule}", table, kept))
        table = kept
    if rules.latency_ms:
        onsets = to_numbers(table, _column(table, "onset_ms", "latency_ms"))
        outside = onsets.notna() & ~onsets.between(*rules.latency_ms) & is_gaze(table)
        rule = "first looks count from {:,g} to {:,g} ms".format(*rules.latency_ms)
        counted = outside & has_value(table, "on_target" if "on_target" in table else "onset_ms")
        losses.append(Loss(rule, int(counted.sum()), []))
        table = table.assign(
            **{c: table[c].mask(outside) for c in ("on_target", "onset_ms") if c in table}
        )
    if rules.min_trials:
        has_gaze = has_value(table, *GAZE_VALUES)
        usable = is_gaze(table) & (has_gaze | (not has_gaze.any()))
        kept = table[usable.groupby(table["participant"]).transform("sum") >= rules.min_trials]
        losses.append(_loss(f"at least {rules.min_trials} usable gaze trials", table, kept))
        table = kept
    if table.empty:
        raise InputError(f"The [exclusions] of {PLAN_FILE} leave no trial. Loosen them.")
    return table, losses


def of_trials(frames: pd.DataFrame, responses: pd.DataFrame) -> pd.DataFrame:
    """Keep the frames of the trials that are among the responses."""
    keys = [name for name in TRIAL if name in frames]
    own, kept = (
        pd.MultiIndex.from_frame(t[keys].astype(str).fillna("")) for t in (frames, responses)
    )
    return frames[own.isin(kept)]


def condition_names(tasks: Sequence[str], planned: Mapping[str, str]) -> dict[str, str]:
    """Return each task's words, in the plan's order. Tasks that it does not name come last."""
    words = {task.casefold(): name for task, name in planned.items()}
    ordered = in_order(natural_order(tasks), tuple(planned))
    names = {task: words.get(task.casefold(), task) for task in ordered}
    counts = Counter(name.casefold() for name in names.values())
    if twins := [task for task, name in names.items() if counts[name.casefold()] > 1]:
        raise InputError(
            f"These tasks would share a name: {shortlist(twins)}. Give each its own words under "
            f"[conditions] in {PLAN_FILE}."
        )
    return names


def arranged(table: pd.DataFrame, names: Mapping[str, str]) -> pd.DataFrame:
    """Give the tasks the order of `names`, in levels and rows alike."""
    task = pd.Categorical(table["task"].astype(str), list(names)).remove_unused_categories()
    return table.assign(task=task).sort_values("task", kind="stable")


def in_words(table: pd.DataFrame, names: Mapping[str, str]) -> pd.DataFrame:
    table = arranged(table, names)
    words = {task: task_name(name, "condition") for task, name in names.items()}
    return table.assign(task=table["task"].cat.rename_categories(words))


def is_gaze(table: pd.DataFrame) -> pd.Series:
    if "measure" not in table:
        return pd.Series(True, table.index)
    return table["measure"].astype(str).str.lower() == "gaze"


def has_both(table: pd.DataFrame) -> bool:
    """Whether there are first looks and choices."""
    return is_gaze(table)[has_value(table, "on_target")].nunique() == 2


def has_value(table: pd.DataFrame, *columns: str) -> pd.Series:
    """Whether each row has a value in any of these columns, which need not exist."""
    texts = table[[name for name in columns if name in table]].astype("str").fillna("")
    gaps = [text for text in pd.unique(texts.to_numpy().ravel()) if is_missing(text)]
    return (~texts.isin(gaps)).any(axis=1)


def _meets(table: pd.DataFrame, rule: str) -> pd.Series:
    """Judge whole trials, by any of their rows. One with no value meets only ``!=``."""
    place = f"{PLAN_FILE}, [exclusions] keep: {rule!r}"
    if not (found := _RULE.fullmatch(rule)):
        raise InputError(f'{place} is no comparison. Write one like "age >= 18" or "lab != pilot".')
    name, sign, value = (part.strip().strip("'\"") for part in found.groups())
    column, limit = _column(table, name, "keep"), read_numbers([value]).get(value)
    if sign in _ORDERINGS:
        if limit is None:
            raise InputError(f"{place} needs a number after {sign}.")
        return _in_any_row(table, _ORDERINGS[sign](to_numbers(table, column), limit))
    texts = table[column].astype("str").fillna("")
    equal = texts.str.casefold() == value.casefold()
    if limit is not None:
        equal |= texts.map(read_numbers(texts.unique().tolist(), column)) == limit
    if not equal.any() and _COMPOUND.search(value):
        raise InputError(f'{place} is more than one comparison. List them: ["a != x", "a != y"].')
    equal = _in_any_row(table, equal)
    return ~equal if sign == "!=" else equal


def _in_any_row(table: pd.DataFrame, holds: pd.Series) -> pd.Series:
    return holds.groupby(_trials(table)).transform("any")


def _column(table: pd.DataFrame, name: str, setting: str) -> str:
    columns = {name_key(str(column)): str(column) for column in table.columns}
    if name_key(name) not in columns:
        raise InputError(
            f"{PLAN_FILE}, [exclusions] {setting}: the data have no column {name}. They have "
            f"{shortlist(list(columns.values()), 30)}."
        )
    return columns[name_key(name)]


def _trials(table: pd.DataFrame) -> pd.Series:
    """Number the trials. With no `trial`, a participant's nth rows of each measure are one."""
    named = [table[name].astype(str) for name in TRIAL if name in table]
    repeat = table.groupby([*named, is_gaze(table)], dropna=False).cumcount()
    return table.groupby([*named, repeat], dropna=False).ngroup()


def _loss(rule: str, before: pd.DataFrame, after: pd.DataFrame) -> Loss:
    remaining = set(after["participant"])
    gone = [str(name) for name in before["participant"].unique() if name not in remaining]
    return Loss(rule, _trials(before).nunique() - _trials(after).nunique(), gone)
