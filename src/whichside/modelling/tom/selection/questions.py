"""The three questions: which family prevails, does it change between conditions, or groups?

``log_evidence`` is always participants × models.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from whichside.defaults import SEED
from whichside.errors import InputError
from whichside.modelling.tom.arrays import Floats, Integers
from whichside.modelling.tom.presets import is_paper
from whichside.modelling.tom.selection import variational
from whichside.modelling.tom.selection.sampler import (
    Estimate,
    Frequencies,
    dirichlet_moments,
    free_evidence,
    null_evidence,
    sample_frequencies,
)

PRIORS = ("current", "2014")
MOST_SWEEPS, FEWEST_SWEEPS = 100_000, 10_000
LABEL_DRAWS = 3_000_000  # a large group gets fewer sweeps: its frequencies are the more certain
FEWEST_PARTICLES, MOST_PARTICLE_LABELS = 100, 250_000  # the second is particles × participants
# A result is called settled above this. Either of two sides can pass it, so .95 would name a winner
# in one of ten groups that are split evenly.
DECISIVE = 0.99
# Spread over some 200 pairs of models, a total count of 1 draws a few people into the others' pair.
# So a verdict between conditions must also hold with this total, which takes ten people or more.
FLATTER_TOTAL, FEWEST_IF_FLATTER = 6, 10


@dataclass(frozen=True)
class Method:
    """The sampler, or the ``toolbox``'s iteration and its form of the null.

    The prior counts sum to 1 (the toolbox's ``current`` default), or to 1 for each family
    (``2014``). Sampling goes on, within its limits, until a probability's error is ``tolerance``.
    """

    toolbox: bool = False
    prior: str = "current"
    seed: int = SEED
    tolerance: float = 0.004

    @classmethod
    def of(cls, preset: str, prior: str | None, seed: int) -> "Method":
        paper = is_paper(preset)
        if prior not in (None, *PRIORS):
            raise InputError(f"There is no prior {prior!r}; use 'current' or '2014'.")
        return cls(paper, prior or ("2014" if paper else "current"), seed)

    def prior_counts(self, family_of: Integers) -> Floats:
        sizes = np.bincount(family_of)
        return 1 / (sizes[family_of] * (len(sizes) if self.prior == "current" else 1))


@dataclass(frozen=True)
class Selection:
    """How common each model or family is.

    ``omnibus_risk`` is the probability that all are in truth equally common, and
    ``risk_error`` its Monte Carlo error. ``fewest`` participants could settle the question.
    It ``is_fragile`` if a flatter prior would unsettle it.
    """

    names: tuple[str, ...]
    frequencies: Frequencies
    omnibus_risk: float
    risk_error: float
    fewest: int
    is_fragile: bool = False

    @property
    def protected_exceedance(self) -> Floats:
        risk = self.omnibus_risk
        return (1 - risk) * self.frequencies.exceedance + risk / len(self.names)

    @property
    def protected_error(self) -> Floats:
        """The Monte Carlo error of the protected exceedance."""
        lead = self.frequencies.exceedance - 1 / len(self.names)
        from_sampler = (1 - self.omnibus_risk) * self.frequencies.exceedance_error
        return np.hypot(from_sampler, lead * self.risk_error)

    @property
    def is_settled(self) -> bool:
        return bool(self.protected_exceedance[self.leader] > DECISIVE) and not self.is_fragile

    @property
    def leader(self) -> int:
        return int(self.frequencies.exceedance.argmax())


def select(
    log_evidence: Floats, families: Sequence[str], method: Method, *, even_models: bool = False
) -> Selection:
    """Compare families, given each model's. To compare models, give each its own name.

    The prior gives every family the same weight or, with ``even_models``, every model.
    """
    names = tuple(dict.fromkeys(families))
    family_of = np.array([names.index(family) for family in families], np.int64)
    prior = method.prior_counts(np.arange(len(families)) if even_models else family_of)
    if method.toolbox:
        return _iterated(log_evidence, names, family_of, prior)
    null = null_evidence(log_evidence, prior)

    def log_odds_of_null(particles: int, rng: np.random.Generator) -> Estimate:
        free = free_evidence(log_evidence, prior, particles, rng)
        return Estimate(null - free.value, free.error)

    risk = _probability(log_odds_of_null, len(log_evidence), method)
    frequencies = sample_frequencies(log_evidence, prior, family_of, FEWEST_SWEEPS, method.seed)
    sweeps = min(LABEL_DRAWS // len(log_evidence), MOST_SWEEPS)
    if frequencies.exceedance_error > method.tolerance and sweeps > FEWEST_SWEEPS:
        frequencies = sample_frequencies(log_evidence, prior, family_of, sweeps, method.seed)
    return Selection(names, frequencies, *risk, _fewest(prior, family_of))


def _iterated(
    log_evidence: Floats, names: tuple[str, ...], family_of: Integers, prior: Floats
) -> Selection:
    fit = variational.iterate(log_evidence, prior)
    counts = np.bincount(family_of, fit.counts)
    mean, variance = dirichlet_moments(counts)
    attributions = fit.attributions @ np.eye(len(names))[family_of]
    frequencies = Frequencies(
        mean, np.sqrt(variance), variational.exceedance(counts), 0.0, attributions
    )
    risk = expit(variational.toolbox_null_evidence(log_evidence, prior) - fit.free_energy)
    return Selection(names, frequencies, float(risk), 0.0, fewest=1)


def _probability(
    log_odds: Callable[[int, np.random.Generator], Estimate], people: int, method: Method
) -> Estimate:
    """Estimate log odds with ever more particles, until their probability is sure enough."""
    rng, particles = np.random.default_rng(method.seed), FEWEST_PARTICLES
    while True:
        value, spread = log_odds(particles, rng)
        # Near 0 or 1 the slope understates the error, so it is taken over three SEs each way.
        error = (expit(value + 3 * spread) - expit(value - 3 * spread)) / 6
        if (
            error <= method.tolerance
            or (particles := 4 * particles) * people > MOST_PARTICLE_LABELS
        ):
            return Estimate(float(expit(value)), float(error))


def _fewest(prior: Floats, family_of: Integers) -> int:
    """How many participants would settle it, were they all certain to follow the rarest model."""
    count, total, family = prior.min(), prior.sum(), family_of[prior.argmin()]
    counts, log_odds_of_null, protected, people = np.bincount(family_of, prior), 0.0, 0.0, 0
    while protected <= DECISIVE:
        log_odds_of_null += math.log(count / total * (total + people) / (count + people))
        counts[family], people, risk = counts[family] + 1, people + 1, expit(log_odds_of_null)
        protected = (1 - risk) * variational.exceedance(counts)[family] + risk / len(counts)
    return people


def between_conditions(
    first: Floats, second: Floats, families: Sequence[str], method: Method
) -> Selection:
    """Whether the same people keep to one family in two conditions: "same" or "different".

    Every pair of models is one model of both conditions.
    """
    pairs = (first[:, :, None] + second[:, None, :]).reshape(len(first), -1)
    kinds = ["same" if one == other else "different" for one in families for other in families]
    selection = select(pairs, kinds, method := replace(method, prior="current"))
    if method.toolbox:
        return selection
    if selection.is_settled:
        kind_of = np.array([selection.names.index(kind) for kind in kinds], np.int64)
        flatter = FLATTER_TOTAL * method.prior_counts(kind_of)
        again = sample_frequencies(pairs, flatter, kind_of, FEWEST_SWEEPS, method.seed)
        is_fragile = (
            len(pairs) < FEWEST_IF_FLATTER or again.exceedance[selection.leader] <= DECISIVE
        )
        selection = replace(selection, is_fragile=bool(is_fragile))
    return replace(selection, fewest=FEWEST_IF_FLATTER)


def between_groups(groups: Sequence[Floats], method: Method) -> Estimate:
    """The probability that groups of different people have the same model frequencies."""
    prior = method.prior_counts(np.arange(groups[0].shape[1]))
    sets = [np.vstack(groups), *groups]
    if method.toolbox:
        pooled, *apart = (variational.iterate(each, prior).free_energy for each in sets)
        return Estimate(float(expit(pooled - sum(apart))))

    def log_odds_of_same(particles: int, rng: np.random.Generator) -> Estimate:
        values, errors = zip(
            *(free_evidence(each, prior, particles, rng) for each in sets), strict=True
        )
        return Estimate(values[0] - sum(values[1:]), math.hypot(*errors))

    return _probability(log_odds_of_same, len(sets[0]), method)
