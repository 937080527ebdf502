"""Post a clip with its trial's fields and read back its code; make a participant's link."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import nullcontext
from pathlib import PurePath
from typing import Annotated, Any

from fastapi import APIRouter, Form, HTTPException, Path, Query, Request, Response, UploadFile
from fastapi.routing import APIRoute

from whichside.formats.trial import Trial
from whichside.gaze.codes import VIDEO_SUFFIXES
from whichside.study.service import uploads
from whichside.study.service.runs import create_run
from whichside.web.api.models import CodedClip, Link, PostedClip, Refusal, WantedLink
from whichside.web.guard import same_token
from whichside.web.service.context import Service
from whichside.web.service.intake import API_CLIPS_A_MINUTE, MAX_API_BYTES, RateLimit, received

POLL_S = 0.05
CHUNK_BYTES = 1 << 20

Wait = Annotated[float, Query(ge=0, le=60, description="Seconds to wait for the code, up to 60.")]

_REFUSALS = {
    400: "The fields do not make a trial; the message says why.",
    401: "The key is missing or wrong.",
    404: "No clip has that id: it may have been replaced, or its participant has withdrawn.",
    409: "At odds with what the study holds, or the participant has withdrawn.",
    413: f"The request is over {MAX_API_BYTES // 10**6} MB.",
    422: "A field is missing, misspelt or has a wrong value.",
    429: f"Over {API_CLIPS_A_MINUTE} clips in a minute; Retry-After gives the seconds to wait.",
}


def api_router(service: Service) -> APIRouter:
    router = APIRouter(prefix="/api", route_class=_keyed_route(service))

    @router.post(
        "/clips",
        summary="Post a clip",
        status_code=201,
        response_description="Stored. Its status is pending until it has been coded.",
        responses=_refusals(400, 401, 404, 409, 413, 422, 429),
    )
    async def post_clip(
        posted: Annotated[PostedClip, Form(media_type="multipart/form-data")],
        response: Response,
        wait: Wait = 0,
    ) -> CodedClip:
        """Store a clip as one trial of the study, and code it in the background.

        Posting the same clip and fields again gives the same id, so a retry is safe. To correct
        a trial, post it again with replaces.
        """
        # A file that went while it was being read would count as one that cannot be coded.
        between_chores = service.background.turn if posted.replaces else nullcontext()
        async with received(service.folder, _chunks(posted.video)) as file, between_chores:
            fields = posted.model_dump(include={"choice", "certainty", "replaces"})
            upload = uploads.Upload(file, _suffix(posted.video), **fields)
            clip_id, needless = await service.write(uploads.add_upload, _trial(posted), upload)
            if needless:
                needless.unlink(missing_ok=True)
        service.background.ask("code")
        response.headers["Location"] = f"/api/clips/{clip_id}"
        return await read_code(clip_id, wait)

    @router.get(
        "/clips/{id}",
        summary="Read a clip's code",
        response_description="The code as it stands.",
        responses=_refusals(401, 404, 422),
    )
    async def read_code(
        clip_id: Annotated[str, Path(alias="id", description="As given when it was posted.")],
        wait: Wait = 0,
    ) -> CodedClip:
        """A code can change: a participant's clips are judged together, and people outrank that."""
        give_up_s = time.monotonic() + wait
        while (posted := await service.read(uploads.find_upload, clip_id)).is_pending:
            if time.monotonic() >= give_up_s:
                reason = service.background.faults.get("code", "")
                return CodedClip(id=clip_id, status="pending", reason=reason, **posted._asdict())
            await asyncio.sleep(POLL_S)
        look = await service.aside(uploads.look_of, posted)
        fields = {name: getattr(look, name) for name in CodedClip.model_fields if name != "id"}
        return CodedClip(id=clip_id, **fields)

    @router.post(
        "/runs",
        summary="Make a participant's link",
        status_code=201,
        response_description="The link, to hand to the participant.",
        responses=_refusals(400, 401, 409, 422),
    )
    async def make_link(wanted: WantedLink) -> Link:
        """Start a run of one of the built-in experiments, as the overview's form does."""
        run = await service.write(create_run, wanted.experiment, wanted.participant)
        return Link(participant=run.participant, experiment=run.experiment, link=service.link(run))

    return router


def _keyed_route(service: Service) -> type[APIRoute]:
    """A route that checks the key and the rate before any of the body is read."""
    limit = RateLimit(API_CLIPS_A_MINUTE)

    class KeyedRoute(APIRoute):
        def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
            handle = super().get_route_handler()

            async def handle_if_keyed(request: Request) -> Response:
                key = request.headers.get("authorization", "").removeprefix("Bearer ")
                if not (same_token(key, service.api_key) or service.access.admits(request)):
                    advice = "Send the key shown at /docs as 'Authorization: Bearer KEY'."
                    raise HTTPException(401, advice, {"WWW-Authenticate": "Bearer"})
                if self.name == "post_clip":
                    limit.count()
                return await handle(request)

            return handle_if_keyed

    return KeyedRoute


def _refusals(*statuses: int) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": Refusal, "description": _REFUSALS[status]} for status in statuses}


def _trial(posted: PostedClip) -> Trial:
    return Trial(
        clip="",
        participant=posted.participant.strip(),
        trial=posted.trial.strip(),
        analyse=posted.known_side is None if posted.analyse is None else posted.analyse,
        **posted.model_dump(
            include={"task", "target_side", "start_ms", "end_ms", "mirrored", "known_side"}
        ),
    )


def _suffix(video: UploadFile) -> str:
    """Only a hint for other players: the coder goes by content. Browsers send nameless WebM."""
    suffix = PurePath(video.filename or "").suffix.lower()
    return suffix if suffix in VIDEO_SUFFIXES else ".webm"


async def _chunks(video: UploadFile) -> AsyncIterator[bytes]:
    while chunk := await video.read(CHUNK_BYTES):
        yield chunk
