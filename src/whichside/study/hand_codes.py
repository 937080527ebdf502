"""A lab's own hand codes, matched to the study's trials."""

from pathlib import Path

from whichside.formats.hand_codes import Conventions, HandCodes, TrialWindow, match_hand_codes
from whichside.looks.rules import RULES
from whichside.study.looks import current_looks
from whichside.study.store import Study


def read_hand_codes(path: Path, study: Study, conventions: Conventions | None = None) -> HandCodes:
    """Return each coder's first look for the study's windows that a file or folder codes."""
    settings, windows = study.settings.coding, []
    for row in current_looks(study):
        start_ms, end_ms = row.window.span_ms(settings)
        window = (row.clip, row.start_ms, row.end_ms, end_ms - start_ms)
        windows.append(TrialWindow(*window, row.participant, row.task, row.trial, row.mirrored))
    return match_hand_codes(path, windows, RULES[settings.rule], conventions or Conventions())
