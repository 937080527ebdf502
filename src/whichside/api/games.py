"""The k-ToM analysis of hide-and-seek games, from a file, a study or a data frame.

An agent is a model's name with any settings, such as "2-ToM:log_temperature=-2". Functions work in
one process unless given `workers`.
"""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import pandas as pd

from whichside.api.sources import Data, Reading, games_from, table_from
from whichside.defaults import SEED
from whichside.errors import InputError
from whichside.files import check_free
from whichside.modelling.tom import fitting, games, recovery, simulation
from whichside.modelling.tom.agents import DEFAULT_STAKE, PAPER_OPPONENTS, Agent, parse_agent
from whichside.modelling.tom.beliefs import check_belief_rows, trial_beliefs
from whichside.modelling.tom.presets import ONE_PROCESS
from whichside.modelling.tom.selection import comparison, evidence
from whichside.parallel import Workers
from whichside.tables.writing import write_table

if TYPE_CHECKING:
    from whichside.report.tom.study import GameResults

type Out = Path | str | None

TOURNAMENT = ("RB", "0-ToM", "1-ToM", "2-ToM", "3-ToM")


def fit_games(
    data: Data,
    *,
    models: Sequence[str] = (),
    stake: int | None = None,
    exact: bool = True,
    preset: str = "default",
    out: Out = None,
    beliefs: Out = None,
    overwrite: bool = False,
    workers: Workers = ONE_PROCESS,
    **reading: Unpack[Reading],
) -> pd.DataFrame:
    """Fit learning models to every game, as `whichside tom fit` does, and return the evidence.

    The result has a row for each game and model: the paper's 14, or those in `models`. The stake
    is 2 unless the preset is "paper". Without `exact`, only the quick Laplace fit is made and
    `log_evidence` is empty. `out` names a file for the result, and `beliefs` one for what each
    model believed on every trial.
    """
    _check_outputs([data], [out, beliefs], overwrite)
    table, settings = _games(data, reading), fitting.FitSettings.of(models, stake, exact, preset)
    if beliefs:
        check_belief_rows(played := games.read_games(table), settings)
    fits = fitting.fit_games(
        table, models=models, stake=stake, exact=exact, preset=preset, workers=workers
    )
    _write(out, fits, overwrite)
    if beliefs:
        _write(beliefs, trial_beliefs(played, fits, settings), overwrite)
    return fits


def compare_models(
    data: Path | str | pd.DataFrame,
    *,
    models: Sequence[str] = (),
    preset: str = "default",
    prior: str | None = None,
    rank_by: str | None = None,
    coin: bool = True,
    seed: int = SEED,
    workers: Workers = ONE_PROCESS,
    **reading: Unpack[Reading],
) -> comparison.Comparison:
    """Find which learning models people follow, as `whichside tom compare` does.

    `data` is the evidence that `fit_games` gives. The result has `conditions`, and the tests of
    `stability` between them and between `groups`.
    """
    return comparison.compare_models(
        table_from(data, None, evidence.COLUMNS, evidence.OPTIONAL_COLUMNS, **reading),
        models=models,
        preset=preset,
        prior=prior,
        rank_by=rank_by,
        coin=coin,
        seed=seed,
        workers=workers,
    )


def analyse_games(
    data: Data,
    covariates: Path | str | pd.DataFrame | None = None,
    *,
    opponents: Iterable[Agent | str] = (),
    fit_models: bool = True,
    stake: int | None = None,
    preset: str = "default",
    out: Out = None,
    overwrite: bool = False,
    seed: int = SEED,
    workers: Workers = ONE_PROCESS,
    **reading: Unpack[Reading],
) -> "GameResults":
    """Analyse hide-and-seek games from earnings to models, as `whichside tom analyse` does.

    `covariates` has a row of scores for each participant. `opponents` are those whose settings
    were not the usual ones. `out` names a file for each finished game's measures. The result has
    the behavioural `analysis`, the `models`, and `to_dict()` for the command's JSON.
    """
    from whichside.report.tom.study import study_games  # only this needs SciPy's slow statistics

    _check_outputs([data, covariates], [out], overwrite)
    results = study_games(
        _games(data, reading),
        fitting.FitSettings.of(stake=stake, preset=preset) if fit_models else None,
        covariates=None if covariates is None else table_from(covariates, None, ["participant"]),
        opponents=_agents(opponents),
        preset=preset,
        seed=seed,
        workers=workers,
    )
    _write(out, results.analysis.games, overwrite)
    return results


