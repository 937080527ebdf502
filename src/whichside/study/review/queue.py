"""One coder's queue: what is next, and the answers given to it."""

from collections import deque
from dataclasses import dataclass, replace
from enum import StrEnum

from whichside.errors import InputError
from whichside.scoring.verdicts import (
    Answer,
    HumanCode,
    Kind,
    by_segment,
    is_disputed,
    may_be_a_slip,
)
from whichside.study.review.answers import machine_answer, ruling_with_onset
from whichside.study.review.sampling import (
    Clip,
    change_sampling,
    codable,
    first_pass,
    second_pass,
    shuffled,
    trial_clips,
    unpaired,
)
from whichside.study.store import Study
from whichside.study.store.footage import clips_of
from whichside.study.store.human_codes import MACHINE, add_code, standing_codes
from whichside.study.store.review import asked_anew


class Queue(StrEnum):
    DOUBTFUL = "doubtful"  # mixed with the audit
    ALL = "all"
    SECOND = "second"
    DISAGREEMENTS = "disagreements"


@dataclass(frozen=True)
class Assignment:
    """Who codes what. With `split`, a clip that another coder has answered is left out."""

    coder: str
    queue: Queue = Queue.DOUBTFUL
    split: bool = False
    kind: Kind = "look"

    @property
    def adjudicating(self) -> bool:
        return self.queue == Queue.DISAGREEMENTS


