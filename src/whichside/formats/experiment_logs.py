"""Find the trials in a PsychoPy or jsPsych data file, among its instructions and crosses."""

import re
from collections.abc import Collection
from dataclasses import replace
from itertools import filterfalse
from pathlib import PurePath

from whichside.tables.cells import Cells
from whichside.tables.fields import SIDES, spelled
from whichside.tables.keys import Key, key_of
from whichside.tables.mapping import Mappings, united
from whichside.tables.names import names_in
from whichside.tables.spellings import is_missing
from whichside.tables.units import in_milliseconds, is_jspsych, is_psychopy

MARKERS = ("trial_type", "trial_index", "time_elapsed", "expName", "psychopyVersion")
_PARTICIPANT_NAMES = ("participant_id", "subject", "subject_id", "subj", "pid", "id")
_NO_ANSWER = frozenset({"none", "[]", "space", "return", "enter", "undefined"})
_BARE_NAME = re.compile(r"recording_[^/\\]+_\d{4}-\d\d-\d\d_\d\dh\d\d\.\d\d\.\d+")
_LISTED_KEY = re.compile(r"""['"]([^'"]*)['"]""")


def is_log(cells: Cells) -> bool:
    return is_psychopy(cells) or is_jspsych(cells)


def predictions(
    cells: Cells,
    mappings: Mappings,
    participants: Collection[str],
    tasks: Collection[str],
    notes: list[str],
) -> Cells:
    """Return one row for each answer, with those of our columns that can be told for sure.

    `cells` are renamed already. `participants` and `tasks` (in lower case) are the study's.
    """
    cells = Cells(cells.source, cells.rows, dict(cells.columns))
    _find_choices(cells, mappings, notes)
    if (name := _task_column(cells.columns, mappings, tasks)) not in (None, "task"):
        cells.columns["task"] = cells.columns.pop(name)
        notes.append(f"The tasks were taken from {name!r}.")
    _find_participants(cells, mappings, participants, notes)
    cells = mappings.recode(cells)
    return _answer_rows(cells, tasks) if "task" in cells.columns else cells


def recordings(cells: Cells, written: Cells) -> Cells:
    """Return the rows of trials and of markers, each with its clip.

    `cells` are renamed already. A session's one recording is named once, or after the participant.
    """
    cells = replace(cells, columns=dict(cells.columns))
    columns = cells.columns
    cameras = [name for name in columns if name.endswith(".clip") and "clip" not in columns]
    if cameras:
        columns["clip"] = _uploaded_names(united(cells, cameras), written)
    for name in cameras:
        del columns[name]
    named = set(filterfalse(_is_blank, columns.get("clip", columns.get("participant", ()))))
    if is_session := "start_ms" in columns and len(named) == 1:
        columns["clip"] = list(named) * len(cells.rows)
    if "clip" not in columns:
        return cells
    starts = [start for name in cameras if (start := f"{name[:-5]}.started") in columns]
    if starts and "start_ms" in columns and not {"offset_ms", "marker_ms"} & columns.keys():
        began = replace(cells, columns={starts[0]: united(cells, starts)})
        columns["offset_ms"] = _camera_offsets(columns, in_milliseconds(began, starts[0]))
    if is_session:
        return _timed_rows(cells)
    return cells.only([at for at, clip in enumerate(columns["clip"]) if not _is_blank(clip)])


def _timed_rows(cells: Cells) -> Cells:
    """Keep trials and markers. Where the log names tasks, a row without one is no trial."""
    blank = [""] * len(cells.rows)
    starts, markers = cells.columns["start_ms"], cells.columns.get("marker_ms", blank)
    tasks, known = cells.columns.get("task", starts), cells.columns.get("known_side", blank)
    starts = [
        start if not _is_blank(start) and (task or not _is_blank(side)) else ""
        for start, task, side in zip(starts, tasks, known, strict=True)
    ]
    kept = [at for at, start in enumerate(starts) if start or not _is_blank(markers[at])]
    own = {"start_ms": starts}
    if "task" in cells.columns:
        own["task"] = [task if start else "" for task, start in zip(tasks, starts, strict=True)]
    return replace(cells, columns=cells.columns | own).only(kept)


def _camera_offsets(columns: dict[str, list[str]], began_ms: list[str]) -> list[str]:
    """PsychoPy logs a cue and its camera on one clock, so the camera's start is the offset."""
    first = dict(reversed([(c, ms) for c, ms in zip(columns["clip"], began_ms, strict=True) if ms]))
    return [f"{-float(first[clip]):.2f}" if clip in first else "" for clip in columns["clip"]]


