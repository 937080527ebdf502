"""Say in plain words what is wrong with a fit, and what to do about it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from whichside.modelling.glmm.families import Binomial, Family
from whichside.modelling.glmm.likelihood.estimate import Estimate, TermEstimate
from whichside.modelling.glmm.likelihood.separation import find_separation
from whichside.modelling.glmm.likelihood.standardise import standardise
from whichside.modelling.glmm.specification.columns import Flags, combinations
from whichside.modelling.glmm.specification.design import Design, RandomTerm, same_groups
from whichside.modelling.glmm.specification.identified import covariances_identified
from whichside.modelling.glmm.specification.rank import left_out
from whichside.tables.spellings import is_missing
from whichside.wording import shortlist

FEW_LEVELS = 5  # lme4's own threshold for an unreliable variance
# Laplace's approximation is poor where groups differ this much and have this few trials each.
LARGE_SD = 1.5  # in SDs of the latent error
FEW_TRIALS = 20

type Kind = Literal[
    "convergence", "separation", "unidentified", "singular", "approximation", "advice"
]


@dataclass(frozen=True)
class Diagnosis:
    kind: Kind
    message: str


def diagnose(
    design: Design, found: Estimate, family: Family, by_participant: bool
) -> list[Diagnosis]:
    """Tests `by_participant` survive separation and singularity, and the messages say so."""
    checks: list[tuple[Kind, Iterator[str]]] = [
        ("separation", _separation(design, found, by_participant)),
        ("convergence", _convergence(design, found)),
        ("unidentified", _aliased(design, found.aliased)),
        ("unidentified", _unidentified_variances(design)),
        ("singular", _singular(design, found, by_participant)),
        ("approximation", poor_approximations(design, found, family)),
        ("advice", _advice(design)),
        ("advice", _words_for_missing(design)),
    ]
    return [Diagnosis(kind, text) for kind, texts in checks for text in dict.fromkeys(texts)]


def design_warnings(design: Design) -> list[str]:
    """Return the troubles that priors hide but do not cure."""
    warnings = [*_aliased(design, left_out(design.standardiser)), *_unidentified_variances(design)]
    warnings += _words_for_missing(design)
    if design.coding.continuous:
        return warnings
    standard = standardise(design)
    if (separated := find_separation(standard.data).rows[standard.merged]).any():
        warnings.append(
            f"Separation: {shortlist(list(_separated_cells(design, separated)))}. The data give "
            "the direction of that effect, but its size comes from the prior."
        )
    return warnings


def _separation(design: Design, found: Estimate, by_participant: bool) -> Iterator[str]:
    if not found.separated_rows.any():
        return
    cells = shortlist(list(_separated_cells(design, found.separated_rows)))
    if by_participant:
        yield (
            f"Separation: {cells}. Odds there have no finite estimate, so their intervals are open "
            "at one end. The tests allow for that."
        )
        return
    values, _ = found.combine(np.eye(len(design.names)))
    lost = [
        name for name, value in zip(design.names, values, strict=True) if not np.isfinite(value)
    ]
    complete = found.separated_rows.all()
    yield (
        f"{'Complete separation' if complete else 'Separation'}: {cells}. "
        f"There is no finite estimate, and so no test, for {shortlist(lost)}. "
        f"{'' if complete else 'The other results are the limits that the fit tends to. '}"
        "Use --bayes, whose priors keep estimates finite, or pool or drop the predictor."
    )


def _separated_cells(design: Design, separated: Flags) -> Iterator[str]:
    """Name the broadest cells whose responses are all alike."""
    factors, outcome, unnamed = design.cell_factors, design.outcome, separated.copy()
    terms = [[node for node in term if node in factors] for term in design.formula.fixed.terms]
    for nodes in ([], *terms, list(factors)):
        cells, examples = combinations([factors[node] for node in nodes], len(separated))
        ones, trials = np.bincount(cells, outcome.totals), np.bincount(cells, outcome.trials)
        alike = ((ones == 0) | (ones == trials)) & (np.bincount(cells, ~separated) == 0)
        alike &= np.bincount(cells, unnamed) > 0
        unnamed &= ~alike[cells]
        for cell in np.flatnonzero(alike):
            levels = [f"{n.text} = {factors[n].level_at(examples[cell])}" for n in nodes]
            where = f" with {' and '.join(levels)}" if nodes else ""
            yield (
                f"all {trials[cell]:,.0f} responses{where} are {int(ones[cell] > 0)}"
                if trials[cell] > 1
                else f"the only response{where} is {ones[cell]:.0f}"
            )
    if unnamed.any():
        yield f"the predictors tell the 1s from the 0s without error in {unnamed.sum():,} rows"


def _convergence(design: Design, found: Estimate) -> Iterator[str]:
    if found.converged or found.separated_rows.all():
        return
    cause = "The search stalled before it could confirm a maximum."
    if found.ran_away and design.coding.continuous:
        cause = "The random effects give every value exactly, which leaves no residual variance."
    elif found.ran_away:
        cause = (
            "The search was stopped because the random effects' SDs ran away, to where they "
            "predict nearly every response and Laplace's approximation fails, in lme4 too. There "
            "are too many effects for the responses in a group, or each group always answers alike."
        )
    yield (
        "The fit did not converge, so its numbers are not maximum-likelihood estimates and no "
        f"test is given. {cause} Simplify the random terms, or use --bayes."
    )


def _aliased(design: Design, aliased: Flags) -> Iterator[str]:
    if aliased.any():
        dropped = [design.names[at] for at in np.flatnonzero(aliased)]
        yield (
            f"The design is not identified (rank deficient): the data cannot tell "
            f"{shortlist(dropped)} from the earlier terms, because a cell is empty or predictors "
            "repeat each other. As in lme4, that was dropped, and the terms that remain absorb its "
            "effect. Take the redundant predictor or interaction out, or pool the levels around an "
            "empty cell."
        )


def _unidentified_variances(design: Design) -> Iterator[str]:
    alike: list[list[RandomTerm]] = []
    for term in design.random:
        same = next((terms for terms in alike if same_groups(terms[0], term)), None)
        if same is None:
            alike.append(same := [])
        same.append(term)
    for terms in alike:
        trials = np.ones(len(design.rows)) if design.coding.continuous else design.outcome.trials
        if not covariances_identified(terms, trials):
            groups = " and ".join(dict.fromkeys(term.group_name for term in terms))
            yield (
                f"The random effects by {groups} are not identified: different variances and "
                "correlations would fit equally well, so do not interpret them. A slope needs a "
                "predictor that varies within the groups, each effect needs repeated responses, "
                "and no effect may be in two terms. Take out the terms that lack this."
            )


def _singular(design: Design, found: Estimate, by_participant: bool) -> Iterator[str]:
    findings = [
        _boundary(term, part, found.sigma)
        for term, part in zip(design.random, found.random, strict=True)
        if part.singular and found.converged
    ]
    slopes = [node for bar in design.formula.bars for node in bar.effects.variables]
    # || leaves a factor's levels correlated, and adds an intercept that they make redundant.
    separable = (
        any(len(term.z) > 1 for term in design.random) and not design.factors.keys() & slopes
    )
    if findings and by_participant:
        yield f"The fit is singular: {shortlist(findings)}. That does the tests no harm."
    elif findings:
        yield (
            f"The fit is singular (on the boundary): {shortlist(findings)}. The data are too "
            "few, or the groups too alike, to estimate all the variation in the formula. The "
            "fixed effects can still be read. Drop the effect"
            f"{' or, with ||, its correlations' if separable else ''}, or use --bayes."
        )


def _boundary(term: RandomTerm, found: TermEstimate, sigma: float) -> str:
    spread = found.sd * np.sqrt((term.z**2).mean(axis=1))
    if still := [name for name, sd in zip(term.names, spread, strict=True) if sd < 1e-4 * sigma]:
        return f"the SD of {shortlist(still)} by {term.group_name} is 0"
    if len(term.names) == 2:
        correlation = np.sign(found.factor[0] @ found.factor[1])
        return f"{' and '.join(term.names)} by {term.group_name} correlate at {correlation:+.0f}"
    rank = found.factor.any(axis=0).sum()
    directions = "one direction" if rank == 1 else f"{rank} directions"
    return f"the {len(term.names)} effects by {term.group_name} vary in only {directions}"


def poor_approximations(design: Design, found: Estimate, family: Family) -> Iterator[str]:
    if not isinstance(family, Binomial) or family.n_nodes > 1 or not found.converged:
        return
    for term, part in zip(design.random, found.random, strict=True):
        spread = np.sqrt(((part.factor.T @ term.z) ** 2).sum(axis=0).mean())
        few = design.outcome.trials.sum() < FEW_TRIALS * len(term.group.levels)
        if few and spread > LARGE_SD * family.link.noise_sd:
            scalar = len(design.random) == len(term.names) == 1
            yield (
                f"The levels of {term.group_name} differ greatly and have few responses each. "
                "Laplace's approximation is poor there, in lme4 too. Before you report this fit, "
                f"check it with {'--agq 25' if scalar else '--bayes'}."
            )


def _advice(design: Design) -> Iterator[str]:
    for term in design.random:
        if len(term.group.levels) < FEW_LEVELS:
            yield (
                f"{term.group_name} has only {len(term.group.levels)} levels, too few for a "
                "reliable variance. Consider making it a fixed effect."
            )
    named = [(node.text, factor) for node, factor in design.factors.items()]
    for name, factor in named + [(term.group_name, term.group) for term in design.random]:
        spellings: dict[str, str] = {}
        for level in factor.levels:
            if (other := spellings.setdefault(level.casefold(), level)) != level:
                yield (
                    f"{name} has both {other!r} and {level!r}, which count as different levels, "
                    "as in R. If they are the same, spell them alike."
                )
                break


def _words_for_missing(design: Design) -> Iterator[str]:
    """A word that one program writes for a gap may be a level in another lab's design."""
    factors = {node.text: factor for node, factor in design.factors.items()}
    factors |= {term.group_name: term.group for term in design.random}
    for gap in design.gaps:
        if gap.words and gap.variable in factors:
            yield (
                f"{gap.variable} is {shortlist([repr(word) for word in gap.words])} in some rows, "
                f"which counts as missing, so {gap.rows:,} rows were dropped. If that is a real "
                f"level, rename it: --value '{gap.variable}:{gap.words[0]}=NAME'."
            )
    for name, factor in factors.items():
        for level in filter(is_missing, factor.levels):
            yield (
                f"{name} has the level {level!r}, which is analysed like any other, as in R. If "
                f"it means that the value is missing, give --value '{name}:{level}=NA'."
            )
