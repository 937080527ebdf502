"""Worker processes on this machine, each replaced if it crashes or hangs.

The ready-made pools do not fit. Those of the standard library and of loky give up on every pending
item when one worker dies, and cannot end a single task that hangs. So they lend only their ways of
starting a process.
"""

import gc
import math
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
import traceback
from collections import defaultdict
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any

from whichside.defaults import ONE_THREAD
from whichside.parallel.outcome import Failure, attempt

ORPHAN_CHECK_S = 0.5
TICK_S = 0.5  # time is counted in steps, so that a suspended run (Ctrl-Z) does not use it up
SPARE_S = 20.0  # how long a worker that was slow to start waits for another map
NICENESS = 10

_spares: defaultdict[bool, list["Worker"]] = defaultdict(list)  # by whether they give way


def can_fork() -> bool:
    """A fork shares the imports and compiled code, but is safe only with no other thread.

    Only the system knows of the threads that compiled libraries start.
    """
    return sys.platform == "linux" and len(list(Path("/proc/self/task").glob("*"))) == 1


def run_in_processes[T, R](
    count: int,
    function: Callable[[T], R],
    items: Sequence[T],
    time_limit_s: Callable[[T], float | None],
    in_background: bool = False,
) -> Generator[tuple[int, R | Failure]]:
    """Yield each item's position and outcome, as it finishes."""
    waiting = iter(enumerate(items))
    work = partial(_giving_way, function) if in_background else function
    workers = [_hire(work, in_background) for _ in items[:count]]
    busy: dict[Worker, int] = {}

    def start_next(worker: Worker) -> None:
        if task := next(waiting, None):
            busy[worker], item = task
            worker.give(item, time_limit_s(item))

    try:
        for worker in workers:
            start_next(worker)
        while busy:
            for worker in finished(list(busy)):
                outcome = worker.take()
                position = busy.pop(worker)
                start_next(worker)
                yield position, outcome
        while workers and workers[-1].rest():
            _spares[in_background].append(workers.pop())
    finally:
        for worker in workers:
            worker.stop()


class Worker:
    """A process that works on one item at a time, started again whenever it has stopped."""

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self._function = function
        self._process: Any = None
        self._is_forked = False
        self._rests_until_s = -math.inf
        self.left_s = math.inf

    def run(self, item: object, time_limit_s: float | None = None) -> Any:
        """Wait for one item's result, or its `Failure`."""
        self.give(item, time_limit_s)
        finished([self])
        return self.take()

    def give(self, item: object, time_limit_s: float | None) -> None:
        if self._process is None:
            self._start()
        self._send("item", item)
        self.left_s = math.inf if time_limit_s is None else time_limit_s

    def take(self) -> Any:
        """Return the outcome of the item, once `finished` has named this worker."""
        error: Exception = TimeoutError("the work did not finish in time")
        try:
            if self.pipe.poll():
                return self.pipe.recv()
        except (EOFError, OSError):
            error = ChildProcessError("the worker process crashed, or ran out of memory")
        self.stop()
        return Failure(error)

    def stop(self) -> None:
        if process := self._process:
            self._process = None
            _kill(process)
            self.pipe.close()

    def rest(self) -> bool:
        """Let the process wait a while for other work, if another would be slow to start."""
        if self._process is None or self._is_forked:
            return False
        self._send("rest", None)
        self._rests_until_s = time.monotonic() + SPARE_S / 2  # well before it leaves
        return True

    def assign(self, function: Callable[[Any], Any]) -> None:
        """Give a worker at rest its next function."""
        self._function = function
        if time.monotonic() > self._rests_until_s:
            self.stop()
        else:
            self._brief()

    def _start(self) -> None:
        self._is_forked = can_fork()
        context, options = (
            (multiprocessing.get_context("fork"), {}) if self._is_forked else _afresh()
        )
        self.pipe, far_end = multiprocessing.Pipe()
        inherited = self._function if self._is_forked else None
        process = context.Process(
            target=_serve, args=(inherited, far_end, os.getpid()), daemon=True, **options
        )
        with far_end, _ctrl_c_deferred():
            process.start()
            self._process = process
        if not self._is_forked:
            self._brief()

    def _brief(self) -> None:
        """Send what a fork would have inherited."""
        import cloudpickle

        place = Path.cwd(), dict(os.environ) | ONE_THREAD, sys.path
        self._send("function", (*place, cloudpickle.dumps(self._function)))

    def _send(self, kind: str, content: object) -> None:
        with suppress(ConnectionError):  # it has died, as `take` will tell
            self.pipe.send((kind, content))


