"""Phrases for tests that several analyses share."""

import math

from whichside.defaults import ALPHA
from whichside.modelling.bayes_factors import BayesFactor
from whichside.modelling.ttests import TTest
from whichside.report import apa

FEWEST_TO_FLIP = math.floor(math.log2(2 / ALPHA)) + 1  # participants, for a test of their signs


def t_words(test: TTest) -> str:
    """Format "t(26) = 3.10, p = .005"."""
    return f"t({test.df:.{0 if test.df % 1 == 0 else 1}f}) = {test.t:z.2f}, {apa.p_value(test.p)}"


def factor(log_bf10: float) -> str:
    """Format a Bayes factor to the two or three figures that mean anything."""
    if abs(log_bf10) > math.log(1000):
        return "> 1,000" if log_bf10 > 0 else "< 0.001"
    return f"{math.exp(log_bf10):.0f}" if log_bf10 > math.log(10) else f"{math.exp(log_bf10):#.2g}"


def both_factors(found: BayesFactor | None) -> list[str]:
    """Return two cells: under the default prior, and under the wider one."""
    return [factor(found.log_bf10), factor(found.log_bf10_wide)] if found else [apa.ABSENT] * 2
