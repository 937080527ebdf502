"""The log-odds mixing models of Lages & Scheel (2016), from a file, a study or a data frame."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Unpack

import pandas as pd

from whichside.api.sources import Data, Reading, responses_from
from whichside.files import check_free, replacing
from whichside.modelling import mixing
from whichside.modelling.mixing import MixingAnalysis, MixingFit
from whichside.modelling.mixing.fit import Fitting
from whichside.modelling.mixing.models import PAPER_MODEL
from whichside.modelling.mixing.ties import UNTIED
from whichside.modelling.responses import OPTIONAL, REQUIRED
from whichside.parallel import Workers


class Options(Fitting, Reading, total=False):
    """How mixing models are fitted, besides ``columns``, ``values`` and ``where``.

    `alpha_sd` gives alpha a normal prior in place of the default, as the `preset` "paper" does with
    an SD of 100. `hierarchical` puts a gamma prior on theta's precision, whose shape and rate
    `precision_prior` sets. Each of four chains keeps `draws`. `seed` seeds them.
    """


def fit_mixing(
    data: Data, model: int = PAPER_MODEL, ties: str = UNTIED, **fitting: Unpack[Options]
) -> MixingFit:
    """Fit one log-odds mixing model, numbered 1 to 4, to gaze and choice responses.

    `ties` is "two_system", "one_system", "registrations", "alternative", or written like
    "gaze:FB=gaze:IG". Report the result only if it has `converged` and has no `missed_cells`.
    """
    table, rest = _read(data, fitting)
    return mixing.fit_mixing(table, model, ties, **rest)


def analyse_mixing(
    data: Data,
    models: Sequence[int] = (),
    ties: Sequence[str] = (),
    *,
    workers: Workers | None = None,
    **fitting: Unpack[Options],
) -> MixingAnalysis:
    """Fit and compare mixing models, as `whichside stats mixing` does.

    It fits each of `models` under each of `ties`, or the paper's seven if neither is given.
    `to_dict()` of the result is the command's JSON.
    """
    table, rest = _read(data, fitting)
    return mixing.analyse_mixing(table, models, ties, workers=workers, **rest)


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


def _read(data: Data, options: Options) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Return the responses, and the options that are for fitting them."""
    reading: dict[str, Any] = dict(options)
    fitting = {name: reading.pop(name) for name in Fitting.__optional_keys__ & options.keys()}
    return responses_from(data, REQUIRED, OPTIONAL, **reading), fitting
