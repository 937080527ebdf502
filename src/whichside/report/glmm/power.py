"""A power analysis, as a table and a curve."""

from functools import partial

from whichside.modelling.glmm.simulation.power import TARGET_POWER, Power, PowerCurve
from whichside.modelling.intervals import Z_95
from whichside.report import apa
from whichside.report.document import Block, Caution, Finding, Plot, Section, Table
from whichside.report.glmm.figures import draw_power
from whichside.wording import listed, shortlist

FAMILIES = {
    "term": "Whole term",
    "coefficient": "Model coefficient",
    "chance_exact": "Against chance",  # the tests on which the findings of `stats tests` rest
    "mcnemar_exact": "Gaze against choice",
}
NOTABLY_UNTESTABLE = 0.02


def power_section(result: Power) -> Section:
    scenario, plan = result.scenario, result.plan
    blocks: list[Block] = [
        _finding(result),
        *map(Caution, result.messages),
        _table(result),
        _plot(result),
        _methods(result),
    ]
    troubled = [
        f"{apa.percent(share)} at {size:,}"
        for size, share in zip(plan.sizes, result.untestable, strict=True)
        if share >= NOTABLY_UNTESTABLE
    ]
    if troubled:
        blocks.append(
            "In some studies a coefficient could not be tested, because a cell was unanimous or "
            f"empty or the fit did not converge: {listed(troubled)}. They count as misses."
        )
    if scenario.fitted:
        blocks.append(
            "The fitted effects are taken as true, though they are uncertain and, if chosen for "
            "being significant, too large. They already include the data's own missing gaze and "
            "coding error. Use this to plan a study, not to judge the one that was fitted."
        )
    return Section("Power by sample size", blocks, _methods(result))


def _shown(result: Power) -> list[PowerCurve]:
    """Terms come first, but are left out where they only repeat the coefficients."""
    design = result.scenario.design
    repeats = (
        len(design.names) <= len(design.formula.fixed.terms) + 1
        and design.coding.contrasts != "treatment"
    )
    shown = FAMILIES.keys() - {"term"} if repeats else FAMILIES.keys()
    curves = [curve for curve in result.curves if curve.family in shown]
    return sorted(curves, key=lambda curve: curve.family != "term")


def _finding(result: Power) -> Finding:
    scenario, largest = result.scenario, result.plan.sizes[-1]
    curves = [curve for curve in result.curves if curve.family == "term"] or result.curves[:1]
    needs = [
        (f"{curve.needed:,}" if curve.needed else f"more than {largest:,}")
        + f" for {_name(curve, result)}"
        for curve in curves
    ]
    kinds = {"within": scenario.within, "between": scenario.between}
    design = [
        f"{listed(names)} {kind} {scenario.unit_name}s" for kind, names in kinds.items() if names
    ]
    return Finding(
        f"Among the sizes tried, power of {apa.bounded(TARGET_POWER)} takes a total sample of "
        f"{shortlist(needs)}." + f" The design varies {listed(design)}." * bool(design)
    )


def _name(curve: PowerCurve, result: Power) -> str:
    if curve.test != "(Intercept)":
        return curve.test
    return f"the difference from {0 if result.scenario.truth.family.continuous else 'one half'}"


def _table(result: Power) -> Table:
    sizes, needed = result.plan.sizes, f"N for {apa.bounded(TARGET_POWER)}"
    rows = [
        [
            FAMILIES[curve.family],
            curve.test,
            *map(apa.bounded, curve.power),
            f"{curve.needed:,}" if curve.needed else f"> {sizes[-1]:,}",
        ]
        for curve in _shown(result)
    ]
    margin = apa.bounded(Z_95 * 0.5 / result.plan.simulations**0.5)
    caption = (
        f"Power at each sample size ({result.scenario.unit_name}), good to within {margin}. "
        f"'{needed}' is the smallest of these sizes that is enough. For an effect that is truly "
        "zero, the figure is the rate of false alarms."
    )
    return Table(["Test", "Of", *(f"{size:,}" for size in sizes), needed], rows, caption, 2)


def _plot(result: Power) -> Plot:
    families: dict[str, dict[str, list[float]]] = {}
    for curve in _shown(result):
        families.setdefault(FAMILIES[curve.family], {})[curve.test] = curve.power
    unit = result.scenario.unit_name
    return Plot(
        "power",
        f"Power by sample size. The dashed line is {apa.bounded(TARGET_POWER)}.",
        partial(draw_power, result.plan.sizes, families, unit, TARGET_POWER),
        (6.5, 1 + 2.2 * len(families)),
    )


def _methods(result: Power) -> str:
    scenario, plan = result.scenario, result.plan
    is_classical = any(curve.family == "chance" for curve in result.curves)
    classical = ", and by the exact tests of `stats tests`" * is_classical
    command = "lmm" if scenario.truth.family.continuous else "glmm"
    affected = "gaze" if not scenario.is_gaze.all() else "all"
    return (
        f"{plan.simulations:,} studies of each size were simulated (seed {plan.seed}) from "
        f"{scenario.origin}. Of {affected} responses, {apa.percent(plan.missing_gaze, 1)} were "
        f"lost at random and {apa.percent(plan.coding_error, 1)} coded the wrong way. Each study "
        f"was analysed as by `stats {command}` with {scenario.design.formula.text}{classical}, "
        f"two-sided at α = {plan.alpha:g} with no adjustment."
    )
