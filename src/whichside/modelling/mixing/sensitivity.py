"""How far a model's estimates move with the prior of alpha."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
from scipy.special import expit

from whichside.modelling.mixing.counts import Floats
from whichside.modelling.mixing.density import density_of
from whichside.modelling.mixing.fit import FEWER_DRAWS, MixingFit
from whichside.modelling.mixing.models import CAUCHY_SCALE, PAPER_ALPHA_SD, Model
from whichside.modelling.mixing.participants import weigh_draws
from whichside.modelling.mixing.sampling import sample
from whichside.modelling.mixing.summary import population_draws
from whichside.modelling.threads import one_thread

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


def under_priors(fit: MixingFit, threads: int) -> list[UnderPrior]:
    """Return the estimates under the fit's own prior and the probed ones, narrowest first."""
    models = {replace(fit.model, alpha_sd=sd, cauchy_scale=scale) for sd, scale in PROBED_PRIORS}
    probes = [_estimates(fit, fit.model, fit.draws, fit.chains.problems)]
    for model in models - {fit.model}:
        with one_thread():
            chains = sample(density_of(fit.counts, model), FEWER_DRAWS, fit.seed, threads)
            weighed = weigh_draws(chains.density, chains.flat)
        draws = population_draws(fit.counts, chains, weighed)[0]
        probes.append(_estimates(fit, model, draws, chains.problems))
    return sorted(probes, key=lambda probe: (probe.model.alpha_sd, not probe.model.cauchy_scale))


def _estimates(
    fit: MixingFit, model: Model, draws: dict[str, Floats], problems: list[str]
) -> UnderPrior:
    alpha, rate = (draws[name].mean(axis=(0, 1)) for name in ("alpha", "population_rate"))
    cells = list(fit.counts.cells)
    return UnderPrior(model, pd.Series(expit(alpha), cells), pd.Series(rate, cells), problems)
