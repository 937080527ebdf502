"""What an analysis plan says of the time course, for the report and the command alike."""

from typing import Any

import pandas as pd

from whichside.modelling.timecourse.samples import is_study_frames
from whichside.plan.reading import Outcome, Plan


def planned_options(plan: Plan, frames: pd.DataFrame) -> dict[str, Any]:
    """Return the arguments of `analyse_timecourse`.

    With no limit on trackloss, a study's trials are dropped as for their looking times: if unseen.
    """
    outcome = plan.outcomes.get("time_course", Outcome())
    by_unseen = outcome.max_trackloss == 1 and is_study_frames(frames)
    return {
        "windows": [outcome.window_ms] if outcome.window_ms else [],
        "bin_ms": outcome.bin_ms,
        "max_trackloss": None if by_unseen else outcome.max_trackloss,
        "max_unseen": plan.looking.max_unseen,
    }
