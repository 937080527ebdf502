"""The paper's sequence of comparisons, run on an evidence table."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations

import pandas as pd

from whichside.defaults import SEED
from whichside.modelling.tom.labels import MAX_PAIRED_LEVELS
from whichside.modelling.tom.models import find_model
from whichside.modelling.tom.presets import ONE_PROCESS
from whichside.modelling.tom.selection.evidence import Evidence, read_evidence
from whichside.modelling.tom.selection.questions import (
    DECISIVE,
    Method,
    Selection,
    between_conditions,
    between_groups,
    select,
)
from whichside.modelling.tom.selection.sampler import load_sampler
from whichside.parallel import Workers, parallel_map
from whichside.tables.notice import notice_of


@dataclass(frozen=True)
class ConditionResult:
    """``families`` holds each partition that splits the models: "T", "B" and "T×B"."""

    condition: str
    participants: tuple[str, ...]
    models: Selection
    families: dict[str, Selection]
    winning_family: str | None
    within_winner: Selection | None


@dataclass(frozen=True)
class Stability:
    """Whether people keep to one family from ``first`` to ``second``.

    Those are two conditions (against the opponent ``within``, or all if it is empty), or two
    opponents (in the condition ``within``).
    """

    factor: str
    first: str
    second: str
    within: str
    participants: int
    selection: Selection

    @property
    def reading(self) -> str:
        """Whether it is settled as "same" or "different", or "unsettled"."""
        selection = self.selection
        return selection.names[selection.leader] if selection.is_settled else "unsettled"

    @property
    def ep_same(self) -> float:
        return float(self.selection.frequencies.exceedance[0])

    @property
    def pxp_same(self) -> float:
        return float(self.selection.protected_exceedance[0])


@dataclass(frozen=True)
class GroupDifference:
    """Two sets of people: groups within a condition, or conditions that share nobody."""

    factor: str
    names: tuple[str, str]
    within: str
    sizes: tuple[int, int]
    p_same: float
    p_same_mcse: float

    @property
    def reading(self) -> str:
        if max(self.p_same, 1 - self.p_same) <= DECISIVE:
            return "unsettled"
        return "same" if self.p_same > DECISIVE else "different"


@dataclass(frozen=True)
class Comparison:
    """``stability_of`` is "T" if the stability tests concern T+ against T−, or else "models"."""

    evidence: Evidence
    method: Method
    conditions: list[ConditionResult]
    stability: list[Stability]
    stability_of: str
    groups: list[GroupDifference]
    left_out: list[str]
    notice: str


def compare_models(
    evidence: pd.DataFrame,
    *,
    models: Sequence[str] = (),
    preset: str = "default",
    prior: str | None = None,
    rank_by: str | None = None,
    coin: bool = True,
    seed: int = SEED,
    workers: Workers = ONE_PROCESS,
) -> Comparison:
    """Random-effects selection in each condition, and the tests between conditions and groups."""
    method = Method.of(preset, prior, seed)
    measure = rank_by or ("free_energy" if method.toolbox else "log_evidence")
    checked = read_evidence(evidence, measure, models, coin and not method.toolbox)
    if not method.toolbox:
        load_sampler()
    conditions = [
        partial(_select_in, name, checked.summed(condition=name), checked.column_models, method)
        for name in checked.labels("condition")
    ]
    families = partitions(checked.column_models)
    stability = _stability_tests(checked, families.get("T", checked.column_models), method)
    tasks: list[Callable[[], object]] = [*conditions, *stability]
    results = parallel_map(operator.call, tasks, workers)
    return Comparison(
        checked,
        method,
        [result for result in results if isinstance(result, ConditionResult)],
        [result for result in results if isinstance(result, Stability)],
        "T" if "T" in families else "models",
        _group_tests(checked, method),
        _left_out(checked),
        notice_of(evidence),
    )


def partitions(names: Sequence[str]) -> dict[str, list[str]]:
    """Each model's family under each partition; none if a model is not ours."""
    models = [model for name in names if (model := find_model(name))]
    if len(models) < len(names):
        return {}
    splits = {
        "T": ["T+" if model.mentalizing else "T-" for model in models],
        "B": ["B+" if model.bayesian else "B-" for model in models],
    }
    found = {key: each for key, each in splits.items() if len(set(each)) > 1}
    if len(found) == 2:
        found["T×B"] = [t + b for t, b in zip(found["T"], found["B"], strict=True)]
    return found


