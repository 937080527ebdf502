"""Code clips and rewrite the study's files in a process of their own, away from the games."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path

from whichside.parallel import Failure
from whichside.parallel.processes import Worker
from whichside.web.service.chores import CHORES, Chore, do_chore

REST_S = 5.0  # during play, a file is rewritten no more often than this,
REST_FACTOR = 10  # and rests this many times as long as it took
RETRY_S = 30.0  # after a fault, such as a file held open by a spreadsheet
LAST_CHORES_S = 10.0  # how long a stopping service waits for each of its files

_log = logging.getLogger(__name__)


class Background:
    """Chores that are asked for while one is under way are done together, once it ends.

    The work itself is in the store, not in a queue, so a killed service loses none.
    """

    def __init__(self, folder: Path) -> None:
        self.faults: dict[Chore, str] = {}
        self._due = {chore: asyncio.Event() for chore in CHORES}
        self._urgent = {chore: asyncio.Event() for chore in CHORES}
        self.turn = asyncio.Lock()  # held during a chore
        self._under_way: Chore | None = None
        self._worker = Worker(partial(do_chore, folder.absolute()))
        self._thread = ThreadPoolExecutor(max_workers=1)  # which waits for the worker

    def ask(self, *chores: Chore, urgent: bool = True) -> None:
        for chore in chores:
            self._due[chore].set()
            if urgent:
                self._urgent[chore].set()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        tasks = [asyncio.create_task(self._keep_up(chore)) for chore in self._due]
        yield
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await self._finish()

    async def _keep_up(self, chore: Chore) -> None:
        while await self._due[chore].wait():
            async with self.turn:
                self._due[chore].clear()
                self._urgent[chore].clear()
                started_s = time.monotonic()
                fault = await self._do(chore)
            rest_s = max(REST_S, REST_FACTOR * (time.monotonic() - started_s))
            if chore == "code":
                self.ask("responses")
            if fault:
                self._note_fault(chore, fault)
            else:
                self.faults.pop(chore, None)
            with suppress(TimeoutError):
                await asyncio.wait_for(self._urgent[chore].wait(), RETRY_S if fault else rest_s)

    def _note_fault(self, chore: Chore, fault: str) -> None:
        if self.faults.get(chore) != fault:
            _log.warning("Background work will be tried again. %s", fault)
        self.faults[chore] = fault
        self.ask(chore, urgent=False)

    async def _do(self, chore: Chore, time_limit_s: float | None = None) -> str:
        """Have the worker do a chore, and give its fault, if any."""
        self._under_way = chore
        fault = await asyncio.wrap_future(
            self._thread.submit(self._worker.run, chore, time_limit_s)
        )
        self._under_way = None
        if isinstance(fault, Failure):
            return f"The background work stopped: {fault.error}."
        return fault

    async def _finish(self) -> None:
        """Write the files that are behind. Uncoded clips wait for the next start."""
        if self._under_way == "code":
            self._worker.stop()
            self.ask("responses")
        with self._thread:
            for chore in CHORES:
                if chore != "code" and self._due[chore].is_set():
                    await self._do(chore, LAST_CHORES_S)
        self._worker.stop()
