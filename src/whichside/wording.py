"""Lists in sentences, for messages and reports alike."""

from collections.abc import Sequence

MAX_NAMED = 5


def listed(items: Sequence[str]) -> str:
    """Join words as "a, b and c"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def shortlist(items: Sequence[str], most: int = MAX_NAMED, total: int | None = None) -> str:
    """Join the first few as "a, b and 3 more". `total` counts items that were not given too."""
    shown = list(items[:most])
    more = (len(items) if total is None else total) - len(shown)
    return listed([*shown, f"{more:,} more"] if more > 0 else shown)
