"""Coder mode's addresses. None names a file, and none takes a path."""

import importlib
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Literal, Self

from fastapi import APIRouter, Depends, FastAPI, Response
from pydantic import BaseModel, Field, model_validator

from whichside.looks.rules import RULES
from whichside.looks.timeline import Timeline
from whichside.scoring.verdicts import Answer, Ending, Kind
from whichside.sides import IMAGE_SIDES, Look, Place
from whichside.study.review.follower import Follower
from whichside.study.review.queue import Assignment, Queue
from whichside.study.store import Study
from whichside.study.store.human_codes import MAX_NAME_CHARS, coder_name
from whichside.study.store.review import coders
from whichside.web.coder.advice import namesakes
from whichside.web.coder.desk import Desk, State
from whichside.web.pages import page

type Layout = Literal["standard", "peyecoder"]
type _Time = Annotated[float, Field(ge=0, allow_inf_nan=False)]

MAX_NOTE_CHARS = 1000

_QUEUE_DESCRIPTIONS = {
    Queue.DOUBTFUL: "The doubtful ones, mixed with a random check of the rest",
    Queue.ALL: "All of them",
    Queue.SECOND: "A second coder's share of each participant's",
    Queue.DISAGREEMENTS: "Those on which coders disagree, to adjudicate",
}
_PARTICIPANTS = {"largest": "the person with the largest face", "child": "the child"}


class _AnswerBody(BaseModel):
    look: Look | Literal["unusable"] | None = None
    onset_ms: _Time | None = None
    ending: Ending = "side"
    spans: list[tuple[_Time, _Time, Place]] = []
    note: str = Field("", max_length=MAX_NOTE_CHARS)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.look is None) == (not self.spans):
            raise ValueError("give a look or spans")
        edges = [0, *(end_ms for _, end_ms, _ in self.spans)]
        if [span[:2] for span in self.spans] != [(a, b) for a, b in pairwise(edges) if a < b]:
            raise ValueError("spans must start at 0, and each where the last one ends")
        return self

    def answer(self) -> Answer:
        """Only a look to a side has an onset or an ending."""
        note = self.note.strip()
        if self.spans:
            return Answer(note=note, timeline=Timeline.of(self.spans))
        if self.look in IMAGE_SIDES:
            return Answer(self.look, self.onset_ms, self.ending, note)
        return Answer(self.look, note=note)


class _Office:
    """The desks of one study, each set up when its coder first comes."""

    def __init__(self, folder: Path, only: Assignment | None) -> None:
        self._folder, self._only = folder, only
        self._desks: dict[Assignment, Desk] = {}
        self._lock = threading.Lock()

    @asynccontextmanager
    async def lifespan(self, _: FastAPI) -> AsyncIterator[None]:
        self._follower = Follower(self._folder)
        if self._only:  # a coder is about to come, so load the decoder while their browser starts
            reels = "whichside.web.coder.reels"
            threading.Thread(target=importlib.import_module, args=(reels,), daemon=True).start()
        yield
        self._follower.close()
        for desk in self._desks.values():
            desk.close()

    def asked(
        self,
        coder: str = "",
        queue: Queue = Queue.DOUBTFUL,
        split: bool = False,
        kind: Kind = "look",
    ) -> Assignment:
        """Read a page's address. In a sitting for one assignment, it can only correct the name."""
        if self._only:
            return replace(self._only, coder=coder or self._only.coder)
        return Assignment(coder, queue, split, kind)

    def desk(self, asked: Assignment) -> Desk:
        with self._lock:
            if asked not in self._desks:
                with Study.open(self._folder) as study:
                    assignment = replace(asked, coder=coder_name(study, asked.coder))
                self._desks[asked] = Desk(self._folder, assignment, self._follower)
            return self._desks[asked]


def coder_router(
    folder: Path, only: Assignment | None = None, prefix: str = "/coder", keys: Layout = "standard"
) -> APIRouter:
    """Coder mode for a study. Unless it is for one assignment `only`, it asks each coder's name."""
    office = _Office(folder, only)
    router = APIRouter(prefix=prefix, lifespan=office.lifespan, include_in_schema=False)
    Asked = Annotated[Assignment, Depends(office.asked)]

    @router.get("/")
    def coding_page(asked: Asked, keys: Layout = keys) -> Response:
        with Study.open(folder) as study:
            if not asked.coder:
                return _start_page(study)
            is_adjudicating = asked.adjudicating and office.desk(asked).is_adjudicating
            return _coding_page(study, asked, keys, is_adjudicating)

    @router.post("/open")
    def open_queue(asked: Asked) -> State:
        return office.desk(asked).open(retry=True)

    @router.post("/skip")
    def skip_lost_clip(asked: Asked) -> State:
        return office.desk(asked).open()

    @router.post("/undo")
    def undo(asked: Asked) -> State:
        return office.desk(asked).undo()

    @router.post("/clips/{ticket}/answer")
    def answer(asked: Asked, ticket: str, body: _AnswerBody) -> State:
        return office.desk(asked).answer(ticket, body.answer())

    @router.post("/clips/{ticket}/later")
    def postpone(asked: Asked, ticket: str) -> State:
        return office.desk(asked).postpone(ticket)

    @router.get("/clips/{ticket}/eyes")
    def eyes(asked: Asked, ticket: str) -> Response:
        return _binary(office.desk(asked).reel(ticket))

    @router.post("/clips/{ticket}/picture")
    def whole_picture(asked: Asked, ticket: str) -> Response:
        return _binary(office.desk(asked).reel(ticket, whole=True))

    return router


def _binary(content: bytes) -> Response:
    return Response(content, media_type="application/octet-stream")


def _start_page(study: Study) -> Response:
    values = {"queues": _QUEUE_DESCRIPTIONS, "max_name_chars": MAX_NAME_CHARS}
    return page("coder/templates/start.html", coders=coders(study), **values)


def _coding_page(
    study: Study, assignment: Assignment, layout: Layout, is_adjudicating: bool
) -> Response:
    coding, known, coder = study.settings.coding, coders(study), coder_name(study, assignment.coder)
    is_new = coder not in known
    return page(
        f"coder/templates/{assignment.kind}.html",
        kind=assignment.kind,
        coder=coder,
        is_new=is_new,
        namesakes=namesakes(coder, known) if is_new else [],
        adjudicating=is_adjudicating,
        is_before_adjudication=assignment.adjudicating and not is_adjudicating,
        rule=RULES[coding.rule],
        face=coding.face,
        participant=_PARTICIPANTS[coding.face],
        layout=layout,
        max_note_chars=MAX_NOTE_CHARS,
    )
