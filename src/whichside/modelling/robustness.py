"""Repeat the main tests with some gaze responses pushed against each conclusion.

Errors that fall at random mostly cancel. Here they all fall one way, and each test has its own two
ways: a conclusion holds if it survives both.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit, logit

from whichside.defaults import ALPHA
from whichside.errors import InputError, ModelError
from whichside.modelling.classical import chance_tests, code_responses, mcnemar_tests
from whichside.modelling.glmm import MixedFit
from whichside.modelling.responses import check_responses
from whichside.parallel import Workers, parallel_map

CONDITIONS, INTERACTION = "task", "task:measure"  # the models' terms that can be probed

type Mask = NDArray[np.bool_]
type Floats = NDArray[np.float64]


class Question(NamedTuple):
    kind: Literal["chance", "choice", "conditions", "interaction", "systems", "hypothesis"]
    task: str = ""


class Answer(NamedTuple):
    """`sign` is 0 when undecided.

    It is 1 for higher gaze, a model's term, two systems or Registrations, and -1 for the reverse.
    """

    sign: int
    p: float | None = None


type Answers = dict[Question, Answer]
type Fit = Callable[[pd.DataFrame], MixedFit]


@dataclass(frozen=True)
class Doubt:
    """A `share` of each task's gaze `rows` could be wrong, rounded up to whole trials."""

    rows: Mask
    share: float = 1.0


@dataclass(frozen=True)
class Robustness:
    """`pushed` has each doubt's answers. One is None where its model could not be fitted."""

    reported: Answers
    pushed: dict[str, dict[Question, list[Answer | None]]]

    def holds(self, doubt: str, question: Question) -> bool | None:
        """Return None if no push changed the answer but some could not be tried."""
        answers = self.pushed[doubt][question]
        if any(a and a.sign != self.reported[question].sign for a in answers):
            return False
        return None if None in answers else True


class _Probe(NamedTuple):
    """`aims` turns the rates (task by measure) into the gaze rates that each push heads for."""

    ask: Callable[[pd.DataFrame], Answers]
    aims: Callable[[pd.DataFrame], list[pd.Series]]


def probe_robustness(
    responses: pd.DataFrame,
    fits: Mapping[str, Fit],
    doubts: Mapping[str, Doubt],
    seed: int,
    workers: Workers,
) -> Robustness:
    """`fits` has, for each term to be probed, the model that the report tests it with.

    Choices enter only with an `INTERACTION`. `seed` picks which rows of a share are changed, and
    seeds the mixing models.
    """
    responses = responses.reset_index(drop=True)
    table = responses.assign(**dict(check_responses(responses)))
    order = np.random.default_rng(seed).permutation(len(table))
    probes = [_Probe(partial(_exact_tests, INTERACTION in fits), _on_and_off)]
    if CONDITIONS in fits:
        probes.append(_Probe(partial(_term, CONDITIONS, fits[CONDITIONS]), _all_alike))
    if INTERACTION in fits:
        probes += [
            _Probe(partial(_term, INTERACTION, fits[INTERACTION]), _equal_gaps),
            _Probe(partial(_ties, Question("systems"), seed), _like_choices),
            _Probe(partial(_ties, Question("hypothesis"), seed), _blind_to_belief),
        ]
    result = Robustness({}, {name: {} for name in doubts})
    for probe in probes:
        if not (reported := probe.ask(table)):
            continue
        result.reported.update(reported)
        aims = probe.aims(_rates(table))
        variants = {
            name: [_push(table, doubt, aim, order) for aim in aims]
            for name, doubt in doubts.items()
        }
        known = {table["on_target"].to_numpy().tobytes(): reported}
        new = {v.tobytes(): v for each in variants.values() for v in each}
        tables = {key: table.assign(on_target=v) for key, v in new.items() if key not in known}
        known |= zip(tables, parallel_map(probe.ask, list(tables.values()), workers), strict=True)
        for name, each in variants.items():
            result.pushed[name] |= {q: [known[v.tobytes()].get(q) for v in each] for q in reported}
    return result


def _rates(table: pd.DataFrame) -> pd.DataFrame:
    """Shares on target, task by measure. Half a response each way keeps their log odds finite."""
    cells = table.groupby(["task", "measure"], observed=True)["on_target"]
    return ((cells.sum() + 0.5) / (cells.count() + 1)).unstack()


def _on_and_off(rates: pd.DataFrame) -> list[pd.Series]:
    return [pd.Series(aim, rates.index) for aim in (1.0, 0.0)]


