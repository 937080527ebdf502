"""Which clips people are asked to code, and the random draws among them.

Every draw ranks clips by a hash of their content and window. A clip keeps its rank as others come
and go, so the first k by rank are always a simple random sample of the study as it is now, and
little of the work already done falls out of the sample when the study grows.
"""

import hashlib
import math
from collections import defaultdict
from collections.abc import Iterable, Set
from dataclasses import replace
from typing import Any, NamedTuple

from whichside.study.looks import current_looks
from whichside.study.store import Study
from whichside.study.store.footage import stored_segments
from whichside.study.store.settings import Sampling
from whichside.study.trial_look import NOT_CODED


def change_sampling(study: Study, **changes: Any) -> None:
    """Store the settings that are not None."""
    if given := {name: value for name, value in changes.items() if value is not None}:
        with study.transaction():
            study.settings.review = replace(study.settings.review, **given)


class CodedClip(NamedTuple):
    """A segment with the machine's own code, whatever people have said since."""

    segment: int
    content: str
    start_ms: float | None
    end_ms: float | None
    clip: str
    participant: str
    look: str | None
    onset_ms: float | None
    status: str


def coded_windows(study: Study) -> list[CodedClip]:
    """Return those of `trial_windows` that the machine could code, if only with doubts."""
    return [clip for clip in trial_windows(study) if clip.status != "unusable"]


def trial_windows(study: Study) -> list[CodedClip]:
    """Return the clip of each trial that has a window and is not excluded."""
    with study.transaction(write=False):
        rows, segments = current_looks(study), stored_segments(study)
    return [
        CodedClip(
            *(row.segment, segments[row.segment].content, row.start_ms, row.end_ms, row.clip),
            *(row.participant, row.machine.look, row.machine.onset_ms),
            "unusable" if row.machine.cause == NOT_CODED else row.machine.status,
        )
        for row in rows
        if row.segment and not row.excluded
    ]


def distinct(clips: Iterable[CodedClip]) -> dict[int, CodedClip]:
    """Return one clip for each segment: copies of a video are coded once."""
    return {clip.segment: clip for clip in clips}


def shuffled(clips: Iterable[CodedClip], purpose: str, sampling: Sampling) -> list[CodedClip]:
    """Put clips in a random order that is independent of the order for any other purpose."""

    def rank(clip: CodedClip) -> bytes:
        text = f"{sampling.seed} {purpose} {clip.content} {clip.start_ms} {clip.end_ms}"
        return hashlib.sha256(text.encode()).digest()

    return sorted(clips, key=rank)


def audit_sample(
    clips: Iterable[CodedClip], sampling: Sampling, answered: Set[int] = frozenset()
) -> list[CodedClip]:
    """Draw the audit from the clips of which the machine is sure.

    Once people have `answered` all of those, all count. Short of that, a clip outside the draw
    never does: why it was answered may have to do with how hard it is.
    """
    sure = shuffled((clip for clip in clips if clip.status == "auto"), "audit", sampling)
    if all(clip.segment in answered for clip in sure):
        return sure
    return sure[: _quota(len(sure), sampling.audit_percent)]


def second_coder_sample(
    clips: Iterable[CodedClip], sampling: Sampling, own: Set[int], others: Set[int]
) -> list[CodedClip]:
    """Draw a share of each participant's clips.

    Those that `others` have answered come first, and among them the coder's `own`, because
    only a clip that two people code says anything of their agreement.
    """
    groups = defaultdict(list)
    for clip in shuffled(clips, "second coder", sampling):
        groups[clip.participant].append(clip)
    sample = []
    for group in groups.values():
        group.sort(key=lambda clip: (clip.segment not in others, clip.segment not in own))
        sample += group[: _quota(len(group), sampling.second_percent)]
    return sample


def _quota(n: int, percent: float) -> int:
    return math.ceil(round(n * percent / 100, 6))
