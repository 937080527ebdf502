"""One coder's sitting. All that the browser learns of the queue is put together here."""

import logging
import secrets
import threading
from pathlib import Path
from typing import Any

from starlette.exceptions import HTTPException

from whichside.errors import InputError
from whichside.gaze.codes import Window
from whichside.study.review.follower import Follower
from whichside.study.review.queue import Assignment, ReviewQueue
from whichside.study.review.sampling import CodedClip
from whichside.study.store import Study
from whichside.study.store.human_codes import Answer, note_whole_picture
from whichside.study.videos import video_of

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
        self._clips: dict[str, CodedClip] = {}
        follower.catch_up(self._study)  # the last sitting may have been killed

    def close(self) -> None:
        with self._lock:
            self._study.close()

    def open(self) -> State:
        with self._lock:
            self._queue.refresh()
            return self._state()

    def answer(self, ticket: str, answer: Answer) -> State:
        """Store an answer. Its ticket is then spent, so that it cannot be counted twice."""
        with self._lock:
            clip = self._clip(ticket)
            start_ms, end_ms = self._span_ms(clip)
            if (answer.onset_ms or 0) > end_ms - start_ms:
                raise HTTPException(422, "The onset lies beyond the clip's end.")
            self._queue.answer(clip, answer)
            del self._clips[ticket], self._tickets[clip.segment]
            if not self._queue.upcoming(1):
                self._queue.refresh()
            self._follower.catch_up(self._study, wait=not self._queue.n_waiting)
            return self._state()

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
            span_ms, path = self._span_ms(clip), video_of(self._study, clip.segment)
            if whole:
                note_whole_picture(self._study, clip.segment, self._queue.assignment.coder)
        try:
            if path is not None:
                return (reels.whole_reel if whole else reels.eye_reel)(reels.Source(path, *span_ms))
            _log.warning("Left out %s: it has gone or changed since it was coded.", clip.clip)
        except Exception as error:  # one bad file must not hold up the queue behind it
            unexpected = not isinstance(error, InputError)
            _log.warning("Left out %s: %s", clip.clip, error, exc_info=unexpected)
        with self._lock:
            self._queue.give_up(clip)
        raise HTTPException(410, "That clip cannot be shown.")

    def _state(self) -> State:
        queue = self._queue
        return {
            "clips": [self._describe(clip) for clip in queue.upcoming(1 + CLIPS_AHEAD)],
            "done": queue.n_done,
            "total": queue.n_done + queue.n_waiting,
            "unshown": len(queue.unshown),
        }

    def _describe(self, clip: CodedClip) -> State:
        ticket = self._tickets.setdefault(clip.segment, secrets.token_hex(12))
        self._clips[ticket] = clip
        codes = self._queue.answers_to_weigh(clip)
        return {"id": ticket, "given": [{"coder": c.coder, **_said(c.answer)} for c in codes]}

    def _clip(self, ticket: str) -> CodedClip:
        if ticket not in self._clips or not self._queue.is_in_study(self._clips[ticket]):
            raise HTTPException(410, "That clip is no longer in the queue.")
        return self._clips[ticket]

    def _span_ms(self, clip: CodedClip) -> tuple[float, float]:
        return Window(clip.start_ms, clip.end_ms).span_ms(self._study.settings.coding)


def _said(answer: Answer) -> State:
    return answer._asdict() | {"returned": answer.ending == "centre"}
