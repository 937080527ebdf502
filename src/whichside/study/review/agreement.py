"""How well a study's coders agree with each other and with the machine."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import TYPE_CHECKING

from whichside.looks.timeline import Span, Timeline
from whichside.modelling.first_looks import Audit, Pair, Said, audit_of, compare_looks
from whichside.modelling.timelines import CodedTwice, TimelineAgreement, compare_timelines
from whichside.scoring.verdicts import (
    UNUSABLE,
    Answer,
    HumanCode,
    Kind,
    by_segment,
    is_disputed,
    may_be_a_slip,
    verdict_of,
)
from whichside.sides import image_side
from whichside.study.review.answers import implied_look, machine_answer, value_of
from whichside.study.review.sampling import Clip, audit_sample, codable, trial_clips, unpaired
from whichside.study.store import Study
from whichside.study.store.human_codes import MACHINE, standing_codes
from whichside.study.store.settings import Sampling

if TYPE_CHECKING:
    from whichside.formats.hand_codes import HandCode

type _Coders[T] = dict[str, dict[int, T]]  # by name, then by segment


@dataclass(frozen=True)
class Effort:
    """What people have done about first looks, or about timelines, and what is left."""

    n_answers: int  # given in coder mode
    n_saw_whole: int
    n_adjudicated: int
    n_disputed: int  # and not yet adjudicated
    n_slips: int  # lone answers against a sure machine code, not yet adjudicated
    n_unpaired: int  # in the second coder's share, but coded only once so far


@dataclass(frozen=True)
class TimelineAudit:
    """The machine, first, against people, on a random sample of the timelines it was sure of."""

    n_auto: int
    n_drawn: int
    n_waiting: int  # drawn, but not yet coded
    agreement: TimelineAgreement | None


@dataclass(frozen=True)
class StudyAgreement:
    """`pairs`, `audit` and `effort` are of first looks. The machine is always a pair's first."""

    pairs: list[Pair]
    audit: Audit
    effort: Effort
    timeline_pairs: dict[tuple[str, str], TimelineAgreement]
    timeline_audit: TimelineAudit
    timeline_effort: Effort
    n_hand_codes_left_out: int  # of excluded trials


def study_agreement(study: Study, hand_codes: "Sequence[HandCode]" = ()) -> StudyAgreement:
    """Compare all pairs of coders on their codes before adjudication, and judge the audits.

    `hand_codes` join in as further coders. They are not stored, and play no part in the audits.
    Two people are compared also where the machine could not read the video.
    """
    with study.transaction(write=False):
        clips, sampling = {clip.segment: clip for clip in trial_clips(study)}, study.settings.review
        codes = [code for code in standing_codes(study) if code.segment in clips]
        value = partial(value_of, count_returns=study.settings.count_returns)
    answers = [(code.coder, code.segment, code.answer) for code in codes if not code.adjudication]
    apart = {name: f"{name} (file)" for name in (MACHINE, *(code.coder for code in codes))}
    brought = [
        (apart.get(c.coder, c.coder), c.segment, Answer(c.look, c.onset_ms, timeline=c.timeline))
        for c in hand_codes
        if c.segment in clips
    ]
    looks, timelines = _by_coder(answers + brought, clips)
    of_looks = by_segment(code for code in codes if code.answer.kind == "look")
    of_timelines = by_segment(code for code in codes if code.answer.kind == "timeline")
    return StudyAgreement(
        pairs=list(_look_pairs(looks, clips, value)),
        audit=_audit(clips, of_looks, sampling, value),
        effort=_effort(of_looks, clips, "look", sampling),
        timeline_pairs={
            names: compare_timelines([_coded_twice(clips[s], first[s], second[s]) for s in shared])
            for names, first, second, shared in _overlaps(timelines)
        },
        timeline_audit=_timeline_audit(clips, of_timelines, sampling),
        timeline_effort=_effort(of_timelines, clips, "timeline", sampling),
        n_hand_codes_left_out=len(hand_codes) - len(brought),
    )


