"""What the background process does."""

import traceback
from pathlib import Path
from typing import Literal

from whichside.errors import InputError
from whichside.study.copies import LOOK_FILES, RUN_FILES, refresh_files
from whichside.study.store import Study
from whichside.study.store.faults import STORE_FAULTS, explain_fault

type Chore = Literal["code", "responses", "tables"]

CHORES: tuple[Chore, ...] = ("code", "responses", "tables")


def do_chore(folder: Path, chore: Chore) -> str:
    """Do a chore for the study in ``folder``, and give its fault in words, if any."""
    try:
        with Study.open(folder) as study:
            if chore == "code":
                _code(study)
            else:
                refresh_files(study, LOOK_FILES if chore == "responses" else RUN_FILES)
    except InputError as error:
        return str(error)
    except STORE_FAULTS as error:
        return explain_fault(error)
    except Exception as error:
        traceback.print_exc()
        return f"whichside met a fault ({error!r}); its terminal has details."
    return ""


def _code(study: Study) -> None:
    """Only the reading of video yields to other work, such as a game's page.

    This process keeps its priority: starved while it held the store's lock, it would hold up
    every move.
    """
    from whichside.gaze.models import ensure_models
    from whichside.parallel import Workers
    from whichside.study.coding import track_pending

    ensure_models()  # also with nothing to code, so that a fault shows before anyone has played
    track_pending(study, Workers(jobs=1, in_background=True))
