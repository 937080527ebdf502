"""A clip's track and a few pictures of its eyes, to show why it was coded as it was."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from whichside.errors import InputError
from whichside.gaze.band import Band, BandTracker
from whichside.gaze.coder import read_trials
from whichside.gaze.codes import Settings, Subject, Window
from whichside.gaze.picture import Image, Region
from whichside.gaze.video import Video
from whichside.looks.first_look import FirstLook
from whichside.looks.judging import Judgement, Trial, judge_alone
from whichside.looks.places import Layout
from whichside.looks.timeline import Timeline

N_STILLS = 6
STILL_ZOOM, STILL_SIZE_PX = 3, (348, 120)
BEFORE_MS, AFTER_MS = 50.0, 160.0  # stills on either side of the onset


class Still(NamedTuple):
    time_ms: float
    rgb: Image | None
    """The eyes, held level and steady; None where no face was found."""


@dataclass(frozen=True)
class Trace:
    """One trial as it was judged."""

    name: str
    trial: Trial
    code: FirstLook
    timeline: Timeline
    layout: Layout
    stills: list[Still]

    @classmethod
    def of(
        cls,
        name: str,
        video: Path | None,
        trial: Trial,
        judgement: Judgement,
        index: int,
        face: Subject,
    ) -> "Trace":
        """Take one trial of a judgement. If its video has gone, it has no stills."""
        code = judgement.looks[index]
        if code.cause == "too long":
            raise InputError(f"{name} is longer than one trial; give --start-ms or --length-ms.")
        if code.status == "unusable":
            raise InputError(f"{name}: {code.reason}.")
        stills = _stills(video, trial, code.onset_ms, face) if video else []
        timeline, layout = judgement.timelines[index], judgement.layouts[index]
        return cls(name, trial, code, timeline, layout, stills)


def trace_clip(path: Path, window: Window, settings: Settings) -> Trace:
    """Track one window and judge it alone, as `code_clip` does."""
    (trial,) = read_trials(path, [window], settings)
    return Trace.of(
        path.name, path, trial, judge_alone(trial, settings.criteria()), 0, settings.face
    )


def _stills(path: Path, trial: Trial, onset_ms: float | None, face: Subject) -> list[Still]:
    _, start_ms, end_ms = trial.question
    due_ms = _still_times(end_ms - start_ms, onset_ms)
    tracker, stills = BandTracker(face), []
    with Video(path) as video:
        for frame in video.frames(start_ms, end_ms):
            time_ms = frame.time_ms - start_ms
            band = tracker.follow(time_ms, frame.picture)
            if time_ms >= min(due_ms, default=math.inf):
                due_ms = [later_ms for later_ms in due_ms if later_ms > time_ms]
                stills.append(Still(time_ms, _still(band) if band else None))
    return stills


def _still_times(length_ms: float, onset_ms: float | None) -> list[float]:
    """Spread the stills evenly, but move the two around a look close to it."""
    times_ms: list[float] = np.linspace(0, 0.95 * length_ms, N_STILLS).tolist()
    if onset_ms is not None:
        before = min(sum(time_ms < onset_ms for time_ms in times_ms[1:]), N_STILLS - 2)
        times_ms[before] = onset_ms - BEFORE_MS
        times_ms[before + 1] = max(min(onset_ms + AFTER_MS, length_ms - BEFORE_MS), onset_ms)
    return times_ms


def _still(band: Band) -> Image:
    region = Region(band.region.centre, band.region.step / STILL_ZOOM)
    return band.picture.colour(region, *STILL_SIZE_PX)
