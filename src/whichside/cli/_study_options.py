"""Options that tell a study about its trials, shared by the commands that work on them."""

from pathlib import Path
from typing import Annotated

import typer

Trials = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Who did what in each clip or window: a table or a folder."),
]
Patterns = Annotated[
    list[str] | None,
    typer.Option(
        "--pattern",
        metavar="PATTERN",
        help="Read trials from file names, such as '{participant}_{task}_{target_side}'. "
        "Repeatable.",
    ),
]
Mirrored = Annotated[
    bool | None,
    typer.Option("--mirrored/--not-mirrored", help="Whether the videos are mirror images."),
]
Forget = Annotated[
    list[str] | None,
    typer.Option(
        metavar="WHAT",
        help="Drop what the study remembers: trials, pattern, columns, values, where, mirrored, "
        "min-degrees, target-degrees, length-ms, or deleted (videos).",
    ),
]
Participant = Annotated[
    str, typer.Argument(metavar="PARTICIPANT", help="The participant, as the study spells them.")
]
Task = Annotated[str, typer.Option(metavar="NAME", help="Only this task.", show_default=False)]
TrialNumber = Annotated[
    str, typer.Option("--trial", metavar="N", help="Only this trial of it.", show_default=False)
]
