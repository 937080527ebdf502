"""Fit one mixing model."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

import numpy as np
import pandas as pd

from whichside.defaults import SEED
from whichside.errors import ModelError
from whichside.modelling.mixing.counts import Counts, Floats, count_responses, split_cell
from whichside.modelling.mixing.criteria import HeldOut, dic_penalty, hold_out
from whichside.modelling.mixing.density import density_of
from whichside.modelling.mixing.kernel import folded_density
from whichside.modelling.mixing.models import PAPER_MODEL, PRESETS, Model, specify
from whichside.modelling.mixing.participants import Own, draw_own, predicted_rates, weigh_draws
from whichside.modelling.mixing.peaks import find_peaks
from whichside.modelling.mixing.sampling import Chains, sample
from whichside.modelling.mixing.summary import QUANTILES, population_draws, summarise
from whichside.modelling.mixing.ties import UNTIED
from whichside.modelling.threads import one_thread

if TYPE_CHECKING:
    from xarray import DataTree

MIN_DRAWS, MAX_DRAWS = 250, 25_000  # a chain; fewer could not pass the checks
MAX_PATTERN_DRAWS = 10_000_000  # draws a chain, times distinct patterns of responses: about 2 GB
# With this many participants a draw is costly, and the posterior so nearly normal that fewer do.
MANY_PARTICIPANTS, FEWER_DRAWS = 300, 400
MIN_PEAK_SHARE = 0.025  # a smaller second peak lies outside the 95% intervals
_BY_CELL = ("alpha", "p_alpha", "population_rate")


@dataclass(frozen=True, repr=False)
class MixingFit:
    """One model's posterior. Unless it has `converged`, rank nothing by it; `problems` says why.

    `missed_cells` are those whose observed rates it does not reproduce. If there are any, it can
    be ranked, but its estimates are not to be reported.
    """

    model: Model
    counts: Counts
    seed: int
    mean_deviance: float
    p_dic: float
    chains: Chains
    held_out: HeldOut
    draws: dict[str, Floats]  # of the population: (chain, draw) or (chain, draw, cell)
    own: dict[str, Own]  # "beta" and "theta", where participants have their own
    missed_cells: tuple[str, ...]

    @cached_property
    def parameters(self) -> pd.DataFrame:
        """Indexed by names such as "alpha[gaze:FB]", "theta" and "beta[P01]".

        Under the default prior, a model that misses an observed rate has no population rates.
        """
        with one_thread():
            rng = np.random.default_rng(self.seed)
            table = summarise(self.counts, self.chains, self.draws, self.own, rng)
        if self.missed_cells and self.model.cauchy_scale:
            table.loc[table.index.str.startswith("population_rate"), ["mean", *QUANTILES]] = np.nan
        return table

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """Each missing response's chance of having been on target."""
        counts, density = self.counts, self.chains.density
        with one_thread():
            rate = predicted_rates(density, self.chains.flat)
        rate = rate[density.pattern_of][:, density.alpha_of_cell]
        rows = [
            (counts.participants[i], *split_cell(counts.cells[j]), counts.missing[i, j], rate[i, j])
            for i, j in np.argwhere(counts.missing)
        ]
        columns = ["participant", "measure", "task", "missing", "p_on_target"]
        return pd.DataFrame(rows, columns=columns)

    @property
    def problems(self) -> list[str]:
        return self.chains.problems or self.held_out.problems

    @property
    def converged(self) -> bool:
        return not self.problems

    @property
    def has_two_peaks(self) -> bool:
        """If so, posterior means of alpha and theta lie between the peaks, and DIC is too low."""
        return self.chains.lesser_peak >= MIN_PEAK_SHARE

    @property
    def dic(self) -> float:
        return self.mean_deviance + self.p_dic

    @property
    def elpd(self) -> pd.Series:
        """The log probability of each participant's responses, had the fit not seen them."""
        elpd = self.held_out.elpd[self.chains.density.pattern_of]
        return pd.Series(elpd, list(self.counts.participants))[self.counts.answered]

    @property
    def looic(self) -> float:
        return looic_of(self.elpd)[0]

    def by_cell(self, name: str) -> pd.DataFrame:
        """Return the rows of "alpha", "p_alpha" or "population_rate", indexed by cell."""
        cells = list(self.counts.cells)
        return self.parameters.loc[[f"{name}[{cell}]" for cell in cells]].set_axis(cells)

    def by_participant(self, name: str) -> pd.DataFrame:
        """Return the rows of "beta" or "theta" by participant, all alike if they share it."""
        people = list(self.counts.participants)
        shared = name in self.parameters.index
        names = [name if shared else f"{name}[{person}]" for person in people]
        return self.parameters.loc[names].set_axis(people)

    def to_dict(self) -> dict[str, Any]:
        """Return what `whichside stats mixing --json` prints for this model."""
        model, chains, elpd = self.model, self.chains, self.elpd
        alpha_index = (chains.density.alpha_of_cell + 1).tolist()
        return {
            "model": model.number,
            "ties": model.ties,
            "label": model.label,
            "alpha_index": dict(zip(self.counts.cells, alpha_index, strict=True)),
            "prior": {
                "alpha_sd": model.alpha_sd,
                "alpha_cauchy_scale": model.cauchy_scale,
                "theta_precision": model.precision_prior,
            },
            "converged": self.converged,
            "problems": self.problems,
            "missed_cells": list(self.missed_cells),
            "dic": None if chains.problems else self.dic,
            "p_dic": self.p_dic,
            "mean_deviance": self.mean_deviance,
            "looic": self.looic if self.converged else None,
            "looic_se": looic_of(elpd)[1],
            "p_loo": self.held_out.p_loo,
            "checks": {
                "max_rhat": chains.max_rhat,
                "min_ess": chains.min_ess,
                "min_tail_ess": chains.min_tail_ess,
                "divergences": chains.divergences,
                "quadrature_error": chains.quadrature_error,
                "max_pareto_k": self.held_out.max_pareto_k,
                "two_peaks": self.has_two_peaks,
                "attempts": chains.attempt,
                "refits": self.held_out.refits,
            },
            "parameters": self.parameters.reset_index().to_dict("records"),
            "predictions": self.predictions.to_dict("records"),
            "elpd": elpd.to_dict(),
        }

    def to_arviz(self) -> "DataTree":
        """Return every parameter's draws, with log-likelihoods by participant for `arviz.loo`."""
        import arviz

        chains, counts, density = self.chains, self.counts, self.chains.density
        shape = (*chains.values.shape[:2], -1)
        posterior, dims = dict(self.draws), {name: ["cell"] for name in _BY_CELL}
        rng = np.random.default_rng(self.seed)
        beta, theta = draw_own(density, chains.flat, density.pattern_of, rng)
        for name, own in {"beta": beta, "theta": theta}.items():
            if name not in posterior:
                posterior[name], dims[name] = own.reshape(shape), ["participant"]
        log_likelihood = density.log_likelihood(chains.flat)[:, density.pattern_of[counts.answered]]
        diverging = chains.diverging.reshape(shape).any(axis=-1)  # since the last kept draw
        return arviz.from_dict(
            {
                "posterior": posterior,
                "sample_stats": {"diverging": diverging},
                "log_likelihood": {"responses": log_likelihood.reshape(shape)},
                "observed_data": {"hits": counts.hits, "trials": counts.trials},
            },
            coords={
                "cell": list(counts.cells),
                "participant": list(counts.participants),
                "respondent": list(self.elpd.index),
            },
            dims=dims
            | {"responses": ["respondent"]}
            | {name: ["participant", "cell"] for name in ("hits", "trials")},
            attrs={"/": {"model": self.model.label, "priors": self.model.priors}},
        )

    def __repr__(self) -> str:
        state = "converged" if self.converged else "FAILED: " + "; ".join(self.problems)
        return (
            f"<MixingFit {self.model.label}: LOOIC {self.looic:.1f}, DIC {self.dic:.1f}, {state}>"
        )


