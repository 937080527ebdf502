from pathlib import Path
from typing import Annotated

import typer

from whichside.cli._options import Column, Jobs, Scheduler, Value
from whichside.cli._output import next_step, note, progress_bar, show
from whichside.cli._study_options import Forget, Mirrored, Patterns, Trials
from whichside.cli._study_output import note_faults


def command(
    videos: Annotated[Path, typer.Argument(metavar="VIDEOS", help="The folder of videos.")],
    folder: Annotated[
        Path, typer.Option("--study", metavar="DIR", help="The study's folder, made if it is new.")
    ],
    trials: Trials = None,
    patterns: Patterns = None,
    mirrored: Mirrored = None,
    columns: Column = None,
    values: Value = None,
    forget: Forget = None,
    rule: Annotated[
        str | None, typer.Option(metavar="NAME", help="lages-2016 (the default) or mb2-first-look.")
    ] = None,
    min_degrees: Annotated[
        float | None,
        typer.Option(
            help="The smallest look that counts.  [default: 4, and half the way to a side]"
        ),
    ] = None,
    length_ms: Annotated[
        float | None, typer.Option(help="How long a clip should be.  [default: the rule's]")
    ] = None,
    target_degrees: Annotated[
        float | None,
        typer.Option(
            help="How far each side is from the centre.  [default: learnt from the looks]"
        ),
    ] = None,
    face: Annotated[
        str | None, typer.Option(metavar="WHOSE", help="largest (the default) or child.")
    ] = None,
    sync: Annotated[
        str | None,
        typer.Option(
            metavar="KIND",
            help="The marker of marker_ms: beep, flash or auto (the default: a beep, or else a "
            "flash).",
        ),
    ] = None,
    sync_sound: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A sound, or a video with it, that is the marker."),
    ] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Follow the eyes through every clip of a folder, and code the first look.

    Writes DIR/gaze.csv. The study remembers the trials and settings that you gave it. A rerun reads
    only new video, so a change of rule or size is quick, and works after the videos are deleted.
    """
    from whichside.api.aligning import show_alignment
    from whichside.report.apa import count
    from whichside.report.coding import coding_section
    from whichside.study.coding import code_folder
    from whichside.study.store import GAZE_FILE

    with progress_bar("Coding") as progress:
        coding = code_folder(
            videos,
            folder,
            trials=trials,
            patterns=patterns,
            mirrored=mirrored,
            columns=columns,
            values=values,
            forget=forget,
            rule=rule,
            min_degrees=min_degrees,
            length_ms=length_ms,
            target_degrees=target_degrees,
            face=face,
            sync=sync,
            sync_sound=sync_sound,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
        )
    if aligned := show_alignment(folder):
        show(aligned)
    show(coding_section(coding.merged.looks))
    note(f"\nCoded {count(coding.n_read, 'clip')} from video. Wrote {folder / GAZE_FILE}.")
    note_faults(coding.merged.faults)
    if coding.merged.n_doubtful:
        next_step("review", folder, "--coder", "NAME")
    else:
        next_step("merge", folder, why="with --choices FILE if there are any")
