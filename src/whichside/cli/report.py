from pathlib import Path
from typing import Annotated

import typer

from whichside.cli._compiling import explaining_compilation
from whichside.cli._hand_codes import Coder, Codes, Fps, Labels, Left, Tier
from whichside.cli._options import Column, Data, Jobs, Overwrite, Seed, Value, Where
from whichside.cli._output import advise, progress_bar, show
from whichside.defaults import SEED


def command(
    data: Data,
    plan: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The analysis plan of a table.")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Write here, and not in DIR or beside the table."),
    ] = None,
    columns: Column = None,
    values: Value = None,
    where: Where = None,
    codes: Codes = None,
    left: Left = None,
    coder: Coder = None,
    tier: Tier = None,
    labels: Labels = None,
    fps: Fps = None,
    seed: Seed = SEED,
    jobs: Jobs = None,
    overwrite: Overwrite = False,
) -> None:
    """Write a study, or a table, up as one page.

    Follows the plan in analysis.toml. Writes report.html, which needs no other file and shows no
    faces, and its figures as SVG and PNG in the folder figures beside it.
    """
    from whichside.api.report import write_report
    from whichside.formats.hand_codes import Conventions

    with explaining_compilation(), progress_bar("Analysing") as progress:
        report = write_report(
            data,
            plan=plan,
            out=out,
            seed=seed,
            codes=codes,
            conventions=Conventions(left and left.value, coder, tier, tuple(labels or ()), fps),
            overwrite=overwrite,
            jobs=jobs,
            progress=progress,
            columns=columns,
            values=values,
            where=where,
        )
    show(report.summary)
    advise(f"\nNext, open the report in a browser: {report.path}")
