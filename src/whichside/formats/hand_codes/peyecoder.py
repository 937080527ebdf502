"""Read Peyecoder's long and wide exports, and its own files (.vcx)."""

import plistlib
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any
from xml.parsers.expat import ExpatError

import pandas as pd

from whichside.errors import InputError
from whichside.formats.hand_codes.collector import Collector, Source, TrialWindow
from whichside.formats.hand_codes.timeline import Span
from whichside.tables.spellings import name_key
from whichside.tables.values import place, to_levels, to_numbers

LONG = ("Sub Num", "Trial Number", "Time Centered", "Response")
WIDE = ("Sub Num", "Tr Num", "Target Side")
COLUMNS = (*LONG, *WIDE, "Inversion", "Condition")
# Coders key the picture's left. An export either turns the trial order to match, or turns them.
INVERSIONS = {"Trial Order": "picture", "Response": "screen"}
TARGETS = {"L": ("left", "right"), "R": ("right", "left")}  # the target's side, and the other
ELSEWHERE = {"0.5": "centre", "0,5": "centre", ".": "away", "-": "away"}
ALIGNMENT = "Peyecoder's trials were taken to have their critical onset at the window's start."


def read_long(table: pd.DataFrame, into: Collector) -> None:
    """One row a frame, timed from the critical onset."""
    meanings = into.conventions.meanings(set(table["Response"]) - {""}, table.attrs["source"])
    times_ms, viewpoints = to_numbers(table, "Time Centered").tolist(), _viewpoints(table)
    responses = table["Response"].tolist()
    for rows in table.groupby(["Sub Num", "Trial Number"], sort=False).indices.values():
        frames = [(times_ms[row], meanings.get(responses[row], "away")) for row in rows]
        at = Source(place(table, table.index[rows[0]]), viewpoint=viewpoints[rows[0]])
        first = table.iloc[rows[0]]
        trial = (first["Sub Num"], first["Trial Number"], first.get("Condition", ""))
        _add_trial(*trial, _spans(frames, at), at, into)


def read_wide(table: pd.DataFrame, into: Collector) -> None:
    """One row a trial and one column a frame, which says whether gaze was on the target."""
    frame_columns = [name for name in table.columns if re.fullmatch(r"[Ff]-?\d+", name)]
    for (number, row), viewpoint in zip(table.iterrows(), _viewpoints(table), strict=True):
        at = Source(place(table, number), viewpoint=viewpoint)
        if not (sides := TARGETS.get(row["Target Side"][:1].upper())):
            into.omit("a wide export gives no side for a trial without a target", at.place)
            continue
        meanings = ELSEWHERE | {"1": sides[0], "1.0": sides[0], "0": sides[1], "0.0": sides[1]}
        cells = {name: cell for name, cell in row[frame_columns].to_dict().items() if cell}
        if unknown := set(cells.values()) - meanings.keys():
            into.refuse(f"{at.place}: {min(unknown)[:60]!r} is not one of 1, 0, 0.5, . and -")
            continue
        spans = _spans([(float(str(name)[1:]), meanings[cell]) for name, cell in cells.items()], at)
        _add_trial(row["Sub Num"], row["Tr Num"], row.get("Condition", ""), spans, at, into)


def read_vcx(path: Path, into: Collector) -> None:
    try:
        subject = plistlib.loads(path.read_bytes(), fmt=plistlib.FMT_XML)["Subject"]
        fps = float(subject.get("Framerate") or into.conventions.fps or 0)
        if not fps > 0:
            raise InputError(f"{path.name} does not state its video's frame rate. Give --fps.")
        events = list(subject.get("Responses", {}).values())
        trials = _event_spans(events, fps)
        order = {
            str(trial["Trial Number"]): (
                str(trial.get("Condition", "")),
                float(trial.get("Critical Onset") or 0),
            )
            for trial in subject.get("Trial Order") or ()
        }
    except InputError:
        raise
    except (ExpatError, ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        raise InputError(f"{path.name} cannot be read as a Peyecoder file.") from None
    at = Source(path.name, str(subject.get("Coder", "")).strip(), viewpoint="picture")
    participant = str(subject.get("Number", "")).strip()
    meanings = into.conventions.meanings((s.label for t in trials.values() for s in t), path.name)
    trials = {n: [s._replace(label=meanings[s.label]) for s in t] for n, t in trials.items()}
    rows = into.recording([path.stem], participant)
    # iCoder's timecodes are burnt into the picture, and need not start with the recording.
    if rows and not any("Timecode" in event for event in events):
        into.add_recording(rows, [span for spans in trials.values() for span in spans], at)
        return
    for number, spans in trials.items():
        condition, critical_ms = order.get(number, ("", 0.0))
        zero_ms = spans[0].start_ms + critical_ms
        spans = [Span(start - zero_ms, end - zero_ms, label) for start, end, label in spans]
        _add_trial(participant, number, condition, spans, at, into)


def _event_spans(events: Sequence[Mapping[str, Any]], fps: float) -> dict[str, list[Span]]:
    """A response holds until its trial's next event. The last one only ends the trial."""
    changes = defaultdict(list)
    for event in events:
        if clock := event.get("Timecode"):
            seconds = (int(clock["Hour"]) * 60 + int(clock["Minute"])) * 60 + int(clock["Second"])
            frame = seconds * round(fps) + int(clock["Frame"])
        else:
            frame = int(event["Frame"])
        ended = event["Trial Status"] not in ("on", True)
        changes[str(event["Trial"])].append((1000 * frame / fps, ended, str(event["Type"])))
    trials = {
        trial: [
            Span(start_ms, end_ms, label)
            for (start_ms, ended, label), (end_ms, *_) in pairwise(sorted(timed))
            if not ended and end_ms > start_ms
        ]
        for trial, timed in changes.items()
    }
    return {trial: spans for trial, spans in trials.items() if spans}


def _viewpoints(table: pd.DataFrame) -> list[str | None]:
    """Early versions and iCoder do not record the inversion."""
    if "Inversion" not in table:
        return [None] * len(table)
    return to_levels(table, "Inversion", INVERSIONS).tolist()


def _spans(frames: Sequence[tuple[float, str]], at: Source) -> list[Span]:
    times_ms = sorted(time_ms for time_ms, _ in frames)
    steps_ms = [later - earlier for earlier, later in pairwise(times_ms)]
    if not all(step_ms > 0 for step_ms in steps_ms):
        raise InputError(f"{at.place}: this trial's times are repeated or missing.")
    step_ms = min(steps_ms, default=1)
    return [Span(time_ms, time_ms + step_ms, label) for time_ms, label in frames]


def _add_trial(
    participant: str, number: str, condition: str, spans: list[Span], at: Source, into: Collector
) -> None:
    if row := _find_trial(into.by_participant.get(participant, []), number, condition):
        into.remark(ALIGNMENT)
        into.add_trial(row, spans, at)
    else:
        into.omit(
            "no one trial of the study has that participant and trial number, or condition as task",
            f"{at.place} (subject {participant}, trial {number})",
        )


def _find_trial(rows: Sequence[TrialWindow], number: str, condition: str) -> TrialWindow | None:
    """Peyecoder numbers a whole session, so numbers that restart with each task cannot match."""
    of_task = [row for row in rows if condition and name_key(row.task) == name_key(condition)]
    numbers = [row.trial.lstrip("0") for row in rows]
    if all(row.trial for row in rows) and len(set(numbers)) == len(rows):
        of_task = [row for row in of_task or rows if row.trial.lstrip("0") == number.lstrip("0")]
    return of_task[0] if len(of_task) == 1 else None
