"""The application that coder mode and the experiments add their routers to.

    listener = listen(port)
    access = Access(port_of(listener))
    app = create_app(access)
    app.include_router(...)
    run(app, listener, access.link())

A route refuses by raising ``HTTPException(status, message)``, or ``InputError`` for a 400.
"""

import logging
from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from whichside.errors import InputError
from whichside.study.store.faults import STORE_FAULTS, explain_fault
from whichside.web.guard import Access, Guard, error_response
from whichside.web.pages import static_file

_log = logging.getLogger(__name__)


def create_app(access: Access, open_paths: Mapping[str, int] | None = None) -> FastAPI:
    """An application in which everything needs the lab's token, but for ``open_paths``.

    These are path prefixes whose routes check tokens of their own, each with the largest body it
    takes, in bytes: ``{"/static/": 0, "/play/": 50_000_000}``.
    """
    app = FastAPI(
        title="whichside",
        openapi_url=None,  # FastAPI's own documentation pages load scripts from other sites
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.add_middleware(Guard, access=access, open_paths=open_paths or {})
    for kind in (HTTPException, RequestValidationError, InputError, *STORE_FAULTS, Exception):
        app.add_exception_handler(kind, _explain)
    app.add_api_route("/static/{name:path}", static_file, include_in_schema=False)
    return app


async def _explain(request: Request, error: Exception) -> Response:
    match error:
        case HTTPException():
            response = error_response(request, error.status_code, error.detail)
            response.headers.update(error.headers or {})
            return response
        case RequestValidationError():
            return error_response(request, 422, "; ".join(map(_in_words, error.errors())))
        case InputError():
            return error_response(request, 400, str(error))
        case _ if isinstance(error, STORE_FAULTS):
            _log.warning("A request was refused. %s", message := explain_fault(error))
            return error_response(request, 507, message)
        case _:
            return error_response(request, 500, "whichside met a fault; its terminal has details.")


def _in_words(fault: Mapping[str, Any]) -> str:
    """A fault's place is the part of the request, followed by the field if it lies in one."""
    message = fault["msg"].removeprefix("Value error, ")
    return f"{fault['loc'][-1]}: {message}" if len(fault["loc"]) > 1 else message