def _all_alike(rates: pd.DataFrame) -> list[pd.Series]:
    gaze = rates["gaze"].dropna()
    return _towards_and_away(gaze, pd.Series(gaze.mean(), gaze.index))


def _like_choices(rates: pd.DataFrame) -> list[pd.Series]:
    return _towards_and_away(rates.dropna()["gaze"], rates.dropna()["choice"])


def _equal_gaps(rates: pd.DataFrame) -> list[pd.Series]:
    """With no interaction, gaze and choice differ by the same log odds in every task."""
    gaze, choice = rates.dropna()["gaze"], rates.dropna()["choice"]
    return _towards_and_away(gaze, expit(logit(choice) + (logit(gaze) - logit(choice)).mean()))


def _blind_to_belief(rates: pd.DataFrame) -> list[pd.Series]:
    """Under Registrations, gaze in TB is like gaze in FB and IG."""
    gaze = rates.loc[["TB", "FB", "IG"], "gaze"]
    alike, tb_higher = pd.Series(gaze.mean(), gaze.index), gaze["TB"] > gaze.mean()
    return [alike, pd.Series((gaze.index == "TB") == tb_higher, gaze.index, float)]


def _towards_and_away(gaze: pd.Series, no_effect: pd.Series) -> list[pd.Series]:
    return [no_effect, (gaze > no_effect).astype(float)]


def _push(table: pd.DataFrame, doubt: Doubt, aims: pd.Series, order: NDArray[np.intp]) -> Floats:
    """Change doubtful responses until each task's gaze rate is at its aim, or none is left.

    Going past the aim would turn an effect round, which a test can take for the same effect.
    """
    values = table["on_target"].to_numpy(copy=True)
    for task, aim in aims.items():
        gaze = ((table["task"] == task) & (table["measure"] == "gaze")).to_numpy()
        hits, n = np.nansum(values[gaze]), np.count_nonzero(~np.isnan(values[gaze]))
        goal = aim == 1 or hits < aim * n
        rows = doubt.rows & gaze
        most = math.ceil(round(doubt.share * rows.sum(), 9))  # 0.07 * 100 is a hair above 7
        moved = order[(rows & (values != goal))[order]][:most]
        if 0 < aim < 1:
            hits += np.cumsum([0, *(goal - np.nan_to_num(values[moved]))])
            n += np.cumsum([0, *np.isnan(values[moved])])
            moved = moved[: np.abs(hits / np.maximum(n, 1) - aim).argmin()]
        values[moved] = goal
    return values


def _exact_tests(with_choices: bool, table: pd.DataFrame) -> Answers:
    """A test that could not have reached significance has no conclusion to probe."""
    coded = code_responses(table)
    return {
        Question("chance", test.task): _tested(test.rate - 0.5, test.p_exact)
        for test in chance_tests(coded)
        if test.measure == "gaze" and test.p_floor < ALPHA
    } | {
        Question("choice", test.task): _tested(test.gaze_only - test.choice_only, test.p_exact)
        for test in (mcnemar_tests(coded) if with_choices else [])
        if test.p_floor < ALPHA
    }


def _tested(effect: float, p: float) -> Answer:
    return Answer(int(np.sign(effect)) if p < ALPHA else 0, p)


def _term(term: str, fit: Fit, table: pd.DataFrame) -> Answers:
    try:
        p = fit(table).headline.get(term, math.nan)
    except InputError:
        return {}
    question = Question("conditions" if term == CONDITIONS else "interaction")
    return {} if math.isnan(p) else {question: _tested(1, p)}


def _ties(question: Question, seed: int, table: pd.DataFrame) -> Answers:
    """Ask one of the mixing models' questions, as `analyse_mixing` does."""
    from whichside.modelling.mixing import compare_mixing, fit_mixing
    from whichside.modelling.mixing.counts import count_responses
    from whichside.modelling.mixing.models import Model
    from whichside.modelling.mixing.questions import plan_paper

    try:
        rivals = plan_paper(Model(), count_responses(table).cells).questions.get(question.kind, [])
        fits = [fit_mixing(table, rival.number, rival.ties, seed=seed) for rival in rivals]
    except ModelError:
        return {}
    comparison = compare_mixing(fits)
    if not comparison.ranks:
        return {}
    signs = {rivals[0].label: 1, rivals[1].label: -1, None: 0}
    return {question: Answer(signs[comparison.preferred])}
