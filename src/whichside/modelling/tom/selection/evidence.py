"""The evidence table, checked once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from whichside.errors import InputError
from whichside.modelling.tom.labels import (
    GAME_LABELS,
    OPTIONAL_LABELS,
    as_text,
    in_order,
    read_labels,
    refuse,
    with_columns,
)
from whichside.modelling.tom.models import PAPER_MODELS, find_model
from whichside.tables.values import to_numbers

COLUMNS = ("participant", "model")
MEASURES = ("log_evidence", "free_energy")
OPTIONAL_COLUMNS = (
    "condition",
    "opponent",
    *OPTIONAL_LABELS,
    *MEASURES,
    "stake",
    "preset",
    "n_trials",
)
# No model of the paper's is a fair coin: even Nash pays for a bias. In short games 3-ToM comes
# nearer to one than Nash does, so without this second form of Nash, guessing reads as mentalizing.
COIN, GUESSING = "fair coin", "Nash"
MAX_LOG_EVIDENCE = 0.1  # it is 0 for a game with no answers, up to numerical error
MAX_MODELS = 40  # the test between conditions weighs every pair of models


@dataclass(frozen=True)
class Evidence:
    """``by_game`` has the five labels as its index, and a column for each model.

    If there is a ``COIN`` column, it is the last, and is reported as part of Nash.
    ``stake`` and ``preset`` are those of the fit, or empty if the table does not say.
    """

    by_game: pd.DataFrame
    models: list[str]
    measure: str
    stake: str
    preset: str

    @property
    def has_coin(self) -> bool:
        return len(self.by_game.columns) > len(self.models)

    @property
    def column_models(self) -> list[str]:
        """The model that each column of ``by_game`` counts toward."""
        return self.models + [GUESSING] * self.has_coin

    def labels(self, name: str) -> list[str]:
        return in_order(name, self.by_game.index.get_level_values(name).unique())

    def summed(self, **labels: str) -> pd.DataFrame:
        """Participants × models, summed over each participant's games with these labels."""
        wanted = np.ones(len(self.by_game), bool)
        for name, label in labels.items():
            wanted &= self.by_game.index.get_level_values(name) == label
        return self.by_game[wanted].groupby("participant", observed=True).sum()


def read_evidence(table: pd.DataFrame, measure: str, only: Sequence[str], coin: bool) -> Evidence:
    """Read ``measure`` for all models, or ``only`` those named.

    A ``coin`` is added if Nash is among them and the table counts the trials.
    """
    if measure not in MEASURES:
        raise InputError(f"Models are ranked by log_evidence or free_energy, not {measure!r}.")
    table = with_columns(table, (*COLUMNS, measure), OPTIONAL_COLUMNS, "evidence")
    model = as_text(table["model"])
    refuse(table, model == "", "Every row needs its model.")
    model = model.map({name: _usual_name(name) for name in model.unique()})
    if only:
        wanted = set(map(_usual_name, only))
        if absent := sorted(wanted - set(model)):
            raise InputError(f"The table has no evidence for {', '.join(absent)}.")
        kept = model.isin(wanted).to_numpy()
        table, model = table[kept], model[kept]
    names = sorted(in_order("model", model.unique()), key=_position_in_paper)
    if not 2 <= len(names) <= MAX_MODELS:
        raise InputError(f"A comparison takes 2 to {MAX_MODELS} models; there are {len(names)}.")
    rows = read_labels(table).assign(model=model.to_numpy())
    refuse(
        table,
        rows.duplicated(),
        "These rows repeat a model for the same game. If a participant met an opponent twice, "
        "number the games in a column 'game'.",
    )
    rows[measure] = _read_measure(table, measure)
    game = [*GAME_LABELS, *OPTIONAL_LABELS]
    by_game = rows.pivot(index=game, columns="model", values=measure)[names].sort_index()
    _check_complete(by_game)
    if coin and "n_trials" in table and GUESSING in names:
        rows["n_trials"] = to_numbers(table, "n_trials").to_numpy()
        refuse(table, ~(rows["n_trials"] >= 0), "Every row needs its n_trials, if any has it.")
        trials = rows.groupby(game, observed=True)["n_trials"].max().reindex(by_game.index)
        by_game = _with_coin(by_game, trials)
    return Evidence(by_game, names, measure, _setting(table, "stake"), _setting(table, "preset"))


def _with_coin(by_game: pd.DataFrame, trials: "pd.Series[float]") -> pd.DataFrame:
    """Add the coin, unless the evidence is on another scale, where it would win by that alone.

    Nash's bias can cost at most ½ ln(1 + n/4) in n trials; 1 more allows for approximations.
    """
    coin = np.log(0.5) * trials
    comparable = by_game[GUESSING] >= coin - 0.5 * np.log1p(trials / 4) - 1
    return by_game.assign(**{COIN: coin}) if comparable.all() else by_game


def _usual_name(name: str) -> str:
    model = find_model(name)
    return model.name if model else name


def _position_in_paper(name: str) -> int:
    return PAPER_MODELS.index(name) if name in PAPER_MODELS else len(PAPER_MODELS)


def _read_measure(table: pd.DataFrame, measure: str) -> np.ndarray:
    values = to_numbers(table, measure).to_numpy()
    if measure == "log_evidence" and np.isnan(values).all():
        raise InputError(
            "log_evidence is empty. Fit again without --laplace-only, or compare with "
            "--rank-by free_energy."
        )
    refuse(table, ~(np.abs(values) < 1e12), f"Every row needs its {measure}, as a finite number.")
    refuse(
        table,
        values > MAX_LOG_EVIDENCE,
        f"The {measure} of choices is the log of a probability, and cannot be positive. If these "
        "are negative log evidences, change their sign; if AIC or BIC, multiply by -0.5; if "
        "differences between models, subtract each game's highest.",
    )
    return values


def _check_complete(by_game: pd.DataFrame) -> None:
    gaps = by_game.isna()
    if gaps.any(axis=None):
        incomplete = gaps[gaps.any(axis=1)]
        raise InputError.listing(
            "Every game needs every model, or the sums would favour the model that is absent.",
            [
                f"{', '.join(filter(None, labels))} lacks {', '.join(gaps.columns[absent])}"
                for labels, absent in zip(incomplete.index, incomplete.to_numpy(), strict=True)
            ],
        )


def _setting(table: pd.DataFrame, name: str) -> str:
    found = sorted(set(as_text(table[name])) - {""}) if name in table else []
    if len(found) > 1:
        raise InputError(
            f"The table mixes fits with {name} {' and '.join(found)}. Fit all games the same way."
        )
    return "".join(found)
