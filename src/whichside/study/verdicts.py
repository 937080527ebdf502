"""Moved to `scoring`."""

from whichside.scoring.verdicts import *  # noqa: F403
from whichside.study.store.human_codes import MACHINE, MAX_NAME_CHARS, coder_name  # noqa: F401
