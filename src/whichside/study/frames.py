"""Where the eyes were in every frame of every trial."""

from itertools import batched
from typing import TYPE_CHECKING, Any

from whichside.errors import InputError
from whichside.gaze.codes import Settings
from whichside.looks.looking import aoi
from whichside.looks.timeline import Timeline
from whichside.looks.track import Track
from whichside.sides import PLACES, image_side
from whichside.study.looks import current_looks
from whichside.study.merge.responses import derive_responses
from whichside.study.store import StudyOrFolder, opened
from whichside.study.store.tracks import stored_tracks
from whichside.study.trial_look import TrialLook

if TYPE_CHECKING:
    import pandas as pd

FRAME_MS = 1000 / 30  # the step of a person's timeline that has no video
TRACKS_AT_ONCE = 500


def frames(study: StudyOrFolder, *, every_trial: bool = False) -> "pd.DataFrame":
    """Return a row for each frame of each analysed trial, as `stats timecourse` reads them.

    A person's timeline outranks the machine's, and `aoi` is "missing" throughout one that awaits
    review. Excluded trials are left out. `every_trial` takes in calibrations, fillers and videos
    that no trial names, and leaves `aoi` empty where the target's side of the picture is unknown.
    """
    import numpy as np
    import pandas as pd

    with opened(study) as study, study.transaction(write=False):
        if every_trial:
            rows = [(row, row.task, row.target_side) for row in current_looks(study)]
        else:
            pairs = derive_responses(study).checked().joined.pairs
            rows = [(p.look, p.task, p.target_side) for p in pairs if p.look and not p.void]
        settings, trials, counts = study.settings.coding, [], []
        varying: dict[str, list[Any]] = {"time_ms": [], "gaze_deg": [], "place": [], "aoi": []}
        for batch in batched((each for each in rows if not each[0].excluded), TRACKS_AT_ONCE):
            tracks = stored_tracks(study, (row.track for row, _, _ in batch))
            for row, task, target_side in batch:
                own = _frames_of(row, target_side, tracks.get(row.track), settings)
                for column, values in zip(varying.values(), own, strict=True):
                    column += values
                trials.append((row.clip, row.start_ms, row.participant, task, row.trial))
                counts.append(len(own[0]))
    if not any(counts):
        raise InputError(f"{study.folder} has no tracks or timelines. Run 'whichside code' on it.")
    fixed = pd.DataFrame(trials, columns=["clip", "start_ms", "participant", "task", "trial"])
    fixed = fixed.astype({"start_ms": float}).take(np.repeat(range(len(trials)), counts))
    table = fixed.reset_index(drop=True).assign(**varying).round({"time_ms": 1, "gaze_deg": 1})
    table.attrs["source"] = "frames.csv"
    return table


def _frames_of(
    row: TrialLook, target_side: str | None, track: bytes | str | None, settings: Settings
) -> tuple[list[Any], ...]:
    length_ms = row.window.question(settings).length_ms
    seen = Track.from_bytes(track).frames if isinstance(track, bytes) else []
    times_ms = [frame.time_ms for frame in seen if 0 <= frame.time_ms < length_ms]
    gaze_deg = [frame.gaze_deg for frame in seen if 0 <= frame.time_ms < length_ms]
    if row.human_timeline and not times_ms:
        times_ms = [number * FRAME_MS for number in range(round(length_ms / FRAME_MS))]
        gaze_deg = [float("nan")] * len(times_ms)
    places = (row.timeline or Timeline()).places_at(times_ms)
    is_known = target_side and row.mirrored is not None
    target = image_side(str(target_side), bool(row.mirrored)) if is_known else None
    names = {place: "missing" if row.no_timeline else aoi(place, target) for place in PLACES}
    return times_ms, gaze_deg, places, [names[place] for place in places]
