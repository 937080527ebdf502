"""Turn a session's takes into rows of a trials table, by what the lab says of its design."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase
from pathlib import Path

from whichside.errors import InputError
from whichside.formats.importing.lookit_clock import time_from
from whichside.formats.importing.sessions import Session, Take, records, safe_name
from whichside.gaze.codes import MAX_WINDOW_MS, Settings, Window
from whichside.tables.cells import read_cells
from whichside.tables.fields import Fields
from whichside.tables.spellings import name_key

type Row = dict[str, str]

COLUMNS = (
    *("clip", "participant", "task", "trial", "target_side", "start_ms", "end_ms"),
    *("known_side", "analyse", "session", "frame", "import_note"),
)
RESERVED = ("clip", "session", "frame", "import_note")
# A logged field with one of these names can mean nothing else, unlike one called start_ms.
FOUND_BY_NAME = ("task", "trial", "target_side", "known_side", "analyse", "mirrored")
MISSING_FOLDER = "missing"
MAX_UNSEEN_MS = 200.0  # as much of a window as the coder allows to be cut off its other end
NO_VIDEO = "the video is not in the download"


class RowMaker:
    def __init__(self, columns: Sequence[str], design: Path | str | None, delay_ms: float) -> None:
        """The arguments are --column, --design and --delay-ms."""
        if not abs(delay_ms) <= 10 * MAX_WINDOW_MS:
            raise InputError(f"--delay-ms is {delay_ms:g}; give ten minutes at most.")
        self._delay_ms = delay_ms
        self._seen: set[str] = set()
        self._fields: dict[str, str] = {}  # by column
        for pair in columns:
            logged, equals, name = (part.strip() for part in pair.rpartition("="))
            logged = logged if equals else name
            name = _COLUMN_BY_KEY.get(name_key(name), name)
            if not (logged and name) or name in RESERVED:
                raise InputError(
                    f"--column {pair} is not FIELD=NAME, with a NAME other than "
                    f"{', '.join(RESERVED)}."
                )
            self._fields[name] = logged.replace("__", ".")
        planned = _read_design(Path(design)) if design else []
        self.idle_frames = dict.fromkeys(row["frame"] for row in planned)  # no trial fits them yet
        self._design: dict[str, list[Row]] = defaultdict(list)
        for row in planned:
            self._design[row.pop("participant", "")].append(row)

    def rows(self, session: Session) -> Iterator[tuple[Take, Row | None]]:
        """Yield each take with its row, or with None if the design leaves it out."""
        self._seen.update(session.fields)
        for take in session.takes:
            self._seen.update(take.fields)
            row = self._logged(session, take)
            if take.known_side:
                row |= {"task": take.name, "known_side": take.known_side, "analyse": "false"}
                row |= dict.fromkeys(("trial", "target_side", "start_ms", "end_ms"), "")
            elif self._design:
                if (planned := self._planned(take, row)) is None:
                    yield take, None
                    continue
                row |= planned
            yield take, self._placed(take, row)

    def check_fields(self) -> None:
        """Refuse a field that was asked for and that no trial has."""
        if problems := [
            repr(name) + "".join(f"; {near!r}?" for near in get_close_matches(name, self._seen))
            for name in self._fields.values()
            if name not in self._seen
        ]:
            raise InputError.listing("No filmed trial has these fields of --column.", problems)

    def _logged(self, session: Session, take: Take) -> Row:
        row = {"participant": session.participant, "task": take.name}
        for name, value in take.fields.items():
            if value and (column := _COLUMN_BY_KEY.get(name_key(name))) in FOUND_BY_NAME:
                row[str(column)] = value
        for column, name in self._fields.items():
            asked_once = session.fields.get(name, "") if column == "participant" else ""
            value = take.fields.get(name) or asked_once
            row[column] = value or (row[column] if column in ("participant", "task") else "")
        if row.get("known_side") and not row.get("target_side"):
            row.setdefault("analyse", "false")
        return row | {"session": session.id, "frame": take.frame}

    def _planned(self, take: Take, row: Row) -> Row | None:
        for planned in (*self._design.get(row["participant"], ()), *self._design[""]):
            pattern = planned["frame"].casefold()
            if any(
                fnmatchcase(n.casefold(), pattern) for n in (take.frame, take.name, row["task"])
            ):
                self.idle_frames.pop(planned["frame"], None)
                return {name: cell for name, cell in planned.items() if name not in RESERVED}
        return None

    def _placed(self, take: Take, row: Row) -> Row:
        """Give the row its clip and window. A trial that cannot be coded stays, without a file."""
        delay_ms = 0 if take.known_side else self._delay_ms
        window = _window(take, _offset_ms(row, "start_ms"), _offset_ms(row, "end_ms"), delay_ms)
        fault = take.fault or ("" if take.video else NO_VIDEO) or _window_fault(take, window)
        if fault:
            clip = f"{MISSING_FOLDER}/{safe_name(row['session'] + '_' + take.frame)}"
            return row | {"clip": clip, "start_ms": "", "end_ms": "", "import_note": fault}
        start_ms, end_ms = window.start_ms, window.end_ms
        late_ms = max(-(start_ms or 0), 0)
        late = f"the recording began {late_ms:.0f} ms late, and onsets count from there"
        note = "; ".join(filter(None, [take.note, late if late_ms else ""]))
        times = {"start_ms": _text(0 if late_ms else start_ms), "end_ms": _text(end_ms)}
        if end_ms is None and take.ended_ms is not None:
            times["trial_end_ms"] = _text(take.ended_ms)  # for a rule with a longer window
        return row | times | {"clip": take.clip, "import_note": note}


def _window(take: Take, from_ms: float | None, to_ms: float | None, delay_ms: float) -> Window:
    """The design's times count from the trial's start. No window outlasts its trial."""
    if take.onset_ms is None and from_ms is None and to_ms is None and not delay_ms:
        return Window()
    zero_ms = (take.onset_ms or 0) + delay_ms
    window = Window(zero_ms + (from_ms or 0), None if to_ms is None else zero_ms + to_ms)
    if take.ended_ms is not None and take.ended_ms < window.span_ms(Settings())[1]:
        return Window(window.start_ms, take.ended_ms)
    return window


def _window_fault(take: Take, window: Window) -> str:
    start_ms, end_ms = window.span_ms(Settings())
    if take.interrupted_ms is not None and take.interrupted_ms < end_ms:
        return "the trial was interrupted, and not run again"
    if start_ms < -MAX_UNSEEN_MS:
        return "the recording began too late to show the first look"
    if end_ms - max(start_ms, 0) < MAX_UNSEEN_MS:
        return "the trial was over before its window"
    return ""


def _offset_ms(row: Row, name: str) -> float | None:
    value = time_from(text := row.get(name, ""))
    if text and value is None:
        raise InputError(f"{row['participant']}, {row['frame']}: {name} is {text[:60]!r}, no time.")
    return value


def _text(time_ms: float | None) -> str:
    return "" if time_ms is None else str(round(time_ms))


def _read_design(path: Path) -> list[Row]:
    table = read_cells(path, ("frame",), (*COLUMNS, "mirrored"))
    fields = Fields(table, [], [])
    fields.names("frame")
    for name in sorted({"start_ms", "end_ms"} & table.columns.keys()):
        table.columns[name] = list(map(_text, fields.numbers(name)))
    if fields.problems or not table.rows:
        needs = "rows that each name a frame, with any times in ms"
        raise InputError.listing(f"{table.source} needs {needs}.", fields.problems)
    return [{name: cell for name, cell in row.items() if cell} for row in records(table)]


_COLUMN_BY_KEY = {name_key(name): name for name in (*COLUMNS, "mirrored")}
