from pathlib import Path
from typing import Annotated

import typer

from whichside.cli._hand_codes import Coder, Fps, Labels, Left, Tier
from whichside.cli._options import Column, Value
from whichside.cli._output import next_step, note
from whichside.cli._study_options import Mirrored, Trials


def command(
    codes: Annotated[
        Path,
        typer.Argument(
            metavar="CODES", help="A table, a Peyecoder, Datavyu or ELAN file, or a folder of them."
        ),
    ],
    folder: Annotated[
        Path, typer.Option("--study", metavar="DIR", help="The study's folder, made if it is new.")
    ],
    trials: Trials = None,
    mirrored: Mirrored = None,
    columns: Column = None,
    values: Value = None,
    left: Left = None,
    coder: Coder = None,
    tier: Tier = None,
    labels: Labels = None,
    fps: Fps = None,
    rule: Annotated[
        str | None, typer.Option(metavar="NAME", help="lages-2016 (the default) or mb2-first-look.")
    ] = None,
    length_ms: Annotated[
        float | None, typer.Option(help="How long a trial is, where it has no end_ms.")
    ] = None,
) -> None:
    """Store a lab's hand codes in a study, with or without video.

    They outrank the machine's codes, and are merged and analysed in the same way. Peyecoder's
    files bring their own trials; for the others, give --trials unless the study has them.
    """
    from whichside.report.apa import count
    from whichside.study.hand_codes import import_codes
    from whichside.study.store import GAZE_FILE
    from whichside.wording import shortlist

    stored = import_codes(
        codes,
        folder,
        trials=trials,
        mirrored=mirrored,
        columns=columns,
        values=values,
        left=left and left.value,
        coder=coder,
        tier=tier,
        labels=labels,
        fps=fps,
        rule=rule,
        length_ms=length_ms,
    ).codes
    n_timelines = sum(code.timeline is not None for code in stored)
    coders = shortlist(sorted({code.coder for code in stored})) or "nobody"
    note(
        f"Stored {count(n_timelines, 'timeline')} and "
        f"{count(len(stored) - n_timelines, 'first look')} by {coders}. Wrote {folder / GAZE_FILE}."
    )
    next_step("merge", folder, why="with --choices FILE if there are any")
