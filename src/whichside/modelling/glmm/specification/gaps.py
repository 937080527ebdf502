"""Which values are missing, so that no row is dropped without a word."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from whichside.errors import ModelError
from whichside.modelling.glmm.specification.columns import (
    Column,
    Columns,
    Factor,
    Flags,
)
from whichside.modelling.glmm.specification.syntax import Node
from whichside.wording import listed


@dataclass(frozen=True)
class Gap:
    """A variable that `rows` rows lack, and the words, if any, that were read as missing."""

    variable: str
    rows: int
    words: list[str]


def gaps_of(present: Mapping[Node, Flags], columns: Columns) -> tuple[Gap, ...]:
    return tuple(
        Gap(
            node.text,
            int((~has).sum()),
            [word for name in node.columns() for word in columns.gap_words(name, ~has)],
        )
        for node, has in present.items()
        if not has.all()
    )


def no_rows(gaps: tuple[Gap, ...], n_rows: int) -> ModelError:
    if empty := [gap.variable for gap in gaps if gap.rows == n_rows]:
        return ModelError(
            f"There is no value in any row of {listed(empty)}. Fill that in, or take it out of "
            "the formula."
        )
    counts = [f"{gap.variable} in {gap.rows:,}" for gap in gaps]
    return ModelError(
        "No row has a response, and a value in every column that the formula names."
        + (f" Of {n_rows:,} rows, values are missing for {listed(counts)}." if gaps else "")
    )


def has_value(value: Column) -> Flags:
    if isinstance(value, Factor):
        return value.codes >= 0
    return np.logical_not(np.isnan(np.atleast_2d(value)).any(axis=0))
