"""`whichside stats tests`."""

from typing import Annotated

import typer

from whichside.cli._options import Column, Data, Figures, Json, Overwrite, Value, Where
from whichside.cli._output import next_step, present


def command(
    data: Data,
    means: Annotated[
        list[str] | None,
        typer.Option(
            "--mean",
            metavar="COLUMN",
            help="Test this continuous column's means. Repeatable.  [default: prop_target]",
        ),
    ] = None,
    against: Annotated[
        float | None,
        typer.Option(metavar="VALUE", help="Test the means against this.  [for prop_target: 0.5]"),
    ] = None,
    columns: Column = None,
    values: Value = None,
    where: Where = None,
    figures: Figures = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Test rates and means against chance, and gaze against choice, with Bayes factors.

    DATA needs the columns participant and on_target (1, 0 or empty). It may have task, trial and
    measure (gaze or choice).
    """
    from whichside.api.looking import classical_tests
    from whichside.report.classical import classical_dict, classical_section

    tests = classical_tests(data, means, against, columns=columns, values=values, where=where)
    present(
        lambda: classical_section(tests),
        lambda: {"data": data.name, **classical_dict(tests)},
        tests.notice,
        figures,
        as_json,
        overwrite,
    )
    if not (columns or values or where or means):
        next_step("stats", "glmm", data, why="for the mixed models")
