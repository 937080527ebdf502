"""Turn the windows that a table plans on one recording into windows on its own clock."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from whichside.gaze.codes import Window
from whichside.sync.clock import Clock

BEFORE_RECORDING, NO_OFFSET = "before the recording", "offset unknown"


class Timing(Protocol):
    """A trial's times, as the table gives them."""

    @property
    def start_ms(self) -> float | None: ...
    @property
    def end_ms(self) -> float | None: ...
    @property
    def offset_ms(self) -> float | None: ...
    @property
    def markers_ms(self) -> Sequence[float]: ...
    @property
    def trial_end_ms(self) -> float | None: ...


class Unplaced(NamedTuple):
    """Why a trial has no window. The cause is a short fixed phrase, for counting."""

    cause: str
    reason: str


class Recording(NamedTuple):
    """The positions of one recording's trials among all, and when its markers were logged."""

    trials: list[int]
    markers_ms: tuple[float, ...]


def recordings(
    trials: Sequence[Timing], clips: Sequence[str], *, names_marker: bool
) -> Iterator[Recording]:
    """Group trials by clip. A lab that names a marker and logs none counts its times from it."""
    groups = defaultdict(list)
    for at, clip in enumerate(clips):
        if clip:
            groups[clip].append(at)
    is_logged = any(trial.markers_ms for trial in trials)
    for group in groups.values():
        if is_logged:
            logged_ms = {ms for at in group for ms in trials[at].markers_ms}
            yield Recording(group, tuple(sorted(logged_ms)))
        else:
            yield Recording(group, (0.0,) if names_marker else ())


def place_windows(
    trials: Sequence[Timing], clock: Clock | None, length_ms: float
) -> list[Window | Unplaced]:
    """Convert each window, and end one that states no end where its trial does, at the latest.

    `length_ms` is how long such a window would be. A lone offset holds for the whole recording.
    """
    if clock and clock.cause:
        return [Unplaced(clock.cause, clock.reason)] * len(trials)
    offsets_ms = {trial.offset_ms for trial in trials} - {None}
    if len(offsets_ms) > 1 and any(trial.offset_ms is None for trial in trials):
        reason = "some trials of this recording have no offset_ms, and the others' differ"
        return [Unplaced(NO_OFFSET, reason)] * len(trials)
    shared_ms = offsets_ms.pop() if len(offsets_ms) == 1 else None
    placed = [_converted(trial, clock, shared_ms) for trial in trials]
    starts_ms = [*sorted(start for start, _, _ in placed if start is not None), math.inf]
    windows: list[Window | Unplaced] = []
    for start_ms, end_ms, over_ms in placed:
        if start_ms is not None and end_ms is None:
            over_ms = min(over_ms or math.inf, starts_ms[bisect_right(starts_ms, start_ms)])
            end_ms = over_ms if over_ms < start_ms + length_ms else None
        if (start_ms or 0) < 0:
            reason = f"the trial began {-(start_ms or 0) / 1000:.2f} s before the recording did"
            windows.append(Unplaced(BEFORE_RECORDING, reason))
        else:
            windows.append(Window(start_ms, end_ms))
    return windows


def _converted(
    trial: Timing, clock: Clock | None, shared_ms: float | None
) -> tuple[float | None, ...]:
    offset_ms = shared_ms if trial.offset_ms is None else trial.offset_ms
    if clock is None and offset_ms is None:
        return trial.start_ms, trial.end_ms, trial.trial_end_ms
    start_ms = trial.start_ms or 0.0
    shift_ms = (offset_ms or 0) + (round(clock.recording_ms(start_ms) - start_ms) if clock else 0)
    times_ms = (start_ms, trial.end_ms, trial.trial_end_ms)
    return tuple(None if ms is None else round(ms + shift_ms, 3) for ms in times_ms)
