from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from whichside.cli._options import (
    Column,
    Figures,
    Jobs,
    Json,
    Overwrite,
    Scheduler,
    Seed,
    Value,
    Where,
)
from whichside.cli._output import next_step, present
from whichside.cli.tom import _shared
from whichside.defaults import SEED


def command(
    evidence: Annotated[Path, typer.Argument(metavar="EVIDENCE", help="What `tom fit` wrote.")],
    models: _shared.Models = None,
    preset: _shared.Preset = "default",
    rank_by: Annotated[
        Literal["log_evidence", "free_energy"] | None,
        typer.Option(
            help="What to compare.  [default: log_evidence; free_energy with --preset paper]"
        ),
    ] = None,
    prior: Annotated[
        Literal["current", "2014"] | None,
        typer.Option(
            help="The VBA toolbox's prior counts: a total of 1, or 1 for each model or family.  "
            "[default: current; 2014 with --preset paper]"
        ),
    ] = None,
    no_coin: Annotated[
        bool, typer.Option("--no-coin", help="Do not count a fair coin as a form of Nash.")
    ] = False,
    columns: Column = None,
    values: Value = None,
    where: Where = None,
    as_json: Json = False,
    figures: Figures = None,
    overwrite: Overwrite = False,
    seed: Seed = SEED,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Find which models and families people follow.

    Random-effects model selection in each condition, on evidence summed over opponents, with tests
    between conditions and between groups.
    """
    from whichside.api.games import compare_models
    from whichside.report.tom.comparison import comparison_json, comparison_section

    with _shared.working("Comparing models", jobs, scheduler) as workers:
        comparison = compare_models(
            evidence,
            models=_shared.names_in(models),
            preset=preset,
            prior=prior,
            rank_by=rank_by,
            coin=not no_coin,
            seed=seed,
            workers=workers,
            columns=columns,
            values=values,
            where=where,
        )
    section, result = partial(comparison_section, comparison), partial(comparison_json, comparison)
    present(section, result, comparison.notice, figures, as_json, overwrite)
    next_step("tom", "recover", "GAMES", why="to see which models the design can tell apart")
