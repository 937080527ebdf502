"""Short writes to the study, in order of arrival, with those that come together committed together.

A commit waits some milliseconds for the disk, and a move takes a fraction of one. With a commit
each, fifty participants would queue behind the disk.
"""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from whichside.study.store import Study

type Errand = Callable[[Study], Any]


class Clerk:
    def __init__(self, study: Study) -> None:
        self._study = study
        self._thread = ThreadPoolExecutor(max_workers=1)
        self._waiting: list[tuple[Errand, asyncio.Future[Any]]] = []
        self._working: asyncio.Task[None] | None = None

    async def do[R](self, errand: Callable[[Study], R]) -> R:
        """Give the errand's result once it is safe on the disk. One that raises changes nothing."""
        done: asyncio.Future[R] = asyncio.get_running_loop().create_future()
        self._waiting.append((errand, done))
        if self._working is None or self._working.done():
            self._working = asyncio.create_task(self._work())
        return await done

    def close(self) -> None:
        self._thread.shutdown()
        self._study.close()

    async def _work(self) -> None:
        while batch := self._waiting:
            self._waiting = []
            committing = self._thread.submit(self._commit, [errand for errand, _ in batch])
            try:
                outcomes = await asyncio.wrap_future(committing)
            except Exception as error:  # a full disk, say: nobody is acknowledged
                outcomes = [error] * len(batch)
            for (_, done), outcome in zip(batch, outcomes, strict=True):
                if not done.cancelled():
                    settle = (
                        done.set_exception if isinstance(outcome, Exception) else done.set_result
                    )
                    settle(outcome)

    def _commit(self, errands: list[Errand]) -> list[Any]:
        with self._study.transaction():
            return [self._attempt(errand) for errand in errands]

    def _attempt(self, errand: Errand) -> Any:
        try:
            with self._study.savepoint():
                return errand(self._study)
        except Exception as error:
            if not self._study.in_transaction:  # SQLite has given up the whole batch
                raise
            return error
