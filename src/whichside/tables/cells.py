"""Find the table in a file as people save it: with titles, gaps, totals and odd headings."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from operator import itemgetter
from pathlib import Path

from whichside.errors import InputError
from whichside.tables import sheets
from whichside.tables.records import is_json, json_records
from whichside.tables.sheets import Row
from whichside.tables.spellings import NUMBER_REMEDY, are_numbers, name_key, open_points
from whichside.tables.writing import unguard

HEADER_SEARCH_ROWS = 50  # the longest preamble, empty rows included
HEADER_SEARCH_CHARACTERS = 200_000

_UNSEEN = "\x00\u200b\ufeff"  # left at the edges of cells by exports and by copying
_CLOSING = re.compile(r"(grand )?totals?:?|end of file|```", re.IGNORECASE)
_UNIT = re.compile(r"[(\[][^\d]{1,12}[)\]]|m?s|msec|sec|seconds|years|months|%|units?|-")

type Wanted = dict[str, str]


@dataclass
class Cells:
    """A table as trimmed text, by column. `rows` are the numbers that a spreadsheet shows."""

    source: str
    rows: list[int]
    columns: dict[str, list[str]]

    def place(self, at: int) -> str:
        return self.only([at]).places()[0]

    def places(self) -> list[str]:
        """Name every row for messages. JSON has no header, so its first row is item 1."""
        if self.source.lower().endswith(".json"):
            return [f"{self.source}, item {row - 1}" for row in self.rows]
        return [f"{self.source}, row {row}" for row in self.rows]

    def only(self, positions: Sequence[int]) -> "Cells":
        if len(positions) == len(self.rows):
            return self
        columns = {name: [cells[at] for at in positions] for name, cells in self.columns.items()}
        return Cells(self.source, [self.rows[at] for at in positions], columns)

    def find(self, name: str) -> str | None:
        """Return this table's spelling of a column's name."""
        key = name_key(name)
        alike = (own for own in self.columns if name_key(own) == key)
        return name if name in self.columns else next(alike, None)

    def lacks(self, names: Sequence[str], advice: str = "") -> InputError:
        present = ", ".join(name[:40] for name in list(self.columns)[:40])
        return InputError(
            f"{self.source} has no column {', '.join(map(repr, names))}. "
            f"Its columns are: {present}. {advice}".rstrip()
        )


def read_cells(path: Path, required: Sequence[str] = (), optional: Sequence[str] = ()) -> Cells:
    """Read CSV, TSV, Excel or JSON without pandas. See `read_table`."""
    path = Path(path)
    wanted = {name_key(name): name for name in (*optional, *required)}
    rows, separator = _read_rows(path, wanted)
    header_at = _find_header(rows, wanted)
    if header_at is None:
        raise InputError(f"{path.name} is empty.")
    header = [wanted.get(name_key(name), name) for name in map(_tidy, rows[header_at])]
    if missing := [name for name in required if name not in header]:
        raise Cells(path.name, [], {name: [] for name in header if name}).lacks(missing)
    cells = _assemble(path.name, header, rows, header_at)
    if separator == ";":
        _check_points(cells)
    return cells


def _read_rows(path: Path, wanted: Wanted) -> tuple[list[Row], str]:
    """Return the rows, and their separator if the file has one."""
    sheets.check_size(path)
    if path.suffix.lower() in sheets.SPREADSHEET_SUFFIXES:
        return _best_sheet(path, wanted), ""
    text = sheets.read_text(path)
    if is_json(path.suffix, text):
        return sheets.record_rows(path.name, json_records(path.name, text)), ""
    opening = text[:HEADER_SEARCH_CHARACTERS]

    def fit(separator: str) -> tuple[int, ...]:
        return _fit(sheets.split_text(path.name, opening, separator, HEADER_SEARCH_ROWS), wanted)

    present = [separator for separator in sheets.SEPARATORS if separator in opening]
    separator = max(present, key=fit, default=",")
    return sheets.split_text(path.name, text, separator), separator


def _check_points(cells: Cells) -> None:
    """Semicolons are the separator where a point marks thousands, so 1.250 needs other proof."""
    distinct = {name: set(texts) for name, texts in cells.columns.items()}
    if not open_points(set().union(*distinct.values())):
        return
    for name, texts in distinct.items():
        doubtful = open_points(texts)
        if doubtful and are_numbers(texts) and not any("," in text for text in texts):
            at = cells.columns[name].index(min(doubtful))
            raise InputError(
                f"{cells.place(at)}: {name} is {cells.columns[name][at]!r}. In a file with "
                f"semicolons the point could mark thousands or decimals; {NUMBER_REMEDY}."
            )


def _best_sheet(path: Path, wanted: Wanted) -> list[Row]:
    """Choose by the header. Two sheets that fit alike may each hold half of the data."""
    found = dict(sheets.workbook_sheets(path))
    fits = {name: _fit(rows, wanted) for name, rows in found.items()}
    if not fits:
        return []
    best = max(fits, key=lambda name: (fits[name][0], min(fits[name][1], 2)))
    rivals = [name for name in fits if fits[name][0] == fits[best][0] > 0]
    if len(rivals) > 1:
        raise InputError(
            f"{path.name} has several sheets with such a table: {', '.join(map(repr, rivals))}. "
            "Put all rows on one sheet, or save the right sheet as a file of its own."
        )
    return found[best]


def _fit(rows: Sequence[Row], wanted: Wanted) -> tuple[int, ...]:
    header_at = _find_header(rows, wanted)
    return (0, 0) if header_at is None else (*_header_score(rows[header_at], wanted), -header_at)


def _header_score(row: Row, wanted: Wanted) -> tuple[int, int]:
    filled = [cell for cell in row if cell.strip()]
    return len({name_key(cell[:200]) for cell in filled} & wanted.keys()), len(filled)


def _find_header(rows: Sequence[Row], wanted: Wanted) -> int | None:
    """Return the first row with the most known names or, if none has any, the first full one.

    One known name proves little: it may be a value, such as 'choice' under 'measure'.
    """
    scores = [_header_score(row, wanted) for row in rows[:HEADER_SEARCH_ROWS]]
    known, widest = max((k for k, _ in scores), default=0), max((n for _, n in scores), default=0)
    if widest == 0:
        return None
    if known > 1:
        return scores.index(max(scores))
    # R and pandas leave the heading of their row numbers empty, so one cell may be missing.
    full = next(
        at
        for at, (_, count) in enumerate(scores)
        if count == widest or (count == widest - 1 > 1 and not rows[at][0].strip())
    )
    above = [at for at in range(full) if scores[at][0] and 2 * scores[at][1] > widest]
    return above[-1] if above and not scores[full][0] else full


def _assemble(source: str, header: list[str], rows: list[Row], header_at: int) -> Cells:
    if repeated := [name for name, n in Counter(header).items() if name and n > 1]:
        raise InputError(f"{source} has several columns named {', '.join(map(repr, repeated))}.")
    body = _body(source, rows, header_at)
    width = len(header)
    sheets.check_cells(source, width * len(body))
    long = [n for n, row in body.items() if len(row) > width and "".join(row[width:]).strip()]
    if long:
        raise InputError.listing(
            f"{source} has rows with more cells than the header has names. "
            "Put quotes around values that contain the separator.",
            [f"row {number}" for number in long],
        )
    columns = {}
    whole = [row if len(row) >= width else [*row, *[""] * width] for row in body.values()]
    for at, name in enumerate(header):
        if name:
            columns[name] = list(map(cache(_tidy), map(itemgetter(at), whole)))
    return Cells(source, list(body), columns)


def _body(source: str, rows: list[Row], header_at: int) -> dict[int, Row]:
    """Number the rows, without empty ones, repeats of the header and a closing total."""
    header = rows[header_at]
    body = {
        number: row
        for number, row in enumerate(rows[header_at + 1 :], header_at + 2)
        if "".join(row).strip() and (len(header) < 2 or row != header)
    }
    if body and _CLOSING.fullmatch(_filled(body[last := next(reversed(body))])[0]):
        del body[last]
    if first := next(iter(body), None):
        cells = _filled(body[first])
        if len(cells) < len(header) and all(map(_UNIT.fullmatch, cells)):
            raise InputError(
                f"{source}, row {first}: this looks like a row of units, not of data. "
                "Remove it, and give times in milliseconds."
            )
    return body


def _filled(row: Row) -> list[str]:
    return [cell.strip() for cell in row if cell.strip()]


def _tidy(cell: str) -> str:
    if not cell.isascii():
        cell = unicodedata.normalize("NFC", cell).replace("\xa0", " ")
        cell = cell.encode(errors="replace").decode()  # JSON can hold half a surrogate pair
    return unguard(cell.strip().strip(_UNSEEN).strip())
