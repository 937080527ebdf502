"""The warning that a study's results will still change."""

import shlex
from pathlib import Path

import pandas as pd

from whichside.report.apa import count


def provisional(responses: pd.DataFrame, folder: Path) -> list[str]:
    """Say which gaze is missing only for now, so that the results will change."""
    study, reasons = shlex.quote(str(folder)), responses["reason"].value_counts()
    remedies = {
        "not coded yet": f"whichside code VIDEOS --study {study}",
        "awaiting review": f"whichside review {study} --coder NAME",
    }
    return [
        f"Gaze counts as missing in {count(int(reasons[reason]), 'clip')} ({reason}), so these "
        f"results are provisional. Run: {command}"
        for reason, command in remedies.items()
        if reasons.get(reason, 0)
    ]
