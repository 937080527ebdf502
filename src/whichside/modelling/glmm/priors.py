"""A Bayes factor's priors, and the LKJ prior as partial correlations that are independent."""

from dataclasses import dataclass
from typing import Any

LKJ_SHAPE = 2.0


@dataclass(frozen=True)
class Prior:
    """Coefficients are Normal(0, `prior_sd`), and random SDs half-Normal(`random_prior_sd`)."""

    prior_sd: float = 2.0
    random_prior_sd: float = 1.0

    @property
    def widened(self) -> "Prior":
        """ManyBabies 2 checks its priors of 2 and 0.1 against 3 and 0.5."""
        return Prior(1.5 * self.prior_sd, max(2 * self.random_prior_sd, 0.5))


def partial_shape(size: int, column: int) -> float:
    """Return both shapes of a partial correlation's beta distribution, on -1 to 1."""
    return LKJ_SHAPE + (size - 2 - column) / 2


def correlation_factor(partial: list[list[Any]]) -> list[list[Any]]:
    """Return the rows of a correlation matrix's Cholesky factor, from symbols or from numbers."""
    rows = []
    for correlations in partial:
        row, left = [], 1.0
        for correlation in correlations:
            row.append(correlation * left)
            left = left * (1 - correlation**2) ** 0.5
        rows.append([*row, left])
    return rows
