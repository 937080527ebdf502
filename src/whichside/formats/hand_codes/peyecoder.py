"""Read Peyecoder's long and wide exports, and its own files (.vcx)."""

import plistlib
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple
from xml.parsers.expat import ExpatError

import pandas as pd

from whichside.errors import InputError
from whichside.formats.hand_codes.collector import DROPPED, Collector, Source, TrialWindow
from whichside.formats.hand_codes.labels import IGNORE, MAX_FPS
from whichside.formats.hand_codes.spans import Span
from whichside.formats.trial import Trial
from whichside.gaze.codes import MAX_WINDOW_MS
from whichside.tables.keys import trial_key
from whichside.tables.spellings import name_key, whole_number
from whichside.tables.values import place, to_levels, to_numbers

LONG = ("Sub Num", "Trial Number", "Time Centered", "Response")
WIDE = ("Sub Num", "Tr Num", "Target Side")
COLUMNS = (*LONG, *WIDE, "Inversion", "Condition")
FRAME_HEADING = re.compile(r"[Ff][\s_.]*([-−]?\d+(?:\.\d+)?)")
# Coders key the picture's left. An export either turns the trial order to match, or turns them.
INVERSIONS = {"Trial Order": "picture", "Response": "screen"}
TARGETS = {"L": ("left", "right"), "R": ("right", "left")}  # the target's side, and the other
ELSEWHERE = {"0.5": "centre", "0,5": "centre", ".": "away", "-": "away"}
OWN_FOLDER = "peyecoder/"  # opens the clip of a trial that is known from Peyecoder's files alone
ALIGNMENT = "Peyecoder's trials were taken to have their critical onset at the window's start."


class _Trial(NamedTuple):
    participant: str
    number: str
    condition: str
    target: str  # L or R, on the screen


def read_long(table: pd.DataFrame, into: Collector) -> None:
    """One row a frame, timed from the critical onset."""
    meanings = into.conventions.meanings(set(table["Response"]) - {""}, table.attrs["source"])
    times_ms, viewpoints = to_numbers(table, "Time Centered").tolist(), _viewpoints(table)
    responses = table["Response"].tolist()
    for rows in table.groupby(["Sub Num", "Trial Number"], sort=False).indices.values():
        frames = [(times_ms[row], meanings.get(responses[row], "unseen")) for row in rows]
        at = Source(place(table, table.index[rows[0]]), viewpoint=viewpoints[rows[0]])
        _add_exported(table.iloc[rows[0]], frames, at, into)


def read_wide(table: pd.DataFrame, into: Collector) -> None:
    """One row a trial and one column a frame, which says whether gaze was on the target."""
    headings = filter(None, map(FRAME_HEADING.fullmatch, table.columns))
    times_ms = {found[0]: float(found[1].replace("−", "-")) for found in headings}
    if not times_ms or any(later <= earlier for earlier, later in pairwise(times_ms.values())):
        raise InputError(
            f"{table.attrs['source']} needs a column for each frame, in order of time and headed "
            "as Peyecoder heads them: F-33, F0, F33. Have its headings lost their minus signs?"
        )
    for (number, row), viewpoint in zip(table.iterrows(), _viewpoints(table), strict=True):
        at = Source(place(table, number), viewpoint=viewpoint)
        if not (sides := TARGETS.get(row["Target Side"][:1].upper())):
            into.omit("a wide export gives no side for a trial without a target", at.place)
            continue
        meanings = ELSEWHERE | {"1": sides[0], "0": sides[1]}
        cells = {ms: whole_number(row[name]) for name, ms in times_ms.items() if row[name]}
        if unknown := set(cells.values()) - meanings.keys():
            into.refuse(f"{at.place}: {min(unknown)[:60]!r} is not one of 1, 0, 0.5, . and -")
            continue
        _add_exported(row, [(ms, meanings[cell]) for ms, cell in cells.items()], at, into)


