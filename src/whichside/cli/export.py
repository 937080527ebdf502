from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from whichside.cli._options import Overwrite, StudyFolder
from whichside.cli._output import next_step, note


class Format(StrEnum):
    PSYCH_DS = "psych-ds"
    ELAN = "elan"
    FRAMES = "frames"


def command(
    folder: StudyFolder,
    form: Annotated[Format, typer.Option("--format", help="What to write.")] = Format.PSYCH_DS,
    out: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Where.  [default: DIR/FORMAT]")
    ] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A further column to share, such as age; repeatable."),
    ] = None,
    name: Annotated[str | None, typer.Option(help="The data set's title.")] = None,
    description: Annotated[str | None, typer.Option(help="What the data set is about.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Write a Psych-DS data set to share, ELAN files to inspect, or every frame's gaze.

    The data set holds responses, looks and games, with no video, path or further column unless
    you name it. ELAN files and frames.csv name the videos, and are for use within the lab.
    """
    from whichside.study.exports import export
    from whichside.wording import shortlist

    about = {"name": name, "description": description}
    files = export(folder, form.value, out, columns=column, overwrite=overwrite, **about)
    note(f"Wrote to {out or folder / form}: {shortlist([path.name for path in files])}.")
    if form is Format.PSYCH_DS:
        note("Participants keep their codes. Before sharing, check that these name nobody.")
    next_step("report", folder)
