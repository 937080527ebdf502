"""Sort the files that a lab downloaded into videos, Lookit responses and jsPsych runs."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from whichside.errors import InputError
from whichside.formats.importing import jspsych
from whichside.formats.importing.lookit_data import FRAME_DATA, OVERVIEW, OVERVIEW_EXTRAS, Responses
from whichside.formats.importing.lookit_names import parse_name
from whichside.formats.importing.sessions import Session, Skipped, flatten, records
from whichside.formats.members import Member, folder_members, zip_members
from whichside.gaze.codes import VIDEO_SUFFIXES
from whichside.tables.cells import read_cells
from whichside.tables.records import JSON_SUFFIXES, is_json, json_records
from whichside.tables.sheets import TABLE_SUFFIXES

ARCHIVE_SUFFIXES = (".zip", ".jrzip")  # the second is JATOS's
_PSYCHDS_JSON = re.compile(r"(|.*/)raw/[^/]*all.responses[^/]*\.json")
_PSYCHDS_TABLES = ("overview/", "framedata-per-response/")
_FOREIGN = "neither Lookit's responses nor jsPsych's data"
_KNOWN_COLUMNS = (*OVERVIEW, *OVERVIEW_EXTRAS, *FRAME_DATA, *jspsych.IDENTITY, "extension_type")


def source_members(sources: Sequence[Path], out: Path, archives: ExitStack) -> Iterator[Member]:
    """Yield every file given, in a folder given, or in a zip that is either."""
    for source in sources:
        if not (source.is_dir() or source.is_file()):
            raise InputError(f"There is no file or folder {source}.")
        if source.is_dir() and source.resolve().is_relative_to(out.resolve() / "videos"):
            raise InputError(f"{source} is where the import writes. Choose another --out.")
        skip = out / "videos" if source.resolve() == out.resolve() else out
        members = list(folder_members(source, skip)) if source.is_dir() else [Member.of(source)]
        for member in _without_copies(members):
            if member.path and member.suffix in ARCHIVE_SUFFIXES:
                yield from _without_copies(archives.enter_context(zip_members(member.path)))
            else:
                yield member


def _without_copies(members: list[Member]) -> list[Member]:
    """Leave out the tables that Lookit's Psych-DS download derives from the JSON beside them.

    Lookit does not escape their quotation marks, so a parent's feedback can shift the columns.
    """
    roots = [found[1] for member in members if (found := _PSYCHDS_JSON.fullmatch(member.name))]
    derived = tuple(root + folder for root in roots for folder in _PSYCHDS_TABLES)
    return [member for member in members if not member.name.startswith(derived)]


class Download:
    """What the files hold. Videos embedded in jsPsych data are unpacked into `scratch`."""

    def __init__(self, members: Iterable[Member], scratch: Path, withdrawn: set[str]) -> None:
        self.videos: list[Member] = []
        self.responses = Responses(withdrawn)
        self.runs: dict[str, Session] = {}
        self.skipped: list[Skipped] = []
        self._scratch = scratch
        for member in members:
            try:
                reason = self._sort(member)
            except RecursionError:
                raise InputError(f"{member.name} is nested too deeply to be data.") from None
            if reason:
                self.skipped.append(Skipped(member.name, reason))

    def _sort(self, member: Member) -> str:
        """Take the file in, or return the reason for not doing so."""
        if member.suffix in VIDEO_SUFFIXES:
            if not parse_name(member.stem):
                return "not named as Lookit names its videos"
            self.videos.append(member)
            return ""
        if member.suffix in (*JSON_SUFFIXES, ".txt"):
            text = member.read().decode("utf-8-sig", errors="replace")
            if is_json(member.suffix, text):
                return self._add_json(json_records(member.name, text) or [], member)
            return self._add_table(member) if jspsych.VIDEO in text else _FOREIGN
        if member.suffix in TABLE_SUFFIXES:
            return self._add_table(member)
        return "an archive within an archive" if member.suffix in ARCHIVE_SUFFIXES else _FOREIGN

    def _add_json(self, items: list[dict[str, Any]], member: Member) -> str:
        if trials := [item for item in items if all(name in item for name in jspsych.COLUMNS)]:
            return self._add_runs([dict(flatten(trial)) for trial in trials], member)
        if not items or not all("response" in item and "exp_data" in item for item in items):
            return _FOREIGN
        try:
            for item in items:
                self.responses.add_json(item, member.name)
        except (AttributeError, LookupError, TypeError):
            raise InputError(f"{member.name} is not laid out as Lookit's responses are.") from None
        return ""

    def _add_table(self, member: Member) -> str:
        member.check_size()
        path = member.path or self._scratch / f"table{member.suffix}"
        if not member.path:
            member.copy_to(path)
        try:
            table = read_cells(path, optional=_KNOWN_COLUMNS)
        except InputError as error:
            raise InputError(str(error).replace(path.name, member.name, 1)) from None
        table.source, names = member.name, table.columns.keys()
        if names >= set(jspsych.COLUMNS):
            return self._add_runs(list(map(jspsych.row_from_cells, records(table))), member)
        if names >= set(FRAME_DATA):
            self.responses.add_frame_data(table)
        elif names & OVERVIEW[1:]:
            self.responses.add_overview(table)
        else:
            return _FOREIGN
        return ""

    def _add_runs(self, rows: Sequence[jspsych.Row], member: Member) -> str:
        runs = list(jspsych.jspsych_sessions(rows, member.name, self._scratch))
        if not runs:
            return "no trial in it was filmed"
        fuller = {
            run.id: run
            for run in runs
            if run.id not in self.runs or len(run.takes) > len(self.runs[run.id].takes)
        }
        self.runs |= fuller
        return "" if fuller else "a second copy of the same data"
