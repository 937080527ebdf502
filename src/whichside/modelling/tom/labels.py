"""The columns that say whose game a row belongs to, in games and in evidence alike."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from whichside.errors import InputError
from whichside.modelling.tom.agents import agent_behind, opponent_level
from whichside.tables.spellings import name_key
from whichside.tables.values import place

GAME_LABELS = ("participant", "condition", "opponent")
OPTIONAL_LABELS = ("game", "group")
UNNAMED = {"condition": "only", "opponent": "the opponent"}  # where that column is absent
SOCIAL, NON_SOCIAL = "social", "non-social"
MAX_PAIRED_LEVELS = 8  # conditions, opponents or groups; more would give hundreds of tests


def with_columns(
    table: pd.DataFrame, required: Sequence[str], optional: Sequence[str], holding: str
) -> pd.DataFrame:
    """The table's filled rows, with these columns spelled as given here."""
    source = table.attrs.get("source", "The table")
    wanted = {name_key(name): name for name in (*required, *optional)}
    table = table.rename(columns=lambda name: wanted.get(name_key(str(name)), name))
    if absent := [name for name in required if name not in table.columns]:
        raise InputError(
            f"{source} has no column {', '.join(absent)}. "
            f"A table of {holding} needs {', '.join(required)}."
        )
    if table.columns.has_duplicates:
        raise InputError(
            f"{source} has two columns {table.columns[table.columns.duplicated()][0]}."
        )
    table = table[table[list(required)].notna().any(axis=1)]
    if table.empty:
        raise InputError(f"{source} holds no {holding}.")
    return table


def as_text(column: pd.Series) -> pd.Series:
    """Cells as text, with a whole number spelled alike whether it was read as 1 or as 1.0."""
    positions, values = column.factorize()
    spelled = [
        f"{value:.0f}" if isinstance(value, float) and value.is_integer() else str(value).strip()
        for value in values
    ]
    return pd.Series(np.array([*spelled, ""], object)[positions], column.index, object)


def read_labels(table: pd.DataFrame) -> pd.DataFrame:
    """The five label columns, as categories in the order of presentation.

    That order, and so every result, is independent of the order of the rows.
    """
    labels = pd.DataFrame(index=table.index)
    for name in (*GAME_LABELS, *OPTIONAL_LABELS):
        constant = pd.Series(UNNAMED.get(name, ""), table.index, object)
        text = as_text(table[name]) if name in table else constant
        text = text.map(_one_spelling(name, text))
        if name in GAME_LABELS or (name == "group" and (text != "").any()):
            refuse(table, text == "", f"Every row needs its {name}.")
        labels[name] = pd.Categorical(text, in_order(name, text.unique()))
    groups = labels.groupby("participant", observed=True)["group"].nunique()
    if (groups > 1).any():
        raise InputError.listing(
            "A participant belongs to one group; give different people different names.",
            [f"{participant} is in several groups" for participant in groups.index[groups > 1]],
        )
    return labels


def refuse(table: pd.DataFrame, wrong: "pd.Series[bool] | np.ndarray", headline: str) -> None:
    """Raise an error that lists the rows marked as wrong, if there are any."""
    if wrong.any():
        rows = table.index[np.asarray(wrong)]
        raise InputError.listing(headline, [place(table, row) for row in rows])


def in_order(column: str, labels: Iterable[str]) -> list[str]:
    """Sort P2 before P10, the social framing first, and opponents by their level."""

    def key(label: str) -> tuple[float, list[str], str]:
        rank = 0.0
        if column == "condition":
            rank = label.casefold() != SOCIAL
        elif column == "opponent":
            level = opponent_level(label)
            rank = np.inf if level is None else level
        parts = re.split(r"(\d+)", label.casefold())
        return rank, [part.zfill(20) if part.isdigit() else part for part in parts], label

    return sorted(labels, key=key)


def _one_spelling(column: str, text: pd.Series) -> dict[str, str]:
    """A slip of letter case or punctuation never makes a second label: the commonest holds.

    Two people's names may really differ so little, so those are refused instead.
    """
    counts = Counter(text)
    keys = {label: unicodedata.normalize("NFKC", label).casefold().rstrip(".") for label in counts}
    if column == "opponent":
        keys |= {label: agent.name for label in counts if (agent := agent_behind(keys[label]))}
    rarest_first = sorted(counts, key=lambda label: (counts[label], label))
    commonest = {keys[label]: label for label in rarest_first}
    spelling = {label: commonest[keys[label]] for label in rarest_first}
    if column == "participant" and len(commonest) < len(counts):
        raise InputError.listing(
            "Some participants' names are nearly the same. Spell them alike, or apart.",
            [f"{label!r} and {usual!r}" for label, usual in spelling.items() if label != usual],
        )
    return spelling