class ReviewQueue:
    """Clips in an order of the coder's own. All that matters is in the store, never only here.

    Only `refresh` reads the whole study; an answer costs the same however large that is. The
    counts of disputed and of unpaired clips date from it.

    An adjudicator first codes, blind, what the share coded twice still lacks. Meanwhile
    `assignment` is that of a second coder.
    """

    def __init__(self, study: Study, assignment: Assignment) -> None:
        self.study = study
        self.assignment = self._asked = assignment
        self.unshown: set[int] = set()  # segments whose video could not be shown
        self._forgone: set[int] = set()  # of those, the ones that adjudication does not wait for
        self.n_disputed = self.n_unpaired = 0
        self._waiting: deque[Clip] = deque()
        self._answered: dict[int, tuple[Clip, Answer]] = {}  # by segment, in the order given
        self.refresh()

    @property
    def is_before_adjudication(self) -> bool:
        return self.assignment != self._asked

    @property
    def n_done(self) -> int:
        return len(self._answered)

    @property
    def n_waiting(self) -> int:
        return len(self._waiting)

    def refresh(self) -> None:
        """Take in whatever other commands have done to the study."""
        kind, coder = self._asked.kind, self._asked.coder
        with self.study.transaction(write=False):
            clips, sampling = codable(trial_clips(self.study), kind), self.study.settings.review
            codes = [c for c in standing_codes(self.study, kind=kind) if c.segment in clips]
            given = by_segment(codes)
            owed = unpaired(clips.values(), sampling, given, coder) - self._forgone
            if self._asked.adjudicating and owed:
                self.assignment, chosen = replace(self._asked, queue=Queue.SECOND), owed
            else:
                self.assignment = self._asked
                chosen = self._chosen(clips, codes)
        self.n_unpaired = len(unpaired(clips.values(), sampling, given))
        self.n_disputed = sum(map(is_disputed, given.values()))
        self._answered = {c.segment: (clips[c.segment], c.answer) for c in codes if self._is_own(c)}
        wanted = {s for s in chosen if self._needs_answer(clips[s], given.get(s, []))}
        self.unshown &= wanted
        order = f"order for {self.assignment.coder}"
        waiting = (clips[segment] for segment in wanted - self.unshown)
        self._waiting = deque(shuffled(waiting, order, sampling))

    def upcoming(self, count: int) -> list[Clip]:
        """Return the next clips, less any that were withdrawn or dealt with meanwhile."""
        ready: list[Clip] = []
        while self._waiting and len(ready) < count:
            clip = self._waiting.popleft()
            if self.is_current(clip) and self._needs_answer(clip, self._codes(clip)):
                ready.append(clip)
        self._waiting.extendleft(reversed(ready))
        return ready

    def is_current(self, clip: Clip) -> bool:
        """Whether the study still has the clip, and still asks the same of it."""
        coding = self.study.settings.coding
        is_asked = (clip.question.rule, clip.face) == (coding.rule, coding.face)
        return is_asked and bool(clips_of(self.study, clip.segment))

    def answers_to_weigh(self, clip: Clip) -> dict[str, Answer]:
        """Return the coders' answers for an adjudicator, and nothing for anyone else.

        A lone answer is weighed against the machine's.
        """
        if not self.assignment.adjudicating:
            return {}
        answers = {code.coder: code.answer for code in self._codes(clip) if not code.adjudication}
        if len(answers) == 1 and self.assignment.kind == "look":
            answers[MACHINE] = machine_answer(clip)
        return answers

    def answer(self, clip: Clip, answer: Answer) -> Answer:
        """Store an answer, and return it as stored. It is on disk when this returns."""
        if answer.kind != self.assignment.kind:
            raise InputError(f"This queue asks for a {self.assignment.kind}.")
        answer = ruling_with_onset(answer, self.answers_to_weigh(clip))
        self._add(clip, answer)
        if self.assignment.queue == Queue.SECOND:
            change_sampling(self.study, double_coding=True)
        self._answered.pop(clip.segment, None)
        self._answered[clip.segment] = clip, answer
        self._remove(clip)
        return answer

    def undo(self) -> tuple[Clip, Answer] | None:
        """Take back the coder's latest answer, from any sitting, and make its clip the next.

        Returns None if there is none, or if an adjudication or a new question has closed it.
        """
        if not self._answered:
            return None
        clip, answer = next(reversed(self._answered.values()))
        with self.study.transaction():
            is_ruled = any(code.adjudication for code in self._codes(clip))
            if (is_ruled and not self.assignment.adjudicating) or not self.is_current(clip):
                return None
            self._add(clip, answer.kind)
        del self._answered[clip.segment]
        self._waiting.appendleft(clip)
        return clip, answer

    def postpone(self, clip: Clip) -> None:
        if self._remove(clip):
            self._waiting.append(clip)

    def give_up(self, clip: Clip) -> None:
        """Leave out, for this sitting, a clip whose video cannot be shown."""
        self.unshown.add(clip.segment)
        if self.is_before_adjudication:
            self._forgone.add(clip.segment)
        self._remove(clip)

    def _chosen(self, clips: dict[int, Clip], codes: list[HumanCode]) -> set[int]:
        kind, sampling = self.assignment.kind, self.study.settings.review
        if self.assignment.queue == Queue.DOUBTFUL:
            again = clips.keys() & asked_anew(self.study, kind)
            return first_pass(clips.values(), kind, sampling) | again
        if self.assignment.queue == Queue.SECOND:
            own = {code.segment for code in codes if self._is_own(code)}
            others = {code.segment for code in codes if code.coder != self.assignment.coder}
            return second_pass(clips.values(), kind, sampling, own, others)
        return set(clips)

    def _needs_answer(self, clip: Clip, codes: list[HumanCode]) -> bool:
        if self.assignment.adjudicating:
            return is_disputed(codes) or may_be_a_slip(codes, clip.trial.machine)
        if self.assignment.split and self.assignment.queue != Queue.SECOND:
            return not codes
        # Whoever has adjudicated a clip has seen the others' answers, and is blind to it no more.
        return not any(code.coder == self.assignment.coder for code in codes)

    def _codes(self, clip: Clip) -> list[HumanCode]:
        return standing_codes(self.study, [clip.segment], self.assignment.kind)

    def _is_own(self, code: HumanCode) -> bool:
        coder, adjudicating = self.assignment.coder, self.assignment.adjudicating
        return (code.coder, code.adjudication, code.imported) == (coder, adjudicating, False)

    def _add(self, clip: Clip, answer: Answer | Kind) -> None:
        coder, adjudication = self.assignment.coder, self.assignment.adjudicating
        add_code(self.study, clip.segment, coder, answer, adjudication=adjudication)

    def _remove(self, clip: Clip) -> bool:
        place = next((i for i, c in enumerate(self._waiting) if c.segment == clip.segment), None)
        if place is not None:
            del self._waiting[place]
        return place is not None
