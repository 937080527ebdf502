"""The times in a trials table: their units, their markers, and slips that no lab could mean."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median
from typing import TYPE_CHECKING

from whichside.errors import InputError
from whichside.gaze.codes import Settings, Window
from whichside.tables.cells import Cells
from whichside.tables.mapping import TIME_FIELDS
from whichside.tables.spellings import is_missing, name_key
from whichside.tables.units import in_milliseconds, stated_unit
from whichside.wording import shortlist

if TYPE_CHECKING:
    from whichside.formats.trial_tables import Trial

IN_SECONDS = {f"{name[:-2]}s": name for name in TIME_FIELDS}
MIN_WINDOW_MS = 50.0  # no saccade fits in less, and a window in seconds is always shorter
MIN_INTERVAL_MS = 200.0  # between trials: less than it takes to move the eyes
FRAME_MS = 30.0
MAX_START_MS = 86_400_000.0
_SECONDS = "if these are seconds, head the column start_s or give --column YOURS=start_s"


def in_ms(cells: Cells) -> Cells:
    """Convert the columns that are headed in seconds, such as `start_s` or "End (s)"."""
    columns = dict(cells.columns)
    for name in cells.columns:
        quantity, unit = stated_unit(name)
        ours = next((f for f in TIME_FIELDS if name_key(f) == name_key(f"{quantity}ms")), None)
        if ours and unit == "s":
            if ours in columns:
                raise InputError(f"{cells.source} has both {ours} and {name}. Keep one of them.")
            columns[ours] = in_milliseconds(cells, name)
            del columns[name]
    return Cells(cells.source, cells.rows, columns)


def without_marker_rows(cells: Cells) -> Cells:
    """Hand a marker that has a row of its own to the nearest of its recording's trials."""
    starts, markers = cells.columns.get("start_ms"), cells.columns.get("marker_ms")
    if not (starts and markers):
        return cells
    clips, markers, lone = cells.columns["clip"], list(markers), set()
    trials, taken = defaultdict(list), set()
    for at, clip in enumerate(clips):
        if is_missing(starts[at]) and not is_missing(markers[at]):
            lone.add(at)
        else:
            trials[clip].append(at)
            is_repeat = (clip, markers[at]) in taken
            taken.add((clip, markers[at]))
            markers[at] = "" if is_repeat else markers[at]
    lone = {at for at in lone if trials[clips[at]]}
    for at in sorted(lone):
        if free := [row for row in trials[clips[at]] if is_missing(markers[row])]:
            markers[min(free, key=lambda row: abs(row - at))] = markers[at]
    kept = [at for at in range(len(clips)) if at not in lone]
    return Cells(cells.source, cells.rows, cells.columns | {"marker_ms": markers}).only(kept)


def faults(trials: "Sequence[Trial]", notes: list[str]) -> Iterator[str]:
    """Yield what is wrong with the windows, and note those that run into the next trial's."""
    by_clip, overlaps = defaultdict(list), []
    for trial in trials:
        if trial.start_ms is not None or trial.end_ms is not None:
            by_clip[trial.clip].append(trial)
    by_clip.pop("", None)
    for clip, own in by_clip.items():
        is_shifted = any(t.offset_ms is not None or t.marker_ms is not None for t in own)
        yield from (f"{t.place}: {fault}" for t in own if (fault := _fault(t, is_shifted)))
        if len(own) == 1:
            continue
        windows = sorted({(t.start_ms or 0) + (t.offset_ms or 0): t for t in own}.items())
        gaps_ms = [later - start_ms for (start_ms, _), (later, _) in pairwise(windows)]
        if gaps_ms and median(gaps_ms) < MIN_INTERVAL_MS and len({t.offset_ms for t in own}) == 1:
            apart = f"the trials of {clip} start only {median(gaps_ms):.3g} ms apart"
            yield f"{own[0].place}: {apart}; {_SECONDS}"
        overlaps += [
            t.place
            for (_, t), gap_ms in zip(windows, gaps_ms, strict=False)
            if t.end_ms is not None and t.end_ms - (t.start_ms or 0) > gap_ms + FRAME_MS
        ]
    starts_ms = {t.start_ms for own in by_clip.values() for t in own if t.start_ms}
    if starts_ms and max(map(abs, starts_ms)) < FRAME_MS and any(ms % 1 for ms in starts_ms):
        yield f"every start_ms is in a video's first frame, as is {max(starts_ms):g}; {_SECONDS}"
    if overlaps:
        notes.append(
            f"A look may count for two trials, as these windows end after the next one starts: "
            f"{shortlist(overlaps, 3)}."
        )


def _fault(trial: "Trial", is_shifted: bool) -> str:
    """On the log's own clock, a window may lie anywhere."""
    start_ms = trial.start_ms or 0.0
    length_ms = None if trial.end_ms is None else trial.end_ms - start_ms
    window = Window(0, length_ms) if is_shifted else Window(trial.start_ms, trial.end_ms)
    if fault := window.fault(Settings()):
        return fault
    if length_ms is not None and length_ms < MIN_WINDOW_MS:
        return f"the window lasts {length_ms:g} ms; for seconds, head the columns start_s and end_s"
    if start_ms > MAX_START_MS and not is_shifted:
        return f"the window starts {start_ms / 3.6e6:,.0f} hours into the recording"
    return ""
