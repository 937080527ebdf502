"""The exact posterior of the random-effects model, and its evidence, by sampling."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from whichside.modelling.tom.arrays import Floats, Integers
from whichside.modelling.tom.inference.posterior import normalised
from whichside.modelling.tom.kernels import urn

BATCHES = 20  # their spread gives the sampling error; one more is run first and discarded
REPEATS = 8  # of the estimate of the evidence, each with the participants in another order
GROWTH = 1.2  # of the group, from one resampling to the next


class Estimate(NamedTuple):
    value: float
    error: float = 0.0  # the Monte Carlo standard error


@dataclass(frozen=True)
class Frequencies:
    """The posterior of the families' frequencies; ``attributions`` is participants × families."""

    mean: Floats
    sd: Floats
    exceedance: Floats
    exceedance_error: float
    attributions: Floats


def dirichlet_moments(counts: Floats) -> tuple[Floats, Floats]:
    """The mean and the variance of each share, along the last axis."""
    total = counts.sum(axis=-1, keepdims=True)
    mean = counts / total
    return mean, mean * (1 - mean) / (total + 1)


class _Urn:
    """Each participant's evidence is relative to that of their best model."""

    def __init__(self, log_evidence: Floats, prior: Floats, rng: np.random.Generator) -> None:
        log_evidence = np.ascontiguousarray(log_evidence - log_evidence.max(axis=1, keepdims=True))
        evidence = np.exp(log_evidence)
        self.fixed = (log_evidence, evidence, np.cumsum(evidence * prior, axis=1), prior)
        self.rng = rng

    def sweep(self, labels: Integers, known: int, *, chained: bool) -> Floats:
        draws = self.rng.random((len(labels), labels.shape[1] + urn.DRAWS_FOR_SWAPS))
        return urn.sweep_labels(*self.fixed, labels, known, draws, chained)


def sample_frequencies(
    log_evidence: Floats, prior: Floats, family_of: Integers, sweeps: int, seed: int
) -> Frequencies:
    rng, people = np.random.default_rng(seed), len(log_evidence)
    chain, family_prior = _Urn(log_evidence, prior, rng), np.bincount(family_of, prior)
    labels = np.tile(log_evidence.argmax(axis=1).astype(np.int64), (max(1, sweeps // BATCHES), 1))
    chain.sweep(labels, people, chained=True)
    batches, attributions = [], np.zeros((people, len(family_prior)))
    for _ in range(BATCHES):
        chain.sweep(labels, people, chained=True)
        counts = family_prior + _tally(family_of[labels], len(family_prior))
        attributions += _tally(family_of[labels].T, len(family_prior)) / (BATCHES * len(labels))
        mean, variance = dirichlet_moments(counts)
        wins = np.bincount(rng.standard_gamma(counts).argmax(axis=1), minlength=counts.shape[1])
        batches.append([mean.mean(axis=0), (variance + mean**2).mean(axis=0), wins / len(labels)])
    mean, square, exceedance = np.mean(batches, axis=0)
    error = np.std(batches, axis=0, ddof=1)[2].max() / np.sqrt(BATCHES)
    return Frequencies(mean, np.sqrt(square - mean**2), exceedance, float(error), attributions)


def _tally(families: Integers, size: int) -> Integers:
    """How often each family occurs in each row."""
    places = families + size * np.arange(len(families))[:, None]
    return np.bincount(places.ravel("K"), minlength=size * len(families)).reshape(-1, size)


def free_evidence(
    log_evidence: Floats, prior: Floats, particles: int, rng: np.random.Generator
) -> Estimate:
    """The log evidence that the frequencies are free, by sequential imputation.

    Participants are added one at a time, and each is predicted from the labels of those before
    (Kong, Liu & Wong, 1994). As the group grows, the particles are resampled and their labels
    redrawn, so that an early guess cannot hold a particle back.
    """
    runs = [_impute(rng.permutation(log_evidence), prior, particles, rng) for _ in range(REPEATS)]
    shares, log_total = normalised(np.array(runs))
    error = shares.std(ddof=1) * math.sqrt(REPEATS)
    if error > 0.5:  # one run outweighs the others, and their spread in the log says more
        error = max(error, np.std(runs, ddof=1) / math.sqrt(REPEATS))
    return Estimate(log_total - math.log(REPEATS), float(error))


def _impute(log_evidence: Floats, prior: Floats, particles: int, rng: np.random.Generator) -> float:
    people, sampler = len(log_evidence), _Urn(log_evidence, prior, rng)
    total = log_evidence.max(axis=1).sum() - np.log(prior.sum() + np.arange(people)).sum()
    labels = np.empty((particles, 0), np.int64)
    while (known := labels.shape[1]) < people:
        added = min(int(known * GROWTH) + 1, people) - known
        labels = np.hstack([labels, np.zeros((particles, added), np.int64)])
        weights, log_sum = normalised(sampler.sweep(labels, known, chained=False))
        total += log_sum - math.log(particles)
        picks = weights.cumsum().searchsorted((np.arange(particles) + rng.random()) / particles)
        labels = labels[picks.clip(max=particles - 1)]
    return float(total)


def null_evidence(log_evidence: Floats, prior: Floats) -> float:
    """The log evidence that the frequencies are fixed at the prior's mean."""
    return float(logsumexp(log_evidence + np.log(prior / prior.sum()), axis=1).sum())


def load_sampler() -> None:
    """Compile or load the kernel here, so that workers need not each do it."""
    sample_frequencies(np.zeros((1, 2)), np.ones(2), np.arange(2), sweeps=1, seed=0)
