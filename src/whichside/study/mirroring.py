"""Moved to `scoring`."""

from whichside.scoring.mirroring import *  # noqa: F403
