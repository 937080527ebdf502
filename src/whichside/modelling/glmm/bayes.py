"""A mixed model's posterior, sampled by nutpie."""

import logging
import math
import warnings
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import nutpie
from arviz_stats.base.array import array_stats
from pytensor.configdefaults import config

from whichside.errors import InputError, ModelError
from whichside.modelling.glmm.bayes_model import (
    build_model,
    column_scales,
    effect_names,
    prior_standardiser,
    response_centre,
    response_scale,
)
from whichside.modelling.glmm.diagnose import design_warnings
from whichside.modelling.glmm.effects import Effects, SdInterval, Targets, sd_intervals
from whichside.modelling.glmm.families import Family
from whichside.modelling.glmm.inference.methods import Uncertain
from whichside.modelling.glmm.priors import correlation_factor
from whichside.modelling.glmm.results import RandomEffects
from whichside.modelling.glmm.specification.columns import Floats
from whichside.modelling.glmm.specification.design import Design
from whichside.modelling.glmm.specification.rank import left_out
from whichside.parallel import Workers

CHAINS, WARM_UP = 4, 1000
MIN_DRAWS, MAX_DRAWS = 100, 20_000
MAX_RHAT, MIN_ESS = 1.01, 400  # Vehtari et al. (2021)
MAX_ROWS_BY_LEVELS = 50_000_000  # bambi holds each random effect's matrix in full
# The target acceptance rate of each attempt, and how many times `draws` it takes.
_ATTEMPTS = ((0.95, 1), (0.99, 3))


@dataclass(frozen=True)
class Checks:
    draws: int
    max_rhat: float
    min_ess: float
    divergences: int

    @property
    def problems(self) -> list[str]:
        """Name each failed check. A statistic that is NaN fails."""
        passed = {
            f"R-hat reaches {self.max_rhat:.3f} (limit {MAX_RHAT})": self.max_rhat <= MAX_RHAT,
            f"only {self.min_ess:.0f} effective draws ({MIN_ESS} needed)": self.min_ess >= MIN_ESS,
            f"{self.divergences} divergent transitions": not self.divergences,
        }
        return [problem for problem, fine in passed.items() if not fine]


@dataclass(frozen=True, eq=False)
class BayesFit:
    """Estimates are posterior means, `se` posterior SDs, and limits the central 95%.

    `beta` holds the draws of `effects.coefficients`, with shape (chain, draw, coefficient).
    """

    design: Design
    family: Family
    effects: Effects
    random: list[RandomEffects]
    sds: list[SdInterval]
    beta: Floats
    rhat: Floats
    ess: Floats
    checks: Checks
    seed: int
    sigma: float = math.nan
    notice: str = ""

    @property
    def converged(self) -> bool:
        return not self.checks.problems

    @property
    def above_zero(self) -> Floats:
        return (self.beta > 0).mean(axis=(0, 1))

    @property
    def messages(self) -> list[str]:
        failure = (
            f"The sampler did not converge ({'; '.join(self.checks.problems)}), so do not report "
            "these numbers. Take more --draws, or simplify the random terms."
        )
        return [*([] if self.converged else [failure]), *design_warnings(self.design)]

    def to_dict(self) -> dict[str, Any]:
        """Return what `--json` prints. Keys of a maximum-likelihood fit alone are null."""
        design, effects, family = self.design, self.effects, self.family
        checks = zip(self.rhat.tolist(), self.ess.tolist(), self.above_zero.tolist(), strict=True)
        own: dict[str, Any] = {
            "success": design.outcome.label,
            "rates": [asdict(rate) for rate in effects.rates],
        }
        if family.continuous:
            own = {"sigma": self.sigma, "means": [mean.to_dict(family) for mean in effects.means]}
        return {
            "formula": design.formula.text,
            "family": family.name,
            "link": family.link_name,
            "fixed": [
                effect.to_dict(family) | {"rhat": rhat, "ess": ess, "above_zero": above}
                for effect, (rhat, ess, above) in zip(effects.coefficients, checks, strict=True)
            ],
            **own,
            "pairwise": [pair.to_dict(family) for pair in effects.contrasts],
            "random": [asdict(term) for term in self.random],
            "sds": [asdict(sd) for sd in self.sds],
            **dict.fromkeys(("logLik", "AIC", "BIC", "singular")),
            "n_obs": int(design.complete.sum()),
            "n_dropped": int((~design.complete).sum()),
            "intervals": "credible",
            "converged": self.converged,
            "messages": self.messages,
            "sampler": {**asdict(self.checks), "chains": CHAINS, "seed": self.seed},
        }

    def __getitem__(self, key: str) -> Any:
        return self.to_dict()[key]