class Fitting(TypedDict, total=False):
    """The options of a fit. `whichside.api.mixing.Options` explains them."""

    preset: str
    alpha_sd: float | None
    hierarchical: bool
    precision_prior: tuple[float, float] | None
    draws: int | None
    seed: int


def settle(
    counts: Counts,
    draws: int | None = None,
    seed: int = SEED,
    preset: str = "default",
    **priors: Any,
) -> tuple[Model, int, int]:
    """Return the paper's model under the priors of a `Fitting`, and its draws and seed."""
    model = specify(preset=preset, **priors)
    many = preset == "default" and len(counts.participants) > MANY_PARTICIPANTS
    usual = FEWER_DRAWS if many else PRESETS[preset].draws
    return model, usual if draws is None else draws, seed


def fit_mixing(
    data: pd.DataFrame,
    model: int = PAPER_MODEL,
    ties: str = UNTIED,
    **fitting: Unpack[Fitting],
) -> MixingFit:
    """Fit one log-odds mixing model (Lages & Scheel, 2016) to a table of responses.

    `whichside.fit_mixing` explains the arguments, and also reads files and studies.
    """
    counts = count_responses(data)
    priors, draws, seed = settle(counts, **fitting)
    return fit_counts(counts, replace(priors, number=model, ties=ties), draws, seed)


def load_kernels(counts: Counts) -> None:
    """Compile once, or read the cache once, before the work is shared out."""
    density = density_of(counts, Model(1))
    peaks, origin = find_peaks(density), np.zeros((1, density.n_coordinates))
    folded_density(peaks.packed(density), origin[0], origin[0].copy())
    weigh_draws(density, values := peaks.unfold(density, origin, np.random.default_rng(0))[0])
    density.log_likelihood(values)


def fit_counts(counts: Counts, model: Model, draws: int, seed: int) -> MixingFit:
    density = density_of(counts, model)
    most = min(MAX_DRAWS, MAX_PATTERN_DRAWS // len(density.sizes))
    if not MIN_DRAWS <= draws <= most:
        raise ModelError(f"For these data, ask for {MIN_DRAWS} to {most:,} draws a chain.")
    with one_thread():
        chains = sample(density, draws, seed)
        weighed = weigh_draws(chains.density, chains.flat)
        held_out = hold_out(chains, weighed.log_likelihood, seed)
    population, missed_cells = population_draws(counts, chains, weighed)
    own = {"beta": weighed.beta, "theta": weighed.theta}
    return MixingFit(
        model,
        counts,
        seed,
        mean_deviance=weighed.mean_deviance,
        p_dic=dic_penalty(chains, weighed),
        chains=chains,
        held_out=held_out,
        draws=population,
        own={name: each for name, each in own.items() if name not in population},
        missed_cells=missed_cells,
    )


def looic_of(elpd: pd.Series) -> tuple[float, float]:
    """Sum participants' log probabilities, or differences of them, to a LOOIC and its SE."""
    return -2 * float(elpd.sum()), 2 * math.sqrt(len(elpd)) * float(elpd.std())
