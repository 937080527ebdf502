"""How well a study's coders agree with each other and with the machine."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING, NamedTuple

from whichside.modelling.agreement import (
    Agreement,
    OnsetDifferences,
    measure_agreement,
    onset_differences,
)
from whichside.modelling.intervals import Interval, exact_limits
from whichside.sides import IMAGE_SIDES
from whichside.study.review.sampling import CodedClip, audit_sample, distinct, trial_windows
from whichside.study.store import Study
from whichside.study.store.human_codes import UNUSABLE, Answer, HumanCode, standing_codes
from whichside.study.store.settings import Sampling
from whichside.study.verdicts import MACHINE, by_segment, is_disputed, verdict_of

if TYPE_CHECKING:
    from whichside.formats.hand_codes import HandCode

LOOKS = (*IMAGE_SIDES, "none", UNUSABLE)

type _Codes = dict[CodedClip, Answer]


@dataclass(frozen=True)
class Pair:
    """Two coders, on the clips that both coded. "Can't tell" counts as an answer."""

    coders: tuple[str, str]
    overall: Agreement
    confusion: list[list[int]]  # the first coder's look by the second's, in the order of LOOKS
    sides: Agreement | None  # where both saw a look to a side
    onsets: OnsetDifferences | None  # where both saw the same side and gave an onset
    sure: Agreement | None  # where the machine is one of the two, and was sure
    n_without_guess: int  # clips left out because the machine gave no look at all


@dataclass(frozen=True)
class Audit:
    """The machine's error among the clips of which it was sure, judged on a random sample."""

    n_auto: int
    n_drawn: int
    n_waiting: int  # drawn, but not yet answered
    n_cant_tell: int
    n: int
    errors: int
    wrong_side: int
    error_rate: float | None
    interval: Interval | None


@dataclass(frozen=True)
class StudyAgreement:
    pairs: list[Pair]
    audit: Audit
    n_answers: int  # given in coder mode
    n_saw_whole: int
    n_adjudicated: int
    n_disputed: int  # and not yet adjudicated
    n_hand_codes_left_out: int  # of excluded trials, or of missing videos


def study_agreement(study: Study, hand_codes: "Sequence[HandCode]" = ()) -> StudyAgreement:
    """Compare all pairs of coders on their codes before adjudication, and judge the audit.

    `hand_codes` join in as further coders. They are not stored, and play no part in the audit.
    Two people are compared also where the machine could not read the video.
    """
    with study.transaction(write=False):
        windows, sampling = trial_windows(study), study.settings.review
        clips = distinct(clip for clip in windows if clip.status != "unusable")
        codes = [code for code in standing_codes(study, kind="look") if code.segment in clips]
    answers = [code for code in codes if not code.adjudication]
    people: dict[str, _Codes] = {}
    for code in answers:
        people.setdefault(code.coder, {})[clips[code.segment]] = code.answer
    brought, n_left_out = _brought_in(hand_codes, windows, taken={MACHINE, *people})
    machine = {clip: Answer(clip.look, clip.onset_ms) for clip in windows if clip.look}
    coders = [(MACHINE, machine), *sorted((people | brought).items(), key=lambda item: item[0])]
    given = by_segment(codes)
    return StudyAgreement(
        pairs=[pair for a, b in combinations(coders, 2) if (pair := _pair(*a, *b))],
        audit=_audit(list(clips.values()), given, sampling),
        n_answers=len(answers),
        n_saw_whole=sum(code.saw_whole for code in answers),
        n_adjudicated=len({code.segment for code in codes if code.adjudication}),
        n_disputed=sum(map(is_disputed, given.values())),
        n_hand_codes_left_out=n_left_out,
    )


def _brought_in(
    hand_codes: "Iterable[HandCode]", windows: list[CodedClip], taken: set[str]
) -> tuple[dict[str, _Codes], int]:
    """Return hand codes by coder, apart from that person's codes here, and how many fit no clip."""
    known = {(clip.clip, clip.start_ms, clip.end_ms): clip for clip in windows}
    coders: dict[str, _Codes] = {}
    n_left_out = 0
    for code in hand_codes:
        if clip := known.get((code.clip, code.start_ms, code.end_ms)):
            name = f"{code.coder} (file)" if code.coder in taken else code.coder
            coders.setdefault(name, {})[clip] = Answer(code.look, code.onset_ms)
        else:
            n_left_out += 1
    return coders, n_left_out


class _Both(NamedTuple):
    clip: CodedClip
    first: Answer
    second: Answer


def _pair(first_name: str, first: _Codes, second_name: str, second: _Codes) -> Pair | None:
    both = [_Both(clip, first[clip], answer) for clip, answer in second.items() if clip in first]
    if (overall := _agreement(both)) is None:
        return None
    counts = Counter((each.first.look, each.second.look) for each in both)
    sideways = [
        each for each in both if each.first.look in IMAGE_SIDES and each.second.look in IMAGE_SIDES
    ]
    differences_ms = [
        b.onset_ms - a.onset_ms
        for _, a, b in sideways
        if a.look == b.look and a.onset_ms is not None and b.onset_ms is not None
    ]
    with_machine = first_name == MACHINE
    return Pair(
        coders=(first_name, second_name),
        overall=overall,
        confusion=[[counts[row, column] for column in LOOKS] for row in LOOKS],
        sides=_agreement(sideways),
        onsets=onset_differences(differences_ms) if differences_ms else None,
        sure=_agreement([each for each in both if with_machine and each.clip.status == "auto"]),
        n_without_guess=len(second) - len(both) if with_machine else 0,
    )


def _agreement(both: list[_Both]) -> Agreement | None:
    if not both:
        return None
    return measure_agreement(
        [each.first.look for each in both],
        [each.second.look for each in both],
        [each.clip.participant or each.clip.clip for each in both],
    )


def _audit(clips: list[CodedClip], given: dict[int, list[HumanCode]], sampling: Sampling) -> Audit:
    drawn = audit_sample(clips, sampling, given.keys())
    looks = [
        (clip.look, _best_look(given[clip.segment])) for clip in drawn if clip.segment in given
    ]
    judged = [(machine, human) for machine, human in looks if human != UNUSABLE]
    errors = [(machine, human) for machine, human in judged if machine != human]
    return Audit(
        n_auto=sum(clip.status == "auto" for clip in clips),
        n_drawn=len(drawn),
        n_waiting=len(drawn) - len(looks),
        n_cant_tell=len(looks) - len(judged),
        n=len(judged),
        errors=len(errors),
        wrong_side=sum(
            machine in IMAGE_SIDES and human in IMAGE_SIDES for machine, human in errors
        ),
        error_rate=len(errors) / len(judged) if judged else None,
        interval=exact_limits(len(errors), len(judged)) if judged else None,
    )


def _best_look(codes: list[HumanCode]) -> str:
    """While coders disagree the first one's answer is used: dropping hard clips would flatter."""
    return str((verdict_of(codes) or codes[0].answer).look)
