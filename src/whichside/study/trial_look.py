"""Moved to `scoring`."""

from whichside.scoring.trial_look import *  # noqa: F403
