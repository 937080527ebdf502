"""Keep a trials table up to date across imports, without undoing the lab's edits.

Beside the table lies a hidden copy of it as imported. Whatever differs from that is the lab's.
The videos' digests are kept here too, so that their folder holds nothing but videos.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from itertools import count
from pathlib import Path
from unicodedata import normalize

from whichside import files
from whichside.errors import InputError
from whichside.formats.importing.lookit_data import WITHDRAWN
from whichside.formats.importing.sessions import records
from whichside.formats.importing.trial_rows import COLUMNS, Row
from whichside.formats.members import folder_members
from whichside.gaze.folders import content_of
from whichside.tables.cells import read_cells
from whichside.tables.writing import columns_of, write_table

VIDEOS_FOLDER, TRIALS_FILE, SKIPPED_FILE = "videos", "trials.csv", "skipped.csv"
COPIES_FILE = ".videos.txt"
AS_IMPORTED = ".imported.csv"
WITHDRAWN_FILE = ".withdrawn.csv"  # so that an older download cannot bring a session back


class Ledger:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.imported = _read(folder / AS_IMPORTED)
        exists = (folder / TRIALS_FILE).exists()
        self.trials = _read(folder / TRIALS_FILE) if exists else self.imported
        self.withdrawn: set[str] = set()
        if (folder / WITHDRAWN_FILE).exists():
            self.withdrawn.update(read_cells(folder / WITHDRAWN_FILE).columns["session"])
        if self.imported and not (folder / files.RECEIPTS).exists():  # release 0.1.0 left none
            clips = {row["clip"] for row in self.imported}
            for copy in folder_members(folder / VIDEOS_FOLDER):
                if copy.name in clips:
                    self.claim(folder / VIDEOS_FOLDER / copy.name)
            files.adopt(folder / SKIPPED_FILE)

    def claim(self, video: Path) -> None:
        """Record that the import wrote these bytes."""
        with (self.folder / COPIES_FILE).open("a", encoding="ascii") as record:
            print(content_of(video), file=record)

    def copies_among(self, videos: Iterable[Path]) -> set[Path]:
        """Return those that the import wrote, and that nobody has changed."""
        record = self.folder / COPIES_FILE
        digests = set(record.read_text("ascii", "replace").split() if record.exists() else ())
        return {path for path in videos if path.is_file() and content_of(path) in digests}

    def update(
        self, rows: list[Row], sessions: Collection[str], refused: Mapping[str, str]
    ) -> None:
        """Put `rows` in place of all that was imported from `sessions`. Others' rows stay."""
        kept = [row for row in self.imported if row["session"] not in sessions]
        _number_trials(rows, kept)
        before = {_key(row): row for row in self.imported}
        now = {_key(row): row for row in (*kept, *rows)}
        trials = []
        for row in self.trials:
            if _key(row) not in before:
                trials.append(row)  # added by the lab
            elif _key(row) in now:
                old = before[_key(row)]
                edits = {name: cell for name, cell in row.items() if cell != old.get(name, "")}
                trials.append(dict.fromkeys(row, "") | now[_key(row)] | edits)
        present = before.keys() | map(_key, self.trials)
        trials += [row for key, row in now.items() if key not in present]
        self.trials = [row for row in trials if row["session"] not in refused]
        self.imported = list(now.values())
        self.withdrawn.update(session for session in refused if refused[session] == WITHDRAWN)

    def write(self) -> None:
        """All that the files held has been read and carried over, so they may be replaced."""
        if self.withdrawn:
            sessions = {"session": sorted(self.withdrawn)}
            write_table(self.folder / WITHDRAWN_FILE, sessions, overwrite=True)
        _write(self.folder / TRIALS_FILE, self.trials)
        _write(self.folder / AS_IMPORTED, self.imported)


def _key(row: Row) -> tuple[str, str]:
    return row["session"], row["frame"]


def _task_of(row: Row) -> tuple[str, str]:
    return row["participant"], normalize("NFC", row["task"]).casefold()


def _number_trials(rows: Iterable[Row], others: Iterable[Row]) -> None:
    """Count the repetitions of each task that have no number of their own, lost ones included."""
    taken = {(*_task_of(row), row.get("trial")) for row in (*rows, *others)}
    counters: dict[tuple[str, str], count[int]] = defaultdict(lambda: count(1))
    for row in rows:
        key = _task_of(row)
        if not row.get("trial"):
            row["trial"] = next(n for n in map(str, counters[key]) if (*key, n) not in taken)


def _read(path: Path) -> list[Row]:
    if not path.exists():
        return []
    table = read_cells(path, optional=COLUMNS)
    if not {"clip", "participant", "task", "session", "frame"} <= set(table.columns):
        raise InputError(
            f"{path} exists, and lacks the columns session and frame by which an import knows "
            "its rows. Move it away, or choose another folder."
        )
    return records(table)


def _write(path: Path, rows: list[Row]) -> None:
    header = list(dict.fromkeys((*COLUMNS, *(name for row in rows for name in row))))
    cells = ([row.get(name, "") for name in header] for row in rows)
    write_table(path, columns_of(header, cells), overwrite=True)
