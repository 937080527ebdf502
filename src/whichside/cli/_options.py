"""Arguments and options that mean the same in every command."""

from pathlib import Path
from typing import Annotated

import typer

StudyFolder = Annotated[Path, typer.Argument(metavar="DIR", help="The study's folder.")]
Data = Annotated[Path, typer.Argument(metavar="DATA", help="A table, or a study's folder.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
Seed = Annotated[int, typer.Option(min=0, help="Seed of the random numbers.")]
Jobs = Annotated[
    int | None, typer.Option(min=1, max=1024, help="Processes to use.  [default: all cores]")
]
Scheduler = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Run on the Dask cluster with this scheduler."),
]
Figures = Annotated[
    Path | None, typer.Option(metavar="FOLDER", help="Save the figures here, as SVG and PNG.")
]
Overwrite = Annotated[
    bool,
    typer.Option(
        "--overwrite", help="Replace files that whichside did not write, or that were changed."
    ),
]
Column = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="YOURS=OURS",
        help="Read a column under another name, such as Subject=participant. Repeatable.",
    ),
]
Value = Annotated[
    list[str] | None,
    typer.Option(
        "--value",
        metavar="COLUMN:OLD=NEW",
        help="Read a value as another, such as choice:f=left. Repeatable.",
    ),
]
Where = Annotated[
    list[str] | None,
    typer.Option(
        "--where", metavar="COLUMN=VALUE", help="Read only the rows with this value. Repeatable."
    ),
]
