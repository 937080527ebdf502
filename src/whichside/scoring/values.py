"""Score each trial's gaze and choice against its target: a value, or the reason for none."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from whichside.gaze.codes import Settings
from whichside.looks.first_look import RETURNED
from whichside.looks.looking import TOO_MUCH_UNSEEN, LookingTimes, looking_times
from whichside.looks.timeline import Timeline
from whichside.scoring.carried import carried_columns
from whichside.scoring.join import Pair
from whichside.scoring.trial_look import AWAITING_REVIEW, FILE_MISSING, NOT_CODED, TrialLook
from whichside.sides import image_side

ANSWER = ("on_target", "reason", "side")
LOOKING = ("target_ms", "distractor_ms", "unseen_ms", "prop_target", "looking_reason")
NUMBERS = ("on_target", "onset_ms", *LOOKING[:4])
NO_ANSWER = "no answer"
UNSETTLED, NO_TARGET, BAD_PLAN = "mirroring unsettled", "target side unknown", "plan unreadable"

_OTHER_SIDE = {"left": "right", "right": "left"}
_image_side = cache(image_side)

type _Answer = tuple[int | None, str, str | None]
type _Looking = tuple[float | None, float | None, float | None, float | None, str]


class LookingWindow(NamedTuple):
    """What looking times are measured over, or None for the whole trial; and the limit on loss."""

    window_ms: tuple[float, float] | None
    max_unseen: float


def response_columns(
    pairs: Sequence[Pair], coding: Settings, looking: LookingWindow | None, *, count_returns: bool
) -> dict[str, list[Any]]:
    """Return a gaze row for each trial, followed by a choice row if anyone has a choice."""
    first_looks = [_gaze(pair, count_returns) for pair in pairs]
    gaze = {
        "participant": [pair.participant for pair in pairs],
        "task": [pair.task for pair in pairs],
        "trial": [pair.trial for pair in pairs],
        "measure": ["gaze"] * len(pairs),
        **_by_column(ANSWER, first_looks),
        "target_side": [pair.target_side for pair in pairs],
        "status": [None if p.void else p.look.status if p.look else "unusable" for p in pairs],
        "onset_ms": [
            pair.look.onset_ms if pair.look and side else None
            for pair, (_, _, side) in zip(pairs, first_looks, strict=True)
        ],
        **_by_column(LOOKING, [_looking(pair, coding, looking) for pair in pairs]),
    }
    gaze |= carried_columns(pairs, gaze)
    if not any(pair.choice for pair in pairs):
        return gaze
    choice = gaze | dict.fromkeys(("status", "onset_ms", *LOOKING), [None] * len(pairs))
    choice |= {"measure": ["choice"] * len(pairs), **_by_column(ANSWER, list(map(_choice, pairs)))}
    return {name: _alternate(gaze[name], choice[name]) for name in gaze}


def _gaze(pair: Pair, count_returns: bool) -> _Answer:
    look = pair.look
    if pair.void or look is None:
        return None, pair.void or FILE_MISSING, None
    if look.status == "review":
        return None, NOT_CODED if look.cause == NOT_CODED else AWAITING_REVIEW, None
    if look.status == "unusable":
        return None, look.cause, None
    if look.no_response and not (count_returns and look.no_response == RETURNED):
        return None, look.no_response, None
    return _score(look.screen_side, pair) if look.screen_side else (None, UNSETTLED, None)


def _looking(pair: Pair, coding: Settings, looking: LookingWindow | None) -> _Looking:
    look = pair.look
    if pair.void or look is None or look.no_timeline:
        return None, None, None, None, pair.void or (look.no_timeline if look else FILE_MISSING)
    if looking is None or look.mirrored is None or pair.target_side is None:
        reason = BAD_PLAN if looking is None else UNSETTLED if pair.target_side else NO_TARGET
        return None, None, None, None, reason
    times, target = _times(look, coding, looking), _image_side(pair.target_side, look.mirrored)
    share = times.prop_target(target, looking.max_unseen)
    if share == TOO_MUCH_UNSEEN:
        return None, None, times.unseen_ms, None, TOO_MUCH_UNSEEN
    value, reason = (None, share) if isinstance(share, str) else (round(share, 6), "")
    return *times.by_target(target), times.unseen_ms, value, reason


def _times(look: TrialLook, coding: Settings, looking: LookingWindow) -> LookingTimes:
    """Time that lies beyond the trial's window counts as unseen."""
    if look.machine.totals_ms and not (looking.window_ms or look.human_timeline):
        return LookingTimes._make(look.machine.totals_ms)
    window_ms = looking.window_ms or (0, look.window.question(coding).length_ms)
    times = looking_times(look.timeline or Timeline(), *window_ms)
    return LookingTimes._make(round(time_ms, 1) for time_ms in times)


def _choice(pair: Pair) -> _Answer:
    choice = pair.choice
    if pair.void or choice is None:
        return None, pair.void or NO_ANSWER, None
    if choice.on_target is None:
        return _score(choice.side, pair) if choice.side else (None, NO_ANSWER, None)
    implied = pair.target_side if choice.on_target else _OTHER_SIDE.get(pair.target_side or "")
    return int(choice.on_target), "", choice.side or implied


def _score(side: str, pair: Pair) -> _Answer:
    if pair.target_side is None:
        return None, NO_TARGET, side
    return int(side == pair.target_side), "", side


def _by_column(names: Sequence[str], rows: Sequence[Sequence[Any]]) -> dict[str, list[Any]]:
    return {name: [row[at] for row in rows] for at, name in enumerate(names)}


def _alternate(first: list[Any], second: list[Any]) -> list[Any]:
    both = first + second
    both[::2], both[1::2] = first, second
    return both
