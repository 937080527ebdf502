"""Put a design in the form that is fastest and safest to fit, whatever its units."""

from dataclasses import dataclass, replace

import numpy as np

from whichside.modelling.glmm.likelihood.deviance import Observations
from whichside.modelling.glmm.specification.columns import Floats, Ints
from whichside.modelling.glmm.specification.design import Design
from whichside.modelling.glmm.specification.outcome import Outcome
from whichside.modelling.glmm.specification.rank import orthonormaliser


@dataclass(frozen=True, eq=False)
class Standardised:
    """Identical rows merged into counts, and each matrix turned into orthogonal unit columns.

    `data.x` is `fixed @ design.x`, and likewise for `random`. `example` is a row of the design
    for each merged row, and `merged` the merged row for each row of the design.
    """

    data: Observations
    fixed: Floats
    random: list[Floats]
    example: Ints
    merged: Ints


def standardise(design: Design) -> Standardised:
    example, merged = _identical_rows(design)
    x = design.x.take(example, axis=1)
    zs = [term.z.take(example, axis=1) for term in design.random]
    fixed, random = orthonormaliser(x), [orthonormaliser(z) for z in zs]
    successes = np.bincount(merged, design.outcome.totals).astype(float)
    data = Observations(
        fixed @ x,
        np.concatenate([x[:0], *(change @ z for change, z in zip(random, zs, strict=True))]),
        design.offset[example],
        successes,
        np.bincount(merged, design.outcome.trials) - successes,
    )
    return Standardised(data, fixed, random, example, merged)


def pooled(design: Design) -> Design:
    """Return the design with a participant's identical rows added up."""
    example, merged = _identical_rows(design)
    parts = (design.outcome.totals, design.outcome.trials, design.outcome.constants)
    totals, trials, constants = (np.bincount(merged, part) for part in parts)
    outcome = Outcome(totals, trials, constants, design.outcome.label)
    return replace(design.take(example), outcome=outcome)


def _identical_rows(design: Design) -> tuple[Ints, Ints]:
    """Sort rows by their first group and an arbitrary mix of their values, then compare them."""
    columns = [*design.x, design.offset]
    columns += [] if design.unit is None else [design.unit]
    for term in design.random:
        columns += [*term.z, term.group.codes]
    mix = sum(column * np.sin(at + 1.0) for at, column in enumerate(columns))
    order = np.argsort(mix)
    if design.random:
        order = order[np.argsort(design.random[0].group.codes[order], kind="stable")]
    differs = np.zeros(len(order), bool)
    differs[0] = True
    for column in columns:
        ordered = column[order]
        differs[1:] |= ordered[1:] != ordered[:-1]
    merged = np.empty_like(order)
    merged[order] = np.cumsum(differs) - 1
    return order[differs], merged
