"""Windows that no lab could mean, such as seconds read as milliseconds."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median

from whichside.formats.clip_names import name_parts
from whichside.formats.trial import Trial
from whichside.gaze.codes import Settings, Window
from whichside.wording import shortlist

MIN_WINDOW_MS = 50.0  # no saccade fits in less, and a window in seconds is always shorter
MIN_INTERVAL_MS = 200.0  # between trials: less than it takes to move the eyes
FRAME_MS = 30.0
MAX_START_MS = 86_400_000.0
_SECONDS = "if these are seconds, head the column start_s or give --column YOURS=start_s"


def faults(trials: Sequence[Trial], notes: list[str]) -> Iterator[str]:
    """Yield what is wrong with the windows, and note those that run into the next trial's."""
    by_clip, overlaps = defaultdict(list), []
    timed = {t.clip for t in trials if t.start_ms is not None or t.end_ms is not None}
    planned = (t for t in trials if timed and t.task and t.markers_ms)
    lost = (t for t in planned if t.clip not in timed)
    yield from (f"{t.place}: start_ms is empty" for t in lost)
    for trial in trials:
        if trial.clip in timed:
            by_clip[trial.clip].append(trial)
    by_clip.pop("", None)
    for clip, own in by_clip.items():
        is_shifted = any(t.offset_ms is not None or t.markers_ms for t in own)
        yield from (f"{t.place}: {fault}" for t in own if (fault := _fault(t, is_shifted)))
        if len(own) == 1:
            continue
        if is_shifted and any(t.start_ms for t in own):
            yield from (f"{t.place}: start_ms is empty" for t in own if t.start_ms is None)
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
    marked = {name_parts(t.clip) for t in trials if t.markers_ms or t.offset_ms is not None}
    if marked and (unmarked := sorted(clip for clip in by_clip if name_parts(clip) not in marked)):
        notes.append(f"With no offset or marker, {shortlist(unmarked, 3)} kept the log's clock.")
    if overlaps:
        notes.append(
            f"A look may count for two trials, as these windows end after the next one starts: "
            f"{shortlist(overlaps, 3)}."
        )


def _fault(trial: Trial, is_shifted: bool) -> str:
    """On the log's own clock, a window may lie anywhere."""
    start_ms = trial.start_ms or 0.0
    length_ms = None if trial.end_ms is None else trial.end_ms - start_ms
    window = Window(0, length_ms) if is_shifted else Window(trial.start_ms, trial.end_ms)
    if fault := window.fault(Settings()):
        return fault
    if length_ms is not None and length_ms < MIN_WINDOW_MS:
        return f"the window lasts {length_ms:g} ms; give milliseconds, not seconds, or write end_s"
    if start_ms > MAX_START_MS and not is_shifted:
        return f"the window starts {start_ms / 3.6e6:,.0f} hours into the recording"
    return ""
