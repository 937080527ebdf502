"""The command line: one thin module per command, each with a function named `command`."""

import gc
import io
import os
import sys

from whichside.defaults import ONE_THREAD


def main() -> None:
    """Run the command line as a process of its own."""
    for variable, value in ONE_THREAD.items():
        os.environ.setdefault(variable, value)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    gc.set_threshold(100_000)  # imports make many objects and little garbage

    try:
        from whichside.cli._app import build_app

        build_app(sys.argv[1:])(prog_name="whichside")
    except KeyboardInterrupt:  # while loading; later, Typer ends with the same status
        sys.exit(130)
    finally:
        gc.freeze()  # or Python searches every object for garbage on its way out
