"""Agreement between two coders: percent agreement, Cohen's kappa and onset differences."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from whichside.modelling.intervals import Interval, design_effect, wilson_limits

ONSET_TOLERANCE_MS = 50  # one frame at 30 frames a second, with room for uneven timestamps


@dataclass(frozen=True)
class Agreement:
    """How often two coders gave the same code. ``kappa`` is None where it is undefined."""

    n: int
    agreement: float
    agreement_interval: Interval
    kappa: float | None
    kappa_interval: Interval | None


@dataclass(frozen=True)
class OnsetDifferences:
    """The second coder's onsets minus the first's."""

    n: int
    mean_ms: float
    sd_ms: float | None
    median_absolute_ms: float
    share_within_tolerance: float


def measure_agreement(
    first: Sequence[str], second: Sequence[str], clusters: Sequence[Hashable] | None = None
) -> Agreement:
    """Compare two coders' codes for the same clips, of which there must be at least one.

    ``clusters`` names each clip's participant. A face that is hard to code is hard in all its
    clips, so both intervals widen as far as disagreements gather in participants.
    """
    categories, codes = np.unique([*first, *second], return_inverse=True)
    rows, columns = codes.reshape(2, -1)
    confusion = np.zeros((len(categories), len(categories)), dtype=int)
    np.add.at(confusion, (rows, columns), 1)
    effect = clusters and clustering(rows == columns, np.ones_like(rows), clusters)
    return agreement_of(confusion, len(rows) / (effect or 1.0))


def agreement_of(confusion: NDArray[np.intp], effective_n: float) -> Agreement:
    """Sum up a table of the first coder's codes by the second's.

    The interval of the agreement is Wilson's. That of kappa puts those limits through kappa's
    formula with chance agreement held fixed. The usual interval from a standard error shrinks to
    a point at perfect agreement, and good coders are at or near it.
    """
    n = int(confusion.sum())
    observed = float(confusion.trace() / n)
    low, high = wilson_limits(observed, effective_n)
    chance = float((confusion.sum(axis=0) / n) @ (confusion.sum(axis=1) / n))
    if chance == 1:  # both used one and the same code throughout
        return Agreement(n, observed, (low, high), None, None)

    def kappa(agreement: float) -> float:
        return max(-1.0, (agreement - chance) / (1 - chance))

    return Agreement(n, observed, (low, high), kappa(observed), (kappa(low), kappa(high)))


def clustering(
    agreed: NDArray[np.intp | np.bool], out_of: NDArray[np.intp], clusters: Sequence[Hashable]
) -> float | None:
    """Return the design effect of counts that fall into `clusters`, or None if they cannot tell."""
    numbers = {cluster: number for number, cluster in enumerate(dict.fromkeys(clusters))}
    members = [numbers[cluster] for cluster in clusters]
    ones, trials = (np.bincount(members, counts).astype(int) for counts in (agreed, out_of))
    return design_effect(ones, trials)


def onset_differences(differences_ms: Sequence[float]) -> OnsetDifferences:
    """Summarise one or more differences in onset."""
    values = np.asarray(differences_ms, dtype=float)
    return OnsetDifferences(
        n=len(values),
        mean_ms=float(values.mean()),
        sd_ms=float(values.std(ddof=1)) if len(values) > 1 else None,
        median_absolute_ms=float(np.median(np.abs(values))),
        share_within_tolerance=float(np.mean(np.abs(values) <= ONSET_TOLERANCE_MS)),
    )
