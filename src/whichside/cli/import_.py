from pathlib import Path
from typing import Annotated

import typer

from whichside.cli._options import Overwrite
from whichside.cli._output import next_step, note, progress_bar, show


def command(
    sources: Annotated[
        list[Path],
        typer.Argument(metavar="SOURCE...", help="Downloads: zip archives, folders or files."),
    ],
    out: Annotated[
        Path, typer.Option(metavar="FOLDER", help="Where to put videos/ and trials.csv.")
    ],
    design: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="A table of the frames that are trials, and their sides."
        ),
    ] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="FIELD=NAME", help="Copy a logged field into a column. Repeatable."),
    ] = None,
    event: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The Lookit event at which a trial starts."),
    ] = None,
    delay_ms: Annotated[
        float, typer.Option(help="From a trial's logged start to the cue that you code from.")
    ] = 0,
    overwrite: Overwrite = False,
) -> None:
    """Turn Lookit, jsPsych or JATOS downloads into videos and a trials table.

    For Lookit give the videos and the responses; consent clips, previews and withdrawn sessions
    are skipped. For jsPsych and JATOS give the data with embedded video. A rerun adds what is new
    and keeps your edits to trials.csv.
    """
    from whichside.formats.importing import SKIPPED_FILE, import_recordings
    from whichside.report.importing import import_section

    with progress_bar("Copying") as progress:
        imported = import_recordings(
            sources,
            out,
            design=design,
            columns=column,
            event=event,
            delay_ms=delay_ms,
            overwrite=overwrite,
            progress=progress,
        )
    show(import_section(imported))
    note(f"\nWrote {imported.trials_file}, and the files left out to {out / SKIPPED_FILE}.")
    next_step("code", imported.videos, "--study", out / "study", "--trials", imported.trials_file)
