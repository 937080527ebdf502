"""People's answers, and what they decide. Verdicts take the codes of one segment and kind."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from whichside.looks.first_look import why_no_response
from whichside.looks.timeline import Timeline
from whichside.scoring.trial_look import MachineCode

type Kind = Literal["look", "timeline"]
type Ending = Literal["side", "centre", "within", "away"]

UNUSABLE = "unusable"  # "can't tell", in the place of a look
SAME_ONSET_MS = 100.0  # three frames; onsets further apart are of different movements


class Answer(NamedTuple):
    """What a coder says of a clip: its first look, or else its whole `timeline`.

    A look ends on the `side` that it moved towards, back at the `centre`, `within` the side where
    it began, or `away`. With no look, `within` means that the eyes were held on one side.
    """

    look: str | None = None
    onset_ms: float | None = None
    ending: Ending = "side"
    note: str = ""
    timeline: Timeline | None = None

    @property
    def kind(self) -> Kind:
        return "look" if self.timeline is None else "timeline"


class HumanCode(NamedTuple):
    segment: int
    coder: str
    answer: Answer
    saw_whole: bool
    adjudication: bool
    imported: bool


def by_segment(codes: Iterable[HumanCode]) -> dict[int, list[HumanCode]]:
    grouped = defaultdict(list)
    for code in codes:
        grouped[code.segment].append(code)
    return dict(grouped)


def verdict_of(codes: Sequence[HumanCode]) -> Answer | None:
    """Return the latest adjudication, or what all coders agree on, or None if they disagree."""
    rulings = [code.answer for code in codes if code.adjudication]
    first, *others = answers = rulings[-1:] or [code.answer for code in codes]
    if not others:
        return first
    if timelines := [answer.timeline.spans for answer in answers if answer.timeline]:
        from whichside.modelling.timelines import differing_stretches  # loads NumPy

        return None if differing_stretches(timelines) else first
    if any((other.look, other.ending) != (first.look, first.ending) for other in others):
        return None
    if not (onsets_ms := [answer.onset_ms for answer in answers if answer.onset_ms is not None]):
        return first
    if round(max(onsets_ms) - min(onsets_ms)) > SAME_ONSET_MS:
        return None
    return first._replace(onset_ms=sum(onsets_ms) / len(onsets_ms))


def is_disputed(codes: Sequence[HumanCode]) -> bool:
    return len(codes) > 1 and verdict_of(codes) is None


def may_be_a_slip(codes: Sequence[HumanCode], machine: MachineCode) -> bool:
    """Tell whether one person alone contradicts a sure code. It stands, but needs a second look."""
    if len(codes) != 1 or codes[0].adjudication or machine.status != "auto":
        return False
    answer, why = (
        codes[0].answer,
        why_no_response(str(machine.look), machine.start, machine.landing),
    )
    if answer.look in (None, UNUSABLE):
        return answer.look == UNUSABLE
    return answer.look != machine.look or bool(why_not_a_response(answer)) != bool(why)


def why_not_a_response(answer: Answer) -> str:
    """Apply the machine's rule. Which side `within` is on makes no difference to it."""
    place = {"side": None, "within": "image_left"}.get(answer.ending, answer.ending)
    start = None if answer.ending == "centre" else place
    return why_no_response(str(answer.look), start, place)
