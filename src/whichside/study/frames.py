"""Where the eyes were in every frame of every trial."""

from dataclasses import replace
from typing import TYPE_CHECKING

from whichside.errors import InputError
from whichside.study.looks import current_looks
from whichside.study.merge.responses import derive_responses
from whichside.study.store import StudyOrFolder, opened
from whichside.study.store.tracks import stored_tracks

if TYPE_CHECKING:
    import pandas as pd


def frames(study: StudyOrFolder, *, every_trial: bool = False) -> "pd.DataFrame":
    """Return a row for each frame of each analysed trial, as `stats timecourse` reads them.

    A person's timeline outranks the machine's. `aoi` is "missing" where the video has no frames,
    and throughout a timeline that awaits review. Excluded trials are left out. `every_trial` takes
    in calibrations, fillers and videos that no trial names, and leaves `aoi` empty for a side in
    those, and wherever mirroring is unknown.
    """
    from whichside.scoring.frames import frames_table

    with opened(study) as study, study.transaction(write=False):
        if every_trial:
            rows = [row for row in current_looks(study) if not row.excluded]
        else:
            pairs = derive_responses(study).checked().joined.pairs
            rows = [
                replace(p.look, task=p.task, trial=p.trial, target_side=p.target_side)
                for p in pairs
                if p.look and not p.void
            ]
        if not any(row.track or row.human_timeline for row in rows):
            raise InputError(f"{study.folder} has no tracks of the eyes. Run 'whichside code'.")
        tracks = (stored_tracks(study, [row.track]).get(row.track) for row in rows)
        return frames_table(rows, tracks, study.settings.coding)
