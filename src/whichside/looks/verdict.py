"""From a trial's moves and doubts to one first look, with the chance that its value is right."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from whichside.looks.doubts import TROUBLES, Doubt
from whichside.looks.first_look import RETURNED, FirstLook, why_no_response
from whichside.looks.moves import Move
from whichside.looks.places import Placed, crossed, likeliest_place, on_side
from whichside.looks.track import Fixation, Shift
from whichside.sides import ImageSide, Look, Place

SURE = 0.9  # a code below this confidence goes to review
SURE_PLACE = 0.8
WORTH_A_GUESS = 0.2  # where the eyes were not seen throughout
SETTLED = 0.002  # with so little chance that the first look is yet to come, later moves are moot
NEGLIGIBLE = 0.0002
UNFORESEEN = 0.005  # the share of errors that no measurement warns of

_OTHER: dict[ImageSide, ImageSide] = {"image_left": "image_right", "image_right": "image_left"}


class Scoring(NamedTuple):
    """What a trial's value is."""

    by_landing: bool
    """If not, as for a clip with no participant, the value is the look itself."""
    count_returns: bool = False
    knows_centre: bool = True
    """Whether other trials open on it. If not, the centre rests on little but the camera."""


class _Account(NamedTuple):
    """One way in which the trial may have gone."""

    chance: float
    look: Look
    start: Place | None
    landing: Place | None
    move: Move | None


def verdict(
    moves: Iterable[Move],
    fixations: Sequence[Fixation],
    places: Sequence[Placed],
    doubts: Sequence[Doubt],
    scoring: Scoring,
) -> FirstLook:
    """Give the likeliest value, and the likeliest account of it."""
    accounts = _accounts(moves, places, scoring)
    if doubts:  # `none` would claim that the eyes were seen throughout, so it is no value
        accounts.pop()
    by_value: dict[Look, list[_Account]] = defaultdict(list)
    for account in accounts:
        by_value[_value(account, scoring)].append(account)
    chances = {value: sum(a.chance for a in accounts) for value, accounts in by_value.items()}
    if doubts and max(chances.values(), default=0.0) < WORTH_A_GUESS:
        return FirstLook(None, None, None, "review", doubts[0].reason, doubts[0].cause)
    value = max(chances, key=chances.__getitem__)
    best = max(by_value.pop(value), key=lambda account: account.chance)
    confidence = chances[value] * (1 - UNFORESEEN)
    if best.move:  # doubts that arose after the look do not touch it
        landed_ms = fixations[best.move.shift.landing].start_ms
        doubts = [doubt for doubt in doubts if doubt.time_ms <= landed_ms]
    for doubt in doubts:  # a hidden look is to the same side half of the time
        confidence *= 1 - doubt.hidden_look / 2
    if not doubts and confidence < SURE:
        doubts = [_explain(best, [a for accounts in by_value.values() for a in accounts])]
    if not doubts and best.move and _is_unsure_return(best, scoring):
        doubts = [Doubt("unclear start", f"{_name(best.move.shift)} {TROUBLES['unclear start']}")]
    return FirstLook(
        best.look,
        max(best.move.shift.onset_ms, 0.0) if best.move else None,
        round(confidence, 3),
        "review" if doubts else "auto",
        doubts[0].reason if doubts else "",
        doubts[0].cause if doubts else "",
        best.start,
        best.landing,
    )


def _accounts(moves: Iterable[Move], places: Sequence[Placed], scoring: Scoring) -> list[_Account]:
    """The last account is that there was no look."""
    accounts, open_chance = [], 1.0
    for move in moves:
        chance = open_chance * move.chance
        open_chance -= chance
        if chance < NEGLIGIBLE:
            continue
        start, landing = places[move.shift.start], places[move.shift.landing]
        ways: list[tuple[float, Place | None, Place | None]] = (
            _ways(start, landing, move.towards, move.crossing)
            if scoring.by_landing and not move.has_arrived
            else [(1.0, _sure(start), move.towards if move.has_arrived else _sure(landing))]
        )
        accounts += [
            _Account(chance * way, move.towards, origin, goal, move)
            for way, origin, goal in ways
            if chance * way > NEGLIGIBLE
        ]
        if open_chance < SETTLED:
            break
    return [*accounts, _Account(open_chance, "none", _sure(places[0]), None, None)]


def _ways(
    start: Placed, landing: Placed, side: ImageSide, crossing: float
) -> list[tuple[float, Place | None, Place | None]]:
    """Return the chance of each start and landing of a move towards a side."""
    other, here = _OTHER[side], 1 - landing.away
    within, short = min(on_side(start, side), on_side(landing, side)), on_side(landing, other)
    to_centre = max(1 - landing.left - landing.right, 0.0)
    returned = min(max(on_side(start, other) - short, 0.0), to_centre)
    arrived = crossed(start, landing, side)
    here /= 1 + (crossing - 1) * (arrived + returned)
    origin = _sure(start)
    return [
        (here * crossing * arrived, None if origin == side else origin, side),
        (here * crossing * returned, other, "centre"),
        (here * (to_centre - returned), "centre", "centre"),
        (here * within, side, side),
        (here * short, other, other),
        (landing.away, origin, "away"),
    ]


def _sure(place: Placed) -> Place | None:
    chance, likeliest = likeliest_place(place)
    return likeliest if chance >= SURE_PLACE else None


def _value(account: _Account, scoring: Scoring) -> Look:
    """Name a trial's value by the side of its response, with "none" for an empty one."""
    _, look, start, landing, _ = account
    if scoring.by_landing and why_no_response(
        look, start, landing, count_returns=scoring.count_returns
    ):
        return "none"
    return look


def _is_unsure_return(account: _Account, scoring: Scoring) -> bool:
    """A look is dropped as a return only if it surely was one."""
    chance, look, start, landing, _ = account
    why = why_no_response(look, start, landing, count_returns=scoring.count_returns)
    return scoring.by_landing and why == RETURNED and (chance < SURE or not scoring.knows_centre)


def _explain(best: _Account, rivals: list[_Account]) -> Doubt:
    """Describe the move that the doubt comes from: the chosen one, or its chief rival."""
    rival = max(rivals, key=lambda account: account.chance, default=best)
    moves = [account.move for account in (best, rival) if account.move]
    if not moves:
        return Doubt("unclear eyes", "the eyes could not be measured well")
    shift = min(move.shift for move in moves)
    trouble = "unclear landing" if rivals and best.move is rival.move else shift.trouble
    return Doubt(trouble or "borderline size", f"{_name(shift)} {TROUBLES[trouble]}")


def _name(shift: Shift) -> str:
    side = "right" if shift.size_deg > 0 else "left"
    return (
        f"a shift of about {abs(shift.size_deg):.1f} degrees to the picture's {side} at "
        f"{max(shift.onset_ms, 0):.0f} ms"
    )
