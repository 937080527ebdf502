"""The one place where a planned window becomes a window on a recording's own clock."""

from collections.abc import Sequence
from typing import NamedTuple

from whichside.gaze.codes import Window
from whichside.study.store import Study
from whichside.study.store.trials import Planned


class Unplaced(NamedTuple):
    """Why a trial has no window. The cause is a short fixed phrase, for counting."""

    cause: str
    reason: str


def resolve_windows(
    study: Study, trials: Sequence[Planned], contents: Sequence[str | None]
) -> list[Window | Unplaced]:
    """Return each trial's window. `contents` are their videos', and no video is read here."""
    return [_resolved(trial) for trial in trials]


def _resolved(trial: Planned) -> Window | Unplaced:
    if trial.offset_ms is not None:
        end_ms = None if trial.end_ms is None else trial.end_ms + trial.offset_ms
        return Window((trial.start_ms or 0) + trial.offset_ms, end_ms)
    if trial.marker_ms is not None:
        return Unplaced("no sync marker", "no sync marker has been found in the recording")
    return Window(trial.start_ms, trial.end_ms)