def _select_in(
    condition: str, summed: pd.DataFrame, names: list[str], method: Method
) -> ConditionResult:
    log_evidence, splits = summed.to_numpy(), partitions(names)

    def among(columns: Sequence[int]) -> Selection:
        models = [names[at] for at in columns]
        return select(log_evidence.take(columns, axis=1), models, method, even_models=True)

    families = {key: select(log_evidence, split, method) for key, split in splits.items()}
    winner, members = None, []
    if families:
        finest = list(families)[-1]
        winner = families[finest].names[families[finest].leader]
        members = [at for at, family in enumerate(splits[finest]) if family == winner]
    return ConditionResult(
        condition,
        tuple(summed.index),
        among(range(len(names))),
        families,
        winner,
        among(members) if len({names[at] for at in members}) > 1 else None,
    )


def _pairable(evidence: Evidence, factor: str) -> list[str]:
    labels = evidence.labels(factor)
    return labels if len(labels) <= MAX_PAIRED_LEVELS else []


def _stability_tests(
    evidence: Evidence, families: Sequence[str], method: Method
) -> list[Callable[[], Stability]]:
    conditions, opponents = _pairable(evidence, "condition"), _pairable(evidence, "opponent")
    plans: list[tuple[str, list[str], dict[str, str]]] = [("condition", conditions, {})]
    if len(opponents) > 1:
        plans += [("condition", conditions, {"opponent": name}) for name in opponents]
        plans += [("opponent", opponents, {"condition": name}) for name in conditions]
    tests: list[Callable[[], Stability]] = []
    for factor, levels, within in plans:
        summed = {level: evidence.summed(**within, **{factor: level}) for level in levels}
        for first, second in combinations(levels, 2):
            pair = summed[first].align(summed[second], join="inner", axis=0)
            if len(pair[0]) > 1:
                labels = (factor, first, second, "".join(within.values()))
                tests.append(partial(_test_stability, labels, pair, families, method))
    return tests


def _test_stability(
    labels: tuple[str, str, str, str],
    pair: tuple[pd.DataFrame, pd.DataFrame],
    families: Sequence[str],
    method: Method,
) -> Stability:
    selection = between_conditions(pair[0].to_numpy(), pair[1].to_numpy(), families, method)
    return Stability(*labels, len(pair[0]), selection)


def _group_tests(evidence: Evidence, method: Method) -> list[GroupDifference]:
    conditions = _pairable(evidence, "condition")
    plans = [("condition", "", {name: evidence.summed(condition=name) for name in conditions})]
    for condition in evidence.labels("condition"):
        groups = _pairable(evidence, "group")
        summed = {group: evidence.summed(condition=condition, group=group) for group in groups}
        plans.append(("group", condition, summed))
    tests = []
    for factor, within, summed in plans:
        for (first, one), (second, other) in combinations(summed.items(), 2):
            if len(one) and len(other) and set(one.index).isdisjoint(other.index):
                p_same = between_groups([one.to_numpy(), other.to_numpy()], method)
                sizes = (len(one), len(other))
                tests.append(GroupDifference(factor, (first, second), within, sizes, *p_same))
    return tests


def _left_out(evidence: Evidence) -> list[str]:
    notes = [
        f"There are more than {MAX_PAIRED_LEVELS} {factor}s, so they were not compared in pairs."
        for factor in ("condition", "opponent", "group")
        if not _pairable(evidence, factor)
    ]
    if unknown := [name for name in evidence.models if not find_model(name)]:
        notes.append(f"Families were not compared: none is known for {', '.join(unknown)}.")
    return notes
