"""How far a model's estimates move with the prior of alpha."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pandas as pd
from scipy.special import expit

from whichside.modelling.mixing.counts import Counts, Floats
from whichside.modelling.mixing.density import density_of
from whichside.modelling.mixing.fit import FEWER_DRAWS, MixingFit
from whichside.modelling.mixing.models import CAUCHY_SCALE, PAPER_ALPHA_SD, Model
from whichside.modelling.mixing.participants import weigh_draws
from whichside.modelling.mixing.sampling import sample
from whichside.modelling.mixing.summary import population_draws
from whichside.modelling.threads import one_thread
from whichside.parallel import Workers, parallel_map

# Alpha's SD and Cauchy scale: a narrow prior, the default and the paper's.
PROBED_PRIORS = ((2.5, None), (PAPER_ALPHA_SD, CAUCHY_SCALE), (PAPER_ALPHA_SD, None))


@dataclass(frozen=True)
class UnderPrior:
    """Estimates by cell. `latent` is the inverse logit of alpha's mean, as the paper reports it."""

    model: Model
    latent: pd.Series
    population_rate: pd.Series
    problems: list[str]

    def to_dict(self) -> dict[str, Any]:
        return {
            "alpha_sd": self.model.alpha_sd,
            "alpha_cauchy_scale": self.model.cauchy_scale,
            "latent": self.latent.to_dict(),
            "population_rate": self.population_rate.to_dict(),
            "problems": self.problems,
        }


def under_priors(fit: MixingFit, workers: Workers) -> list[UnderPrior]:
    """Return the estimates under the fit's own prior and the probed ones, narrowest first."""
    models = {replace(fit.model, alpha_sd=sd, cauchy_scale=scale) for sd, scale in PROBED_PRIORS}
    probes = parallel_map(partial(_probe, fit.counts, fit.seed), [*models - {fit.model}], workers)
    probes.append(_estimates(fit.counts, fit.model, fit.draws, fit.chains.problems))
    return sorted(probes, key=lambda probe: (probe.model.alpha_sd, not probe.model.cauchy_scale))


def _probe(counts: Counts, seed: int, model: Model) -> UnderPrior:
    with one_thread():
        chains = sample(density_of(counts, model), FEWER_DRAWS, seed)
        weighed = weigh_draws(chains.density, chains.flat)
    return _estimates(counts, model, population_draws(counts, chains, weighed)[0], chains.problems)


def _estimates(
    counts: Counts, model: Model, draws: dict[str, Floats], problems: list[str]
) -> UnderPrior:
    alpha, rate = (draws[name].mean(axis=(0, 1)) for name in ("alpha", "population_rate"))
    cells = list(counts.cells)
    return UnderPrior(model, pd.Series(expit(alpha), cells), pd.Series(rate, cells), problems)
