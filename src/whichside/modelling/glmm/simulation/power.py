"""Power by simulation: run many studies of each size, analyse each, and count the detections."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from whichside.defaults import ALPHA, SEED
from whichside.errors import InputError, ModelError
from whichside.modelling.classical import CodedResponses, chance_tests, mcnemar_tests
from whichside.modelling.classical.rates import ChanceTest, McNemarTest
from whichside.modelling.glmm.default import first_sound
from whichside.modelling.glmm.fitting import fit_design
from whichside.modelling.glmm.inference.terms import hypotheses
from whichside.modelling.glmm.simulation.scenario import Scenario
from whichside.modelling.glmm.simulation.simulate import MAX_SIMULATIONS
from whichside.modelling.glmm.specification.columns import Columns, Factor, Floats, Ints
from whichside.modelling.glmm.specification.design import Design, RandomTerm, is_within
from whichside.modelling.glmm.specification.rank import left_out
from whichside.modelling.intervals import wilson_limits
from whichside.parallel import Workers, parallel_map

SIZES, SIMULATIONS = (20, 40, 60, 80, 120), 500
MAX_SIZES = 20
MAX_STUDY_ROWS = 1_000_000
TARGET_POWER = 0.8


@dataclass(frozen=True)
class Plan:
    """`missing_gaze` is lost at random; `coding_error` is the share of gaze coded the wrong way."""

    sizes: Sequence[int] = SIZES
    simulations: int = SIMULATIONS
    alpha: float = ALPHA
    missing_gaze: float = 0.0
    coding_error: float = 0.0
    seed: int = SEED


@dataclass(frozen=True)
class PowerCurve:
    """One test's power at each size, with the simulation's 95% limits.

    `family` is "term", "coefficient", "chance" or "mcnemar"; the last two are chi-square tests,
    and with "_exact" are the exact ones. `needed` is the smallest simulated size
    from which on power is at least `TARGET_POWER`.
    """

    family: str
    test: str
    power: list[float]
    low: list[float]
    high: list[float]
    needed: int | None


@dataclass(frozen=True)
class Power:
    """`untestable` is, by size, the share of studies in which some coefficient had no test.

    Such a study counts as not detecting that coefficient.
    """

    scenario: Scenario
    plan: Plan
    curves: list[PowerCurve]
    untestable: list[float]

    def to_dict(self) -> dict[str, Any]:
        scenario = self.scenario
        return {
            "formula": scenario.design.formula.text,
            "family": scenario.truth.family.name,
            "unit": scenario.unit_name,
            "within": scenario.within,
            "between": scenario.between,
            **asdict(self.plan),
            "target_power": TARGET_POWER,
            "tests": [asdict(curve) for curve in self.curves],
            "untestable": self.untestable,
            "messages": self.messages,
        }

    def __getitem__(self, key: str) -> Any:
        return self.to_dict()[key]

    @property
    def messages(self) -> list[str]:
        """Stated values cannot show who does what, and a wrong guess overstates the power."""
        unsaid = [name for name in self.scenario.within if name != "measure"]
        if self.scenario.fitted or self.scenario.between or not unsaid:
            return []
        return [
            f"This takes every participant to do every {' and '.join(unsaid)} (within "
            f"participants). If each does only one, give --between {unsaid[0]}: the power is then "
            "much lower."
        ]


def simulate_power(scenario: Scenario, plan: Plan, workers: Workers | None = None) -> Power:
    plan = replace(plan, sizes=sorted(set(plan.sizes)))
    _check(scenario, plan)
    studies = [(size, number) for number in range(plan.simulations) for size in plan.sizes]
    simulator = _Simulator(scenario, plan)
    names, results = simulator.names, parallel_map(simulator.study, studies, workers)
    p = np.array(results).reshape(plan.simulations, len(plan.sizes), -1)
    curves = [
        _curve(family, test, detected, plan)
        for (family, test), detected in zip(names, (p < plan.alpha).mean(axis=0).T, strict=True)
    ]
    in_model = [family == "coefficient" for family, _ in names]
    untestable = np.isnan(p[..., in_model]).any(axis=-1).mean(axis=0)
    return Power(scenario, plan, curves, untestable.tolist())


def _check(scenario: Scenario, plan: Plan) -> None:
    largest = int(MAX_STUDY_ROWS / np.bincount(scenario.unit).mean())
    rules = {
        "the model needs a fixed effect to test": bool(scenario.design.names),
        f"give from 1 to {MAX_SIZES} sizes": 1 <= len(plan.sizes) <= MAX_SIZES,
        f"a size is from 5 to {largest:,}, which makes {MAX_STUDY_ROWS:,} rows": all(
            5 <= size <= largest for size in plan.sizes
        ),
        f"simulations are from 10 to {MAX_SIMULATIONS:,}": 10
        <= plan.simulations
        <= MAX_SIMULATIONS,
        "alpha lies between 0 and 0.5": 0 < plan.alpha <= 0.5,
        "missing gaze is a share from 0 to 0.9, such as 0.06": 0 <= plan.missing_gaze <= 0.9,
        "coding error is a share from 0 to 0.5, such as 0.05": 0 <= plan.coding_error <= 0.5,
        "coding error applies only to rates": not (
            plan.coding_error and scenario.truth.family.continuous
        ),
    }
    if problems := [rule for rule, kept in rules.items() if not kept]:
        raise InputError.listing("This power analysis cannot be run:", problems)


def _classical_p(coded: CodedResponses, has_measure: bool) -> dict[tuple[str, str], float]:
    tests: dict[tuple[str, str], ChanceTest | McNemarTest] = {
        ("chance", f"{test.measure} {test.task}" if has_measure else test.task): test
        for test in chance_tests(coded)
    }
    tests |= {("mcnemar", test.task): test for test in mcnemar_tests(coded) if test.n}
    exact = {(f"{family}_exact", name): test.p_exact for (family, name), test in tests.items()}
    return {name: test.p for name, test in tests.items()} | exact


def _curve(family: str, test: str, power: Floats, plan: Plan) -> PowerCurve:
    low, high = np.array([wilson_limits(share, plan.simulations) for share in power]).T.tolist()
    enough = [size for at, size in enumerate(plan.sizes) if power[at:].min() >= TARGET_POWER]
    return PowerCurve(family, test, power.tolist(), low, high, min(enough, default=None))


class _Simulator:
    def __init__(self, scenario: Scenario, plan: Plan) -> None:
        design, unit = scenario.design, scenario.unit
        self.scenario, self.plan, self.coded = scenario, plan, scenario.coded()
        self.is_gaze, self.has_measure = scenario.is_gaze, Columns(scenario.table).has("measure")
        self.members = np.split(np.argsort(unit), np.bincount(unit).cumsum()[:-1])
        self.columns = np.flatnonzero(~left_out(design.standardiser))
        self.terms = {term: sums for term, sums in hypotheses(design).items() if len(sums)}
        self.names = [("coefficient", design.names[at]) for at in self.columns]
        self.names += [("term", ":".join(node.label for node in term)) for term in self.terms]
        self.names += _classical_p(self.coded, self.has_measure) if self.coded else ()

    def study(self, study: tuple[int, int]) -> Floats:
        """Return the p-value of each test in the simulated study of this size and number."""
        size, scenario, plan = study[0], self.scenario, self.plan
        rng = np.random.default_rng([plan.seed, *study])
        copied = np.resize(rng.permutation(len(self.members)), size)  # all about equally often
        rows = np.concatenate([self.members[unit] for unit in copied])
        who = np.repeat(np.arange(size), [len(self.members[unit]) for unit in copied])
        analysed, true = (
            tuple(_copies(term, scenario.unit, rows, who) for term in terms)
            for terms in (scenario.design.random, scenario.true_terms)
        )
        design = replace(scenario.design, random=()).take(rows)
        truth, is_gaze = scenario.truth, self.is_gaze[rows]
        means = truth.draw_means(replace(design, random=true), rng)
        means += is_gaze * plan.coding_error * (1 - 2 * means)
        trials, kept = design.outcome.trials, 1 - is_gaze * plan.missing_gaze
        if truth.family.continuous:
            trials = trials * rng.binomial(1, kept)
        elif plan.missing_gaze:
            trials = rng.binomial(trials.astype(np.int64), kept).astype(float)
        outcome = truth.family.draw(replace(design.outcome, trials=trials), means, truth.sigma, rng)
        unit = None if design.unit is None else who
        design = replace(design, outcome=outcome, random=analysed, unit=unit)
        p = self._model_p(design.take(np.flatnonzero(trials)))
        if (coded := self.coded) is None:
            return p
        pair = np.unique(who * len(coded.pair) + coded.pair[rows], return_inverse=True)[1]
        on_target = np.where(trials > 0, outcome.totals, np.nan)
        tasks, measures = coded.task[rows], coded.measure[rows]
        drawn = CodedResponses(coded.tasks, who, tasks, measures, pair, on_target)
        found = _classical_p(drawn, self.has_measure)
        return np.append(p, [found.get(name, np.nan) for name in self.names[len(p) :]])

    def _model_p(self, design: Design) -> Floats:
        scenario, untested = self.scenario, np.full(len(self.columns) + len(self.terms), np.nan)
        if not len(design.rows) or left_out(design.standardiser)[self.columns].any():
            return untested
        try:
            if scenario.is_default:
                _, fit = first_sound(_simpler(design), scenario.truth.family, scenario.as_in_paper)
            else:
                fit = fit_design(design, scenario.truth.family)
        except ModelError:
            return untested
        coefficients = fit.method.sums(np.eye(len(design.names))[self.columns]).p
        return np.append(coefficients, [fit.method.joint(sums).p for sums in self.terms.values()])


def _simpler(design: Design) -> Iterator[Design]:
    """Yield the design, and then those that the default analysis falls back on."""
    yield design
    if sum(len(term.z) for term in design.random) > 1:
        people = min(design.random, key=lambda term: len(term.group.levels))
        yield replace(design, random=(replace(people, names=people.names[:1], z=people.z[:1]),))
    yield replace(design, random=())


def _copies(term: RandomTerm, unit: Ints, rows: Ints, who: Ints) -> RandomTerm:
    """Groups within a participant are new for each copy; items and sites stay shared."""
    keys = term.group.codes[rows] + is_within(term.group.codes, unit) * who * len(term.group.levels)
    levels, codes = np.unique(keys, return_inverse=True)
    return replace(term, group=Factor(codes, tuple(map(str, levels.tolist()))), z=term.z[:, rows])
