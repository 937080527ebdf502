"""What people have decided. Each function takes the standing codes of one segment and kind."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence

from whichside.errors import InputError
from whichside.looks.first_look import why_no_response
from whichside.study.store import Study
from whichside.study.store.human_codes import UNUSABLE, Answer, HumanCode, coders
from whichside.study.trial_look import MachineCode

MACHINE = "machine"  # its name among the coders
MAX_NAME_CHARS = 60
SAME_ONSET_MS = 100.0  # three frames; onsets further apart are of different movements


def coder_name(study: Study, typed: str) -> str:
    """Check a name. One that the study knows in other letter case is the same person."""
    name = unicodedata.normalize("NFC", " ".join(typed.split()))
    if not 0 < len(name) <= MAX_NAME_CHARS or not name.isprintable():
        raise InputError(f"A coder's name needs 1 to {MAX_NAME_CHARS} printable characters.")
    if name.casefold() == MACHINE:
        raise InputError(f"The name {MACHINE!r} stands for whichside's own codes; choose another.")
    return next((other for other in coders(study) if other.casefold() == name.casefold()), name)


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
