"""The warning that a study's results will still change."""

import shlex
from pathlib import Path

import pandas as pd

from whichside.report.apa import count
from whichside.scoring.trial_look import AWAITING_REVIEW, NOT_CODED


def provisional(responses: pd.DataFrame, folder: Path) -> list[str]:
    """Say which gaze is missing only for now, so that the results will change."""
    study, reasons = shlex.quote(str(folder)), responses["reason"]
    review, is_waiting = f"whichside review {study} --coder NAME", reasons == AWAITING_REVIEW
    only_times = (responses["looking_reason"] == AWAITING_REVIEW) & ~is_waiting
    cases = (
        ("Gaze counts", reasons == NOT_CODED, NOT_CODED, f"whichside code VIDEOS --study {study}"),
        ("Gaze counts", is_waiting, AWAITING_REVIEW, review),
        ("Looking times count", only_times, AWAITING_REVIEW, f"{review} --time-course"),
    )
    return [
        f"{what} as missing in {count(int(rows.sum()), 'clip')} ({reason}), so these results are "
        f"provisional. Run: {command}"
        for what, rows, reason, command in cases
        if rows.any()
    ]