def _uploaded_names(clips: list[str], written: Cells) -> list[str]:
    """Pavlovia logs a bare name, and stores the clip with the session's own name before it."""
    session = [written.columns.get(name, ()) for name in ("participant", "expName", "date")]
    if not all(session):
        return clips
    return [
        "_".join([who or "PARTICIPANT", *rest, clip]) if _BARE_NAME.fullmatch(clip) else clip
        for clip, who, *rest in zip(clips, *session, strict=True)
    ]


def _find_choices(cells: Cells, mappings: Mappings, notes: list[str]) -> None:
    columns = cells.columns
    if "choice" in columns:
        columns["choice"] = _keys(columns["choice"])
    elif "on_target" not in columns and (names := _answer_columns(cells, mappings)):
        keys = {name: _keys(columns.pop(name)) for name in names}
        columns["choice"] = united(Cells(cells.source, cells.rows, keys), names)
        notes.append(f"The choices were taken from {' and '.join(map(repr, names))}.")


def _find_participants(
    cells: Cells, mappings: Mappings, participants: Collection[str], notes: list[str]
) -> None:
    columns = cells.columns
    if not any(columns.get("participant", ())):
        found = list(filter(None, map(cells.find, _PARTICIPANT_NAMES)))
        if len(found) == 1:
            columns["participant"] = columns.pop(found[0])
            notes.append(f"The participants were taken from {found[0]!r}.")
        elif not found and (owner := _named_in(cells.source, participants, mappings)):
            columns["participant"] = [owner] * len(cells.rows)
            notes.append("The participants were taken from the names of the files.")
    if len(owners := set(columns.get("participant", ())) - {""}) == 1:
        columns["participant"] = [owners.pop()] * len(cells.rows)  # it may be on one row only


def _is_side(text: str) -> bool:
    return spelled(text, SIDES) is not None


def _is_blank(text: str) -> bool:
    return is_missing(text) or text.casefold() in _NO_ANSWER


def _keys(texts: list[str]) -> list[str]:
    """Unwrap PsychoPy's lists. A key that only moves on is no answer; several keys stay listed."""

    def key(text: str) -> str:
        pressed = set(_LISTED_KEY.findall(text) if text.startswith("[") else []) or {text}
        answers = {k for k in pressed if not _is_blank(k)}
        return text if len(answers) > 1 else "".join(answers)

    return list(map({text: key(text) for text in set(texts)}.__getitem__, texts))


def _answer_columns(cells: Cells, mappings: Mappings) -> list[str]:
    """Of the columns of key presses, return those that hold sides, or else the only one."""
    names = [name for name in cells.columns if name == "response" or name.endswith(".keys")]

    def holds_sides(name: str) -> bool:
        texts = mappings.recoded("choice", _keys(cells.columns[name]))
        return any(map(_is_side, set(texts)))

    return list(filter(holds_sides, names)) or (names if len(names) == 1 else [])


def _task_column(
    columns: dict[str, list[str]], mappings: Mappings, tasks: Collection[str]
) -> str | None:
    """Return `task`, unless it holds none of the study's tasks and just one other column does."""

    def holds_tasks(name: str) -> bool:
        texts = mappings.recoded("task", columns.get(name, []))
        return any(text.casefold() in tasks and not text.isdigit() for text in set(texts))

    if not holds_tasks("task") and len(found := list(filter(holds_tasks, columns))) == 1:
        return found[0]
    return "task" if "task" in columns else None


def _named_in(source: str, participants: Collection[str], mappings: Mappings) -> str | None:
    """Return the one participant whom a file's name spells out. A number must stand first."""
    stem = PurePath(source).stem
    found = {
        name
        for name in names_in(stem)
        if (not name.isdigit() or re.match(rf"{name}(?!\d)", stem))
        and mappings.recoded("participant", [name])[0] in participants
    }
    return found.pop() if len(found) == 1 else None


def _answer_rows(cells: Cells, tasks: Collection[str]) -> Cells:
    """Keep the rows of the study's tasks that hold an answer, or one row where none does.

    A side under an unknown task is kept as well, so that the join can report it.
    """
    blank = [""] * len(cells.rows)
    names = ("participant", "task", "trial", "choice", "on_target")
    answered: dict[Key, list[int]] = {}
    unanswered: dict[Key, int] = {}
    rows = zip(*(cells.columns.get(name, blank) for name in names), strict=True)
    for at, (participant, task, trial, choice, on_target) in enumerate(rows):
        key = key_of(participant, task, trial)
        if key[1] in tasks and is_missing(choice) and is_missing(on_target):
            unanswered[key] = at
        elif key[1] in tasks or (not is_missing(task) and _is_side(choice)):
            answered.setdefault(key, []).append(at)
    done = {key[:2] for key in answered}
    kept = [
        at
        for key, at in unanswered.items()
        if key not in answered and (key[2] or key[:2] not in done)
    ]
    return cells.only(sorted([*kept, *(at for group in answered.values() for at in group)]))
