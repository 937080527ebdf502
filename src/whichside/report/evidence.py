"""Phrases for tests that several analyses share."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from whichside.defaults import ALPHA
from whichside.modelling.bayes_factors import BayesFactor
from whichside.modelling.ttests import TTest
from whichside.report import apa
from whichside.wording import listed

FEWEST_TO_DEAL = 7  # participants in two groups; six can be dealt in at most 20 ways
WIDENED = (
    "Where shares lay near 0 or 1 and one condition had far fewer trials, the standard error of "
    "their difference was widened to allow for one more trial that went the other way."
)
AGAINST_CHANCE = ("above chance", "below chance", "not reliably different from chance")
BETWEEN = ("higher", "lower", "not reliably higher or lower")
ABOVE, BELOW, UNDECIDED, UNTESTABLE = range(4)

type Tested = str | tuple[str, str]  # a task, or two that were compared


class Verdict(NamedTuple):
    """`side` is one of the four above, and `details` follow the name of what was tested."""

    tested: Tested
    side: int
    details: str = ""


def task_name(task: str, noun: str = "task") -> str:
    """A number says nothing alone."""
    return task if any(map(str.isalpha, task)) else f"{noun} {task}"


def named(tested: Tested, joint: str = " against ") -> str:
    return joint.join(map(task_name, [tested] if isinstance(tested, str) else tested))


def verdict_sentence(
    subject: str, sides: Sequence[str], verdicts: Iterable[Verdict], preposition: str = "in"
) -> str:
    """Group the verdicts by side: Gaze was above chance in A and B; not testable in C."""
    found: list[list[str]] = [[] for _ in range(UNTESTABLE + 1)]
    for tested, side, details in verdicts:
        is_compared = not isinstance(tested, str) and side != UNTESTABLE
        name = named(tested, " than in ") if is_compared else named(tested)
        repeated = f"{preposition} " * (is_compared and bool(found[side]))
        found[side].append(f"{repeated}{name} {details}".strip())
    groups = zip((*sides, "not testable"), found, strict=True)
    parts = [f"{side} {preposition} {listed(names)}" for side, names in groups if names]
    return f"{subject} was {'; '.join(parts)}."


def fewest_to_flip(n_tests: int = 1) -> int:
    """The participants that a test of their signs needs, allowing for the number of tests."""
    return math.floor(math.log2(2 * n_tests / ALPHA)) + 1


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
