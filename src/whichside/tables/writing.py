"""The one CSV writer: whole files or none, with text that a spreadsheet cannot run."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import batched, chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from whichside.files import replacing

if TYPE_CHECKING:
    import pandas as pd

type Columns = "pd.DataFrame | Mapping[str, Sequence[object]]"

_SIGNS = "-=+@"
# Text that already opens with apostrophes gets one more, so that reading undoes exactly one.
_FORMULA = re.compile(rf"'*\s*[{_SIGNS}]")
_ANY_FORMULA = re.compile(f"\0{_FORMULA.pattern}")
_QUOTED = frozenset(',;\t"\r\n')
_NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?")


def guard(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def unguard(text: str) -> str:
    """Undo `guard`."""
    return text[1:] if text.startswith("'") and guard(text[1:]) == text else text


def write_table(path: Path, table: Columns, *, overwrite: bool | None = None) -> None:
    """Write a data frame, or columns by name. None and NaN are empty, and 3.0 is 3."""
    with replacing(path, overwrite=overwrite) as scratch, scratch.open("wb") as file:
        file.writelines(csv_chunks(table))


def csv_chunks(table: Columns) -> Iterator[bytes]:
    """Yield the file's bytes. Spelling each distinct value once takes a quarter of `csv`'s time."""
    header = [_field(str(name)) for name in table]
    columns = [_fields(column) for _, column in table.items()]
    lines = map(",".join, chain([header], zip(*columns, strict=True)))
    for batch in batched(lines, 1000):
        yield "\r\n".join([*batch, ""]).encode()


def columns_of(header: Sequence[str], rows: Iterable[Sequence[object]]) -> dict[str, list[object]]:
    """Turn rows into the columns that `write_table` takes."""
    rows = list(rows)
    return {name: [row[at] for row in rows] for at, name in enumerate(header)}


def _fields(column: Any) -> Iterable[str]:
    if not hasattr(column, "factorize"):
        return column if _is_plain_text(column) else map(_Spellings().__getitem__, column)
    positions, distinct = column.factorize()
    fields = [*map(_field, distinct.tolist()), ""]  # a missing value has position -1
    return map(fields.__getitem__, positions.tolist())


def _is_plain_text(column: Any) -> bool:
    """Whether every cell can be written as it is. One search of them all is quickest."""
    try:
        text = "\0" + "\0".join(column)
    except TypeError:
        return False
    may_be_formula = any(sign in text for sign in _SIGNS) and _ANY_FORMULA.search(text)
    return not (may_be_formula or any(mark in text for mark in _QUOTED))


class _Spellings(dict[object, str]):
    def __missing__(self, value: object) -> str:
        self[value] = text = _field(value)
        return text


def _field(value: object) -> str:
    text = _cell(value)
    return text if _QUOTED.isdisjoint(text) else '"' + text.replace('"', '""') + '"'


def _cell(value: object) -> str:
    if isinstance(value, str):
        return guard(value)
    if value is None or value != value:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value)
