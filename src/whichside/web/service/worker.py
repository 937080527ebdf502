"""The background process. It reads a chore a line, and ends when its input does.

So it never outlives the service for long, even if that is killed.
"""

import json
import os
import signal
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress

from whichside.errors import InputError
from whichside.study.copies import LOOK_FILES, RUN_FILES, refresh_files
from whichside.study.store import Study
from whichside.study.store.faults import STORE_FAULTS, explain_fault

# For the processes that do the coding, so that a game's page and its moves come first. This one
# keeps its priority: starved while it held the store's lock, it would hold up every move.
NICENESS = 10


def _code(study: Study) -> None:
    from whichside.gaze.models import ensure_models
    from whichside.parallel import Workers
    from whichside.study.coding import track_pending

    ensure_models()  # also with nothing to code, so that a fault shows before anyone has played
    track_pending(study, Workers(jobs=1))


_CHORES: dict[str, Callable[[Study], object]] = {
    "code": _code,
    "responses": lambda study: refresh_files(study, LOOK_FILES),
    "tables": lambda study: refresh_files(study, RUN_FILES),
}


def _attempt(chore: str, folder: str) -> str:
    try:
        with Study.open(folder) as study:
            _CHORES[chore](study)
    except InputError as error:
        return str(error)
    except STORE_FAULTS as error:
        return explain_fault(error)
    except Exception as error:
        traceback.print_exc()
        return f"whichside met a fault ({error!r}); its terminal has details."
    return ""


def main(folder: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C stops the service, which then stops this
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=lambda: os.nice(NICENESS))
    replies = os.dup(1)
    os.dup2(2, 1)  # whatever a library prints must not pass for a reply
    with suppress(BrokenPipeError):
        for line in sys.stdin:
            os.write(replies, f"{json.dumps(_attempt(line.strip(), folder))}\n".encode())


if __name__ == "__main__":
    main(sys.argv[1])
