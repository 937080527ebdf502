"""What a coder is told of their name, and of the work that their queue leaves. No clip is named."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher

from whichside.report.apa import count
from whichside.study.review.queue import ReviewQueue

NEAR_MISS = 0.75  # the likeness of two names of four letters that differ in one

_SERIAL = re.compile(r"\d+$|(?<=[a-z])[A-Z]$|(?<=[ _-])\w$")


def namesakes(name: str, known: Iterable[str]) -> list[str]:
    """Return the names of which `name` may be a misspelling. Coder 2 is no slip for coder 1."""

    def is_near(other: str) -> bool:
        serials = [found[0].casefold() for text in (name, other) if (found := _SERIAL.search(text))]
        likeness = SequenceMatcher(None, name.casefold(), other.casefold()).ratio()
        return likeness >= NEAR_MISS and len(set(serials)) < 2

    return sorted(filter(is_near, known))


def loose_ends(queue: ReviewQueue) -> list[str]:
    """Say why an empty queue does not mean that all is done."""
    ends = []
    if queue.unshown:
        ends.append(
            f"{count(len(queue.unshown), 'clip')} could not be opened, as the video has been "
            "moved, changed or damaged; the terminal names the first few. Run “whichside code” on "
            "the folder where the videos are now, and reload this page."
        )
    if queue.n_disputed and not queue.assignment.adjudicating:
        ends.append(
            f"Coders disagree on {count(queue.n_disputed, 'clip')}, which cannot be analysed "
            f"until someone adjudicates: {_command(queue, '--adjudicate')}."
        )
    return ends


def remarks(queue: ReviewQueue) -> list[str]:
    """Say what comes next. Possible slips are not told: that would unblind the coder."""
    if queue.is_before_adjudication:
        return ["These clips lack a second code, so you code them blind. Adjudication follows."]
    if queue.n_unpaired and not queue.n_waiting:
        return [
            f"In the second coder's share, only one person has coded "
            f"{count(queue.n_unpaired, 'clip')}. The other gets them, blind, at the start of "
            f"{_command(queue, '--adjudicate')}."
        ]
    return []


def _command(queue: ReviewQueue, option: str) -> str:
    kind = " --time-course" if queue.assignment.kind == "timeline" else ""
    return f"“whichside review STUDY --coder NAME{kind} {option}”"
