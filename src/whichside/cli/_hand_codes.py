"""The options with which a lab brings its own hand codes."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class Viewpoint(StrEnum):
    PICTURE = "picture"
    SCREEN = "screen"


Codes = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE",
        help="Hand codes to compare: a table, a Peyecoder, Datavyu or ELAN file, or a folder.",
    ),
]
Left = Annotated[
    Viewpoint | None, typer.Option(help="Whose left the hand codes mean, where they do not say.")
]
Coder = Annotated[
    str | None, typer.Option(metavar="NAME", help="Who coded a file that names nobody.")
]
Tier = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The ELAN tier, or Datavyu column, that holds the looks."),
]
Labels = Annotated[
    list[str] | None,
    typer.Option(
        "--label", metavar="OLD=NEW", help="What a label means, or OLD=ignore. Repeatable."
    ),
]
Fps = Annotated[
    float | None,
    typer.Option(metavar="N", help="The video's true frame rate, for Peyecoder's files."),
]
