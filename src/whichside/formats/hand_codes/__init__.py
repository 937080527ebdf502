"""Read the codes that a lab already has: a plain table, Peyecoder, Datavyu or ELAN."""

from collections.abc import Iterable
from pathlib import Path

from whichside.errors import InputError
from whichside.formats.hand_codes import datavyu, elan, peyecoder, plain
from whichside.formats.hand_codes.collector import Collector, HandCode, HandCodes, TrialWindow
from whichside.formats.hand_codes.labels import Conventions
from whichside.formats.members import Member, folder_members
from whichside.tables.reading import read_table
from whichside.tables.records import JSON_SUFFIXES
from whichside.tables.sheets import TABLE_SUFFIXES

__all__ = ["Conventions", "HandCode", "HandCodes", "TrialWindow", "collect"]

READERS = {".eaf": elan.read_eaf, ".opf": datavyu.read_opf, ".vcx": peyecoder.read_vcx}
SUFFIXES = {*READERS, *TABLE_SUFFIXES} - {*JSON_SUFFIXES}


def collect(path: Path, windows: Iterable[TrialWindow], conventions: Conventions) -> Collector:
    """Match the codes in a file, or a folder of files, to the windows."""
    if not path.exists():
        raise InputError(f"There is no file {path}.")
    into = Collector(windows, conventions)
    found = (file for file in folder_members(path) if file.suffix in SUFFIXES)
    for member in found if path.is_dir() else [Member.of(path)]:
        member.check_size()
        file = member.path or path
        READERS.get(member.suffix, _read_text_or_table)(file, into)
    return into


def _read_text_or_table(path: Path, into: Collector) -> None:
    if datavyu.is_spreadsheet_text(path):
        return datavyu.read_spreadsheet_text(path, into)
    table = read_table(path, optional=(*plain.COLUMNS, *peyecoder.COLUMNS))
    if all(name in table for name in peyecoder.LONG):
        return peyecoder.read_long(table, into)
    if all(name in table for name in peyecoder.WIDE):
        return peyecoder.read_wide(table, into)
    if datavyu.exported_columns(table):
        return datavyu.read_export(path, table, into)
    return plain.read_plain(table, into)
