"""Tables that several behavioural measures share."""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd

from whichside.modelling.tom.behaviour.analysis import Analysis
from whichside.report import apa
from whichside.report.document import Block, Table
from whichside.wording import listed

EFFECTS = ("framing", "opponent", "framing × opponent")


def records(table: pd.DataFrame | None) -> list[dict[Any, Any]]:
    return [] if table is None else table.to_dict("records")


def degrees(test: dict[Any, Any]) -> str:
    """The two degrees of freedom of an F-test. The second need not be whole."""
    return f"{test['df1']}, {round(test['df2'], 1):g}" if pd.notna(test["df2"]) else apa.ABSENT


def cell_table(
    analysis: Analysis, columns: Mapping[str, tuple[str, Callable[[float], str]]], caption: str
) -> Table:
    """Means by condition and opponent; ``columns`` maps a heading to a measure and its format."""
    rows = [[curve.condition, curve.opponent] for curve in analysis.curves]
    for measure, form in columns.values():
        for row, cell in zip(rows, records(analysis.summary(measure)), strict=True):
            error = f" ({form(cell['se'])})" if cell["se"] > 1e-3 * abs(cell["mean"]) else ""
            row.append(form(cell["mean"]) + error)
    caption = f"{caption} Standard errors are in brackets."
    return Table(["Condition", "Opponent", *columns], rows, caption, 2)


def anova_blocks(analysis: Analysis, outcome: str, words: str) -> list[Block]:
    """The ANOVA of one outcome, and which of its effects the data could not test."""
    tests = records(analysis.anova_of(outcome))
    other = "p_robust" if analysis.as_published else "p_pooled"
    rows = [
        [
            test["effect"],
            *(apa.number(test["estimate"]), apa.number(test["F"])),
            degrees(test),
            *(apa.p_cell(test["p"]), apa.p_cell(test[other])),
        ]
        for test in tests
    ]
    if not rows:
        is_constant = analysis.cells[outcome].nunique() == 1
        why = "every game has the same value" if is_constant else _why_untested(analysis)
        return [f"The data allow no ANOVA of {words}: {why}."]
    header = [
        "Effect",
        "Estimate",
        "F",
        "df",
        "p",
        "Robust p" if analysis.as_published else "Pooled p",
    ]
    explained = outcome == "earnings"
    caption = f"ANOVA of {words}" + (_key(analysis, tests) if explained else ":")
    blocks: list[Block] = [Table(header, rows, caption)]
    untested = [effect for effect in EFFECTS if effect not in {row[0] for row in rows}]
    if untested and explained:
        blocks.append(f"No ANOVA tests {' or '.join(untested)}: {_why_untested(analysis)}.")
    return blocks


def _key(analysis: Analysis, tests: list[dict[Any, Any]]) -> str:
    estimated = {test["effect"] for test in tests if pd.notna(test["estimate"])}
    text = ". "
    if "framing" in estimated:
        first, second = analysis.cells["condition"].cat.categories
        text += f"Framing is {first} less {second}. "
    if estimated - {"framing"}:
        text += "A trend is for one step of level, and two opponents are first less second. "
    if analysis.as_published:
        return text + "The robust p lets an effect vary between people; trust it if they differ."
    return text + "The pooled p, for comparison with the paper, assumes one effect in everyone."


def _why_untested(analysis: Analysis) -> str:
    cells = analysis.cells
    reasons = []
    for factor in ("condition", "opponent"):
        if cells[factor].nunique() == 1:
            reasons.append(f"there is one {factor}")
        elif (
            analysis.as_published
            and cells.groupby("participant", observed=True)[factor].nunique().max() == 1
        ):
            reasons.append(f"no participant had more than one {factor}")
    return listed(reasons) or "there are too few games, too little variation or too many labels"
