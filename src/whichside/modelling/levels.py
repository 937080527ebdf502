"""The names of tasks and measures, and the order in which to list them. Standard library only."""

from collections.abc import Iterable

PAPER_TASKS = ("TB", "FB", "IG", "CL")
MEASURES = ("gaze", "choice")
PROPORTION = "prop_target"  # the column of a trial's share of looking time


def in_order(found: Iterable[str], known: tuple[str, ...]) -> list[str]:
    """Return each name once: the `known` ones first, in any case, then others as they appear."""
    rank = {name.lower(): at for at, name in enumerate(known)}
    return sorted(dict.fromkeys(found), key=lambda name: rank.get(name.lower(), len(known)))