def fit_bayes(
    design: Design, family: Family, seed: int, draws: int = 2000, jobs: int | None = None
) -> BayesFit:
    """Sample the posterior, and again with smaller steps and more draws if a check fails."""
    _check_size(design, draws)
    kept, change = ~left_out(design.standardiser), prior_standardiser(design)
    # Numba compiles the model; a C++ compiler would only add to the wait.
    with warnings.catch_warnings(action="ignore"), config.change_flags(cxx=""):
        logging.getLogger("bambi").setLevel(logging.WARNING)
        model, names = build_model(design, family, change @ design.x[kept])
        compiled = nutpie.compile_pymc_model(model, var_names=names, freeze_model=True)
    for target_accept, times in _ATTEMPTS:
        trace = nutpie.sample(
            compiled,
            draws=draws * times,
            tune=WARM_UP,
            chains=CHAINS,
            cores=min(CHAINS, Workers(jobs).count),
            seed=seed,
            target_accept=target_accept,
            progress_bar=False,
            save_warmup=False,
        )
        posterior = {name: trace["posterior"][name].values for name in names}
        first = posterior[names[0]]
        if first.shape != (CHAINS, draws * times) or np.isnan(first).any():
            raise KeyboardInterrupt  # nutpie answers Ctrl-C with the draws that it has
        checks = _checks(posterior, trace["sample_stats"]["diverging"].values)
        if not checks.problems:
            break
    beta = np.stack([posterior[name] for name in names[: len(change)]], axis=-1) @ change
    beta = beta * response_scale(design)
    beta[..., 0] += response_centre(design)
    return _summary(design, family, beta, posterior, checks, seed)


def _check_size(design: Design, draws: int) -> None:
    if not MIN_DRAWS <= draws <= MAX_DRAWS:
        raise InputError(f"A chain takes from {MIN_DRAWS} to {MAX_DRAWS:,} draws.")
    trials = design.outcome.trials
    if (trials != 1 if design.coding.continuous else trials % 1).any():
        raise ModelError("--bayes takes weights only as whole numbers of binomial trials.")
    if not design.names or not response_scale(design):
        raise ModelError("--bayes needs a fixed effect, and a response that varies.")
    effects = sum(len(term.names) * len(term.group.levels) for term in design.random)
    if not all(term.z.any(axis=1).all() for term in design.random):
        raise ModelError("A random slope is zero in every row; take it out of the formula.")
    if effects * len(design.rows) > MAX_ROWS_BY_LEVELS:
        raise ModelError(
            f"{len(design.rows):,} rows by {effects:,} random effects is past the limit of "
            f"{MAX_ROWS_BY_LEVELS:,} for --bayes. Pool trials into counts with cbind()."
        )


def _checks(posterior: dict[str, Floats], diverging: Floats) -> Checks:
    chains = np.array(list(posterior.values()))
    tail = array_stats.ess(chains, method="tail", prob=0.05)
    return Checks(
        diverging.shape[1],
        float(array_stats.rhat(chains).max()),
        float(np.min([array_stats.ess(chains), tail])),
        int(diverging.sum()),
    )


def _mean_correlations(posterior: dict[str, Floats], term: int, size: int) -> Floats:
    rows = correlation_factor(
        [[2 * posterior[f"corr{term}_{row}_{k}"] - 1 for k in range(row)] for row in range(size)]
    )
    return np.array([[np.mean(sum(map(np.multiply, a, b))) for b in rows] for a in rows])


def _summary(
    design: Design,
    family: Family,
    beta: Floats,
    posterior: dict[str, Floats],
    checks: Checks,
    seed: int,
) -> BayesFit:
    targets = Targets(design)
    sums = beta.reshape(-1, beta.shape[-1]) @ targets.weights[:, ~left_out(design.standardiser)].T
    low, high = np.quantile(sums, [0.025, 0.975], axis=0)
    found = Uncertain(
        sums.mean(axis=0), sums.std(axis=0), low, high, *np.full((3, len(low)), np.nan)
    )
    sds, factors, random = [np.zeros((0, len(sums)))], [], []
    for at, term in enumerate(design.random):
        sigmas = [posterior[f"{name}_sigma"].ravel() for name in effect_names(at, len(term.z))]
        sds.append(
            np.array(sigmas) * response_scale(design) / np.abs(column_scales(term.z))[:, None]
        )
        root = np.linalg.cholesky(_mean_correlations(posterior, at, len(term.z)))
        factors.append(sds[-1].mean(axis=1, keepdims=True) * root)
        random.append(RandomEffects.of(term.group_name, term.names, factors[-1]))
    every_sd = np.concatenate(sds)
    figures = np.array([every_sd.mean(axis=1), *np.quantile(every_sd, [0.025, 0.975], axis=1)])
    by_term = np.moveaxis(beta, -1, 0)
    return BayesFit(
        design,
        family,
        targets.effects(family, found, factors),
        random,
        sd_intervals(design, figures),
        beta,
        array_stats.rhat(by_term),
        array_stats.ess(by_term),
        checks,
        seed,
        float(np.mean(posterior.get("sigma", np.nan))) * response_scale(design),
    )
