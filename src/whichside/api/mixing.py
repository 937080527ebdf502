"""The log-odds mixing models of Lages & Scheel (2016), from a file, a study or a data frame."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

import pandas as pd

from whichside.api.sources import Data, Reading, responses_from
from whichside.defaults import SEED
from whichside.files import check_free, replacing
from whichside.modelling import mixing
from whichside.modelling.mixing import MixingAnalysis, MixingFit
from whichside.modelling.mixing.models import PAPER_MODEL
from whichside.modelling.mixing.ties import UNTIED
from whichside.parallel import Workers


def fit_mixing(
    data: Data,
    model: int = PAPER_MODEL,
    ties: str = UNTIED,
    *,
    preset: str = "default",
    alpha_sd: float | None = None,
    hierarchical: bool = False,
    precision_prior: tuple[float, float] | None = None,
    draws: int | None = None,
    seed: int = SEED,
    **reading: Unpack[Reading],
) -> MixingFit:
    """Fit one log-odds mixing model, numbered 1 to 4, to gaze and choice responses.

    `ties` is "two_system", "one_system", "registrations", "alternative", or written like
    "gaze:FB=gaze:IG". `alpha_sd` gives alpha a normal prior in place of the default, as the preset
    "paper" does with an SD of 100. `hierarchical` puts a gamma prior on theta's precision, whose
    shape and rate `precision_prior` sets. Each of four chains keeps `draws`.

    Report the result only if it has `converged` and has no `missed_cells`.
    """
    return mixing.fit_mixing(
        _responses(data, reading),
        model,
        ties,
        preset=preset,
        alpha_sd=alpha_sd,
        hierarchical=hierarchical,
        precision_prior=precision_prior,
        draws=draws,
        seed=seed,
    )


def analyse_mixing(
    data: Data,
    models: Sequence[int] = (),
    ties: Sequence[str] = (),
    *,
    preset: str = "default",
    alpha_sd: float | None = None,
    hierarchical: bool = False,
    precision_prior: tuple[float, float] | None = None,
    draws: int | None = None,
    seed: int = SEED,
    workers: Workers | None = None,
    **reading: Unpack[Reading],
) -> MixingAnalysis:
    """Fit and compare mixing models, as `whichside stats mixing` does.

    It fits each of `models` under each of `ties`, or the paper's seven if neither is given. The
    other arguments are those of `fit_mixing`. `to_dict()` of the result is the command's JSON.
    """
    return mixing.analyse_mixing(
        _responses(data, reading),
        models,
        ties,
        preset=preset,
        alpha_sd=alpha_sd,
        hierarchical=hierarchical,
        precision_prior=precision_prior,
        draws=draws,
        seed=seed,
        workers=workers,
    )


def save_draws(
    fits: Sequence[MixingFit], folder: Path | str, *, overwrite: bool = False
) -> list[Path]:
    """Write each mixing model's draws to a netCDF file that ArviZ reads, and return the paths."""
    paths = []
    for number, fit in enumerate(fits, start=1):
        ties = fit.model.ties if re.fullmatch(r"\w+", fit.model.ties) else f"ties{number}"
        paths.append(Path(folder) / f"model{fit.model.number}_{ties}.nc")
    check_free(paths, overwrite=overwrite)
    for fit, path in zip(fits, paths, strict=True):
        with replacing(path, overwrite=overwrite) as scratch:
            fit.to_arviz().to_netcdf(scratch, engine="h5netcdf")
    return paths


def _responses(data: Data, reading: Reading) -> pd.DataFrame:
    required, optional = ["participant", "on_target"], ["task", "measure", "trial"]
    return responses_from(data, required, optional, **reading)
