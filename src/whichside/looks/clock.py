"""Noticing windows that open late, by how often the eyes are already on a side."""

import math
from dataclasses import replace

from whichside.looks.first_look import FirstLook, why_no_response

USUAL_SIDE_STARTS = 0.15  # the share of trials that open on a side with a true clock
FEWEST_SIDE_STARTS, LEAST_SIDE_STARTS = 2, 0.25
SUSPECT_P, TOO_MANY_P = 0.15, 0.055  # to send such trials to review, and to tell the lab
TAIL_TERMS = 50  # later ones add nothing

LATE_WINDOW = "late window"
_REASON = (
    "the eyes were already on a side as this window opened, as in many of this participant's, "
    "so the clock may be off"
)


def side_starts_p(aside: int, total: int) -> float:
    """A binomial test. In a long session it would be too keen, so a share must open on a side."""
    if aside < max(FEWEST_SIDE_STARTS, LEAST_SIDE_STARTS * total):
        return 1.0
    log_odds = math.log(USUAL_SIDE_STARTS / (1 - USUAL_SIDE_STARTS))
    log_none = total * math.log(1 - USUAL_SIDE_STARTS)
    return sum(
        math.exp(math.log(math.comb(total, count)) + count * log_odds + log_none)
        for count in range(aside, min(total, aside + TAIL_TERMS) + 1)
    )


def held_back(look: FirstLook, count_returns: bool) -> FirstLook:
    """Keep a look that may be the second of its trial from being scored."""
    if look.status != "auto" or not look.look:
        return look
    if why_no_response(look.look, look.start, look.landing, count_returns=count_returns):
        return look
    return replace(look, status="review", confidence=0.5, cause=LATE_WINDOW, reason=_REASON)
