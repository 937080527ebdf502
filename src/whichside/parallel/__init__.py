"""One parallel map, on this machine's cores or on a Dask cluster.

Functions must be importable and items picklable. A random item carries its own seed, so that no
result depends on where or when it was computed.
"""

import math
import os
import time
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial

from whichside.parallel.outcome import Failure, attempt, is_crash

__all__ = ["Failure", "Workers", "isolated_map", "parallel_map"]

CHUNKS_PER_WORKER = 16  # few enough to hide the cost of a message, enough to share work evenly
CHUNKS_ON_CLUSTER = 1000  # whose size is unknown, since its workers may still be in a queue
FORK_S, FRESH_START_S = 0.02, 1.5  # roughly, until a worker has the numerical libraries loaded


@dataclass(frozen=True)
class Workers:
    """Where to run: `jobs` processes here (all cores by default), or at a Dask `scheduler`.

    `progress` is called with the number of items done and their total. Workers `in_background`
    give way to other programs.
    """

    jobs: int | None = None
    scheduler: str | None = None
    progress: Callable[[int, int], None] | None = None
    in_background: bool = False

    @property
    def count(self) -> int:
        if self.jobs:
            return self.jobs
        if hasattr(os, "sched_getaffinity"):  # honours the share that SLURM or taskset gives
            return len(os.sched_getaffinity(0))
        return os.cpu_count() or 1

    def report(self, done: int, total: int) -> None:
        if self.progress:
            self.progress(done, total)


def isolated_map[T, R](
    function: Callable[[T], R],
    items: Sequence[T],
    workers: Workers | None = None,
    time_limit_s: Callable[[T], float | None] = lambda _: None,
) -> Generator[tuple[T, R | Failure]]:
    """Yield each item with its result, as it finishes. Closing the generator ends the workers.

    The work never runs in the caller's process, so an exception, a crash or a hang past the
    item's time limit yields a `Failure` for that item alone. A crash earns a second try, since
    the worker may have been killed from outside, or harmed by an earlier item.
    """
    workers = workers or Workers()
    done, total = 0, len(items)
    for is_last_try in (False, True):
        if not items:
            return
        workers.report(done, total)
        crashed = []
        with closing(_run(function, items, workers, time_limit_s)) as outcomes:
            for position, outcome in outcomes:
                if is_crash(outcome) and not is_last_try:
                    crashed.append(items[position])
                else:
                    yield items[position], outcome
                    workers.report(done := done + 1, total)
        items = crashed


def parallel_map[T, R](
    function: Callable[[T], R], items: Sequence[T], workers: Workers | None = None
) -> list[R]:
    """Return the results in the items' order, or raise the first error.

    With one job, or so little work that workers would not repay their start, it all runs in the
    caller's process.
    """
    workers = workers or Workers()
    n_chunks = CHUNKS_ON_CLUSTER if workers.scheduler else workers.count * CHUNKS_PER_WORKER
    size = max(1, len(items) // n_chunks)
    chunks = [(start, items[start : start + size]) for start in range(0, len(items), size)]
    results: dict[int, R] = {}
    with closing(_outcomes(partial(_map_chunk, function), chunks, workers)) as outcomes:
        for (start, _), outcome in outcomes:
            if isinstance(outcome, Failure):
                raise outcome.error
            results.update(enumerate(outcome, start))
            workers.report(len(results), len(items))
    return [results[index] for index in range(len(items))]


def _outcomes[T, R](
    function: Callable[[T], R], items: Sequence[T], workers: Workers
) -> Generator[tuple[T, R | Failure]]:
    """Work here for as long as the rest looks short. A few long items are shared out at once."""
    from whichside.parallel.processes import can_fork

    waiting, left_s = deque(items), 0.0 if len(items) > 4 * workers.count else math.inf
    while waiting and not workers.scheduler:
        start_s = FORK_S if can_fork() else FRESH_START_S
        if min(workers.count, len(waiting)) > 1 and left_s > 2 * start_s:
            break
        item, began_s = waiting.popleft(), time.monotonic()
        outcome = attempt(function, item)
        is_first = len(waiting) == len(items) - 1  # which also loads libraries and compiled code
        left_s = 0.0 if is_first else (time.monotonic() - began_s) * len(waiting)
        yield item, outcome
    yield from isolated_map(function, list(waiting), replace(workers, progress=None))


def _run[T, R](
    function: Callable[[T], R],
    items: Sequence[T],
    workers: Workers,
    time_limit_s: Callable[[T], float | None],
) -> Generator[tuple[int, R | Failure]]:
    if workers.scheduler:
        from whichside.parallel.cluster import run_on_cluster

        return run_on_cluster(workers.scheduler, function, items, time_limit_s)
    from whichside.parallel.processes import run_in_processes

    return run_in_processes(workers.count, function, items, time_limit_s, workers.in_background)


def _map_chunk[T, R](function: Callable[[T], R], chunk: tuple[int, Sequence[T]]) -> list[R]:
    return [function(item) for item in chunk[1]]