def finished(workers: Sequence[Worker]) -> list[Worker]:
    """Wait for the first workers to answer, die or run out of time, and return them."""
    while True:
        started_s = time.monotonic()
        ready = wait([worker.pipe for worker in workers], TICK_S)
        for worker in workers:
            worker.left_s -= min(time.monotonic() - started_s, TICK_S)
        if found := [worker for worker in workers if worker.pipe in ready or worker.left_s <= 0]:
            return found


def _afresh() -> tuple[Any, dict[str, Any]]:
    """Return loky's way to start a process, which unlike "spawn" never reruns a user's script."""
    from multiprocessing import resource_tracker as own_tracker

    from loky.backend import get_context, resource_tracker

    if sys.platform != "win32":  # starting these later would lift the mask on Ctrl-C
        own_tracker.ensure_running()
        resource_tracker.ensure_running()
    return get_context("loky"), {"env": ONE_THREAD}


def _giving_way[T, R](function: Callable[[T], R], item: T) -> R:
    if sys.platform != "win32":
        os.nice(max(0, NICENESS - os.nice(0)))
    return function(item)


def _hire(function: Callable[[Any], Any], in_background: bool) -> Worker:
    try:
        worker = _spares[in_background].pop()
    except IndexError:
        return Worker(function)
    worker.assign(function)
    return worker


def _kill(process: Any) -> None:
    if process.is_alive():
        os.kill(process.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
    process.join()


@contextmanager
def _ctrl_c_deferred() -> Iterator[None]:
    """A new process inherits the mask, so that Ctrl-C cannot catch it as it starts."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(function: Any, pipe: Connection, parent_id: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    gc.freeze()  # searching inherited objects for garbage would copy every page that holds one
    gc.set_threshold(100_000)  # imports make many objects and little garbage
    _spares.clear()  # they are the parent's
    # Python denies children to a daemon, for fear of orphans. Ours end with their parent.
    multiprocessing.current_process().daemon = False
    threading.Thread(target=_exit_when_orphaned, args=(parent_id,), daemon=True).start()
    with suppress(EOFError, OSError):
        while True:
            kind, content = pipe.recv()
            if kind == "function":
                function = attempt(_settle_in, content)
            elif kind == "item":
                outcome = function if isinstance(function, Failure) else attempt(function, content)
                pipe.send(_portable(outcome.error) if isinstance(outcome, Failure) else outcome)
            elif not pipe.poll(SPARE_S):
                break
    os._exit(0)  # nothing here is worth the time that tidying up takes


def _settle_in(briefing: tuple[Path, dict[str, str], list[str], bytes]) -> Any:
    folder, environment, sys.path[:], function = briefing
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    return pickle.loads(function)


def _portable(error: Exception) -> Failure:
    """A traceback does not survive the pipe, nor does every kind of error."""
    origin = "".join(traceback.format_tb(error.__traceback__))
    try:
        error = pickle.loads(pickle.dumps(error))
    except Exception:
        error = RuntimeError(f"{type(error).__name__}: {error}")
    error.add_note(origin)
    return Failure(error)


def _exit_when_orphaned(parent_id: int) -> None:
    while os.getppid() == parent_id:
        time.sleep(ORPHAN_CHECK_S)
    os._exit(1)
