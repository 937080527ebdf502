"""Tables that are given as paths or as data frames, for readers that take only paths."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from whichside.tables.writing import write_table

if TYPE_CHECKING:
    import pandas as pd

type Table = "Path | str | pd.DataFrame"


@contextmanager
def as_files(tables: Table | Sequence[Table] | None, name: str) -> Iterator[list[Path]]:
    """Yield a path for each table. A data frame is read as it would be saved."""
    given: Sequence[Any] = tables if isinstance(tables, list | tuple) else [tables]
    with ExitStack() as stack:
        paths = []
        for table in given:
            if isinstance(table, Path | str):
                paths.append(Path(table))
            elif table is not None:
                paths.append(Path(stack.enter_context(TemporaryDirectory()), f"{name}.csv"))
                write_table(paths[-1], table)
        yield paths
