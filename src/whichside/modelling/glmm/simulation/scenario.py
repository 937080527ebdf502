"""The world that a power analysis simulates, and how each study in it is analysed."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from whichside.errors import InputError, ModelError
from whichside.modelling.classical import CodedResponses, code_responses
from whichside.modelling.glmm.fit import MixedFit
from whichside.modelling.glmm.fitting import UNIT
from whichside.modelling.glmm.simulation.simulate import Truth
from whichside.modelling.glmm.specification.columns import Columns, Flags, Ints
from whichside.modelling.glmm.specification.design import Design, RandomTerm, is_within
from whichside.modelling.responses import COLUMNS, check_responses


@dataclass(frozen=True, eq=False)
class Scenario:
    """Simulated participants copy the rows of the `design`'s, whose numbers `unit` holds.

    `truth` has a covariance for each of `true_terms`. With `is_default`, each study is analysed
    as the default analysis would, which may simplify the design; otherwise by the formula.
    """

    design: Design
    true_terms: tuple[RandomTerm, ...]
    truth: Truth
    unit_name: str
    unit: Ints
    table: pd.DataFrame
    origin: str
    is_default: bool
    as_in_paper: bool
    fitted: bool = False
    notice: str = ""

    @property
    def between(self) -> list[str]:
        """The factors of which each participant has just one level."""
        factors = self.design.cell_factors.items()
        return [node.label for node, factor in factors if is_within(self.unit, factor.codes)]

    @property
    def within(self) -> list[str]:
        return [node.label for node in self.design.cell_factors if node.label not in self.between]

    @property
    def is_gaze(self) -> Flags:
        """In a table with no `measure`, every row counts as gaze."""
        columns = Columns(self.table)
        if not columns.has("measure"):
            return np.ones(len(self.design.rows), bool)
        measure = columns.labels("measure")
        gaze = np.array([name.lower() == "gaze" for name in (*measure.levels, "")])
        return gaze[measure.codes[self.design.rows]]

    def coded(self) -> CodedResponses | None:
        """The tests of `stats tests` ignore covariates and items, so suit only a plain design."""
        formula = self.design.formula
        plain = formula.response.text == "on_target" and {*formula.tree.columns()} <= {*COLUMNS}
        if self.truth.family.continuous or self.design.coding.weights or not plain:
            return None
        try:
            checked = check_responses(self.table.reset_index(drop=True)).loc[self.design.rows]
        except InputError:
            return None
        varying = {name for name in ("task", "measure") if checked[name].nunique() > 1}
        return code_responses(checked) if varying <= formula.names else None


def scenario_from_fit(fit: MixedFit, by: str | None = None) -> Scenario:
    """`by` names the grouping factor whose number is to vary."""
    design, truth = fit.design, Truth.of(fit)
    groups = {term.group_name: term.group.codes for term in design.random}
    if design.unit is not None:
        groups = {design.coding.unit or UNIT: np.unique(design.unit, return_inverse=True)[1]}
    by = by or (UNIT if UNIT in groups or len(groups) != 1 else min(groups))
    if by not in groups:
        raise ModelError(
            f"The model has no random term for {by}. Name the one whose number is to vary with "
            f"--by; it has: {', '.join(groups) or 'none'}."
        )
    assert fit.table is not None
    return Scenario(
        design,
        design.random,
        truth,
        by,
        groups[by],
        fit.table,
        f"the fitted model, in which each simulated {by} has the rows of a real one",
        is_default=fit.origin != "formula" and design.unit is not None,
        as_in_paper="parsimonious" in fit.models and not fit.notes,
        fitted=True,
        notice=fit.notice,
    )
