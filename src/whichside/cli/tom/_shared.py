"""What the commands for games have in common."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from whichside.cli._compiling import explaining_compilation
from whichside.cli._output import progress_bar

if TYPE_CHECKING:
    from whichside.parallel import Workers

Games = Annotated[Path, typer.Argument(metavar="GAMES", help="A games table, or a study's folder.")]
Models = Annotated[
    str | None,
    typer.Option(metavar="NAMES", help="Only these models, such as 0-ToM,1-ToM,RL."),
]
Stake = Annotated[
    int | None,
    typer.Option(
        min=1,
        max=2,
        metavar="1|2",
        help="A win less a loss, as the models value it.  [default: 2; 1 with --preset paper]",
    ),
]
Preset = Annotated[
    Literal["default", "paper"],
    typer.Option(help="'paper' follows the published methods, known faults included."),
]
LaplaceOnly = Annotated[
    bool, typer.Option("--laplace-only", help="Skip the exact evidence: several times quicker.")
]
Opponents = Annotated[
    list[str] | None,
    typer.Option(
        metavar="AGENT",
        help="An opponent that did not have the usual settings, such as "
        "1-ToM:log_temperature=-2. Repeatable.",
    ),
]


def names_in(text: str | None) -> list[str]:
    return [name.strip() for name in (text or "").split(",") if name.strip()]


@contextmanager
def working(label: str, jobs: int | None, scheduler: str | None) -> "Iterator[Workers]":
    """Workers with a progress bar, and a word of explanation if code has to be compiled."""
    from whichside.parallel import Workers

    with explaining_compilation(), progress_bar(label) as progress:
        yield Workers(jobs, scheduler, progress)
