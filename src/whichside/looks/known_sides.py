"""The lab's own evidence: how looks to sides that it knows were coded."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from whichside.looks.first_look import FirstLook, why_no_response
from whichside.sides import ScreenSide, screen_side

type Outcome = Literal["right", "wrong", "review", "no response", "mirroring unknown"]


def check_known_sides(
    looks: Sequence[tuple[FirstLook, ScreenSide]], mirrored: bool | None
) -> list[Outcome]:
    """Say how each of one participant's looks to a known side was coded.

    Unless mirroring is declared, each look is judged by the mirroring that most of the others show.
    """
    shown = [_mirroring_shown(look, side) for look, side in looks]
    votes = Counter(shown)
    outcomes: list[Outcome] = []
    for (look, _), own in zip(looks, shown, strict=True):
        lead = votes[True] - votes[False] - (1 if own else -1)
        if own is None:
            outcomes.append("review" if look.status == "review" else "no response")
        elif mirrored is None and not lead:
            outcomes.append("mirroring unknown")
        else:
            expected = lead > 0 if mirrored is None else mirrored
            outcomes.append("right" if own == expected else "wrong")
    return outcomes


def _mirroring_shown(look: FirstLook, side: ScreenSide) -> bool | None:
    if look.status != "auto" or why_no_response(look.look or "none", look.start, look.landing):
        return None
    return screen_side(look.look, mirrored=True) == side
