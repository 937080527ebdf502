"""What each fitted model believed, trial by trial."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from whichside.errors import InputError
from whichside.modelling.tom.arrays import Floats
from whichside.modelling.tom.fitting import FitSettings
from whichside.modelling.tom.games import Game, trial_table
from whichside.modelling.tom.kernels import kinds, ktom
from whichside.modelling.tom.models import Model
from whichside.modelling.tom.running import Replay

MAX_BELIEF_ROWS = 5_000_000


def check_belief_rows(games: Iterable[Game], settings: FitSettings) -> None:
    rows = sum(len(game.own) for game in games) * len(settings.models)
    if rows > MAX_BELIEF_ROWS:
        raise InputError(
            f"The beliefs would fill {rows:,} rows; the limit is {MAX_BELIEF_ROWS:,}. "
            "Export them for fewer models."
        )


def trial_beliefs(
    games: Sequence[Game], evidence: pd.DataFrame, settings: FitSettings
) -> pd.DataFrame:
    """One row for each model and recorded trial, as things stood before that trial.

    ``evidence`` is what ``fit_all`` gave for the same games and settings.
    """
    check_belief_rows(games, settings)
    trials, parts = trial_table(games), []
    recorded = np.concatenate([game.recorded for game in games])
    for model in settings.models:
        columns = settings.estimate_columns(model)
        estimates = evidence.loc[evidence["model"] == model.name, columns].to_numpy()
        traces = [
            _trace(model, game, np.ascontiguousarray(parameters), settings.stake)
            for game, parameters in zip(games, estimates, strict=True)
        ]
        joined = {name: np.concatenate([t[name] for t in traces])[recorded] for name in traces[0]}
        parts.append(trials.assign(model=model.name, **joined))
    return pd.concat(parts, ignore_index=True)


def _trace(model: Model, game: Game, parameters: Floats, stake: int) -> dict[str, Floats]:
    replay = Replay(model, game.own, game.other, game.signs, stake)
    value = replay.values(parameters[None])[0, :-1]
    trace = {"p_choice": replay.probabilities(parameters[None])[0][0, :-1], "value": value}
    if model.holds_beliefs:
        trace["p_opponent_choice"] = (value / replay.gains[:-1] + 1) / 2
    if model.kind == kinds.TOM and model.order > 0:
        rows = ktom.plan_recursion(model.order)[0, ktom.FIRST_IMAGINED] + 2 * np.arange(model.order)
        imagined = np.array([state[rows] for state in replay.states(parameters)])
        for level in range(model.order):
            trace[f"p_level{level}"] = imagined[:, level, ktom.WEIGHT]
            for at, name in enumerate(model.parameters):
                trace[f"level{level}_{name}"] = imagined[:, level, ktom.MEAN + at]
    return trace
