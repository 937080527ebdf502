"""Keep the study's CSV files up with people's answers, without making them wait for it."""

import logging
import threading
import time
from pathlib import Path

from whichside.files import InTheWayError
from whichside.study.copies import LOOK_FILES, refresh_files
from whichside.study.store import Study
from whichside.study.store.faults import STORE_FAULTS, explain_fault
from whichside.study.store.trials import count_trials

INSTANT_TRIALS = 500  # up to here the files take about 20 ms, which no coder notices
PAUSE_S = 0.25  # lets the next clip start before the writing takes a core
REST = 10  # times as long as the last writing took, so that a huge study never slows its coder

_log = logging.getLogger(__name__)


def catch_up_files(study: Study) -> None:
    """A file that cannot be replaced, as while a spreadsheet has it open, stops nobody's work."""
    try:
        refresh_files(study, LOOK_FILES)
    except (*STORE_FAULTS, InTheWayError) as error:
        why = str(error) if isinstance(error, InTheWayError) else explain_fault(error)
        _log.warning("All answers are stored, but the CSV files could not be rewritten. %s", why)


class Follower:
    """Rewrites a small study's files at once, and a large one's soon, in a thread."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._behind, self._closing = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._follow, daemon=True)
        self._thread.start()

    def catch_up(self, study: Study, *, wait: bool = False) -> None:
        """Bring the files in line with the study; with `wait`, before returning in any case."""
        if wait or count_trials(study) <= INSTANT_TRIALS:
            catch_up_files(study)
        else:
            self._behind.set()

    def close(self) -> None:
        """Stop following, and leave the files up to date."""
        self._closing.set()
        self._behind.set()
        self._thread.join()

    def _follow(self) -> None:
        is_last, took_s = False, 0.0
        with Study.open(self._folder) as study:
            while not is_last and self._behind.wait():
                self._closing.wait(max(PAUSE_S, REST * took_s))
                self._behind.clear()
                is_last, started = self._closing.is_set(), time.thread_time()
                catch_up_files(study)
                took_s = time.thread_time() - started
