"""Read Datavyu's projects (.opf), its spreadsheet text, and its exports by cell or by frame."""

import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from whichside.errors import InputError
from whichside.formats.hand_codes.collector import Collector
from whichside.formats.hand_codes.spans import Span
from whichside.formats.hand_codes.tiers import Tier, read_tiers
from whichside.formats.members import zip_members
from whichside.tables.spellings import MISSING
from whichside.tables.values import place

_VERSION = re.compile(rb"(\xef\xbb\xbf)?#[234]\r?\n")
_CLOCK = r"(\d+):(\d\d):(\d\d):(\d{3})"
_CELL = re.compile(rf"({_CLOCK}),(?P<offset>{_CLOCK}),(?P<value>.*)", re.DOTALL)
_COLUMN = re.compile(r"(?P<name>[^(]+) \((?P<kind>[A-Z]+)[,)].*?(?:\)-(?P<codes>.*))?", re.DOTALL)
# A video's path in the project's YAML, which folds a long value onto lines indented further.
_VIDEO = re.compile(r"^( *)feed: +(.*(?:\n\1 +.*)*)", re.MULTILINE)
_OFFSET = re.compile(r"^\W*offset ?[:=] ?(-?\d+)\s*$", re.MULTILINE)


def read_opf(path: Path, into: Collector) -> None:
    with zip_members(path) as members:
        texts = {member.name: member.read().decode(errors="replace") for member in members}
    if "db" not in texts:
        raise InputError(f"{path.name} is not a Datavyu project: it holds no spreadsheet.")
    spreadsheet, settings = texts.pop("db"), "\n".join(texts.values())
    offsets_ms = {float(offset) for offset in _OFFSET.findall(settings)} or {0.0}
    if len(offsets_ms) > 1:
        raise InputError(
            f"{path.name} has tracks that start at different times, so its cells fit no one "
            "recording. Save a copy with only the participant's video on the timeline."
        )
    tiers = _spreadsheet_tiers(spreadsheet, path.name, offsets_ms.pop())
    read_tiers(path, _video_paths(settings), tiers, into)


def _video_paths(settings: str) -> list[str]:
    values = (" ".join(map(str.strip, found[2].split("\n"))) for found in _VIDEO.finditer(settings))
    return [text[1:-1].replace("''", "'") if text.startswith("'") else text for text in values]


def is_spreadsheet_text(path: Path) -> bool:
    """Datavyu saves a project's spreadsheet under the suffix .csv, although it is no table."""
    with path.open("rb") as file:
        return bool(_VERSION.match(file.read(8)))


def read_spreadsheet_text(path: Path, into: Collector) -> None:
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    read_tiers(path, [], _spreadsheet_tiers(text, path.name, 0), into)


def exported_columns(table: pd.DataFrame) -> list[str]:
    """Return the Datavyu columns that a table holds: none, unless it is an export."""
    names = {name.casefold() for name in table.columns}
    stems = [name[: -len(".onset")] for name in table.columns if name.casefold().endswith(".onset")]
    return [stem for stem in stems if f"{stem.casefold()}.offset" in names]


def read_export(path: Path, table: pd.DataFrame, into: Collector) -> None:
    """Cells on one row are unrelated in time, and an export by frame repeats each cell."""
    tiers = []
    for column in exported_columns(table):
        prefix = f"{column.casefold()}."
        own = [name for name in table.columns if name.casefold().startswith(prefix)]
        fields = {name.casefold().removeprefix(prefix): name for name in own}
        starts, ends = (_times_ms(table, fields[field]) for field in ("onset", "offset"))
        for field in [field for field in fields if field not in ("ordinal", "onset", "offset")]:
            cells = set(zip(starts, ends, table[fields[field]].tolist(), strict=True))
            spans = [Span(a, b or 0, _label(value)) for a, b, value in cells if a is not None]
            tiers.append(Tier(column if field == "value" else fields[field], spans))
    read_tiers(path, [], tiers, into)


def _spreadsheet_tiers(text: str, source: str, offset_ms: float) -> list[Tier]:
    tiers: list[Tier] = []
    codes: list[list[Span]] = []
    matrix = False
    for line in _split(text.replace("\r\n", "\n"), "\n"):
        if codes and (cell := _CELL.fullmatch(line)):
            start_ms, end_ms = (_clock_ms(cell[group]) - offset_ms for group in (1, "offset"))
            values = _split(cell["value"][1:-1], ",") if matrix else [cell["value"]]
            for spans, value in zip(codes, values, strict=False):
                spans.append(Span(start_ms, end_ms, _label(_unescape(value))))
        elif column := _COLUMN.fullmatch(line):
            name, matrix = column["name"], column["kind"] == "MATRIX"
            own = (code.rpartition("|")[0] for code in _split(column["codes"] or "", ","))
            names = [f"{name}.{_unescape(code)}" for code in own] if matrix else [name]
            codes = [[] for _ in names]
            tiers += map(Tier, names, codes)
        elif line.strip() and not line.startswith("#"):
            raise InputError(f"{source} has a line that is no column or cell: {line[:80]!r}.")
    return tiers


def _split(text: str, separator: str) -> Iterator[str]:
    """Split at separators that no backslash escapes, leaving the escapes in place."""
    start = 0
    for found in re.finditer(rf"\\.|{separator}", text, re.DOTALL):
        if found[0] == separator:
            yield text[start : found.start()]
            start = found.end()
    yield text[start:]


def _unescape(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text, flags=re.DOTALL)


def _label(value: str) -> str:
    """A code that was never filled in holds its own name in angle brackets."""
    return "" if re.fullmatch(r"<.*>", value.strip()) else value.strip()


def _clock_ms(text: str) -> float:
    hours, minutes, seconds, ms = map(float, text.split(":"))
    return ((hours * 60 + minutes) * 60 + seconds) * 1000 + ms


def _times_ms(table: pd.DataFrame, name: str) -> Iterator[float | None]:
    for row, text in table[name].items():
        if re.fullmatch(_CLOCK, text):
            yield _clock_ms(text)
        elif re.fullmatch(r"\d+(\.0+)?", text):
            yield float(text)
        elif text.casefold() in MISSING:
            yield None
        else:
            raise InputError(f"{place(table, row)}: {name} is {text[:60]!r}; write whole ms.")
