"""The lab's service: the overview, coder mode, both experiments and the HTTP API, as one site."""

from collections.abc import AsyncIterator
from pathlib import Path

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from starlette.requests import ClientDisconnect

from whichside.study.service.runs import Conflict, Gone, Unknown
from whichside.web.api.reference import reference_router
from whichside.web.api.routes import api_router
from whichside.web.app import create_app
from whichside.web.coder.routes import coder_router
from whichside.web.guard import Access, error_response
from whichside.web.lab.routes import lab_router
from whichside.web.play.routes import play_router
from whichside.web.service.context import Service
from whichside.web.service.intake import MAX_ANSWER_BYTES, MAX_API_BYTES, MAX_PLAY_CLIP_BYTES

# These check keys of their own; everything else needs the lab's token. The first match counts.
_OPEN_PATHS = {
    "/play/clips/": MAX_PLAY_CLIP_BYTES,
    "/play/": MAX_ANSWER_BYTES,
    "/static/": 0,
    "/api/": MAX_API_BYTES,
}
_STATUS_OF: dict[type[Exception], int] = {
    Unknown: 404,
    Conflict: 409,
    Gone: 410,
    ClientDisconnect: 400,
}


def service_app(folder: Path, access: Access) -> FastAPI:
    """The site for the study in ``folder``, which is created if need be."""
    service = Service(folder, access)
    app = create_app(access, _OPEN_PATHS)
    for kind in _STATUS_OF:
        app.add_exception_handler(kind, _refuse)

    async def follow_coders(request: Request) -> AsyncIterator[None]:
        yield
        if request.method == "POST":
            service.background.ask("responses", urgent=False)

    api = api_router(service)
    app.include_router(APIRouter(lifespan=service.lifespan))
    app.include_router(play_router(service))
    app.include_router(api)
    app.include_router(reference_router(service, api))
    app.include_router(lab_router(service))
    app.include_router(coder_router(folder), dependencies=[Depends(follow_coders)])
    return app


async def _refuse(request: Request, error: Exception) -> Response:
    return error_response(request, _STATUS_OF[type(error)], str(error))
