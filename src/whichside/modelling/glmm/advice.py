"""Where a user's formula fits, but its tests are known to find effects too readily."""

from collections.abc import Iterator

import numpy as np

from whichside.modelling.glmm.specification.columns import Floats, combinations
from whichside.modelling.glmm.specification.design import Design, RandomTerm, is_within
from whichside.tables.spellings import read_numbers
from whichside.wording import shortlist

AMPLE_PARTICIPANTS = 30  # with fewer, Wald's tests do not keep their level
REPEATED = 1.1  # trials a group, on average: a stray repeat cannot show a variance
_SKEWED = 1.5


def on_residuals(design: Design, residuals: Floats) -> Iterator[str]:
    """For a measurement's converged fit."""
    skew = (residuals**3).mean() / (residuals**2).mean() ** 1.5
    if skew > _SKEWED and design.outcome.totals.min() >= 0:
        yield (
            f"The residuals have a long upper tail (skewness {skew:.1f}), so a few large "
            f"values weigh heavily. For a latency, try log({design.outcome.label})."
        )


def on_words_among_numbers(design: Design) -> Iterator[str]:
    """One mistyped age turns a covariate with few values into a factor, as it does in R."""
    for node, factor in design.factors.items():
        numbers = read_numbers(factor.levels, node.text) if node.kind == "name" else {}
        words = [repr(level) for level in factor.levels if level not in numbers]
        if 0 < len(words) < len(numbers):
            yield (
                f"{node.text} has {shortlist(words)} among its numbers, so it was fitted as a "
                f"factor with {len(factor.levels)} levels. If it is a covariate, correct that or "
                f"leave it empty; if not, write factor({node.text})."
            )


def on_formula(design: Design) -> Iterator[str]:
    """For a user's own formula under the tests of lme4 and lmerTest."""
    if not design.random:
        return
    people = next((t for t in design.random if t.group_name == "participant"), design.random[0])
    if unvaried := list(_without_slopes(design, people)):
        yield (
            f"Each {people.group_name} has repeated trials of {shortlist(unvaried)}, but the "
            "formula does not let that effect vary between them. If it does vary, its p-value is "
            "too small. Add a random slope, or leave the formula out for the model that the "
            "design calls for."
        )
    n_people = len(people.group.levels)
    if (
        people.group_name == "participant"
        and n_people < AMPLE_PARTICIPANTS
        and not design.coding.continuous
    ):
        is_nested = all(is_within(term.group.codes, people.group.codes) for term in design.random)
        yield (
            f"With {n_people} participants, Wald's tests find effects somewhat too readily. "
            + ("--small-sample corrects them." if is_nested else "Check them with --bayes.")
        )


def _without_slopes(design: Design, people: RandomTerm) -> Iterator[str]:
    covered = [
        {node.label for node in (*term, *bar.group)}
        for bar in design.formula.bars
        for term in ((), *bar.effects.terms)
    ]
    n_rows, factors = len(design.rows), design.cell_factors
    n_trials = n_rows if design.coding.continuous else design.outcome.trials.sum()
    for term in design.formula.fixed.terms:
        if not all(node in factors for node in term):
            continue
        sizes = [
            len(combinations([people.group, *(factors[n] for n in nodes)], n_rows)[1])
            for nodes in (term, *([node] for node in term))
        ]
        within = np.min(sizes) > len(people.group.levels)
        wanted = {people.group_name, *(node.label for node in term)}
        if within and n_trials >= REPEATED * sizes[0] and not any(wanted <= c for c in covered):
            yield ":".join(node.label for node in term)