def recover_models(
    data: "Data | None" = None,
    *,
    players: int = 20,
    log_temperature: float = recovery.LOG_TEMPERATURE,
    opponents: Iterable[Agent | str] = (),
    models: Sequence[str] = (),
    stake: int | None = None,
    exact: bool = True,
    preset: str = "default",
    seed: int = SEED,
    workers: Workers = ONE_PROCESS,
    **reading: Unpack[Reading],
) -> recovery.Recovery:
    """See which learning models a design can tell apart, as `whichside tom recover` does.

    Simulated `players` of each model play the design of `data`, or else the paper's. The result
    has the confusion matrices `by_player` and `by_game`, and a table of `parameters`.
    """
    if data is None and any(reading.values()):
        raise InputError("--column, --value and --where need a games table to act on.")
    return recovery.recover(
        simulation.simulate_study(seed=seed) if data is None else _games(data, reading),
        fitting.FitSettings.of(models, stake, exact, preset),
        opponents=_agents(opponents),
        players=players,
        log_temperature=log_temperature,
        seed=seed,
        workers=workers,
    )


def simulate_games(
    players: Mapping[str, Agent | str] = simulation.USUAL_PLAYERS,
    opponents: Iterable[Agent | str] = PAPER_OPPONENTS,
    *,
    participants: int = simulation.PAPER_PARTICIPANTS,
    trials: int = simulation.PAPER_TRIALS,
    role: str = "seeker",
    stake: int = DEFAULT_STAKE,
    out: Out = None,
    overwrite: bool = False,
    seed: int = SEED,
    workers: Workers = ONE_PROCESS,
) -> pd.DataFrame:
    """Return the games of a simulated study, as `whichside tom simulate --out` writes them.

    `players` says which agent plays in each condition, such as {"social": "2-ToM"}.
    """
    _check_outputs([], [out], overwrite)
    table = simulation.simulate_study(
        {condition: _agents([agent], stake)[0] for condition, agent in players.items()},
        _agents(opponents, stake),
        participants=participants,
        role=role,
        trials=trials,
        seed=seed,
        workers=workers,
    )
    _write(out, table, overwrite)
    return table


def play_tournament(
    players: Iterable[Agent | str] = TOURNAMENT,
    opponents: Iterable[Agent | str] | None = None,
    *,
    games: int = 1000,
    trials: int = simulation.PAPER_TRIALS,
    role: str = "seeker",
    stake: int = DEFAULT_STAKE,
    out: Out = None,
    overwrite: bool = False,
    seed: int = SEED,
    workers: Workers = ONE_PROCESS,
) -> simulation.Tournament:
    """Let every player meet every opponent, or else each other, as `whichside tom simulate` does.

    The result has the `mean` earnings, by player and opponent. `out` names a file for the games.
    """
    _check_outputs([], [out], overwrite)
    cast = _agents(players, stake)
    tournament, choices = simulation.play_tournament(
        cast,
        cast if opponents is None else _agents(opponents, stake),
        role=role,
        trials=trials,
        games=games,
        seed=seed,
        workers=workers,
    )
    if out:
        _write(out, simulation.tournament_games(tournament, choices), overwrite)
    return tournament


def _games(data: Data, reading: Reading) -> pd.DataFrame:
    return games_from(data, games.COLUMNS, games.OPTIONAL_COLUMNS, **reading)


def _agents(given: Iterable[Agent | str], stake: int = DEFAULT_STAKE) -> list[Agent]:
    agents = (parse_agent(each, stake) if isinstance(each, str) else each for each in given)
    return list(dict.fromkeys(agents))


def _check_outputs(inputs: Iterable[object], outputs: Iterable[Out], overwrite: bool) -> None:
    """Refuse, before any work is done, to replace an input or a file that is not ours."""
    taken = [Path(path).resolve() for path in inputs if isinstance(path, Path | str)]
    taken += [path / "study.sqlite" for path in taken]
    for path in map(Path, filter(None, outputs)):
        if path.resolve() in taken:
            raise InputError(f"Writing {path} would replace another file of this run; rename it.")
        check_free([path], overwrite=overwrite)
        taken.append(path.resolve())


def _write(out: Out, table: pd.DataFrame, overwrite: bool) -> None:
    if out:
        write_table(Path(out), table, overwrite=overwrite)
