"""The VBA toolbox's variational iteration for random-effects model selection.

``log_evidence`` is always participants × models, and ``prior`` holds the Dirichlet counts.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import digamma, expit, gammainc, gammaln, softmax, xlogy

from whichside.modelling.tom.arrays import Floats

MAX_UPDATES = 31
TOLERANCE = 1e-4


@dataclass(frozen=True)
class Variational:
    """``free_energy`` is a lower bound on the log evidence that the frequencies are free."""

    counts: Floats
    attributions: Floats
    free_energy: float
    updates: int


def iterate(log_evidence: Floats, prior: Floats) -> Variational:
    counts, attributions = prior, np.tile(prior / prior.sum(), (len(log_evidence), 1))
    free_energy = _free_energy(log_evidence, prior, counts, attributions)
    change, updates = np.inf, 0
    while abs(change) > TOLERANCE and updates < MAX_UPDATES:
        attributions = softmax(log_evidence + _expected_log_frequency(counts), axis=1)
        counts = prior + attributions.sum(axis=0)
        before, free_energy = free_energy, _free_energy(log_evidence, prior, counts, attributions)
        change, updates = free_energy - before, updates + 1
    return Variational(counts, attributions, free_energy, updates)


def toolbox_null_evidence(log_evidence: Floats, prior: Floats) -> float:
    """The toolbox's form, which is too low when families differ in size."""
    shares = softmax(log_evidence, axis=1)
    weighted = log_evidence + np.log(prior / prior.sum())
    return float((shares * weighted - xlogy(shares, shares)).sum())


def exceedance(counts: Floats) -> Floats:
    """The probability that each share of a Dirichlet distribution is the largest.

    A share is a gamma variate over their sum, so this is a single integral, here over log x.
    """
    total = counts.sum()
    log_x = np.linspace(-30, np.log(2 * total + 60), 2000 + int(100 * np.sqrt(total)))[:, None]
    log_density = counts * log_x - np.exp(log_x) - gammaln(counts)
    log_below = np.log(np.maximum(gammainc(counts, np.exp(log_x)), 1e-300))
    mass = np.exp(log_density + log_below.sum(axis=1, keepdims=True) - log_below).sum(axis=0)
    return mass / mass.sum()


def _expected_log_frequency(counts: Floats) -> Floats:
    """ψ(α) − ψ(Σα), for which the toolbox has a fitted curve at counts of 0.1 or less."""
    rest = np.log(counts.sum() - counts)
    rise = (-1.1659 + 0.0755 * rest) * np.log(counts) - 3.6447 + 0.3278 * rest
    curve = (-35.9705 - 0.0669 * rest) * expit(rise)
    return np.where(counts <= 0.1, curve, digamma(counts) - digamma(counts.sum()))


def _free_energy(
    log_evidence: Floats, prior: Floats, counts: Floats, attributions: Floats
) -> float:
    expected = _expected_log_frequency(counts)
    fit = (attributions * (log_evidence + expected) - xlogy(attributions, attributions)).sum()
    return float(fit + (prior - counts) @ expected + _log_beta(counts) - _log_beta(prior))


def _log_beta(counts: Floats) -> float:
    return gammaln(counts).sum() - gammaln(counts.sum())