def _by_coder(
    answers: list[tuple[str, int, Answer]], clips: dict[int, Clip]
) -> tuple[_Coders[Answer], _Coders[Timeline]]:
    """Sort first looks and timelines, the machine's first. A timeline implies a first look."""
    looks: _Coders[Answer] = defaultdict(dict, {MACHINE: {}})
    timelines: _Coders[Timeline] = defaultdict(dict, {MACHINE: {}})
    for coder, segment, answer in sorted(answers, key=lambda answer: answer[0]):
        clip = clips[segment]
        if clip.trial.machine.look:
            looks[MACHINE][segment] = machine_answer(clip)
        if answer.timeline is None:
            looks[coder][segment] = answer
            continue
        is_unclear = answer.look == UNUSABLE  # a file's spans may be a verdict on the whole clip
        looks[coder].setdefault(
            segment, answer if is_unclear else implied_look(answer.timeline, clip)
        )
        timelines[coder][segment] = answer.timeline
        if machines := clip.trial.machine.timeline:
            timelines[MACHINE][segment] = machines
    return looks, timelines


def _overlaps[T](
    coders: _Coders[T],
) -> Iterator[tuple[tuple[str, str], dict[int, T], dict[int, T], list[int]]]:
    for (name, first), (other, second) in combinations(coders.items(), 2):
        if shared := sorted(first.keys() & second.keys()):
            yield (name, other), first, second, shared


def _look_pairs(
    looks: _Coders[Answer], clips: dict[int, Clip], value: Callable[[Answer], str]
) -> Iterator[Pair]:
    for names, first, second, shared in _overlaps(looks):
        said = [
            [Said(str(codes[s].look), value(codes[s]), codes[s].onset_ms) for s in shared]
            for codes in (first, second)
        ]
        with_machine = names[0] == MACHINE
        yield compare_looks(
            names,
            list(zip(*said, strict=True)),
            [_cluster(clips[segment]) for segment in shared],
            is_sure=[with_machine and clips[s].status("look") == "auto" for s in shared],
            n_without_guess=len(second) - len(shared) if with_machine else 0,
        )


def _audit(
    clips: dict[int, Clip],
    given: dict[int, list[HumanCode]],
    sampling: Sampling,
    value: Callable[[Answer], str],
) -> Audit:
    drawn = audit_sample(clips.values(), "look", sampling, given.keys())
    judged = [
        (value(machine_answer(clip)), value(_best(codes)), value(codes[0].answer))
        for clip in drawn
        if (codes := given.get(clip.segment))
    ]
    return audit_of(judged, sum(c.status("look") == "auto" for c in clips.values()), len(drawn))


def _timeline_audit(
    clips: dict[int, Clip], given: dict[int, list[HumanCode]], sampling: Sampling
) -> TimelineAudit:
    drawn = audit_sample(clips.values(), "timeline", sampling, given.keys())
    judged = [
        _coded_twice(clip, clip.trial.machine.timeline, _best(given[clip.segment]).timeline)
        for clip in drawn
        if clip.segment in given
    ]
    n_auto = sum(clip.status("timeline") == "auto" for clip in clips.values())
    agreement = compare_timelines(judged) if judged else None
    return TimelineAudit(n_auto, len(drawn), len(drawn) - len(judged), agreement)


def _best(codes: list[HumanCode]) -> Answer:
    """While coders disagree the first one's answer is used: dropping hard clips would flatter."""
    return verdict_of(codes) or codes[0].answer


def _coded_twice(clip: Clip, first: Timeline | None, second: Timeline | None) -> CodedTwice:
    trial, length_ms = clip.trial, clip.question.length_ms
    target = None
    if trial.target_side and trial.mirrored is not None:
        target = image_side(trial.target_side, trial.mirrored)
    return CodedTwice(_within(first, length_ms), _within(second, length_ms), _cluster(clip), target)


def _within(timeline: Timeline | None, length_ms: float) -> list[Span]:
    return [
        Span(max(start_ms, 0), min(end_ms, length_ms), place)
        for start_ms, end_ms, place in (timeline.spans if timeline else ())
        if end_ms > 0 and start_ms < length_ms
    ] or [Span(0, length_ms, "unseen")]


def _cluster(clip: Clip) -> str:
    return clip.trial.participant or clip.trial.clip


def _effort(
    given: dict[int, list[HumanCode]], clips: dict[int, Clip], kind: Kind, sampling: Sampling
) -> Effort:
    answers = [c for codes in given.values() for c in codes if not (c.adjudication or c.imported)]
    return Effort(
        n_answers=len(answers),
        n_saw_whole=sum(code.saw_whole for code in answers),
        n_adjudicated=sum(any(code.adjudication for code in codes) for codes in given.values()),
        n_disputed=sum(map(is_disputed, given.values())),
        n_slips=sum(may_be_a_slip(codes, clips[s].trial.machine) for s, codes in given.items()),
        n_unpaired=len(unpaired(codable(clips.values(), kind).values(), sampling, given)),
    )
