"""Fitting models to games, which gives the evidence table."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from whichside.modelling.threads import one_thread
from whichside.modelling.tom.agents import DEFAULT_STAKE, check_stake
from whichside.modelling.tom.arrays import Floats
from whichside.modelling.tom.games import Game, label_table, read_games
from whichside.modelling.tom.inference.importance import integrate_by_sampling
from whichside.modelling.tom.inference.laplace import fit_laplace
from whichside.modelling.tom.inference.quadrature import integrate_on_grid
from whichside.modelling.tom.labels import GAME_LABELS, OPTIONAL_LABELS
from whichside.modelling.tom.models import PAPER_MODELS, Model, model_named, models_named
from whichside.modelling.tom.presets import ONE_PROCESS, is_paper
from whichside.modelling.tom.running import Replay
from whichside.parallel import Workers, parallel_map

LAPLACE = "_laplace"  # ends the name of an estimate from the Laplace search, not the integral


@dataclass(frozen=True)
class FitSettings:
    models: tuple[Model, ...]
    stake: int
    exact: bool
    preset: str

    @classmethod
    def of(
        cls,
        models: Sequence[str] = (),
        stake: int | None = None,
        exact: bool = True,
        preset: str = "default",
    ) -> "FitSettings":
        paper = is_paper(preset)
        stake = (1 if paper else DEFAULT_STAKE) if stake is None else stake
        check_stake(stake)
        chosen = tuple(
            model.as_printed() if paper else model for model in models_named(models or PAPER_MODELS)
        )
        return cls(chosen, stake, exact, preset)

    @property
    def measure(self) -> str:
        """The column by which models fitted in this way are ranked."""
        return "log_evidence" if self.exact and not is_paper(self.preset) else "free_energy"

    def estimate_columns(self, model: Model) -> list[str]:
        """The estimates that go with that ranking: posterior means, or the Laplace search's."""
        ending = "" if self.measure == "log_evidence" else LAPLACE
        return [name + ending for name in model.parameters]


def fit_games(
    games: pd.DataFrame,
    *,
    models: Sequence[str] = PAPER_MODELS,
    stake: int | None = None,
    exact: bool = True,
    preset: str = "default",
    workers: Workers = ONE_PROCESS,
) -> pd.DataFrame:
    """Fit each model to each game, and return the evidence table: one row for each pair.

    ``whichside.fit_games`` explains the arguments, and also reads files and studies.
    """
    evidence = fit_all(read_games(games), FitSettings.of(models, stake, exact, preset), workers)
    for name in (*GAME_LABELS, *OPTIONAL_LABELS):
        if name in games and name in evidence and games[name].dtype.kind == "i":
            evidence[name] = evidence[name].astype(games[name].dtype)  # so that the tables join
    return evidence


def fit_all(
    games: Sequence[Game], settings: FitSettings, workers: Workers = ONE_PROCESS
) -> pd.DataFrame:
    load_kernels(settings.exact)
    fits = parallel_map(partial(fit_game, settings), games, workers)
    table = pd.DataFrame([row for rows in fits for row in rows])
    names = dict.fromkeys(name for model in settings.models for name in model.parameters)
    exact = [name + end for name in names for end in ("", "_sd") if settings.exact]
    laplace = [name + LAPLACE + end for name in names for end in ("", "_sd")]
    first = ["model", "log_evidence", "free_energy", *exact, *laplace]
    labels = label_table(games)
    labels = labels.loc[labels.index.repeat(len(settings.models))].reset_index(drop=True)
    parts = [
        labels.iloc[:, :3],
        table.reindex(columns=[*first, "log_likelihood", "evidence_error", "n_trials"]),
        labels.iloc[:, 3:].assign(stake=settings.stake, preset=settings.preset),
    ]
    return pd.concat(parts, axis=1)


def load_kernels(exact: bool = True) -> None:
    """Compile or load the fitting kernels here, so that workers need not each do it."""
    choices = np.array([0, 1], np.int64)
    replay = Replay(model_named("WSLS"), choices, choices, np.ones(2), DEFAULT_STAKE)
    laplace = fit_laplace(replay)
    if exact:
        integrate_on_grid(replay)
        integrate_by_sampling(replay, laplace)


def fit_game(settings: FitSettings, game: Game) -> list[dict[str, Any]]:
    """One row of results for each model."""
    standard = game.standardised()
    with one_thread():
        return [
            {
                "model": model.name,
                "n_trials": int(game.answered.sum()),
                **_fit_model(model, settings, game, standard if model.symmetric else game),
            }
            for model in settings.models
        ]


def _fit_model(model: Model, settings: FitSettings, game: Game, standard: Game) -> dict[str, float]:
    """``standard`` is the game, or its mirror image: whichever opens with option 1.

    Working on that one means that the options' labels cannot reach a result, even through a
    sample's luck or through rounding, which steers the search on the mentalizing models' rough
    surfaces. On the others the search takes the game as it is, to keep to the toolbox's path.
    """

    searched = standard if model.mentalizing and not is_paper(settings.preset) else game
    replays = {
        each: Replay(model, each.own, each.other, each.signs, settings.stake)
        for each in {searched, standard}
    }
    laplace = fit_laplace(replays[searched])
    row = {"free_energy": laplace.free_energy, "log_likelihood": laplace.log_likelihood}
    sd = np.sqrt(laplace.covariance.diagonal())
    row |= _estimates(model, LAPLACE, laplace.mean, sd, mirrored=searched is not game)
    if not settings.exact:
        return row
    if model.n_learning <= 1:
        posterior = integrate_on_grid(replays[standard])
    else:
        start = laplace if searched is standard else fit_laplace(replays[standard])
        posterior = integrate_by_sampling(replays[standard], start)
    row |= {"log_evidence": posterior.log_evidence, "evidence_error": posterior.error}
    return row | _estimates(model, "", posterior.mean, posterior.sd, standard is not game)


def _estimates(
    model: Model, ending: str, means: Floats, sds: Floats, mirrored: bool
) -> dict[str, float]:
    estimates = {}
    for name, mean, sd in zip(model.parameters, means.tolist(), sds.tolist(), strict=True):
        estimates[name + ending] = -mean if mirrored and name == "bias" else mean
        estimates[f"{name}{ending}_sd"] = sd
    return estimates
