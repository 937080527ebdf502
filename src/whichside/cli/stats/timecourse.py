"""`whichside stats timecourse`."""

from typing import Annotated

import typer

from whichside.cli._options import Column, Data, Figures, Json, Overwrite, Seed, Value, Where
from whichside.cli._output import present
from whichside.defaults import SEED
from whichside.errors import InputError


def command(
    data: Data,
    windows: Annotated[
        list[str] | None,
        typer.Option(
            "--window",
            metavar="FROM:TO",
            help="The time to analyse, in ms. Repeat it for more windows' proportions.  "
            "[default: from 0 to the end]",
        ),
    ] = None,
    bin_ms: Annotated[
        float | None, typer.Option(metavar="N", help="The width of a time bin.  [default: 100]")
    ] = None,
    max_trackloss: Annotated[
        float | None,
        typer.Option(
            metavar="SHARE",
            help="Drop trials with more of the window than this on neither side.  "
            "[default: 0.25; for a study or its frames.csv, only trials over half unseen]",
        ),
    ] = None,
    reaction_window: Annotated[
        str, typer.Option(metavar="FROM:TO", help="The switches that count as reaction times.")
    ] = "367:2000",
    covariate: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Also test a number that each participant has."),
    ] = None,
    permutations: Annotated[int, typer.Option(metavar="N", help="For each cluster test.")] = 10_000,
    seed: Seed = SEED,
    columns: Column = None,
    values: Value = None,
    where: Where = None,
    figures: Figures = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Analyse looking over time: proportions, curves, switches and cluster permutation tests.

    DATA is a study, or a table of samples with the columns participant, time_ms and aoi (target,
    distractor, other or missing). It may have task and trial. For a study, analysis.toml gives the
    window, the bins and the trials to drop, unless options do.
    """
    from whichside.api.looking import analyse_timecourse
    from whichside.report.timecourse import cautions, timecourse_section

    course = analyse_timecourse(
        data,
        [_span(text) for text in windows or ()],
        bin_ms=bin_ms,
        max_trackloss=max_trackloss,
        reaction_ms=_span(reaction_window),
        covariate=covariate,
        permutations=permutations,
        seed=seed,
        columns=columns,
        values=values,
        where=where,
    )
    present(
        lambda: timecourse_section(course),
        lambda: {
            "data": data.name,
            **course.to_dict(),
            "messages": [caution.text for caution in cautions(course)],
        },
        course.notice,
        figures,
        as_json,
        overwrite,
    )


def _span(text: str) -> tuple[float, float]:
    try:
        start_ms, end_ms = map(float, text.split(":"))
    except ValueError:
        raise InputError(
            f"{text!r} is not a window. Write FROM:TO in ms, as in 367:2000."
        ) from None
    return start_ms, end_ms
