"""Moved to `scoring`."""

from whichside.scoring.join import EXCLUDED  # noqa: F401
from whichside.scoring.values import *  # noqa: F403
