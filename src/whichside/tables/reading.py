"""Read a table as people save it (CSV, TSV, Excel or JSON) into a data frame."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from whichside.tables.cells import Cells, read_cells


def read_table(
    path: Path, required: Sequence[str] = (), optional: Sequence[str] = ()
) -> pd.DataFrame:
    """Return every cell as trimmed text, with "" for an empty one.

    The index is the row number that a spreadsheet shows, and ``attrs["source"]`` is the file's
    name. `required` and `optional` columns are found whatever their case and spacing, and take
    the spelling given here; other columns keep their own.
    """
    return frame_of(read_cells(path, required, optional))


def frame_of(cells: Cells) -> pd.DataFrame:
    table = pd.DataFrame(cells.columns, index=pd.Index(cells.rows, name="row"), dtype="str")
    table.attrs["source"] = cells.source
    return table
