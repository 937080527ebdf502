from functools import partial
from pathlib import Path
from typing import Annotated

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
from whichside.cli._output import next_step, note, present
from whichside.cli.tom import _shared
from whichside.defaults import SEED


def command(
    games: _shared.Games,
    covariates: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Scores on secondary tasks: participant, then a column for each."
        ),
    ] = None,
    opponent: _shared.Opponents = None,
    no_models: Annotated[
        bool, typer.Option("--no-models", help="Leave out the model fits and their comparison.")
    ] = False,
    stake: _shared.Stake = None,
    preset: _shared.Preset = "default",
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write each finished game's measures here.")
    ] = None,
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
    """Run the whole paper's analysis, from games to figures.

    Earnings, opponents' bias, reaction times, covariates, Volterra kernels, optimality and
    mediation; then the model fits and their comparison.
    """
    from whichside.api.games import analyse_games

    with _shared.working("Analysing games", jobs, scheduler) as workers:
        results = analyse_games(
            games,
            covariates,
            opponents=opponent or (),
            fit_models=not no_models,
            stake=stake,
            preset=preset,
            out=out,
            overwrite=overwrite,
            seed=seed,
            workers=workers,
            columns=columns,
            values=values,
            where=where,
        )
    if out:
        note(f"Wrote {out}.")
    present(
        partial(results.section, full=True),
        results.to_dict,
        results.notice,
        figures,
        as_json,
        overwrite,
    )
    if not (columns or values or where):
        next_step("tom", "recover", games, why="to see which models the design can tell apart")
