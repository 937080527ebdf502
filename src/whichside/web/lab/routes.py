"""The overview and its forms. All of them need the lab's token."""

from shlex import quote
from typing import Annotated, Literal

from fastapi import APIRouter, Form, HTTPException, Response
from fastapi.responses import RedirectResponse

from whichside.errors import InputError
from whichside.study.service import uploads
from whichside.study.service.runs import EXPERIMENTS, create_run, free_names
from whichside.study.store import Study
from whichside.study.store.trials import declare_mirroring
from whichside.tasks.experiments import ExperimentName
from whichside.web.lab.overview import FILES, overview
from whichside.web.pages import page
from whichside.web.service.context import Service

MAX_LINKS = 500  # at a time; they are made in one transaction, which games would wait for


def lab_router(service: Service) -> APIRouter:
    router = APIRouter(include_in_schema=False)

    def overview_page(study: Study, made: range = range(0), refusal: str = "") -> Response:
        response = page(
            "lab/templates/overview.html",
            study=overview(study),
            name=service.folder.resolve().name,
            folder=quote(str(service.folder)),
            settings_folder=service.folder / EXPERIMENTS,
            link=service.link,
            background_faults=sorted(set(service.background.faults.values())),
            made=made,
            refusal=refusal,
            max_links=MAX_LINKS,
        )
        response.status_code = 400 if refusal else 200
        return response

    @router.get("/")
    async def show_overview(first: int = 0, last: int = 0) -> Response:
        return await service.aside(overview_page, range(first, last + 1))

    @router.post("/runs")
    async def make_links(
        experiment: Annotated[Literal["cards", "hide-and-seek"], Form()],
        participant: Annotated[str, Form()] = "",
        count: Annotated[int, Form(ge=1, le=MAX_LINKS)] = 1,
    ) -> Response:
        try:
            ids = await service.aside(_create_runs, experiment, participant, count)
        except InputError as error:
            return await service.aside(overview_page, refusal=str(error))
        if experiment == "cards":
            service.background.ask("code")
        return RedirectResponse(f"/?first={ids[0]}&last={ids[-1]}", 303)

    @router.post("/mirroring")
    async def declare(
        participant: Annotated[str, Form()], mirrored: Annotated[bool, Form()]
    ) -> Response:
        await service.aside(declare_mirroring, participant, mirrored)
        service.background.ask("code")
        return RedirectResponse("/", 303)

    @router.post("/key")
    async def renew_key() -> Response:
        service.api_key = await service.aside(uploads.api_key, renew=True)
        return RedirectResponse("/docs", 303)

    @router.get("/files/{name}")
    def download(name: str) -> Response:
        if name not in FILES or not (service.folder / name).is_file():
            raise HTTPException(404, "The study has no such table.")
        headers = {"Content-Disposition": f'attachment; filename="{name}"'}
        return Response((service.folder / name).read_bytes(), 200, headers, "text/csv")

    return router


def _create_runs(study: Study, experiment: ExperimentName, name: str, count: int) -> list[int]:
    if name.strip() and count > 1:
        raise InputError("Leave the participant's name empty to make several links at once.")
    with study.transaction():
        names = [name] if name.strip() else free_names(study, count)
        return [create_run(study, experiment, name).id for name in names]
