"""The overview and its forms. All of them need the lab's token."""

from shlex import quote
from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Response
from fastapi.responses import RedirectResponse

from whichside.errors import InputError
from whichside.study.service.runs import EXPERIMENTS, create_run, create_runs
from whichside.study.store import Study
from whichside.study.store.trials import declare_mirroring, planned_trials
from whichside.tasks.experiments import ExperimentName
from whichside.web.lab.overview import FILES, overview
from whichside.web.pages import page
from whichside.web.service.context import Service
from whichside.web.service.keys import change_api_key

MAX_LINKS = 500  # at a time; they are made in one transaction, which games would wait for


def lab_router(service: Service) -> APIRouter:
    router = APIRouter(include_in_schema=False)

    def overview_page(study: Study, made: range = range(0), refusal: str = "") -> Response:
        return page(
            "lab/templates/overview.html",
            400 if refusal else 200,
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

    @router.get("/")
    async def show_overview(first: int = 0, last: int = 0) -> Response:
        return await service.aside(overview_page, range(first, last + 1))

    @router.post("/runs")
    async def make_links(
        experiment: Annotated[ExperimentName, Form()],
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
        participant: Annotated[str, Form()], mirrored: Annotated[bool | None, Form()] = None
    ) -> Response:
        """Without ``mirrored``, take the declaration back."""
        await service.write(_declare, participant, mirrored)
        service.background.ask("responses")
        return RedirectResponse("/#runs", 303)

    @router.post("/key")
    async def change_key(restore: Annotated[bool, Form()] = False) -> Response:
        service.api_key = await service.aside(change_api_key, restore=restore)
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
    if name.strip():
        return [create_run(study, experiment, name).id]
    return [run.id for run in create_runs(study, experiment, count)]


def _declare(study: Study, participant: str, mirrored: bool | None) -> None:
    if not planned_trials(study, participant):  # they may have withdrawn since the page was shown
        raise InputError(f"The study has no clips of {participant}.")
    declare_mirroring(study, participant, mirrored)
