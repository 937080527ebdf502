"""A mixed model's coefficients, cells and contrasts, however their intervals were found."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from whichside.modelling.glmm.effects import Effects, SdInterval, Sum
from whichside.modelling.glmm.families import Family
from whichside.modelling.glmm.inference.cells import MAX_CELLS, MAX_CONTRASTS
from whichside.modelling.glmm.specification.design import Design
from whichside.report import apa
from whichside.report.document import Block, Plot, Table
from whichside.report.glmm.figures import Point, draw_points
from whichside.report.glmm.findings import (
    Names,
    cell_name,
    degrees,
    level_name,
    measured,
    quantity,
    shown_cells,
    typical,
    usual_place,
)
from whichside.wording import listed, shortlist

_SIZE_NAMES = {"logit": "Odds ratio", "probit": "Probit difference", "identity": "Difference"}


def data_sentence(design: Design) -> str:
    """Say what the outcome is, which rows were dropped, and how the predictors were read."""
    used, outcome = int(design.complete.sum()), design.outcome.label
    dropped = len(design.complete) - used
    gaps = shortlist([f"{gap.variable} in {gap.rows:,}" for gap in design.gaps])
    why = f"; {dropped:,} dropped for a missing value{f' ({gaps})' if gaps else ''}"
    sentences = [] if design.coding.continuous else [f"The outcome that counts as 1 is {outcome}."]
    sentences.append(f"{apa.count(used, 'row')} used{why if dropped else ''}.")
    if design.coding.weights:
        sentences.append(f"They were weighted by {design.coding.weights}.")
    if design.factors and design.coding.contrasts == "sum":
        keys = [
            f"{node.text}: "
            + ", ".join(f"{at} = {level}" for at, level in enumerate(f.levels[:-1], 1))
            for node, f in design.factors.items()
        ]
        sentences.append(f"Sum contrasts set a level against the mean of all ({'; '.join(keys)}).")
    elif design.factors:
        firsts = [f"{node.label} = {factor.levels[0]}" for node, factor in design.factors.items()]
        sentences.append(f"Baselines: {listed(firsts)}.")
    if design.factors and design.coding.contrasts == "centred":
        sentences.append("Dummies are centred, so each effect is averaged over the other factors.")
    if numbers := [
        n.text for n in design.variables if n.kind == "name" and n not in design.factors
    ]:
        sentences.append(f"Read as numbers, not as levels: {shortlist(numbers)}.")
    return " ".join(sentences)


@dataclass(frozen=True)
class Results:
    """`limits` names the kind of interval, such as "Wald", and `label` begins the figure's name."""

    design: Design
    family: Family
    effects: Effects
    limits: str
    label: str
    names: Names = field(default_factory=dict)
    chance: float | None = None

    def named(self, word: str) -> str:
        return self.names.get(word, word)


def effect_blocks(results: Results) -> tuple[list[Block], list[Block]]:
    """Return the figure and table that show the result, and then the rest."""
    design, effects = results.design, results.effects
    plots: list[Block] = []
    tables: list[Block] = [_contrast_table(results)] if effects.contrasts else []
    if effects.rates or effects.means:
        plots.append(_cell_plot(results))
        tables.append(_rate_table(results) if effects.rates else _mean_table(results))
    if effects.coefficients:
        tables.append(_coefficient_table(results.family, effects, results.limits))
    if design.cell_factors and not effects.contrasts:
        tables.append(
            f"Cells are listed if there are up to {MAX_CELLS}, and contrasts for up to "
            f"{MAX_CONTRASTS} pairs that occur within a cell of the other factors."
        )
    return [*plots, *tables[:1]], tables[1:]


def sd_table(sds: Sequence[SdInterval], limits: str) -> Table:
    rows = [
        [sd.group, sd.term, _short(sd.sd), f"[{_short(sd.low)}, {_short(sd.high)}]"] for sd in sds
    ]
    caption = f"SDs of the random effects, with 95% {limits} intervals."
    return Table(["Group", "Effect", "SD", "95% interval"], rows, caption, label_columns=2)


def _size(family: Family, effect: Sum) -> str:
    """Format "1.20 [0.80, 1.80]"."""
    if math.isnan(effect.low):
        return apa.ABSENT
    figures = [effect.estimate, effect.low, effect.high]
    if family.link_name == "logit":
        figures = [effect.odds_ratio, effect.odds_ratio_low, effect.odds_ratio_high]
    value, low, high = (
        measured(figures, 2 * effect.se) if family.continuous else map(_short, figures)
    )
    return f"{value} [{low}, {high}]"


def _short(value: float) -> str:
    if value == 0 or math.isinf(value):
        return f"{value:z.0f}"
    return apa.number(value) if 0.1 <= abs(value) < 1e5 or math.isnan(value) else f"{value:#.2g}"


def _share(value: float, low: float, high: float) -> str:
    return apa.bounded(value) + (
        "" if math.isnan(low) else f" {apa.interval(low, high, unit=True)}"
    )


