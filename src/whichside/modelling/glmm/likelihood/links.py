"""The binomial family's links, each with the likelihood's derivatives in the predictor `eta`."""

from typing import NamedTuple, Protocol

import numpy as np

from whichside.errors import InputError
from whichside.modelling.glmm.specification.columns import Floats

_LARGEST_ETA = 500.0  # exp() stays finite; a probability is 1 long before
_LOG_TWO_PI = np.log(2 * np.pi)


class Rows(NamedTuple):
    """For each row: minus its log-likelihood, then its score, and minus the score's slope.

    `up` is the score of one success, and `down` minus the score of one failure.
    """

    loss: Floats
    score: Floats
    curvature: Floats
    up: Floats
    down: Floats

    def information(self, trials: Floats) -> Floats:
        """Return the curvature that is expected, whatever the responses."""
        return trials * self.up * self.down


class Link(Protocol):
    name: str
    noise_sd: float  # of the latent error, to which a random effect's SD compares
    canonical: bool  # whether observed and expected information are the same

    def rate(self, eta: Floats) -> Floats: ...

    def rows(self, eta: Floats, successes: Floats, failures: Floats) -> Rows: ...

    def information_growth(self, eta: Floats, rows: Rows) -> Floats:
        """Return the slope in `eta` of the log of each row's information."""


class Logit:
    name, noise_sd, canonical = "logit", 1.7, True

    def rate(self, eta: Floats) -> Floats:
        odds = np.exp(np.minimum(eta, _LARGEST_ETA))
        return odds / (1 + odds)

    def rows(self, eta: Floats, successes: Floats, failures: Floats) -> Rows:
        eta = np.minimum(eta, _LARGEST_ETA)
        odds = np.exp(eta)
        q = 1 / (1 + odds)
        p, trials = odds * q, successes + failures
        loss = trials * np.log1p(odds) - successes * eta
        return Rows(loss, successes * q - failures * p, trials * p * q, q, p)

    def information_growth(self, eta: Floats, rows: Rows) -> Floats:
        return rows.up - rows.down


class Probit:
    name, noise_sd, canonical = "probit", 1.0, False

    def rate(self, eta: Floats) -> Floats:
        from scipy.special import ndtr

        return ndtr(eta)

    def rows(self, eta: Floats, successes: Floats, failures: Floats) -> Rows:
        from scipy.special import log_ndtr

        eta = np.maximum(np.minimum(eta, _LARGEST_ETA), -_LARGEST_ETA)
        rarer = log_ndtr(-np.abs(eta))
        commoner = np.log1p(-np.exp(rarer))
        likely = eta > 0
        log_p, log_q = np.where(likely, commoner, rarer), np.where(likely, rarer, commoner)
        log_density = -0.5 * (eta * eta + _LOG_TWO_PI)
        up, down = np.exp(log_density - log_p), np.exp(log_density - log_q)
        pull, push = successes * up, failures * down
        curvature = pull * (up + eta) + push * (down - eta)
        return Rows(-successes * log_p - failures * log_q, pull - push, curvature, up, down)

    def information_growth(self, eta: Floats, rows: Rows) -> Floats:
        return rows.down - rows.up - 2 * eta


LINKS: dict[str, Link] = {"logit": Logit(), "probit": Probit()}


def link_named(name: str) -> Link:
    if name not in LINKS:
        raise InputError(f"The link is {' or '.join(LINKS)}; not {name!r}.")
    return LINKS[name]
