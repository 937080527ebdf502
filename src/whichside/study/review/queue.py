"""One coder's queue: what is next, and the answers given to it."""

from collections import deque
from dataclasses import dataclass
from enum import StrEnum

from whichside.study.review.sampling import (
    CodedClip,
    audit_sample,
    coded_windows,
    distinct,
    second_coder_sample,
    shuffled,
)
from whichside.study.store import Study
from whichside.study.store.footage import clips_of
from whichside.study.store.human_codes import Answer, HumanCode, add_code, standing_codes
from whichside.study.store.settings import Sampling
from whichside.study.verdicts import by_segment, is_disputed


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

    @property
    def adjudicating(self) -> bool:
        return self.queue == Queue.DISAGREEMENTS


class ReviewQueue:
    """Clips in an order of the coder's own. All that matters is in the store, never only here.

    Only `refresh` reads the whole study; an answer costs the same however large that is.
    """

    def __init__(self, study: Study, assignment: Assignment) -> None:
        self.study, self.assignment = study, assignment
        self.unshown: set[int] = set()
        self._waiting: deque[CodedClip] = deque()
        self._answered: dict[int, tuple[CodedClip, Answer]] = {}  # by segment, in the order given
        self.refresh()

    @property
    def n_done(self) -> int:
        return len(self._answered)

    @property
    def n_waiting(self) -> int:
        return len(self._waiting)

    def refresh(self) -> None:
        """Take in whatever other commands have done to the study."""
        with self.study.transaction(write=False):
            clips = distinct(coded_windows(self.study))
            codes = [
                code for code in standing_codes(self.study, kind="look") if code.segment in clips
            ]
            sampling = self.study.settings.review
        given = by_segment(codes)
        self._answered = {
            code.segment: (clips[code.segment], code.answer) for code in codes if self._is_own(code)
        }
        wanted = [
            clip
            for clip in self._chosen(list(clips.values()), codes, sampling)
            if self._needs_answer(given.get(clip.segment, [])) and clip.segment not in self.unshown
        ]
        self._waiting = deque(shuffled(wanted, f"order for {self.assignment.coder}", sampling))

    def upcoming(self, count: int) -> list[CodedClip]:
        """Return the next clips, less any that were withdrawn or dealt with meanwhile."""
        ready: list[CodedClip] = []
        while self._waiting and len(ready) < count:
            clip = self._waiting.popleft()
            if self.is_in_study(clip) and self._needs_answer(self._codes(clip)):
                ready.append(clip)
        self._waiting.extendleft(reversed(ready))
        return ready

    def is_in_study(self, clip: CodedClip) -> bool:
        return bool(clips_of(self.study, clip.segment))

    def answers_to_weigh(self, clip: CodedClip) -> list[HumanCode]:
        """Return the coders' answers for an adjudicator, and nothing for anyone else."""
        if not self.assignment.adjudicating:
            return []
        return [code for code in self._codes(clip) if not code.adjudication]

    def answer(self, clip: CodedClip, answer: Answer) -> None:
        """Store an answer; it is on disk when this returns."""
        self._add(clip, answer)
        self._answered.pop(clip.segment, None)
        self._answered[clip.segment] = clip, answer
        self._remove(clip)

    def undo(self) -> tuple[CodedClip, Answer] | None:
        """Take back the coder's latest answer, from any sitting, and make its clip the next.

        Returns None if there is none, or if an adjudication has closed it.
        """
        if not self._answered:
            return None
        clip, answer = next(reversed(self._answered.values()))
        with self.study.transaction():
            closed = any(code.adjudication for code in self._codes(clip))
            if closed and not self.assignment.adjudicating:
                return None
            self._add(clip, None)
        del self._answered[clip.segment]
        self._waiting.appendleft(clip)
        return clip, answer

    def postpone(self, clip: CodedClip) -> None:
        if self._remove(clip):
            self._waiting.append(clip)

    def give_up(self, clip: CodedClip) -> None:
        """Leave out, for this sitting, a clip whose video cannot be shown."""
        self.unshown.add(clip.segment)
        self._remove(clip)

    def _chosen(
        self, clips: list[CodedClip], codes: list[HumanCode], sampling: Sampling
    ) -> list[CodedClip]:
        if self.assignment.queue == Queue.DOUBTFUL:
            return [clip for clip in clips if clip.status != "auto"] + audit_sample(clips, sampling)
        if self.assignment.queue == Queue.SECOND:
            own = {code.segment for code in codes if self._is_own(code)}
            others = {code.segment for code in codes if code.coder != self.assignment.coder}
            return second_coder_sample(clips, sampling, own, others)
        return clips

    def _needs_answer(self, codes: list[HumanCode]) -> bool:
        if self.assignment.adjudicating:
            return is_disputed(codes)
        if self.assignment.split and self.assignment.queue != Queue.SECOND:
            return not codes
        # Whoever has adjudicated a clip has seen the others' answers, and is blind to it no more.
        return not any(code.coder == self.assignment.coder for code in codes)

    def _codes(self, clip: CodedClip) -> list[HumanCode]:
        return standing_codes(self.study, [clip.segment], "look")

    def _is_own(self, code: HumanCode) -> bool:
        assignment = self.assignment
        return (code.coder, code.adjudication) == (assignment.coder, assignment.adjudicating)

    def _add(self, clip: CodedClip, answer: Answer | None) -> None:
        coder, adjudication = self.assignment.coder, self.assignment.adjudicating
        add_code(self.study, clip.segment, coder, answer or "look", adjudication=adjudication)

    def _remove(self, clip: CodedClip) -> bool:
        place = next((i for i, c in enumerate(self._waiting) if c.segment == clip.segment), None)
        if place is not None:
            del self._waiting[place]
        return place is not None
