"""Type III tests: each term's effect, averaged over the factors that it interacts with.

The hypotheses are SAS's and lmerTest's. They do not depend on how factors are coded, and they
allow for empty cells. A covariate that a term interacts with is held at zero.
"""

import math
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from whichside.defaults import ALPHA
from whichside.modelling.glmm.families import Family
from whichside.modelling.glmm.inference.methods import JointTest, Method, Wald
from whichside.modelling.glmm.inference.participants import ByParticipant, with_half_responses
from whichside.modelling.glmm.likelihood.standardise import pooled
from whichside.modelling.glmm.specification.columns import Floats
from whichside.modelling.glmm.specification.design import Design
from whichside.modelling.glmm.specification.formula import Term
from whichside.modelling.glmm.specification.matrix import term_columns

_ZERO = 1e-8
# With more than these, some pattern of responses is always significant.
_AMPLE_TRIALS, _AMPLE_PARTICIPANTS = 200, 10  # for Wald's test; by participant, a coefficient


@dataclass(frozen=True)
class TermTest:
    """`variables` are the term's, by their plain names. `df` counts its coefficients.

    `reachable` is false if no pattern of responses in this design could have been significant.
    """

    term: str
    variables: list[str]
    df: int
    F: float
    df1: float
    df2: float
    p: float
    reachable: bool = True

    @property
    def chisq(self) -> float:
        return self.F * self.df


def term_tests(design: Design, family: Family, method: Method) -> list[TermTest]:
    tests = []
    for term, weights in hypotheses(design).items():
        found = method.joint(weights) if len(weights) else JointTest()
        reachable = not len(weights) or could_be_significant(design, family, method, weights)
        name, labels = ":".join(node.text for node in term), [node.label for node in term]
        tests.append(TermTest(name, labels, len(weights), *found, reachable))
    return tests


def hypotheses(design: Design) -> dict[Term, Floats]:
    """Return, for each term, the sums of the coefficients that are zero if it has no effect."""
    fixed, change = design.formula.fixed, design.standardiser
    x, n_rows = change @ design.x, len(design.rows)
    # What a standardised sum says of each term's effects, if every level has one of its own.
    says = {
        term: x @ term_columns(term, design.variables, ["full"] * len(term), n_rows)[1].T / n_rows
        for term in [()] * fixed.intercept + list(fixed.terms)
    }
    found, to_coefficients = {}, x @ design.x.T / n_rows
    for term in fixed.terms:
        higher = [other for other in says if _contains(design, other, term)]
        others = [says[other] for other in says if other != term and other not in higher]
        own = _silent_on(others, np.eye(len(x)))
        if higher:
            loud = np.hstack([says[other] for other in higher])
            own = _silent_on([loud @ (_silent_on([says[term]], own) @ loud).T], own)
        found[term] = _as_lmertest(design, term, own, says[term], to_coefficients) @ to_coefficients
    return found


def _contains(design: Design, outer: Term, inner: Term) -> bool:
    return set(inner) < set(outer) and set(outer) - set(inner) <= design.factors.keys()


def _silent_on(blocks: list[Floats], sums: Floats) -> Floats:
    """Return the combinations of `sums` that give zero with every column of `blocks`."""
    columns = np.hstack([np.zeros((sums.shape[1], 0)), *blocks])
    sizes = np.linalg.norm(columns, axis=0)
    axes, lengths, _ = np.linalg.svd(sums @ (columns[:, sizes > 0] / sizes[sizes > 0]))
    return axes[:, (lengths > _ZERO).sum() :].T @ sums


def _as_lmertest(
    design: Design, term: Term, sums: Floats, says: Floats, to_coefficients: Floats
) -> Floats:
    """An F test's second df depend a little on the basis, so take the one that lmerTest takes.

    That sets each level against the first or, in a model of one term, against those before it.
    """
    change = design.standardiser
    kept = change.any(axis=0)
    if len(design.formula.fixed.terms) == 1:
        return np.diag(np.abs(change[:, kept].diagonal()))[len(change) - len(sums) :]
    places = [
        [False] + [True] * (len(design.factors[node].levels) - 1)
        if node in design.factors
        else [True] * len(np.atleast_2d(np.asarray(design.variables[node])))
        for node in reversed(term)
    ]
    later_levels = says[:, [all(place) for place in product(*places)]]
    own_columns = to_coefficients[:, kept & [other == term for other in design.column_terms]]
    for basis in (sums @ later_levels, sums @ own_columns):
        if basis.shape[0] == basis.shape[1] > 0 and np.linalg.cond(basis) < 1 / _ZERO:
            return np.linalg.solve(basis, sums)
    return sums


def could_be_significant(design: Design, family: Family, method: Method, weights: Floats) -> bool:
    """Test the responses that speak most strongly for the effect: all 1 or all 0, as it has it."""
    if family.continuous or (found := method.joint(weights)).p < ALPHA:
        return True
    if by_participant := isinstance(method, ByParticipant):
        is_ample = found.df2 / found.df1 >= _AMPLE_PARTICIPANTS * len(weights)
    else:
        is_ample = float(design.outcome.trials.sum()) > _AMPLE_TRIALS
    if is_ample:
        return True
    design = pooled(replace(design, random=()))
    change = design.standardiser
    pattern = weights @ change.T @ change @ design.x
    lowest = math.inf
    for row in (pattern[0], pattern.sum(axis=0))[: len(pattern)]:
        outcome = replace(design.outcome, totals=design.outcome.trials * (row > _ZERO * row.max()))
        extreme = replace(design, outcome=outcome)
        if by_participant:
            best = ByParticipant(extreme, family, family.estimate(extreme)).joint(weights)
        else:
            best = Wald(family.estimate(with_half_responses(extreme))).joint(weights)
        lowest = min(lowest, best.p)
    return lowest < ALPHA
