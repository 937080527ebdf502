"""Find the trials in jsPsych data that the record-video extension has filmed."""

import base64
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from whichside.formats.importing.sessions import Session, Take, digest, flatten, safe_name
from whichside.formats.members import Member
from whichside.tables.spellings import name_key

VIDEO = "record_video_data"
COLUMNS = ("trial_type", "trial_index")
IDENTITY = (*COLUMNS, "time_elapsed", VIDEO)
PARTICIPANT_FIELDS = ("participant", "participantid", "subject", "subjectid", "subj", "pid")
LOST = "jsPsych did not save the video"
_JATOS_RUN = re.compile(r"study_result_\d+(?=/comp-result_)")

type Row = Mapping[str, str]


def row_from_cells(cells: Row) -> Row:
    """Return a row of jsPsych's CSV as its JSON would give it."""
    values: dict[str, object] = {}
    for name, cell in cells.items():
        if cell.startswith(("{", "[")):
            with suppress(ValueError):
                values[name] = json.loads(cell)
        if cell not in ("", "null"):
            values.setdefault(name, cell)
    return dict(flatten(values))


def jspsych_sessions(rows: Sequence[Row], source: str, scratch: Path) -> Iterator[Session]:
    """Yield one session for each run in a file, and put its videos in `scratch`.

    A session is known by its first filmed trial, so a second copy of the data is recognised
    whatever its name or format.
    """
    jatos_run = _JATOS_RUN.search(source)
    file = jatos_run[0] if jatos_run else str(PurePosixPath(source).with_suffix(""))
    for number, run in enumerate(runs := list(_runs(rows)), start=1):
        filmed = [row for row in run if _is_filmed(row)]
        if not filmed:
            continue
        named = next((row[name] for name in _id_fields(run) for row in run if row.get(name)), "")
        session_id = "run-" + digest(named, *(filmed[0].get(name) for name in IDENTITY))
        unnamed = file + (f"#{number}" if len(runs) > 1 else "")
        stem = f"{safe_name(named)[:60]}_{session_id}".lstrip("_")
        takes = [_take(row, stem, scratch) for row in filmed]
        fields = {name: row[name] for row in reversed(run) for name in row if name != VIDEO}
        yield Session(session_id, named or unnamed, takes, fields=fields)


def _runs(rows: Sequence[Row]) -> Iterator[list[Row]]:
    """Split a file of several runs by participant, and where the trials' count starts again."""
    open_runs: dict[str, dict[str, Row]] = {}
    id_fields = _id_fields(rows)
    always_named = all(any(row.get(name) for name in id_fields) for row in rows)
    for row in rows:
        owner = next(row[name] for name in id_fields if row.get(name)) if always_named else ""
        if (index := row.get("trial_index", "")) in open_runs.setdefault(owner, {}):
            yield list(open_runs[owner].values())
            open_runs[owner] = {}
        open_runs[owner][index] = row
    yield from (list(run.values()) for run in open_runs.values())


def _id_fields(rows: Sequence[Row]) -> list[str]:
    names = {name_key(name): name for name in sorted({name for row in rows for name in row})}
    return [names[key] for key in PARTICIPANT_FIELDS if key in names]


def _is_filmed(row: Row) -> bool:
    extensions = (value for name, value in row.items() if name.startswith("extension_type"))
    return bool(row.get(VIDEO)) or any("record-video" in value for value in extensions)


def _take(row: Row, stem: str, scratch: Path) -> Take:
    index = row.get("trial_index", "")
    content, suffix = _decode(row.get(VIDEO, ""))
    clip, video = f"{stem}_{safe_name(index)[:40]}{suffix or '.webm'}", None
    if suffix:
        (scratch / clip).write_bytes(content)
        video = Member.of(scratch / clip)
    fields = {name: value for name, value in row.items() if name != VIDEO}
    name, fault = row.get("trial_type", ""), "" if video else LOST
    # The extension starts recording as the trial loads.
    return Take(f"{index}-{name}", name, clip, video, fields, onset_ms=0, fault=fault)


def _decode(text: str) -> tuple[bytes, str]:
    """Return a video and its suffix, which is "" if the text holds none.

    A data URL's type can contain a comma, so it is cut at ";base64,". jsPsych itself has cut it
    at the comma, leaving only "opus;base64".
    """
    try:
        content = base64.b64decode(text.rpartition(";base64,")[2], validate=True)
    except ValueError:
        return b"", ""
    if content.startswith(b"\x1a\x45\xdf\xa3"):
        return content, ".webm"
    return content, ".mp4" if content[4:8] == b"ftyp" else ""