def _coefficient_table(family: Family, effects: Effects, limits: str) -> Table:
    name = "Estimate" if family.continuous else _SIZE_NAMES[family.link_name]
    tested = any(not math.isnan(effect.p) for effect in effects.coefficients)
    rows = [[e.term, _size(family, e), *[apa.p_cell(e.p)] * tested] for e in effects.coefficients]
    caption = f"{name}s, with 95% {limits} intervals."
    if family.link_name == "logit" and effects.coefficients[0].term == "(Intercept)":
        caption += (
            " The intercept's figure is an odds, and an interaction's a ratio of odds ratios."
        )
    return Table(["Term", name, *["p"] * tested], rows, caption)


def _cell_table(
    results: Results,
    header: list[str],
    rows: list[tuple[dict[str, str], list[str]]],
    caption: str,
) -> Table:
    design, names = results.design, results.names
    rows = sorted(rows, key=lambda row: usual_place(design, row[0]))
    labels = [names.get(name, name) for name in rows[0][0]] or ["Cell"]
    if any(node not in design.cell_factors for node in design.formula.fixed.variables):
        caption += " Covariates are at their means."
    cells = [[*([names.get(v, v) for v in cell.values()] or ["all"]), *row] for cell, row in rows]
    return Table([*labels, *header], cells, caption, label_columns=len(labels))


def _rate_table(results: Results) -> Table:
    design, effects, limits = results.design, results.effects, results.limits
    rows = [
        (
            rate.cell,
            [
                f"{rate.n:,}",
                apa.bounded(rate.observed)
                if design.unit is None
                else _share(rate.participant_mean, rate.participant_low, rate.participant_high),
                _share(rate.rate, rate.low, rate.high),
                *[apa.bounded(rate.population)] * bool(design.random),
            ],
        )
        for rate in effects.rates
    ]
    header = ["n", "Observed", "Estimate", *["Population"] * bool(design.random)]
    caption = f"Estimated rates, with 95% {limits} intervals."
    if design.unit is not None:
        caption += " Observed is the mean of participants' own rates."
    if design.random:
        caption += f" The estimate is for a {typical(design)}; Population is the mean over all."
    return _cell_table(results, header, rows, caption)


def _mean_table(results: Results) -> Table:
    rows = []
    for mean in results.effects.means:
        figures = [mean.observed, mean.estimate, mean.low, mean.high]
        observed, value, low, high = measured(figures, 2 * mean.se)
        rows.append(
            (mean.cell, [f"{mean.n:,}", observed, f"{value} [{low}, {high}]", degrees(mean.df)])
        )
    caption = f"Estimated means, with 95% {results.limits} intervals."
    return _cell_table(results, ["n", "Observed", "Estimate", "df"], rows, caption)


def _cell_plot(results: Results) -> Plot:
    design, effects, named = results.design, results.effects, results.named
    cells = shown_cells(design, effects)
    factors = list(cells[0].cell)
    across, series = (factors[:-1], factors[-1:]) if len(factors) > 1 else (factors, [])
    crosses = any(abs(c.observed - c.value) > 0.02 * (c.high - c.low) for c in cells)
    points = [
        Point(
            ", ".join(named(cell[name]) for name in across),
            "".join(level_name(name, cell[name], results.names) for name in series),
            value,
            low,
            high,
            observed if crosses else math.nan,
        )
        for cell, value, low, high, observed in cells
    ]
    kind = "rates" if effects.rates else "means"
    caption = f"The model's {kind}, with 95% {results.limits} intervals."
    if effects.rates and math.isnan(cells[0].observed):
        caption = "The mean of participants' own rates, with 95% intervals over participants."
    caption += f" Crosses are the observed {kind}." * crosses
    titles = ", ".join(map(named, across)), quantity(design, results.names)
    axis, title = (text[:1].upper() + text[1:] for text in titles)
    are_rates = bool(effects.rates) or (
        results.chance == 0.5 and all(0 <= c.low <= c.high <= 1 for c in cells)
    )
    draw = partial(draw_points, points, axis, title, are_rates, chance=results.chance)
    return Plot(f"{results.label}_{kind}", caption, draw)


def _contrast_table(results: Results) -> Table:
    contrasts, named = results.effects.contrasts, results.named
    one_factor = len({c.factor for c in contrasts}) == 1
    columns = {
        "Contrast": [
            f"{named(c.factor)}: " * (not one_factor) + f"{named(c.level)} vs {named(c.versus)}"
            for c in contrasts
        ]
    }
    if any(c.within for c in contrasts):
        columns["Within"] = [cell_name(c.within, results.names) or "all" for c in contrasts]
    n_labels = len(columns)
    columns[_SIZE_NAMES[results.family.link_name]] = [_size(results.family, c) for c in contrasts]
    caption = f"Pairwise contrasts, with unadjusted 95% {results.limits} intervals."
    if any(not math.isnan(c.p) for c in contrasts):
        columns["p"] = [apa.p_cell(c.p) for c in contrasts]
        if len(contrasts) > 1:
            columns["Holm p"] = [apa.p_cell(c.p_holm) for c in contrasts]
            caption += f" Holm's correction allows for all {len(contrasts)} tests."
    return Table(list(columns), list(zip(*columns.values(), strict=True)), caption, n_labels)
