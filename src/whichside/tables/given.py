"""Arguments as Python callers give them: tables as paths or data frames, and flags."""

import json
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from whichside.errors import InputError
from whichside.tables.plain import plain
from whichside.tables.writing import write_table

if TYPE_CHECKING:
    import pandas as pd

type Table = "Path | str | pd.DataFrame"


@contextmanager
def as_files(tables: Table | Sequence[Table] | None, name: str) -> Iterator[list[Path]]:
    """Yield a path for each table. A data frame is read as it would be saved."""
    given: Any = tables if isinstance(tables, list | tuple | Iterator) else [tables]
    with ExitStack() as stack:
        paths = []
        for table in given:
            if isinstance(table, Path | str):
                paths.append(Path(table))
            elif table is not None:
                paths.append(Path(stack.enter_context(TemporaryDirectory()), f"{name}.csv"))
                write_table(paths[-1], _as_saved(table, name))
        yield paths


def as_flag(value: object, name: str) -> bool:
    """Refuse a word, as Python takes even "false" for true."""
    if isinstance(value, str) or value not in (True, False):
        raise InputError(f"{name} is {value!r}; give True or False.")
    return bool(value)


def _as_saved(table: object, name: str) -> "pd.DataFrame":
    """A named index counts as columns, and a cell that holds a list or a dict becomes JSON."""
    import pandas as pd

    if not isinstance(table, pd.DataFrame):
        raise InputError(f"Give the {name} as a path or a data frame, not {type(table).__name__}.")
    levels = [level for level in table.index.names if level not in (None, "row", *table)]
    saved = table.reset_index(levels) if levels else table.copy()
    for at, (_, cells) in enumerate(saved.items()):
        if cells.dtype == object:
            saved.isetitem(at, pd.array([_flat(cell) for cell in cells], dtype=object))
    return saved


def _flat(cell: object) -> object:
    return json.dumps(plain(cell), default=str) if isinstance(cell, list | dict) else cell
