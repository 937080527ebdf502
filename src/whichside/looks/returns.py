"""A session in which the eyes only ever go one way, and towards the camera.

Looks from the centre to one side and returns from the other side then leave the very same tracks,
and no number of further trials tells them apart.
"""

from collections.abc import Sequence
from dataclasses import replace
from statistics import median

from whichside.looks.first_look import FirstLook, why_no_response
from whichside.looks.track import Fixation

FEWEST_LOOKS = 3
_REASON = (
    "all of this participant's looks go one way and end nearer the camera than they began, so "
    "they may be returns to the centre"
)


def doubting_returns(
    looks: Sequence[FirstLook], fixations: Sequence[Sequence[Fixation]]
) -> list[FirstLook]:
    """Send one participant's scored looks to review, if all of them could be returns."""
    scored = [
        at
        for at, look in enumerate(looks)
        if look.look and not why_no_response(look.look, look.start, look.landing)
    ]
    if len(scored) < FEWEST_LOOKS or len({looks[at].look for at in scored}) > 1:
        return list(looks)
    if median(_outwards_deg(looks[at], fixations[at]) for at in scored) >= 0:
        return list(looks)
    doubted = {at for at in scored if looks[at].status == "auto"}
    return [
        replace(look, status="review", confidence=0.5, cause="unclear landing", reason=_REASON)
        if at in doubted
        else look
        for at, look in enumerate(looks)
    ]


def _outwards_deg(look: FirstLook, fixations: Sequence[Fixation]) -> float:
    """How much further from the camera the look ended than the trial began."""
    after = (fixation for fixation in fixations[1:] if fixation.start_ms >= (look.onset_ms or 0))
    return abs(next(after, fixations[-1]).gaze_deg) - abs(fixations[0].gaze_deg)
