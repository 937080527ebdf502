"""Does every default sentence keep its word? False findings, coverage and power on known truths.

    python -m benchmarks.calibration [ANALYSIS ...] [--studies N] [--jobs N]

Each other module here is one analysis, and has:

- `TRUTHS`: its grid, a list of `Truth`;
- `STUDIES`: how many studies a cell gets by default;
- `judge(truth, rng)`: simulates one study, runs the default analysis, and yields a `Verdict` for
  each sentence that it would print.
"""

import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from whichside.defaults import SEED
from whichside.parallel import Workers, parallel_map

MOST_FALSE_FINDINGS, LEAST_COVERAGE, FEWEST_PEOPLE = 0.07, 0.90, 12

type Kind = Literal["false finding", "coverage", "power"]


@dataclass(frozen=True)
class Truth:
    """A cell of the grid. `spread` is the SD between people, in every cell of the design."""

    people: int
    trials: int
    rate: float = 0.5
    spread: float = 0.0
    effect: float = 0.0
    dropouts: bool = False
    unequal_groups: bool = False
    variant: str = ""

    def __str__(self) -> str:
        given = ((field, getattr(self, field.name)) for field in fields(self))
        return ", ".join(f"{f.name} {value}" for f, value in given if value != f.default)


class Verdict(NamedTuple):
    """`happened`: the sentence claimed a finding, or the 95% interval held the truth."""

    sentence: str
    kind: Kind
    happened: bool


class Tally(NamedTuple):
    truth: Truth
    sentence: str
    kind: Kind
    happened: int
    n: int

    @property
    def share(self) -> float:
        return self.happened / self.n

    @property
    def fails(self) -> bool:
        too_many = self.kind == "false finding" and self.share > MOST_FALSE_FINDINGS
        too_few = self.kind == "coverage" and self.share < LEAST_COVERAGE
        return self.truth.people >= FEWEST_PEOPLE and (too_many or too_few)


type Judge = Callable[[Truth, np.random.Generator], Iterable[Verdict]]


def tally(judge: Judge, truths: Sequence[Truth], studies: int, jobs: int = 1) -> list[Tally]:
    """A study's seed depends on its cell and number alone, so a slice repeats part of the whole."""
    tallies = []
    for truth in truths:
        seen = defaultdict(list)
        for verdicts in parallel_map(partial(_study, judge, truth), range(studies), Workers(jobs)):
            for sentence, kind, happened in verdicts:
                seen[sentence, kind].append(bool(happened))
        tallies += [Tally(truth, *key, sum(found), len(found)) for key, found in seen.items()]
    return tallies


def _study(judge: Judge, truth: Truth, number: int) -> list[Verdict]:
    return list(
        judge(truth, np.random.default_rng([SEED, zlib.crc32(str(truth).encode()), number]))
    )
