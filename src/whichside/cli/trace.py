"""`whichside trace`."""

from pathlib import Path
from typing import Annotated, cast

import typer

from whichside.cli._options import Overwrite
from whichside.cli._output import note
from whichside.gaze.codes import Settings, Subject, Window
from whichside.looks.rules import RULES

DEFAULTS = Settings()


def command(
    clip: Annotated[Path, typer.Argument(metavar="CLIP", help="A video file.")],
    study: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="Judge it as this study does, with the participant's other trials. "
            " [default: alone]",
        ),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A .png, .svg or .pdf.  [default: NAME-trace.png, here]"),
    ] = None,
    start_ms: Annotated[
        float | None, typer.Option(help="Where the trial starts in a long recording.")
    ] = None,
    end_ms: Annotated[float | None, typer.Option(help="Where it ends.")] = None,
    rule: Annotated[
        str, typer.Option(metavar="NAME", help=f"{' or '.join(RULES)}.")
    ] = DEFAULTS.rule,
    min_degrees: Annotated[
        float | None, typer.Option(help="The smallest look that counts.  [default: 4]")
    ] = None,
    length_ms: Annotated[
        float | None, typer.Option(help="How long a clip should be.  [default: the rule's]")
    ] = None,
    target_degrees: Annotated[
        float | None, typer.Option(help="How far each side is from the centre.")
    ] = None,
    face: Annotated[str, typer.Option(metavar="WHOSE", help="largest or child.")] = DEFAULTS.face,
    overwrite: Overwrite = False,
) -> None:
    """Draw the track that decided a clip's code, over a strip of its eye frames.

    The figure shows the participant's eyes, so keep it as private as the video.
    """
    from whichside.api.trace import write_trace
    from whichside.gaze.process import prepare_process
    from whichside.report.plain import printable

    settings = Settings(rule, min_degrees, length_ms, target_degrees, cast(Subject, face))
    out = out or Path(f"{clip.stem}{f'-{start_ms:.0f}' if start_ms else ''}-trace.png")
    prepare_process()
    window = Window(start_ms, end_ms)
    print(printable(write_trace(clip, out, window, settings, study=study, overwrite=overwrite)))
    note(f"Wrote {out}.")
