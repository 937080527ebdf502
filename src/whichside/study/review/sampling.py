"""Which clips people are asked to code, and the random draws among them.

Every draw ranks clips by a hash of their content and window. A clip keeps its rank as others come
and go, so the first k by rank are always a simple random sample of the study as it is now, and
little of the work already done falls out of the sample when the study grows.
"""

import hashlib
import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Set
from dataclasses import replace
from typing import Any, NamedTuple

from whichside.looks.rules import Question
from whichside.scoring.trial_look import NOT_CODED, TrialLook
from whichside.scoring.verdicts import HumanCode, Kind
from whichside.study.looks import current_looks
from whichside.study.store import Study
from whichside.study.store.footage import stored_segments
from whichside.study.store.settings import Sampling


def change_sampling(study: Study, **changes: Any) -> None:
    """Store the settings that are not None."""
    if given := {name: value for name, value in changes.items() if value is not None}:
        with study.transaction():
            study.settings.review = replace(study.settings.review, **given)


class Clip(NamedTuple):
    """A trial's window on its video, and what a coder is asked about it."""

    segment: int
    content: str
    question: Question
    face: str
    trial: TrialLook

    def status(self, kind: Kind) -> str:
        """How far the machine's own first look or timeline holds, whatever people have said."""
        code = self.trial.machine
        if code.status == "unusable" or code.cause == NOT_CODED:
            return "unusable"
        if kind == "look":
            return code.status
        if not self.trial.analyse:  # a look to a known side has no looking time
            return "unusable"
        return "auto" if code.spans and not code.is_timeline_doubtful else "review"


def trial_clips(study: Study) -> list[Clip]:
    """Return the clip of each trial that has a window and is not excluded."""
    with study.transaction(write=False):
        rows, segments, coding = current_looks(study), stored_segments(study), study.settings.coding
    return [
        Clip(
            row.segment,
            segments[row.segment].content,
            row.window.question(coding),
            coding.face,
            row,
        )
        for row in rows
        if row.segment and not row.excluded
    ]


def codable(clips: Iterable[Clip], kind: Kind) -> dict[int, Clip]:
    """Return the clips that have something to see, by segment: copies of a video are coded once."""
    return {clip.segment: clip for clip in clips if clip.status(kind) != "unusable"}


def shuffled(clips: Iterable[Clip], purpose: str, sampling: Sampling) -> list[Clip]:
    """Put clips in a random order that is independent of the order for any other purpose."""

    def rank(clip: Clip) -> bytes:
        text = f"{sampling.seed} {purpose} {clip.content} {clip.trial.start_ms} {clip.trial.end_ms}"
        return hashlib.sha256(text.encode()).digest()

    return sorted(clips, key=rank)


def audit_sample(
    clips: Iterable[Clip], kind: Kind, sampling: Sampling, answered: Set[int] = frozenset()
) -> list[Clip]:
    """Draw the audit from the clips of which the machine is sure.

    Once people have `answered` all of those, all count. Short of that, a clip outside the draw
    never does: why it was answered may have to do with how hard it is.
    """
    sure = shuffled((clip for clip in clips if clip.status(kind) == "auto"), "audit", sampling)
    if all(clip.segment in answered for clip in sure):
        return sure
    return sure[: _quota(len(sure), sampling.audit_percent)]


def first_pass(clips: Collection[Clip], kind: Kind, sampling: Sampling) -> set[int]:
    """Return the segments that are doubtful or audited, and a second coder's if one is planned."""
    chosen = {clip.segment for clip in clips if clip.status(kind) != "auto"}
    chosen |= {clip.segment for clip in audit_sample(clips, kind, sampling)}
    if sampling.double_coding:
        for group, quota in _shares(clips, sampling):
            chosen.update(sorted(group, key=lambda segment: segment not in chosen)[:quota])
    return chosen


def second_pass(
    clips: Collection[Clip], kind: Kind, sampling: Sampling, own: Set[int], others: Set[int]
) -> set[int]:
    """Draw a share of each participant's segments, first those that `others` have or will code."""
    due = first_pass(clips, kind, sampling)
    chosen = set()
    for group, quota in _shares(clips, sampling):
        group.sort(key=lambda s: (s not in others, s not in own, s not in due))
        chosen.update(group[:quota])
    return chosen


def unpaired(
    clips: Iterable[Clip], sampling: Sampling, given: Mapping[int, list[HumanCode]], coder: str = ""
) -> set[int]:
    """Return the segments that one person has coded, and that would fill the share coded twice.

    Only a clip that two people code says anything of their agreement. Those of `coder` are passed
    over, as nobody can be their own second coder.
    """
    coders = {code.coder for codes in given.values() for code in codes if not code.adjudication}
    if not sampling.double_coding or len(coders) < 2:
        return set()
    chosen = set()
    for group, quota in _shares(clips, sampling):
        answered = [segment for segment in group if segment in given]
        lone = [segment for segment in answered if len(given[segment]) == 1]
        lacking = max(0, quota - (len(answered) - len(lone)))
        chosen.update([segment for segment in lone if given[segment][0].coder != coder][:lacking])
    return chosen


def _shares(clips: Iterable[Clip], sampling: Sampling) -> list[tuple[list[int], int]]:
    """Return each participant's segments in random order, and how many are a second coder's."""
    groups = defaultdict(list)
    for clip in shuffled(clips, "second coder", sampling):
        groups[clip.trial.participant].append(clip.segment)
    return [(group, _quota(len(group), sampling.second_percent)) for group in groups.values()]


def _quota(n: int, percent: float) -> int:
    return math.ceil(round(n * percent / 100, 6))