def read_vcx(path: Path, into: Collector) -> None:
    try:
        subject = plistlib.loads(path.read_bytes(), fmt=plistlib.FMT_XML)["Subject"]
        fps = _frame_rate(float(subject.get("Framerate") or 0), path.name, into)
        events = list(subject.get("Responses", {}).values())
        meanings = into.conventions.meanings((str(event["Type"]) for event in events), path.name)
        trials = _event_spans(events, meanings, fps)
        order = {str(trial["Trial Number"]): trial for trial in subject.get("Trial Order") or ()}
        onsets_ms = {n: float(trial.get("Critical Onset") or 0) for n, trial in order.items()}
        dropped = _dropped(subject, order)
    except InputError:
        raise
    except (ExpatError, ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        raise InputError(f"{path.name} cannot be read as a Peyecoder file.") from None
    for number in sorted(dropped & trials.keys()):
        into.omit(DROPPED, f"{path.name}, trial {number}")
        del trials[number]
    at = Source(path.name, str(subject.get("Coder", "")).strip(), viewpoint="picture")
    participant = str(subject.get("Number", "")).strip()
    rows = into.recording([path.stem], participant)
    is_filmed = rows and rows[0].clip != _own_clip(rows[0].participant, rows[0].trial)
    # iCoder's timecodes are burnt into the picture, and need not start with the recording.
    if is_filmed and not any("Timecode" in event for event in events):
        into.add_recording(rows, [span for spans in trials.values() for span in spans], at)
        return
    for number, spans in trials.items():
        planned, zero_ms = order.get(number, {}), spans[0].start_ms + onsets_ms.get(number, 0)
        spans = [Span(start - zero_ms, end - zero_ms, label) for start, end, label in spans]
        facts = (str(planned.get(name, "")) for name in ("Condition", "Target Side"))
        _add_trial(_Trial(participant, number, *facts), spans, at, into)


def _frame_rate(stated: float, source: str, into: Collector) -> float:
    """Peyecoder takes OpenCV's word for the rate, which is 1000 for a browser's recording."""
    if fps := into.conventions.fps:
        if stated and round(stated) != round(fps):
            into.remark(f"Frames were timed at {fps:g} a second, not the {stated:.4g} stated.")
        return fps
    if not 1 <= stated <= MAX_FPS:
        claim = f"claims {stated:.4g} frames a second" if stated else "states no frame rate"
        raise InputError(f"{source} {claim}. Give its video's true rate with --fps.")
    return stated


def _dropped(subject: Mapping[str, Any], order: Mapping[str, Any]) -> set[str]:
    """Return the trials that Peyecoder's exports leave out. Only the first prescreener counts."""
    verdicts = subject.get("Pre-Screen Information", {}).get("Pre-Screen Array 0", {}).values()
    unused = {n for n, trial in order.items() if str(trial.get("Used")).casefold() == "no"}
    return unused | {str(verdict["Trial"]) for verdict in verdicts if verdict["Eliminate"]}


def _event_spans(
    events: Sequence[Mapping[str, Any]], meanings: Mapping[str, str], fps: float
) -> dict[str, list[Span]]:
    """A response holds until its trial's next event. The last one only ends the trial."""
    changes: dict[str, list[tuple[float, bool, str]]] = defaultdict(list)
    for event in events:
        if clock := event.get("Timecode"):
            seconds = (int(clock["Hour"]) * 60 + int(clock["Minute"])) * 60 + int(clock["Second"])
            frame = seconds * round(fps) + int(clock["Frame"])
        else:
            frame = int(event["Frame"])
        ended, label = event["Trial Status"] not in ("on", True), meanings[str(event["Type"])]
        earlier = changes[str(event["Trial"])]
        if ended or label != IGNORE or not earlier:
            earlier.append((1000 * frame / fps, ended, label))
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


def _add_exported(
    row: "pd.Series[str]", frames: list[tuple[float, str]], at: Source, into: Collector
) -> None:
    times_ms = sorted(time_ms for time_ms, _ in frames)
    steps_ms = [later - earlier for earlier, later in pairwise(times_ms)]
    if not all(step_ms > 0 for step_ms in steps_ms):
        raise InputError(f"{at.place}: this trial's times are repeated or missing.")
    step_ms = min(steps_ms, default=1000 / 30)
    if 1000 / step_ms > MAX_FPS:  # the trial's first frame, and the critical onset, are right
        scale = 1000 / _frame_rate(1000 / step_ms, at.place, into) / step_ms
        frames = [(times_ms[0] + (ms - times_ms[0]) * scale, label) for ms, label in frames]
        step_ms *= scale
    target = row.get("Target Side", "")[:1].upper()
    if into.viewpoint(at) == "picture":
        target = {"L": "R", "R": "L"}.get(target, "")
    number = row["Trial Number" if "Trial Number" in row else "Tr Num"]
    spans = [Span(time_ms, time_ms + step_ms, label) for time_ms, label in frames]
    trial = _Trial(whole_number(row["Sub Num"]), number, row.get("Condition", ""), target)
    _add_trial(trial, spans, at, into)


def _add_trial(trial: _Trial, spans: list[Span], at: Source, into: Collector) -> None:
    if row := _find_trial(into.by_participant.get(trial.participant, []), trial):
        into.remark(ALIGNMENT)
        into.add_trial(row, spans, at)
        return
    into.omit(
        "no one trial of the study has that participant and trial number, or condition as task",
        f"{at.place} (subject {trial.participant}, trial {trial.number})",
    )
    end_ms = min(max((span.end_ms for span in spans), default=0), MAX_WINDOW_MS)
    if trial.participant and end_ms >= 200:
        clip = _own_clip(trial.participant, trial.number)
        side = TARGETS.get(trial.target[:1].upper(), [None])[0]
        who = trial.participant, trial.condition or "task", trial.number
        into.unplanned[clip] = Trial(
            clip, 0, round(end_ms), *who, side, mirrored=False, analyse=bool(side), place=at.place
        )


def _own_clip(participant: str, number: str) -> str:
    return f"{OWN_FOLDER}{participant}/{trial_key(number)}"


def _find_trial(rows: Sequence[TrialWindow], trial: _Trial) -> TrialWindow | None:
    """Peyecoder numbers a whole session, so numbers that restart with each task cannot match."""
    task, number = name_key(trial.condition), trial_key(trial.number)
    of_task = [row for row in rows if task and name_key(row.task) == task]
    if all(row.trial for row in rows) and len({trial_key(row.trial) for row in rows}) == len(rows):
        of_task = [row for row in of_task or rows if trial_key(row.trial) == number]
    return of_task[0] if len(of_task) == 1 else None
