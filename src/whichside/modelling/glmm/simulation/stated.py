"""A scenario from the rates or means that a lab expects, before it has data."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from whichside.errors import InputError
from whichside.modelling.glmm.families import Binomial, Gaussian
from whichside.modelling.glmm.fitting import UNIT
from whichside.modelling.glmm.inference.cells import population_rate
from whichside.modelling.glmm.likelihood.links import Link
from whichside.modelling.glmm.recipe import recipe_for
from whichside.modelling.glmm.simulation.scenario import Scenario
from whichside.modelling.glmm.simulation.simulate import Truth
from whichside.modelling.glmm.specification.columns import Factor, Floats
from whichside.modelling.glmm.specification.design import RandomTerm
from whichside.modelling.levels import MEASURES

DEFAULT_PARTICIPANT_SD = 1.0  # logits: two thirds of people within about .27 and .73 of a true .50
MAX_LOGIT_SD = 5.0
MAX_TRIALS = 1000
MAX_CELLS = 40

type Cells = Mapping[tuple[str, ...], float]


@dataclass(frozen=True)
class Expected:
    """`cells` maps levels of `factors` to true rates or, given a trial's `sd`, to true means.

    Participants differ overall by `participant_sd`, and in each cell by `cell_sd` as well.
    """

    cells: Cells
    factors: Sequence[str] = ()
    between: Sequence[str] = ()
    trials: int = 1
    participant_sd: float | None = None
    cell_sd: float = 0.0
    sd: float | None = None


def parse_cells(given: Sequence[str] | Mapping[str, float]) -> Cells:
    """Read values such as "gaze:FB=0.4,choice:FB=0.15", or "familiar=500"."""
    if isinstance(given, Mapping):
        given = [f"{cell}={value}" for cell, value in given.items()]
    cells: dict[tuple[str, ...], float] = {}
    spellings = {name: name for name in MEASURES}
    for text in ",".join([given] if isinstance(given, str) else given).split(","):
        name, _, number = text.partition("=")
        levels = [level.strip() for level in name.split(":")]
        try:
            value = float(number)
        except ValueError:
            value = math.nan
        if not (all(levels) and math.isfinite(value)) or len(text) > 200:
            raise InputError(
                f"{text[:60]!r} is no rate or mean. Write one as gaze:FB=0.4, or A=500."
            )
        cell = tuple(spellings.setdefault(level.lower(), level) for level in levels)
        if cell in cells:
            raise InputError(f"{':'.join(cell)} is given twice.")
        cells[cell] = value
    return cells


def scenario_from_expected(expected: Expected) -> Scenario:
    """Each study is analysed by the default model of its design."""
    factors = _factor_names(expected)
    _check(expected, factors)
    family = Binomial() if expected.sd is None else Gaussian()
    table = _template(expected, factors, "on_target" if expected.sd is None else "outcome")
    conditions = sorted(factors, key=lambda name: name == "measure")
    recipe = recipe_for(table, table.columns[-1], conditions, UNIT, family, None)
    design = next(recipe.designs())
    assert design.unit is not None
    sds = [_participant_sd(expected, table), expected.cell_sd]
    cells = np.arange(len(table)) // expected.trials
    eta = np.array(
        [expected.cells[cell] for cell in zip(*(table[f] for f in factors), strict=True)]
    )
    if isinstance(family, Binomial):
        eta = _typical_log_odds(family.link, eta, math.hypot(*sds))
    terms = tuple(
        RandomTerm("", Factor(codes, ("",) * (codes.max() + 1)), ("",), np.ones((1, len(table))))
        for codes in (design.unit, cells)
    )
    beta = np.linalg.lstsq(design.x.T, eta)[0]
    truth = Truth(family, beta, [np.array([[sd]]) for sd in sds], expected.sd or 1.0)
    origin = _origin(expected, sds[0])
    return Scenario(
        design, terms, truth, UNIT, design.unit, table, origin, True, recipe.as_in_paper
    )


def _factor_names(expected: Expected) -> list[str]:
    sizes = {len(cell) for cell in expected.cells}
    by_measure = all(cell[0] in MEASURES for cell in expected.cells)
    names = list(expected.factors) or ["measure"] * by_measure + ["task"] * (
        sizes != {1} or not by_measure
    )
    taken = {UNIT, "trial", "on_target", "outcome"}
    if sizes != {len(set(names))} or any(not n.isidentifier() or n in taken for n in names):
        raise InputError(
            "Name every cell alike: as TASK, as MEASURE:TASK with gaze or choice, or by a level of "
            "each factor that you name in plain words, as in --factor group --factor task."
        )
    return names


def _check(expected: Expected, factors: list[str]) -> None:
    if len(expected.cells) > MAX_CELLS:
        raise InputError(f"Give at most {MAX_CELLS} rates or means.")
    levels = [dict.fromkeys(names) for names in zip(*expected.cells, strict=True)]
    if math.prod(map(len, levels)) > MAX_CELLS:
        raise InputError(f"Those levels make more than {MAX_CELLS} cells, each needing a value.")
    noun, largest_sd = ("rate", MAX_LOGIT_SD) if expected.sd is None else ("mean", 1e50)
    problems = [
        f"{':'.join(cell)} has no {noun}, but every combination of levels needs one"
        for cell in product(*levels)
        if cell not in expected.cells
    ]
    problems += [
        f"{':'.join(cell)} is {rate:g}; a rate lies between 0.001 and 0.999"
        for cell, rate in expected.cells.items()
        if expected.sd is None and not 0.001 <= rate <= 0.999
    ]
    problems += [
        f"--between {name}: the factors are {', '.join(factors)}"
        for name in expected.between
        if name not in factors
    ]
    if not all(0 <= sd <= largest_sd for sd in (expected.participant_sd or 0, expected.cell_sd)):
        problems.append(f"an SD between participants must be from 0 to {largest_sd:g}")
    if expected.sd is not None and not 0 < expected.sd <= largest_sd:
        problems.append("--sd must be above 0")
    if not 1 <= expected.trials <= MAX_TRIALS:
        problems.append(f"the number of trials must be from 1 to {MAX_TRIALS:,}")
    if problems:
        raise InputError.listing("This study cannot be simulated:", problems)


def _template(expected: Expected, factors: list[str], outcome: str) -> pd.DataFrame:
    """One participant for each group, or two if there is one group, with their trials in a run."""
    between = [factors.index(name) for name in expected.between]
    groups = {cell: ":".join(cell[at] for at in between) for cell in expected.cells}
    numbers = {group: at for at, group in enumerate(dict.fromkeys(groups.values()))}
    rows = [
        (str(numbers[group] + copy), *cell, str(trial), 0)
        for copy in range(2 if len(numbers) == 1 else 1)
        for cell, group in groups.items()
        for trial in range(expected.trials)
    ]
    table = pd.DataFrame(rows, columns=[UNIT, *factors, "trial", outcome])
    return table.assign(**{f: pd.Categorical(table[f], table[f].unique()) for f in factors})


def _participant_sd(expected: Expected, table: pd.DataFrame) -> float:
    if expected.participant_sd is not None:
        return expected.participant_sd
    if expected.sd is not None and table[UNIT].duplicated().any():
        raise InputError(
            "Each participant gives several values, so say how much participants differ, with "
            "--participant-sd. If each does one task only, give --between task."
        )
    return DEFAULT_PARTICIPANT_SD if expected.sd is None else 0.0


def _origin(expected: Expected, participant_sd: float) -> str:
    noun, unit = ("rates", ", in logits") if expected.sd is None else ("means", "")
    stated = ", ".join(f"{':'.join(cell)} = {value:g}" for cell, value in expected.cells.items())
    return (
        f"true {noun} of {stated}, with {expected.trials} trial{'s' * (expected.trials > 1)} of "
        f"each. Participants differed with an SD of {participant_sd:g} overall, and of "
        f"{expected.cell_sd:g} more in each cell{unit}"
        + ("" if expected.sd is None else f"; their trials had an SD of {expected.sd:g}")
    )


def _typical_log_odds(link: Link, rates: Floats, sd: float) -> Floats:
    """Find by bisection the log odds whose mean rate over participants is each of `rates`."""
    wanted, positions = np.unique(rates, return_inverse=True)
    eta = np.zeros(len(wanted))
    for halving in range(45):
        eta += 16 * 0.5**halving * np.sign(wanted - population_rate(link, eta, np.array(sd)))
    return eta[positions]
