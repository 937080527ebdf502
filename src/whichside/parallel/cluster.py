"""The same map on a Dask cluster whose address the user gives.

Each thread of a Dask worker hands its items to a process of its own. A crash or a hang then ends
only that process, and not the worker, which on many clusters nothing would start again.
"""

import logging
import multiprocessing
import operator
import threading
import uuid
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

from whichside import __version__
from whichside.errors import InputError
from whichside.parallel.outcome import Failure
from whichside.parallel.processes import Worker

CONNECT_TIMEOUT_S = 10
IN_FLIGHT = 2000  # keeps a thousand workers busy while memory stays flat

_thread = threading.local()


def run_on_cluster[T, R](
    scheduler: str,
    function: Callable[[T], R],
    items: Sequence[T],
    time_limit_s: Callable[[T], float | None],
) -> Generator[tuple[int, R | Failure]]:
    """Yield each item's position and outcome. Dask repeats the work of a worker that dies."""
    waiting = enumerate(items)
    positions: dict[str, int] = {}
    with _connect(scheduler) as client:
        from distributed import as_completed

        running = as_completed(loop=client.loop)
        while True:
            for position, item in islice(waiting, IN_FLIGHT - len(positions)):
                task = _Task(partial(function, item), time_limit_s(item))
                future = client.submit(task, key=f"whichside-{uuid.uuid4().hex}")
                positions[future.key] = position
                running.add(future)
            if not positions:
                return
            future = next(running)
            yield positions.pop(future.key), _outcome(future, scheduler)


@dataclass(frozen=True)
class _Task:
    """Callable, so that Dask does not search the item for tasks of its own."""

    work: Callable[[], Any]
    time_limit_s: float | None
    sent_by: str = __version__

    def __call__(self) -> Any:
        if self.sent_by != __version__:
            versions = f"whichside {__version__}, and this machine {self.sent_by}"
            return Failure(InputError(f"The cluster runs {versions}. Install the same on both."))
        return _own_worker().run(self.work, self.time_limit_s)


def _own_worker() -> Worker:
    if not hasattr(_thread, "worker"):
        # Python denies children to a daemon, as a Dask worker is, for fear of orphans. Ours end
        # with their parent.
        multiprocessing.current_process().daemon = False
        _thread.worker = Worker(operator.call)
    return _thread.worker


def _connect(scheduler: str) -> Any:
    try:
        from distributed import Client, Security
    except ImportError:
        raise InputError(
            "--scheduler needs Dask. Install whichside with its 'cluster' extra."
        ) from None
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # it logs what it raises
    security: Any = Security()
    is_tls = scheduler.startswith("tls://")
    if (is_tls and not security.tls_client_cert) or (security.require_encryption and not is_tls):
        raise InputError(
            f"{scheduler} does not fit Dask's settings of encryption. A tls:// address needs a "
            "certificate for the client, and require-encryption needs a tls:// address."
        )
    try:
        return Client(scheduler, timeout=CONNECT_TIMEOUT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler}: {error}") from None


def _outcome(future: Any, scheduler: str) -> Any:
    """The work's own errors come as results, so whatever is raised here is the cluster's."""
    from distributed import KilledWorker

    try:
        return future.result()
    except KilledWorker:
        return Failure(ChildProcessError("several Dask workers died while they had it"))
    except Exception as error:
        raise InputError(
            f"The cluster at {scheduler} dropped the work. Check that it is still running, and "
            f"that its scheduler and workers have this version of whichside. Dask says: {error}"
        ) from None
