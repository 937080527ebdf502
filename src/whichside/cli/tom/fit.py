from pathlib import Path
from typing import Annotated

import typer

from whichside.cli._options import Column, Jobs, Overwrite, Scheduler, Value, Where
from whichside.cli._output import next_step, note, show
from whichside.cli.tom import _shared


def command(
    games: _shared.Games,
    out: Annotated[Path, typer.Option(metavar="FILE", help="Write the evidence table here.")],
    stake: _shared.Stake = None,
    models: _shared.Models = None,
    preset: _shared.Preset = "default",
    laplace_only: _shared.LaplaceOnly = False,
    beliefs: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also write each model's beliefs on every trial."),
    ] = None,
    columns: Column = None,
    values: Value = None,
    where: Where = None,
    overwrite: Overwrite = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Fit 14 learning models to every game.

    Writes each model's exact log evidence, free energy and estimates. Nothing here is random, so
    the same games always give the same table.
    """
    from whichside.api.games import fit_games
    from whichside.modelling.tom.fitting import FitSettings
    from whichside.report.tom.fit import fit_section

    names = _shared.names_in(models)
    with _shared.working("Fitting games", jobs, scheduler) as workers:
        evidence = fit_games(
            games,
            models=names,
            stake=stake,
            exact=not laplace_only,
            preset=preset,
            out=out,
            beliefs=beliefs,
            overwrite=overwrite,
            workers=workers,
            columns=columns,
            values=values,
            where=where,
        )
    show(fit_section(evidence, FitSettings.of(names, stake, not laplace_only, preset)))
    note(f"\nWrote {out}" + (f" and {beliefs}." if beliefs else "."))
    ranking = ["--rank-by", "free_energy"] if laplace_only else []
    next_step("tom", "compare", out, *(["--preset", "paper"] if preset == "paper" else ranking))
