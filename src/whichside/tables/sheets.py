"""Turn a file into rows of text, in every way in which it might hold a table."""

import csv
import io
import json
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from whichside.errors import InputError
from whichside.tables.records import JSON_SUFFIXES

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook

MAX_TABLE_MB = 500
MAX_CELLS = 50_000_000  # a million rows of fifty columns
SPREADSHEET_SUFFIXES = {".xlsx", ".xlsm", ".xls", ".ods"}
TABLE_SUFFIXES = {".csv", ".tsv", *JSON_SUFFIXES, *SPREADSHEET_SUFFIXES}
SEPARATORS = ",;\t|"
_BLANK_BYTES = 5  # a byte-order mark and a line end
_SHARED_TEXTS = "xl/sharedStrings.xml"
_SHARED_USE = re.compile(rb't="s"[^<>]{0,200}>\s*<v>(\d{1,10})')

type Row = Sequence[str]


def table_files(paths: Iterable[Path]) -> list[Path]:
    """Return the files, and the tables in the folders, each once.

    Among several, an empty one is passed over: an aborted session leaves such a file.
    """
    files = []
    for path in map(Path, paths):
        inside = _tables_in(path) if path.is_dir() else [path]
        if not inside:
            raise InputError(f"{path} holds no tables ({', '.join(sorted(TABLE_SUFFIXES))}).")
        files += inside
    files = list({file.resolve(): file for file in files}.values())
    return [f for f in files if not f.is_file() or f.stat().st_size > _BLANK_BYTES] or files


def _tables_in(folder: Path) -> list[Path]:
    """Other text files are notes and logs, and the metadata beside JATOS's runs is no table."""
    if runs := sorted(folder.glob("study_result_*/comp-result_*/data.txt")):
        return runs
    return sorted(
        path
        for path in folder.iterdir()
        if path.suffix.lower() in TABLE_SUFFIXES or path.match("jatos_results*.txt")
        if not path.name.startswith((".", "~$"))
    )


def check_size(path: Path) -> None:
    if not path.exists():
        raise InputError(f"There is no file {path}.")
    if path.is_dir():
        raise InputError(f"{path} is a folder; give a table.")
    size = path.stat().st_size
    if path.suffix.lower() in SPREADSHEET_SUFFIXES and zipfile.is_zipfile(path):
        try:
            with zipfile.ZipFile(path) as archive:
                size = _unpacked_size(archive)
        except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:
            raise InputError(f"{path.name} cannot be read as a workbook: {error}.") from None
    if size > MAX_TABLE_MB * 10**6:
        raise InputError(f"{path.name} is larger than the limit of {MAX_TABLE_MB} MB for a table.")


def _unpacked_size(archive: zipfile.ZipFile) -> int:
    """Count a text that Excel stores once for every cell that shows it, as it is then read."""
    limit, names = MAX_TABLE_MB * 10**6, archive.namelist()
    size = sum(member.file_size for member in archive.infolist())
    if size > limit or _SHARED_TEXTS not in names:
        return size
    lengths = dict(enumerate(map(len, _unpack(archive, _SHARED_TEXTS).split(b"</si>"))))
    sheets = (_unpack(archive, name) for name in names if name.startswith("xl/worksheets/"))
    uses = (use for sheet in sheets for use in _SHARED_USE.finditer(sheet))
    return size + sum(lengths.get(int(use[1]), 0) for use in uses)


def _unpack(archive: zipfile.ZipFile, name: str) -> bytes:
    """Stop at the stated size, whatever the member really holds."""
    with archive.open(name) as member:
        return member.read(archive.getinfo(name).file_size)


def check_cells(source: str, n_cells: int) -> None:
    if n_cells > MAX_CELLS:
        raise InputError(f"{source} has more than the limit of {MAX_CELLS:,} cells.")


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(
            f"{path.name} is not UTF-8 text. Save it as 'CSV UTF-8' or as an Excel workbook."
        ) from None


def split_text(source: str, text: str, separator: str, limit: int | None = None) -> list[Row]:
    """Return all rows of delimited text, or the first `limit`."""
    if limit is None:
        check_cells(source, text.count(separator) + text.count("\n"))
    reader = csv.reader(io.StringIO(text + "\n"), delimiter=separator, skipinitialspace=True)
    try:
        rows: list[Row] = list(islice(reader, limit))
    except csv.Error:
        rows = list(islice(split_long_cells(text + "\n", separator), limit))
    if limit is None and rows[-1] and rows[-1][-1].endswith("\n") and text.count('"') % 2:
        raise InputError(f"{source}, row {len(rows)}: a quotation mark opens and never closes.")
    return rows


def split_long_cells(text: str, separator: str) -> Iterator[Row]:
    """Split as `csv` does, but without its limit on a cell, which is one for the whole process.

    jsPsych keeps a whole video in one cell.
    """
    cell = rf' *+(?:"((?:[^"]++|"")*+)"?)?([^{separator}\n]*+)([{separator}\n]|\Z)'
    row = []
    for found in re.finditer(cell, text):
        if found[0]:
            row.append((found[1] or "").replace('""', '"') + found[2])
        if row and found[3] != separator:
            yield row
            row = []


def record_rows(source: str, records: Sequence[dict[str, Any]] | None) -> list[Row]:
    """Return a header and rows for a list of objects, which is how jsPsych saves its data."""
    if records is None:
        raise InputError(f"{source} is not a table: it must hold a list of objects, one per row.")
    header = list(dict.fromkeys(name for record in records for name in record))
    check_cells(source, len(header) * len(records))
    return [header, *([_text(record.get(name)) for name in header] for record in records)]


def workbook_sheets(path: Path) -> Iterator[tuple[str, list[Row]]]:
    """Yield each visible sheet's name and rows. Cells merged down a column all get the value."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        with path.open("rb") as file:
            workbook = CalamineWorkbook.from_filelike(file)
        for about in workbook.sheets_metadata:
            if about.visible == SheetVisibleEnum.Visible:
                yield about.name, _sheet_rows(path, workbook, about.name)
    except CalamineError as error:
        raise InputError(f"{path.name} cannot be read as a workbook: {error}.") from None


def _sheet_rows(path: Path, workbook: "CalamineWorkbook", name: str) -> list[Row]:
    tells_merges = path.suffix.lower() != ".ods"
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=tells_merges)
    last_row, last_column = sheet.end or (0, 0)
    check_cells(path.name, (last_row + 1) * (last_column + 1))
    cells = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    rows = [list(map(_text, row)) for row in cells]
    merges = sheet.merged_cell_ranges if tells_merges else None
    for (top, left), (bottom, right) in merges or ():
        if left == right <= last_column:
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    return list(rows)


def _text(value: Any) -> str:
    match value:
        case str():
            return value
        case None:
            return ""
        case float() if value.is_integer():
            return str(int(value))
        case bool() | list() | dict():
            return json.dumps(value, ensure_ascii=False)
    return str(getattr(value, "value", value))  # a workbook's error, such as #REF!, has a value
