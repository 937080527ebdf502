"""How the analysis runs unless told otherwise, and the preset that runs it as published."""

from whichside.errors import InputError
from whichside.parallel import Workers

PRESETS = ("default", "paper")
# The default in Python, where a function starts no process unasked.
ONE_PROCESS = Workers(jobs=1)


def is_paper(preset: str) -> bool:
    if preset not in PRESETS:
        raise InputError(f"There is no preset {preset!r}; use 'default' or 'paper'.")
    return preset == "paper"
