"""Coder mode's addresses. None names a file, and none takes a path."""

import importlib
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, FastAPI, Response
from pydantic import BaseModel, Field

from whichside.looks.rules import RULES
from whichside.study.review.follower import Follower
from whichside.study.review.queue import Assignment, Queue
from whichside.study.store import Study
from whichside.study.store.human_codes import Answer
from whichside.study.verdicts import MAX_NAME_CHARS, coder_name
from whichside.web.coder.desk import Desk, State
from whichside.web.pages import page

type Layout = Literal["standard", "peyecoder"]

MAX_NOTE_CHARS = 1000

_QUEUE_DESCRIPTIONS = {
    Queue.DOUBTFUL: "The doubtful ones, mixed with a random check of the rest",
    Queue.ALL: "All of them",
    Queue.SECOND: "A second coder's share of each participant's",
    Queue.DISAGREEMENTS: "Those on which coders disagree, to adjudicate",
}


class _AnswerBody(BaseModel):
    look: Literal["image_left", "image_right", "none", "unusable"]
    onset_ms: float | None = Field(None, ge=0, allow_inf_nan=False)
    returned: bool = False
    note: str = Field("", max_length=MAX_NOTE_CHARS)

    def answer(self) -> Answer:
        """Only a look to a side has an onset or a landing."""
        if self.look in ("none", "unusable"):
            return Answer(self.look, note=self.note.strip())
        return Answer(
            self.look, self.onset_ms, "centre" if self.returned else "side", self.note.strip()
        )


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

    def desk(self, coder: str = "", queue: Queue = Queue.DOUBTFUL, split: bool = False) -> Desk:
        asked = self._only or Assignment(coder, queue, split)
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
    AtDesk = Annotated[Desk, Depends(office.desk)]

    @router.get("/")
    def coding_page(
        coder: str = "", queue: Queue = Queue.DOUBTFUL, keys: Layout = keys
    ) -> Response:
        if not (only or coder):
            values = {"queues": _QUEUE_DESCRIPTIONS, "max_name_chars": MAX_NAME_CHARS}
            return page("coder/templates/start.html", **values)
        return _coding_page(folder, only or Assignment(coder, queue), keys)

    @router.post("/open")
    def open_queue(desk: AtDesk) -> State:
        return desk.open()

    @router.post("/undo")
    def undo(desk: AtDesk) -> State:
        return desk.undo()

    @router.post("/clips/{ticket}/answer")
    def answer(desk: AtDesk, ticket: str, body: _AnswerBody) -> State:
        return desk.answer(ticket, body.answer())

    @router.post("/clips/{ticket}/later")
    def postpone(desk: AtDesk, ticket: str) -> State:
        return desk.postpone(ticket)

    @router.get("/clips/{ticket}/eyes")
    def eyes(desk: AtDesk, ticket: str) -> Response:
        return Response(desk.reel(ticket), media_type="application/octet-stream")

    @router.post("/clips/{ticket}/picture")
    def whole_picture(desk: AtDesk, ticket: str) -> Response:
        return Response(desk.reel(ticket, whole=True), media_type="application/octet-stream")

    return router


def _coding_page(folder: Path, assignment: Assignment, layout: Layout) -> Response:
    with Study.open(folder) as study:
        return page(
            "coder/templates/coding.html",
            coder=coder_name(study, assignment.coder),
            adjudicating=assignment.adjudicating,
            rule=RULES[study.settings.coding.rule],
            layout=layout,
            max_note_chars=MAX_NOTE_CHARS,
        )
