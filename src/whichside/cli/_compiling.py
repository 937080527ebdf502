"""Saying why a first run waits."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from whichside.cli._output import note


@contextmanager
def explaining_compilation() -> Iterator[None]:
    """Say once why there is a wait, if Numba finds one of our kernels missing from its cache.

    Kernels are loaded before any work is shared out, so no worker has anything to say.
    """
    from numba.core import event

    class Explain(event.Listener):
        speaker: int | None = os.getpid()

        def on_start(self, started: event.Event) -> None:
            module = started.data["dispatcher"].py_func.__module__ or ""
            is_ours = module.startswith("whichside.") and ".kernel" in module
            if is_ours and self.speaker == os.getpid():
                self.speaker = None
                note("Compiling the models for this computer. Only the first run waits for this.")

        def on_end(self, _: event.Event) -> None:
            """Nothing is said afterwards."""

    with event.install_listener("numba:compile", Explain()):
        yield
