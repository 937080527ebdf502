"""A mixed model's Bayes factors, each beside the one that a wider prior gives."""

import math
from collections.abc import Sequence

from whichside.modelling.glmm.evidence import BayesFactor, Evidence
from whichside.report import apa
from whichside.report.document import Finding, Table
from whichside.report.evidence import factor

_STRONG, _MODERATE = 10, 3  # as ManyBabies 2 reads Bayes factors


def bayes_finding(factors: Sequence[BayesFactor]) -> Finding:
    return Finding(" ".join(map(_sentence, factors)))


def bayes_table(factors: Sequence[BayesFactor]) -> Table:
    rows = [
        [
            found.term,
            f"{own.prior_sd:g}",
            f"{own.random_prior_sd:g}",
            factor(own.log_bf10),
            apa.number(own.log_bf10),
            apa.number(own.mcse, 3),
        ]
        for found in factors
        for own in (found, found.wider)
    ]
    header = ["Term", "Prior SD", "Random prior SD", "Bayes factor", "Its log", "Monte Carlo error"]
    return Table(
        header, rows, "Bayes factors for each term, under the stated prior and a wider one."
    )


def _strength(found: Evidence) -> str:
    size, side = abs(found.log_bf10), "for" if found.log_bf10 > 0 else "against"
    if size < math.log(_MODERATE):
        return "too little evidence either way about"
    return f"{'strong' if size >= math.log(_STRONG) else 'moderate'} evidence {side}"


def _sentence(found: BayesFactor) -> str:
    same = _strength(found) == _strength(found.wider)
    what = (
        "an intercept other than 0"
        if "intercept" in found.term.lower()
        else f"an effect of {found.term}"
    )
    return (
        f"There is {_strength(found)} {what}: the Bayes factor is {factor(found.log_bf10)}, and "
        f"{factor(found.wider.log_bf10)} under a wider prior"
        f"{'' if same else ', so the verdict depends on the prior'}."
    )
