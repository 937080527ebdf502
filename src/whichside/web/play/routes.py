"""A participant's addresses. Each holds the run's key, and reaches that run alone."""

import asyncio
import gc
import logging
from dataclasses import asdict
from functools import cache
from typing import Annotated

from fastapi import APIRouter, Path, Request, Response
from fastapi.responses import JSONResponse

from whichside.errors import InputError
from whichside.study.service import card_sessions, sessions, uploads
from whichside.study.service.runs import find_run, payments_due
from whichside.study.store import Study
from whichside.study.withdrawal.erasing import erase_participant
from whichside.tasks.experiments import TITLES
from whichside.tasks.hide_and_seek import load_opponents
from whichside.web.pages import page
from whichside.web.service.context import Service
from whichside.web.service.intake import PLAY_CLIPS_A_MINUTE, RateLimit, received

StepNumber = Annotated[int, Path(ge=0, le=1_000_000)]

_log = logging.getLogger(__name__)


def play_router(service: Service) -> APIRouter:
    router = APIRouter(prefix="/play", include_in_schema=False)
    clip_limit = RateLimit(PLAY_CLIPS_A_MINUTE)

    @cache
    def opponents_loaded() -> asyncio.Task[None]:
        return asyncio.create_task(asyncio.to_thread(_prepare_opponents))

    @router.post("/{key}/steps/{number}")
    async def answer(key: str, number: StepNumber, request: Request) -> Response:
        state = await service.write(sessions.answer, key, number, await _object_in(request))
        if state.kind == "game":
            await opponents_loaded()
        _ask_for_files(service, state)
        return JSONResponse(vars(state))

    @router.get("/{key}")
    async def experiment_page(key: str) -> Response:
        run = await service.read(find_run, key)
        if run.experiment == "hide-and-seek":
            opponents_loaded()  # while the participant reads
        title = TITLES[run.experiment]
        return page("play/templates/play.html", experiment=run.experiment, title=title)

    @router.post("/{key}/resume")
    async def resume(key: str) -> Response:
        state = await service.write(sessions.resume, key)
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

    @router.post("/{key}/withdraw")
    async def withdraw(key: str) -> Response:
        """The payments are erased with the rest, so the answer is their last record."""
        run = await service.read(find_run, key)
        payments = await service.read(payments_due, run.participant)
        is_complete = await service.aside(_erase, run.participant)
        service.background.ask("responses")
        return JSONResponse({"payments": payments, "complete": is_complete})

    return router


def _erase(study: Study, participant: str) -> bool:
    """Whether their data are all gone. What is left to do names files, so only the lab is told."""
    try:
        left = erase_participant(study, participant)
    except InputError as error:
        _log.warning("A participant has withdrawn. %s", error)
        return False
    videos = [*left.videos, *left.shared_videos]
    if files := [*videos, *left.stale_exports, *left.mentions]:
        listing = "\n  ".join(map(str, files))
        _log.warning(
            "%s has withdrawn. These files may still hold them:\n  %s", participant, listing
        )
    return not videos


def _prepare_opponents() -> None:
    load_opponents()
    gc.freeze()  # a sweep through the compiler's objects would stop every game for 70 ms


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
