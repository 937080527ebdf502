"""One coder's sitting. All that the browser learns of the queue is put together here."""

import logging
import secrets
import threading
from pathlib import Path
from typing import Any

from starlette.exceptions import HTTPException

from whichside.errors import InputError
from whichside.looks.track import Seat, Track
from whichside.modelling.timelines import differing_stretches
from whichside.scoring.verdicts import Answer
from whichside.study.review.follower import Follower
from whichside.study.review.queue import Assignment, ReviewQueue
from whichside.study.review.sampling import Clip
from whichside.study.store import Study
from whichside.study.store.human_codes import note_whole_picture
from whichside.study.store.tracks import stored_tracks
from whichside.study.videos import video_of
from whichside.web.coder.advice import loose_ends, remarks
from whichside.wording import MAX_NAMED

CLIPS_AHEAD = 3  # the page holds the frames of these and of the one on show; the server holds none

type State = dict[str, Any]

_log = logging.getLogger(__name__)


class Desk:
    """Stands between a queue and the page, which knows each clip only by a random ticket."""

    def __init__(self, folder: Path, assignment: Assignment, follower: Follower) -> None:
        self._study = Study.open(folder)
        self._queue = ReviewQueue(self._study, assignment)
        self._follower = follower
        self._lock = threading.Lock()
        self._tickets: dict[int, str] = {}  # by segment, until it is answered
        self._clips: dict[str, Clip] = {}
        self._is_fresh = True  # the queue has only just read the study
        follower.catch_up(self._study)  # the last sitting may have been killed

    @property
    def is_adjudicating(self) -> bool:
        return self._queue.assignment.adjudicating

    def close(self) -> None:
        with self._lock:
            self._study.close()

    def open(self, *, retry: bool = False) -> State:
        """Read the study afresh. With `retry`, look again for the videos that were not found."""
        with self._lock:
            if retry:
                self._queue.unshown.clear()
            if not self._is_fresh:
                self._refresh()
            if not self._upcoming() and self._queue.is_before_adjudication:
                self._refresh()  # what was left to code blind cannot be shown
            return self._state()

    def answer(self, ticket: str, answer: Answer) -> State:
        """Store an answer. Its ticket is then spent, so that it cannot be counted twice."""
        with self._lock:
            with self._study.transaction():
                clip = self._clip(ticket)
                _check_fit(answer, clip.question.length_ms)
                try:
                    saved = self._queue.answer(clip, answer)
                except InputError as error:
                    raise HTTPException(422, str(error)) from error
            del self._clips[ticket], self._tickets[clip.segment]
            if not self._upcoming():
                self._refresh()
            self._follower.catch_up(self._study, wait=not self._queue.n_waiting)
            return self._state() | {"saved": _said(saved)}

    def undo(self) -> State:
        with self._lock:
            undone = self._queue.undo()
            self._follower.catch_up(self._study)
            state = self._state()
            if undone is None:
                return state | {"undone": None}
            clip, answer = undone
            return state | {"undone": {"id": self._tickets.get(clip.segment), **_said(answer)}}

    def postpone(self, ticket: str) -> State:
        with self._lock:
            self._queue.postpone(self._clip(ticket))
            return self._state()

    def reel(self, ticket: str, *, whole: bool = False) -> bytes:
        """Decode a clip. Why one cannot be shown goes to the terminal, since it names the file."""
        from whichside.web.coder import reels

        with self._lock:
            clip = self._clip(ticket)
            path, seat = video_of(self._study, clip.segment), self._seat(clip)
            if whole:
                note_whole_picture(self._study, clip.segment, self._queue.assignment.coder)
        try:
            if path is not None:
                source = reels.Source(path, clip.question.start_ms, clip.question.end_ms, seat)
                return (reels.whole_reel if whole else reels.eye_reel)(source)
        except Exception as error:  # one bad file must not hold up the queue behind it
            unexpected = not isinstance(error, InputError)
            _log.warning("Left out %s: %s", clip.trial.clip, error, exc_info=unexpected)
        with self._lock:
            self._queue.give_up(clip)
        raise HTTPException(410, "That clip cannot be shown.")

    def _refresh(self) -> None:
        """A clip that was shown blind must never take a ruling, nor the reverse."""
        was_adjudicating = self.is_adjudicating
        self._queue.refresh()
        if self.is_adjudicating != was_adjudicating:
            self._tickets.clear()
            self._clips.clear()

    def _state(self) -> State:
        queue, coding = self._queue, self._study.settings.coding
        self._is_fresh = False
        clips = [self._describe(clip) for clip in self._upcoming()]
        return {
            "clips": clips,
            "done": queue.n_done,
            "total": queue.n_done + queue.n_waiting,
            "asked": f"{coding.rule} {coding.face} {self.is_adjudicating}",
            "loose_ends": [] if clips else loose_ends(queue),
            "remarks": [] if clips else remarks(queue),
        }

    def _upcoming(self) -> list[Clip]:
        """Return the next clips, passing over any whose video has gone or changed."""
        while True:
            clips = self._queue.upcoming(1 + CLIPS_AHEAD)
            new = (clip for clip in clips if clip.segment not in self._tickets)
            if not (lost := [clip for clip in new if not video_of(self._study, clip.segment)]):
                return clips
            for clip in lost:
                if len(self._queue.unshown) < MAX_NAMED:
                    _log.warning("Left out %s: it has gone or changed.", clip.trial.clip)
                self._queue.give_up(clip)

    def _describe(self, clip: Clip) -> State:
        ticket = self._tickets.get(clip.segment)
        if ticket is None or not self._queue.is_current(self._clips[ticket]):
            ticket = self._tickets[clip.segment] = secrets.token_hex(12)
        self._clips[ticket] = clip
        weighed = self._queue.answers_to_weigh(clip)
        timelines = [answer.timeline.spans for answer in weighed.values() if answer.timeline]
        return {
            "id": ticket,
            "given": [{"coder": coder, **_said(answer)} for coder, answer in weighed.items()],
            "differing": differing_stretches(timelines) if timelines else [],
        }

    def _clip(self, ticket: str) -> Clip:
        if ticket not in self._clips or not self._queue.is_current(self._clips[ticket]):
            raise HTTPException(410, "That clip is no longer in the queue.")
        return self._clips[ticket]

    def _seat(self, clip: Clip) -> Seat | None:
        track = stored_tracks(self._study, [clip.trial.track]).get(clip.trial.track)
        return Track.from_bytes(track).seat if isinstance(track, bytes) else None


def _check_fit(answer: Answer, length_ms: float) -> None:
    if (answer.onset_ms or 0) > length_ms:
        raise HTTPException(422, "The onset lies beyond the clip's end.")
    if answer.timeline and abs(answer.timeline.spans[-1].end_ms - length_ms) > 1:
        raise HTTPException(422, "The spans must end where the clip does.")


def _said(answer: Answer) -> State:
    if answer.timeline:
        return {"spans": answer.timeline.spans, "note": answer.note}
    return {name: getattr(answer, name) for name in ("look", "onset_ms", "ending", "note")}
