"""The options with which a lab brings its own hand codes, and their reading."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from whichside.cli._study_output import note_reading
from whichside.errors import InputError

if TYPE_CHECKING:
    from whichside.formats.hand_codes import HandCode
    from whichside.study.store import Study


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


def hand_codes_from(
    study: "Study",
    codes: Path | None,
    left: Viewpoint | None,
    coder: str | None,
    tier: str | None,
    labels: list[str] | None,
    fps: float | None,
) -> "list[HandCode]":
    """Return the codes, if any are given, and say how they were read and what was left out."""
    if codes is None:
        if any((left, coder, tier, labels, fps)):
            raise InputError(
                "--left, --coder, --tier, --label and --fps describe the file of --codes."
            )
        return []
    from whichside.formats.hand_codes import Conventions
    from whichside.study.hand_codes import read_hand_codes

    conventions = Conventions(left and left.value, coder, tier, tuple(labels or ()), fps)
    read = read_hand_codes(codes, study, conventions)
    note_reading(read.notes)
    return read.codes
