"""Name a fit's parameters and summarise their posteriors."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from arviz_stats.base.array import array_stats
from scipy.special import expit

from whichside.modelling.mixing.counts import Counts, Floats
from whichside.modelling.mixing.kernel import BETA, THETA, THETA_SD
from whichside.modelling.mixing.participants import Own, Weighed, draw_own
from whichside.modelling.mixing.rates import ObservedRates
from whichside.modelling.mixing.sampling import Chains, spread

QUANTILES = {"q2.5": 0.025, "q25": 0.25, "q50": 0.5, "q75": 0.75, "q97.5": 0.975}
# A participant's quantiles come from this many population draws, with this many values from each.
# Nearly all of their uncertainty lies within a draw.
POPULATION_DRAWS, OWN_DRAWS = 400, 10


def population_draws(
    counts: Counts, chains: Chains, weighed: Weighed
) -> tuple[dict[str, Floats], tuple[str, ...]]:
    """Return each variable's draws, and the cells whose observed rates the model misses.

    A variable has the shape (chain, draw) or (chain, draw, cell). A normal prior is asked for to
    reproduce other programs' numbers, so only under the default are population rates widened.
    """
    density, values = chains.density, chains.values
    draws = {"alpha": values[..., density.alpha_of_cell]}
    for name, at in {"beta": BETA, "theta": THETA, "theta_sd": THETA_SD}.items():
        if density.sampled[at]:
            draws[name] = values[..., at]
    draws |= {f"p_{name}": expit(draws[name]) for name in ("alpha", "theta") if name in draws}
    rates = weighed.population_rate.reshape(*values.shape[:2], -1)[..., density.alpha_of_cell]
    observed = ObservedRates.of(counts)
    draws["population_rate"] = observed.widened(rates) if density.model.cauchy_scale else rates
    missed = tuple(counts.cells[at] for at in observed.missed_by(rates))
    # Sums round by the order in memory, which a trip back from a worker would otherwise change.
    return {name: np.ascontiguousarray(array) for name, array in draws.items()}, missed


def summarise(
    counts: Counts,
    chains: Chains,
    population: dict[str, Floats],
    own: dict[str, Own],
    rng: np.random.Generator,
) -> pd.DataFrame:
    """Return one row for each parameter, indexed by name: the population's, then participants'."""
    tables = []
    for name, draws in population.items():
        if draws.ndim == 3:
            tables.append(_of_draws(_indexed(name, counts.cells), np.moveaxis(draws, -1, 0)))
        else:
            tables.append(_of_draws([name], draws[None]))
    density = chains.density
    if own:
        patterns = np.tile(np.arange(len(density.sizes)), OWN_DRAWS)
        betas, thetas = draw_own(density, spread(chains.flat, POPULATION_DRAWS), patterns, rng)
        for name, draws in {"beta": betas, "theta": thetas}.items():
            if name in own:
                table = _of_own(own[name], draws, len(chains.values)).iloc[density.pattern_of]
                tables.append(table.set_axis(_indexed(name, counts.participants)))
    return pd.concat(tables).rename_axis("name")


def _indexed(name: str, labels: Sequence[str]) -> list[str]:
    return [f"{name}[{label}]" for label in labels]


def _of_draws(names: list[str], draws: Floats) -> pd.DataFrame:
    """`draws` has the shape (parameter, chain, draw)."""
    flat = draws.reshape(len(names), -1).T
    with np.errstate(all="ignore"):  # a probability can be 1 in every draw
        columns = {
            "mean": flat.mean(axis=0),
            "sd": flat.std(axis=0, ddof=1),
            **_quantiles(flat),
            "mcse": array_stats.mcse(draws),
            "ess": array_stats.ess(draws),
            "rhat": array_stats.rhat(draws),
        }
    return pd.DataFrame(columns, names)


def _of_own(own: Own, draws: Floats, n_chains: int) -> pd.DataFrame:
    """Means and SDs are exact given the population's draws, so `ess` understates precision."""
    given_draw = own.given_draw.T.reshape(len(own.mean), n_chains, -1)
    with np.errstate(all="ignore"):  # with no responses, the mean is the prior's in every draw
        ess = array_stats.ess(given_draw, method="mean")
        rhat = array_stats.rhat(given_draw, method="split")
    quantiles = _quantiles(draws.reshape(-1, len(own.mean)))
    mcse = own.sd / np.sqrt(ess)
    return pd.DataFrame(
        {"mean": own.mean, "sd": own.sd, **quantiles, "mcse": mcse, "ess": ess, "rhat": rhat}
    )


def _quantiles(draws: Floats) -> dict[str, Floats]:
    return dict(zip(QUANTILES, np.quantile(draws, list(QUANTILES.values()), axis=0), strict=True))
