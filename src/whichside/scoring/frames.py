"""Trials frame by frame, with each place named by the target's side."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from whichside.gaze.codes import Settings
from whichside.looks.looking import aoi
from whichside.looks.timeline import Timeline
from whichside.looks.track import Track
from whichside.scoring.trial_look import TrialLook
from whichside.sides import PLACES, Place, image_side

FRAME_MS = 1000 / 30  # the step of the rows that stand in where there is no video
LONGEST_STEP_MS = 180.0  # between two frames; a longer one is a gap, whose loss must be counted
ROUNDING_MS = 0.1  # lest rounding put a frame just before the span that it opens

_TRIAL_COLUMNS = ("clip", "start_ms", "participant", "task", "trial")


def frames_table(
    rows: Sequence[TrialLook], tracks: Iterable[bytes | str | None], settings: Settings
) -> pd.DataFrame:
    times_ms, gaze_deg, counts = [], [], []
    places: list[Place] = []
    aois: list[str | None] = []
    for row, track in zip(rows, tracks, strict=True):
        frames = np.array(list(_frames(track, row.window.question(settings).length_ms)))
        own = (row.timeline or Timeline()).places_at((frames[:, 0] + ROUNDING_MS).tolist())
        times_ms.append(frames[:, 0])
        gaze_deg.append(frames[:, 1])
        places += own
        aois += map(_aois(row).get, own)
        counts.append(len(own))
    trials = pd.DataFrame({name: [getattr(row, name) for row in rows] for name in _TRIAL_COLUMNS})
    table = trials.astype({"start_ms": float}).take(np.repeat(range(len(rows)), counts))
    table = table.reset_index(drop=True).assign(
        time_ms=np.concatenate(times_ms).round(1),
        gaze_deg=np.concatenate(gaze_deg).round(1),
        place=places,
        aoi=pd.array(aois, dtype="str"),
    )
    table.attrs["source"] = "frames.csv"
    return table


def _frames(track: bytes | str | None, length_ms: float) -> Iterator[tuple[float, float]]:
    """Yield the time and the gaze of each frame in the window, and fill the gaps between them."""
    stored = Track.from_bytes(track).frames if isinstance(track, bytes) else []
    seen = [frame[:2] for frame in stored if 0 <= frame.time_ms < length_ms]
    edges = [(-FRAME_MS, math.nan), *seen, (length_ms, math.nan)]
    for (time_ms, gaze_deg), (next_ms, _) in pairwise(edges):
        if time_ms >= 0:
            yield time_ms, gaze_deg
        if next_ms - time_ms > LONGEST_STEP_MS or not seen:
            steps = range(1, max(round((next_ms - time_ms) / FRAME_MS), 2))
            yield from ((time_ms + step * FRAME_MS, math.nan) for step in steps)


def _aois(row: TrialLook) -> dict[Place, str | None]:
    side, mirrored = row.target_side if row.analyse else None, row.mirrored
    target = image_side(side, mirrored) if side and mirrored is not None else None
    return {place: "missing" if row.no_timeline else aoi(place, target) for place in PLACES}
