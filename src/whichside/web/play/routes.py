"""A participant's addresses. Each holds the run's key, and reaches that run alone."""

import asyncio
import hashlib
from dataclasses import asdict
from functools import cache
from typing import Annotated

from fastapi import APIRouter, Path, Request, Response
from fastapi.responses import JSONResponse

from whichside.errors import InputError
from whichside.study.service import card_sessions, sessions, uploads
from whichside.study.service.runs import Unknown, find_run, payments_due
from whichside.study.store import Study
from whichside.study.store.runs import Run, all_runs
from whichside.tasks.experiments import TITLES
from whichside.tasks.hide_and_seek import load_opponents
from whichside.tasks.steps import Visit, checked
from whichside.web.pages import page
from whichside.web.service.context import Service
from whichside.web.service.intake import PLAY_CLIPS_A_MINUTE, RateLimit, received
from whichside.web.service.withdrawing import erase

StepNumber = Annotated[int, Path(ge=0, le=1_000_000)]

_PAGE = "play/templates/play.html"


def play_router(service: Service) -> APIRouter:
    router = APIRouter(prefix="/play", include_in_schema=False)
    clip_limit = RateLimit(PLAY_CLIPS_A_MINUTE)
    erasing = asyncio.Lock()  # so that a retry is answered only once the first try is through

    @cache
    def opponents_loaded() -> asyncio.Task[None]:
        return asyncio.create_task(asyncio.to_thread(load_opponents))

    @router.post("/{key}/steps/{number}")
    async def answer(key: str, number: StepNumber, request: Request) -> Response:
        state = await service.write(sessions.answer, key, number, await _object_in(request))
        if state.kind == "game":
            await opponents_loaded()
        _ask_for_files(service, state)
        return JSONResponse(vars(state))

    @router.get("/{key}")
    async def experiment_page(key: str) -> Response:
        try:
            run = await service.read(find_run, key)
        except Unknown:  # the page says why, once it has dealt with what the browser still holds
            return page(_PAGE, 404, experiment="", title="whichside", owner="")
        if run.experiment == "hide-and-seek":
            opponents_loaded()  # while the participant reads
        owner = await service.read(_owner_of, run)
        return page(_PAGE, experiment=run.experiment, title=TITLES[run.experiment], owner=owner)

    @router.post("/{key}/resume")
    async def resume(key: str, request: Request) -> Response:
        given = await _object_in(request) if await request.body() else {}
        visit = checked(Visit, given, "The request").visit
        state = await service.write(sessions.resume, key, visit)
        if state.kind in ("game", "trial"):
            await opponents_loaded()
        return JSONResponse(vars(state))

    @router.put("/clips/{key}/{number}")
    async def upload(key: str, number: StepNumber, request: Request) -> Response:
        run = await service.read(find_run, key)
        clip_limit.count(run.id)
        clip = await service.read(card_sessions.expected_clip, run, number)
        async with received(service.folder, request.stream()) as file:
            await service.write(uploads.keep_clip, run.participant, clip, file)
        service.background.ask("code")
        return JSONResponse({"stored": True})

    @router.get("/{key}/verdict")
    async def verdict(key: str) -> Response:
        found = await service.read(card_sessions.verdict, key)
        unavailable = not found.ready and "code" in service.background.faults
        return JSONResponse(asdict(found) | {"unavailable": unavailable})

    @router.get("/{key}/payments")
    async def payments(key: str) -> Response:
        async with erasing:
            return JSONResponse(await service.read(payments_due, key))

    @router.post("/{key}/withdraw")
    async def withdraw(key: str) -> Response:
        """The payments are erased with the rest, so the page has their last record."""
        async with erasing:
            run = await service.read(find_run, key)
            due = await service.read(payments_due, key)
            is_complete = await service.aside(erase, run.participant)
        return JSONResponse({"payments": due, "complete": is_complete})

    return router


def _owner_of(study: Study, run: Run) -> str:
    """A tag that a participant's links share, and that gives away neither name nor link."""
    first = next(iter(all_runs(study, run.participant)), run)  # they may just have withdrawn
    return hashlib.sha256(f"owner of {first.key}".encode()).hexdigest()[:32]


async def _object_in(request: Request) -> dict[str, object]:
    try:
        body = await request.json()
    except (ValueError, RecursionError):
        body = None
    if not isinstance(body, dict):
        raise InputError("The answer must be a JSON object.")
    return body


def _ask_for_files(service: Service, state: sessions.State) -> None:
    """Keep the study's files close behind the play, and up to date when it pauses or ends."""
    service.background.ask("tables", urgent=state.kind in ("total", "questions", "debriefing"))
    if state.kind == "camera":
        service.background.ask("code")
    elif state.kind in ("reveal", "rules"):
        service.background.ask("responses")
