"""Results go to standard output; progress, notes and the next step go to standard error."""

import json
import logging
import math
import shlex
import shutil
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from pathlib import Path
from typing import Any

from whichside.report.document import Caution, Section
from whichside.report.plain import as_text, printable
from whichside.tables.plain import plain

BAR_REFRESH_S = 0.1
LOG_LINE_S = 10.0  # in a log file, a line now and then takes the bar's place

_advising = ContextVar("advising", default=True)


def show(section: Section, figures: Path | None = None) -> None:
    """Print a section, and save its figures if a folder is given."""
    print(as_text(section, min(100, shutil.get_terminal_size((100, 0)).columns)), flush=True)
    if figures is not None:
        write_figures(section, figures)


def present(
    section: Callable[[], Section],
    result: Callable[[], Mapping[str, Any]],
    notice: str,
    figures: Path | None,
    as_json: bool,
    overwrite: bool = False,
) -> None:
    """Print an analysis or its JSON, building only what is asked for.

    The data's `notice` heads the text, is a key of the JSON and is stamped on every figure.
    """
    shown = section() if figures or not as_json else Section("", [])
    if as_json:
        values = {**result(), "notice": notice or None}
        print_json(values)
        for message in filter(None, (notice, *values.get("messages", ()))):
            note(f"Caution: {message}")
    else:
        show(replace(shown, blocks=[Caution(notice), *shown.blocks]) if notice else shown)
    if figures:
        from whichside.report.style import stamping

        with stamping(notice):
            write_figures(shown, figures, overwrite)


def write_figures(section: Section, folder: Path, overwrite: bool = False) -> None:
    from whichside.files import check_free, write_bytes
    from whichside.report.style import render_all

    files = render_all(section)
    check_free([folder / name for name in files], overwrite=overwrite)
    for name, content in files.items():
        write_bytes(folder / name, content, overwrite=overwrite)
    if names := dict.fromkeys(Path(name).stem for name in files):
        note(f"Figures saved in {folder}: {', '.join(names)}")


def print_json(result: Mapping[str, Any]) -> None:
    """Print strict JSON: NumPy values become plain ones, and NaN and infinity become null."""
    print(json.dumps(plain(result), indent=1, allow_nan=False))


def note(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


class _Noting(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(self.format(record))


@contextmanager
def noting_cautions() -> Iterator[None]:
    """Print what whichside's functions log, as they have no other way to speak."""
    logger, handler = logging.getLogger("whichside"), _Noting()
    if not logger.handlers:  # one command may run another
        logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)


def next_step(*words: object, why: str = "") -> None:
    """Name the next command, quoted for pasting: ``next_step("review", folder)``."""
    advise(f"\nNext{f', {why}' if why else ''}: whichside {shlex.join(map(str, words))}")


def advise(message: str) -> None:
    if _advising.get():
        note(message)


@contextmanager
def withholding_next_steps() -> Iterator[None]:
    """For a command that runs others, and takes their next steps itself."""
    token = _advising.set(False)
    try:
        yield
    finally:
        _advising.reset(token)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Yield a callback for `Workers.progress`. It starts no thread, so workers can still fork."""
    on_terminal = sys.stderr.isatty()
    with (_bar if on_terminal else _log_lines)(label) as draw:
        drawn_at = -math.inf if on_terminal else time.monotonic()

        def update(done: int, total: int) -> None:
            nonlocal drawn_at
            pause_s = BAR_REFRESH_S if on_terminal else LOG_LINE_S
            if time.monotonic() - drawn_at >= pause_s:
                drawn_at = time.monotonic()
                draw(done, total)

        yield update


@contextmanager
def _bar(label: str) -> Iterator[Callable[[int, int], None]]:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    console = Console(stderr=True)
    with Progress(
        *columns, console=console, auto_refresh=False, transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total, refresh=True)


@contextmanager
def _log_lines(label: str) -> Iterator[Callable[[int, int], None]]:
    yield lambda done, total: note(f"{label}: {done:,} of {total:,}")
