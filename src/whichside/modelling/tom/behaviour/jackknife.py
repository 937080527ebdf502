"""Least squares with the participant as the unit: its error comes from leaving each one out."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from whichside.modelling.tom.arrays import Floats, Integers

RIDGE = 1e-10  # makes a slope 0 where only the participant left out bears on it


@dataclass(frozen=True)
class Jackknife:
    """``people`` is how many participants, of equal weight, would bear as much on the slopes."""

    slopes: Floats
    covariance: Floats
    people: float

    def test(self) -> tuple[float, float, float]:
        """Hotelling's F, its second df, and p; NaN if the participants are too few or all alike.

        For one slope in a balanced design, it is the t-test of each participant's own contrast.
        """
        count, df2 = len(self.slopes), round(self.people - len(self.slopes), 6)
        if df2 < 1 or np.linalg.eigvalsh(self.covariance)[0] < 1e-12 * (
            1 + self.slopes @ self.slopes
        ):
            return np.nan, np.nan, np.nan
        squared = self.slopes @ np.linalg.solve(self.covariance, self.slopes)
        f = float(squared * df2 / (count * (self.people - 1)))
        return f, df2, float(stats.f.sf(f, count, df2))


def basis(columns: Floats) -> Floats:
    """Orthonormal columns that span the same space."""
    vectors, sizes, _ = np.linalg.svd(columns, full_matrices=False)
    return vectors[:, sizes > 1e-8]


def beyond(columns: Floats, others: Floats) -> Floats:
    """What is left of ``columns`` once ``others`` are accounted for."""
    span = basis(others)
    return columns - span @ (span.T @ columns)


def sums(values: Floats, person: Integers) -> Floats:
    """Sum the rows of each participant."""
    totals = np.zeros((person.max() + 1, *values.shape[1:]))
    np.add.at(totals, person, values)
    return totals


def jackknife(tested: Floats, others: Floats, response: Floats, person: Integers) -> Jackknife:
    """The slopes of ``tested``, whose columns are independent of each other and of ``others``."""
    own = beyond(tested, others)
    design, count = np.hstack([own, basis(others)]), own.shape[1]
    grams = sums(design[:, :, None] * design[:, None, :], person)
    moments = sums(design * response[:, None], person)
    gram, moment = grams.sum(axis=0) + RIDGE * np.eye(design.shape[1]), moments.sum(axis=0)
    weight = sums((basis(own) ** 2).sum(axis=1), person)
    bearing = weight > 1e-12
    without_each = np.linalg.solve(gram - grams[bearing], (moment - moments[bearing])[:, :, None])
    spread = without_each[:, :count, 0] - without_each[:, :count, 0].mean(axis=0)
    return Jackknife(
        np.linalg.solve(gram, moment)[:count],
        (1 - 1 / len(spread)) * spread.T @ spread,
        float(weight.sum() ** 2 / (weight @ weight)),
    )
