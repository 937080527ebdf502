"""The machine's codes, timelines and rulings, each put as an answer like any coder's."""

from collections.abc import Mapping

from whichside.errors import InputError
from whichside.looks.first_look import LOOKED_AWAY, RETURNED, first_look, why_no_response
from whichside.looks.timeline import Timeline
from whichside.scoring.verdicts import SAME_ONSET_MS, UNUSABLE, Answer, Ending
from whichside.sides import IMAGE_SIDES
from whichside.study.review.sampling import Clip
from whichside.study.store.human_codes import MACHINE

_ENDINGS: dict[str, Ending] = {"": "side", RETURNED: "centre", LOOKED_AWAY: "away"}


def machine_answer(clip: Clip) -> Answer:
    code = clip.trial.machine
    return _answer(code.look, code.onset_ms, code.start, code.landing)


def implied_look(timeline: Timeline, clip: Clip) -> Answer:
    found = first_look(timeline, clip.question)
    return _answer(found.look or UNUSABLE, found.onset_ms, found.start, found.landing)


def value_of(answer: Answer, *, count_returns: bool) -> str:
    """Return the side that the trial is scored as, "none" for no response, or "can't tell"."""
    counts = answer.ending == "side" or (count_returns and answer.ending == "centre")
    return str(answer.look) if counts or answer.look == UNUSABLE else "none"


def ruling_with_onset(ruling: Answer, weighed: Mapping[str, Answer]) -> Answer:
    """Give a ruling that marks no onset that of the coders whose look it upholds."""
    upheld = {name: answer for name, answer in weighed.items() if answer.look == ruling.look}
    if len(upheld) > 1:
        upheld.pop(MACHINE, None)
    same = [answer for answer in upheld.values() if answer.ending == ruling.ending]
    onsets_ms = [a.onset_ms for a in same or upheld.values() if a.onset_ms is not None]
    if ruling.onset_ms is not None or not onsets_ms:
        return ruling
    if round(max(onsets_ms) - min(onsets_ms)) > SAME_ONSET_MS:
        raise InputError("The coders' onsets differ. Mark the onset, or take one coder's answer.")
    return ruling._replace(onset_ms=sum(onsets_ms) / len(onsets_ms))


def _answer(
    look: str | None, onset_ms: float | None, start: str | None, landing: str | None
) -> Answer:
    if look not in IMAGE_SIDES:
        return Answer(look)
    return Answer(
        look, onset_ms, _ENDINGS.get(why_no_response(str(look), start, landing), "within")
    )
