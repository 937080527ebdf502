"""One study as the service's routes reach it."""

import asyncio
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path
from typing import Concatenate

from fastapi import FastAPI

from whichside.files import InTheWayError
from whichside.study.copies import check_files
from whichside.study.service.runs import EXPERIMENTS
from whichside.study.store import Study
from whichside.study.store.games import has_games
from whichside.study.store.runs import Run, all_runs
from whichside.study.store.trials import has_service_trials
from whichside.tasks.settings import copy_defaults
from whichside.web.guard import Access
from whichside.web.service.background import Background
from whichside.web.service.clerk import Clerk
from whichside.web.service.intake import clear_incoming
from whichside.web.service.keys import api_key
from whichside.web.service.withdrawing import finish_erasing


class Service:
    def __init__(self, folder: Path, access: Access) -> None:
        """Open the study, or start one, and give it the experiments' files if it lacks them."""
        self.folder, self.access = folder, access
        self.background = Background(folder)
        self._study = Study.open(folder, create=True)
        self._reader = ThreadPoolExecutor(max_workers=1)
        self._clerk = Clerk(Study.open(folder))
        self.api_key = api_key(self._study)
        copy_defaults(folder / EXPERIMENTS)
        # Format 1's tables are known by their content, so before anything changes. A file that is
        # in the way stops no session; the overview names it.
        with suppress(InTheWayError):
            check_files(self._study)
        finish_erasing(self._study)

    @asynccontextmanager
    async def lifespan(self, _: FastAPI) -> AsyncIterator[None]:
        """Take up whatever the last run of the service left undone."""
        clear_incoming(self.folder)
        if has_service_trials(self._study):
            self.background.ask("code")
        if has_games(self._study) or all_runs(self._study):
            self.background.ask("tables")
        with self._study, self._reader, closing(self._clerk):
            async with self.background.running():
                yield

    async def read[*Given, R](self, act: Callable[[Study, *Given], R], *given: *Given) -> R:
        """Look something up that takes a millisecond or so. It never waits for a writer."""
        return await asyncio.wrap_future(self._reader.submit(act, self._study, *given))

    async def write[*Given, R](self, act: Callable[[Study, *Given], R], *given: *Given) -> R:
        """Make a change that takes a millisecond or so, such as a move, durably."""
        return await self._clerk.do(lambda study: act(study, *given))

    async def aside[**P, R](
        self, act: Callable[Concatenate[Study, P], R], *args: P.args, **kwargs: P.kwargs
    ) -> R:
        """Do something that grows with the study, on a connection of its own."""

        def call() -> R:
            with Study.open(self.folder) as study:
                return act(study, *args, **kwargs)

        return await asyncio.to_thread(call)

    def link(self, run: Run) -> str:
        return f"{self.access.public_origin}/play/{run.key}"
