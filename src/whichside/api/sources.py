"""An analysis's data: a file, a data frame, or a study from which they are derived afresh."""

import logging
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict, Unpack

import pandas as pd

from whichside.errors import InputError
from whichside.report.provisional import provisional
from whichside.tables.cells import Cells, read_cells
from whichside.tables.mapping import Mappings, as_typed
from whichside.tables.notice import NOTICE, notice_of
from whichside.tables.reading import frame_of
from whichside.tables.spellings import name_key

if TYPE_CHECKING:
    from whichside.study.store import Study

type Data = "Path | str | Study | pd.DataFrame"
type Option = Sequence[str] | Mapping[str, object] | None

_log = logging.getLogger(__name__)


class Reading(TypedDict, total=False):
    """``--column``, ``--value`` and ``--where``, each as a list of what one would type, or a dict.

    ``columns={"Subject": "participant"}``, ``values={"choice:f": "left"}``, ``where={"age": 3}``.
    """

    columns: Option
    values: Option
    where: Option


def responses_from(
    data: Data,
    required: Sequence[str] = (),
    optional: Sequence[str] = (),
    **reading: Unpack[Reading],
) -> pd.DataFrame:
    """Return a table of responses. A file's cells come as text."""
    return table_from(data, _responses, required, optional, **reading)


def counted(responses: pd.DataFrame, outcomes: Sequence[str]) -> "pd.Series[bool]":
    """Return the rows to analyse. A study's responses keep a lab's values in excluded trials."""
    if list(outcomes) == ["on_target"] or not {"reason", "on_target"} <= set(responses.columns):
        return pd.Series(True, responses.index)
    from whichside.modelling.responses import scored_looks
    from whichside.scoring.join import EXCLUDED

    is_scored = scored_looks(responses, outcomes)
    return responses["reason"] != EXCLUDED if is_scored is None else is_scored


def games_from(
    data: Data,
    required: Sequence[str] = (),
    optional: Sequence[str] = (),
    **reading: Unpack[Reading],
) -> pd.DataFrame:
    """Return a table of games. A file's cells come as text."""
    return table_from(data, _games, required, optional, **reading)


def table_from(
    data: Data,
    derive: "Callable[[Study], pd.DataFrame] | None",
    required: Sequence[str] = (),
    optional: Sequence[str] = (),
    **reading: Unpack[Reading],
) -> pd.DataFrame:
    """Return the table that `data` is, or that `derive` makes of it if it is a study.

    `required` and `optional` columns are found in any case and spacing, and take this spelling.
    ``attrs`` holds the table's `source` and its `notice`.
    """
    if unknown := reading.keys() - Reading.__optional_keys__:
        raise TypeError(f"There is no argument {', '.join(map(repr, sorted(unknown)))}.")
    mappings = Mappings()
    mappings.add(*(as_typed(option) for option in map(reading.get, ("columns", "values", "where"))))
    if isinstance(data, Path | str) and not (derive and study_folder(data)):
        theirs = [rename.theirs for rename in mappings.columns]
        cells = read_cells(Path(data), (), [*theirs, *optional, *required])
        table = frame_of(mappings.applied(cells))
    elif isinstance(data, pd.DataFrame):
        table = _mapped(_unambiguous(data), mappings)
    else:
        table = _mapped(_derived(data, derive), mappings)
    table = _spelled(table, required, optional)
    table.attrs[NOTICE] = notice_of(table)
    return table


def study_folder(data: Data) -> Path | None:
    """Return the folder of a study, or None for a table."""
    if isinstance(data, Path | str):
        return Path(data) if Path(data).is_dir() else None
    return None if isinstance(data, pd.DataFrame) else data.folder


def _responses(study: "Study") -> pd.DataFrame:
    from whichside.study.merge.responses import responses

    table = responses(study)
    for message in provisional(table, study.folder):
        _log.warning("Caution: %s", message)
    return table


def _games(study: "Study") -> pd.DataFrame:
    from whichside.study.games import games_table

    return games_table(study)


def _derived(
    data: "Path | str | Study", derive: "Callable[[Study], pd.DataFrame] | None"
) -> pd.DataFrame:
    from whichside.study.store import Study

    if derive is None:
        raise InputError("This needs a table, not a study.")
    if not isinstance(data, Study):
        with Study.open(data) as study:
            return _derived(study, derive)
    table = derive(data)
    table.attrs |= {"source": data.folder.resolve().name, NOTICE: data.settings.notice or ""}
    return table


def _mapped(table: pd.DataFrame, mappings: Mappings) -> pd.DataFrame:
    """Map a data frame by way of its text. Columns whose values stay keep their types."""
    if not (mappings.columns or mappings.values or mappings.where):
        return table.copy(deep=False)
    texts = {str(name): column.astype("str").fillna("").tolist() for name, column in table.items()}
    source = table.attrs.get("source", "The table")
    cells = mappings.applied(Cells(source, list(range(len(table))), texts))
    kept = table.iloc[cells.rows]
    mapped = frame_of(cells).set_axis(kept.index)
    news = [mappings.renamed(str(name), "data") for name in table.columns]
    for name, new in zip(table.columns, news, strict=True):
        if new and news.count(new) == 1 and not mappings.recoder(new):
            mapped[new] = kept[name].array
    mapped.attrs = table.attrs
    return mapped


def _unambiguous(table: pd.DataFrame) -> pd.DataFrame:
    for name, count in Counter(map(str, table.columns)).items():
        if count > 1:
            source = table.attrs.get("source", "The table")
            raise InputError(f"{source} has {count} columns that read as {name!r}. Keep only one.")
    return table


def _spelled(table: pd.DataFrame, required: Sequence[str], optional: Sequence[str]) -> pd.DataFrame:
    wanted = {name_key(name): name for name in (*optional, *required) if name not in table.columns}
    table = _unambiguous(table.rename(columns=lambda name: wanted.get(name_key(str(name)), name)))
    if absent := [name for name in required if name not in table.columns]:
        heading = Cells(table.attrs.get("source", "The table"), [], {str(n): [] for n in table})
        raise heading.lacks(absent, f"If one of them is meant, give --column ITS_NAME={absent[0]}")
    return table
