"""All the classical tests that a table of responses allows."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from whichside.defaults import ALPHA, CHANCE
from whichside.errors import InputError
from whichside.modelling.bayes_factors import BayesFactor, of_proportion
from whichside.modelling.classical import rates
from whichside.modelling.classical.means import MeanTests, mean_tests
from whichside.modelling.classical.prediction import PredictionTest, prediction_tests
from whichside.modelling.classical.rates import ChanceTest, Ints, McNemarTest
from whichside.modelling.intervals import participants_mean
from whichside.modelling.levels import PROPORTION
from whichside.modelling.multiplicity import holm
from whichside.modelling.responses import as_text, check_responses
from whichside.modelling.ttests import one_sample
from whichside.tables.notice import notice_of
from whichside.tables.plain import plain
from whichside.tables.spellings import MISSING

MAX_COMPARED_TASKS = 20


@dataclass(frozen=True)
class Evidence:
    """More on a rate. `individually` counts people whose own trials differ from chance.

    `participant_mean` weighs everyone alike, however many trials they did.
    """

    bayes_factor: BayesFactor | None
    individually: int
    participant_mean: float = math.nan
    participant_low: float = math.nan
    participant_high: float = math.nan


@dataclass(frozen=True)
class ClassicalTests:
    """`evidence` runs parallel to `chance`. `absent` are the columns taken to be constant."""

    chance: list[ChanceTest]
    evidence: list[Evidence]
    mcnemar: list[McNemarTest]
    prediction: list[PredictionTest]
    means: list[MeanTests]
    participants: int
    absent: list[str]
    notice: str = ""

    @property
    def repeated(self) -> bool:
        """Whether anyone gave several responses in one task and measure."""
        return any(test.n > test.participants for test in self.chance)

    def to_dict(self) -> dict[str, Any]:
        """`pooled` is what R makes of a row's counts. It differs only with repeated trials."""
        chance = [
            {
                **asdict(test),
                "p_floor": test.p_floor,
                **_with_log(asdict(evidence)),
                "pooled": test.pooled()
                | {"log_bf10": of_proportion(test.on_target, test.n).log_bf10 if test.n else None},
            }
            for test, evidence in zip(self.chance, self.evidence, strict=True)
        ]
        mcnemar = [
            {**asdict(test), "p_floor": test.p_floor, "pooled": test.pooled()}
            for test in self.mcnemar
        ]
        means = [
            {
                "column": means.column,
                "against": means.against,
                "tasks": [
                    {"task": task, **_with_log(asdict(t))} for task, t in means.tasks.items()
                ],
                "pairs": [
                    {"first": first, "second": second, **_with_log(asdict(test))}
                    for (first, second), test in means.pairs.items()
                ],
            }
            for means in self.means
        ]
        tests = {
            "chance": chance,
            "mcnemar": mcnemar,
            "prediction": self.prediction,
            "means": means,
        }
        return plain(tests | {"participants": self.participants, "repeated": self.repeated})


def classical_tests(
    responses: pd.DataFrame, means: Sequence[str] | None = None, against: float | None = None
) -> ClassicalTests:
    """Test a responses table. Trials pair by `trial` or, where that is empty, by their order.

    `means` names continuous columns to test too, by default `prop_target` if it has values.
    """
    responses = responses.set_axis(
        responses.index if responses.index.is_unique else range(len(responses))
    )
    if means is None:
        has_values = (
            PROPORTION in responses
            and not as_text(responses[PROPORTION]).str.lower().isin(MISSING).all()
        )
        means = [PROPORTION] * has_values
    if against is not None and not (means and np.isfinite(against)):
        raise InputError(
            "--against takes a number, for the means of the columns that --mean names."
        )
    table = check_responses(responses, numbers=means)
    if means and table["task"].nunique() > MAX_COMPARED_TASKS:
        raise InputError(
            f"Means are compared between at most {MAX_COMPARED_TASKS} tasks. Choose some with "
            "--where task=NAME."
        )
    coded = rates.code_responses(table)
    sides = as_text(responses["target_side"], str.casefold) if "target_side" in responses else None
    side = 0 * coded.task if sides is None else sides.loc[table.index].factorize()[0]
    has_rates = table["on_target"].notna().any()
    return ClassicalTests(
        rates.chance_tests(coded) if has_rates else [],
        [evidence_of(ones, trials) for *_, ones, trials in rates.cells(coded) if has_rates],
        rates.mcnemar_tests(coded) if has_rates else [],
        prediction_tests(coded, side),
        [mean_tests(table, column, against) for column in means],
        table.dropna(subset=["on_target", *means], how="all")["participant"].nunique(),
        table.attrs["absent"],
        notice_of(responses),
    )


def evidence_of(ones: Ints, trials: Ints) -> Evidence:
    """With repeated trials, the Bayes factor is that of the balances which the exact test flips."""
    if not len(trials):
        return Evidence(None, 0)
    own_p = np.minimum(1, 2 * special.bdtr(np.minimum(ones, trials - ones), trials, CHANCE))
    individually = int((holm(own_p) < ALPHA).sum())
    factor = (
        of_proportion(int((ones > 0).sum()), len(trials))
        if np.isin(ones / trials, (0, 1)).all()  # each participant amounts to one response
        else one_sample(2.0 * ones - trials, 0).bayes_factor
    )
    mean = participants_mean(ones, trials)
    return Evidence(factor, individually, mean.rate, *mean.limits)


def _with_log(row: dict[str, Any]) -> dict[str, Any]:
    return row | {"log_bf10": row["bayes_factor"] and row["bayes_factor"]["log_bf10"]}
