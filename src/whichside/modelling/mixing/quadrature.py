"""Rules for summing over a participant's own beta and theta."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from scipy.special import roots_hermitenorm, roots_legendre

from whichside.modelling.mixing.counts import Floats

MAX_BETA_NODES = 200
MAX_THETA_ORDER = 20_000  # about 850 nodes remain once the far tails are cut


@dataclass(frozen=True)
class Rule:
    """Gauss-Legendre in beta and Gauss-Hermite in theta. An order of 0 means a shared parameter.

    With a `crowding` of 2 or 3 it is Gauss-Legendre in that root of beta. That suits a very large
    alpha, under which the likelihood changes within a sliver of beta next to 0.
    """

    beta_order: int
    theta_order: int
    crowding: int = 1

    def finer(self, beta: float, theta: float) -> "Rule":
        """Multiply the orders."""
        return replace(
            self,
            beta_order=math.ceil(self.beta_order * beta),
            theta_order=math.ceil(self.theta_order * theta),
        )

    @property
    def too_fine(self) -> bool:
        return self.beta_order > MAX_BETA_NODES or self.theta_order > MAX_THETA_ORDER

    @property
    def nodes(self) -> Floats:
        """Three rows: a participant's own beta, their standardised theta, and the log weight."""
        return _nodes(self)


@lru_cache(maxsize=512)
def _nodes(rule: Rule) -> Floats:
    columns = []
    for beta, weight in zip(*_beta_rule(rule.beta_order, rule.crowding), strict=True):
        # Theta acts through 1 - beta, so it needs fewer nodes as beta grows.
        order = 2 + round((rule.theta_order - 2) * (1 - beta)) if rule.theta_order else 1
        z, z_weight = _theta_rule(order)
        columns.append([np.full(len(z), beta), z, np.log(weight * z_weight)])
    return np.concatenate(columns, axis=1)


def _beta_rule(order: int, crowding: int) -> tuple[Floats, Floats]:
    if not order:
        return np.zeros(1), np.ones(1)
    x, weight = roots_legendre(order)
    x = (x + 1) / 2
    return x**crowding, weight / 2 * crowding * x ** (crowding - 1)


@lru_cache(maxsize=1024)
def _theta_rule(order: int) -> tuple[Floats, Floats]:
    z, weight = roots_hermitenorm(order)
    # Most nodes of a high order lie where the prior has no mass. The cut moves out with the
    # order, so that comparing two orders checks the cut as well.
    near = np.abs(z) < 3.5 + 0.4 * math.log2(order)
    return z[near], weight[near] / weight[near].sum()
