"""From a file to its codes in one call, with each window judged alone."""

from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path

from whichside.gaze.codes import Code, Settings, Window
from whichside.gaze.tracking import track_windows
from whichside.looks.judging import Trial, judge_alone

DEFAULTS = Settings()
WHOLE_CLIP = Window()


def code_clip(path: Path | str, window: Window = WHOLE_CLIP, settings: Settings = DEFAULTS) -> Code:
    """Code the first sideways look in a clip, or in one window of a recording."""
    return code_windows(path, [window], settings)[0]


def code_windows(
    path: Path | str, windows: Sequence[Window], settings: Settings = DEFAULTS
) -> list[Code]:
    """Return a code for each window, which may overlap and come in any order.

    A bad file or window gives a code with its reason. Only missing face models raise an error.
    """
    trials = read_trials(path, windows, settings)
    return [Code(*astuple(judge_alone(trial, settings.criteria()).looks[0])) for trial in trials]


def read_trials(path: Path | str, windows: Sequence[Window], settings: Settings) -> list[Trial]:
    """Track windows just as far as these settings need."""
    stretches = [Window(window.start_ms, window.span_ms(settings)[1]) for window in windows]
    tracks = track_windows(path, stretches, settings.face)
    return [
        Trial(track, window.question(settings), window.start_ms is not None)
        for track, window in zip(tracks, windows, strict=True)
    ]
