"""Comparing two coders' first looks, and the machine's error as an audit finds it."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

from whichside.modelling.agreement import (
    Agreement,
    OnsetDifferences,
    measure_agreement,
    onset_differences,
)
from whichside.modelling.intervals import Interval, exact_limits
from whichside.sides import IMAGE_SIDES

LOOKS = (*IMAGE_SIDES, "none", "unusable")
_CANT_TELL = LOOKS[-1]


class Said(NamedTuple):
    """One coder's first look, and the trial's `value` by it. Both are among `LOOKS`.

    The value is "none" also for a look that is no response, such as a return to the centre.
    """

    look: str
    value: str
    onset_ms: float | None


@dataclass(frozen=True)
class Pair:
    """Two coders, on the clips that both coded. "Can't tell" counts as an answer."""

    coders: tuple[str, str]
    overall: Agreement
    values: Agreement
    confusion: list[list[int]]  # the first coder's look by the second's, in the order of LOOKS
    sides: Agreement | None  # where both saw a look to a side
    onsets: OnsetDifferences | None  # where both saw the same side and gave an onset
    sure: Agreement | None  # where the machine is one of the two, and was sure
    n_without_guess: int  # clips left out because the machine gave no look at all


@dataclass(frozen=True)
class Audit:
    """How often a value of which the machine was sure is wrong, judged on a random sample."""

    n_auto: int
    n_drawn: int
    n_waiting: int  # drawn, but not yet answered
    n_cant_tell: int
    n: int
    errors: int  # the sum of the next three
    wrong_side: int
    invented: int  # a response where people found none
    dropped: int  # none where people found one
    errors_before_adjudication: int
    error_rate: float | None
    interval: Interval | None


def compare_looks(
    coders: tuple[str, str],
    both: Sequence[tuple[Said, Said]],
    participants: Sequence[Hashable],
    *,
    is_sure: Sequence[bool],
    n_without_guess: int,
) -> Pair:
    """Compare two coders on one or more clips. `is_sure` marks those the machine was sure of."""
    looks = [[said.look for said in coder] for coder in zip(*both, strict=True)]
    values = [[said.value for said in coder] for coder in zip(*both, strict=True)]
    counts = Counter(zip(*looks, strict=True))

    def where(kept: Sequence[bool]) -> Agreement | None:
        first, second = (list(compress(codes, kept)) for codes in looks)
        return measure_agreement(first, second, [*compress(participants, kept)]) if first else None

    differences_ms = [
        b.onset_ms - a.onset_ms
        for a, b in both
        if a.look == b.look and a.onset_ms is not None and b.onset_ms is not None
    ]
    return Pair(
        coders=coders,
        overall=measure_agreement(looks[0], looks[1], participants),
        values=measure_agreement(values[0], values[1], participants),
        confusion=[[counts[row, column] for column in LOOKS] for row in LOOKS],
        sides=where([a.look in IMAGE_SIDES and b.look in IMAGE_SIDES for a, b in both]),
        onsets=onset_differences(differences_ms) if differences_ms else None,
        sure=where(is_sure),
        n_without_guess=n_without_guess,
    )


def audit_of(values: Sequence[tuple[str, str, str]], n_auto: int, n_drawn: int) -> Audit:
    """Judge each answered clip's values: the machine's, people's, and their first blind one."""
    judged = [(machine, final, blind) for machine, final, blind in values if final != _CANT_TELL]
    errors = [(machine, final) for machine, final, _ in judged if machine != final]
    return Audit(
        n_auto=n_auto,
        n_drawn=n_drawn,
        n_waiting=n_drawn - len(values),
        n_cant_tell=len(values) - len(judged),
        n=len(judged),
        errors=len(errors),
        wrong_side=sum("none" not in error for error in errors),
        invented=sum(final == "none" for _, final in errors),
        dropped=sum(machine == "none" for machine, _ in errors),
        errors_before_adjudication=sum(
            blind not in (machine, _CANT_TELL) for machine, _, blind in judged
        ),
        error_rate=len(errors) / len(judged) if judged else None,
        interval=exact_limits(len(errors), len(judged)) if judged else None,
    )
