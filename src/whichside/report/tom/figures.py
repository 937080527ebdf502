"""The figures of the behavioural analyses."""

from typing import TYPE_CHECKING, Any

import numpy as np

from whichside.modelling.tom.behaviour.analysis import Analysis
from whichside.modelling.tom.behaviour.volterra import WEIGHTS
from whichside.modelling.tom.models import VOLTERRA_LAGS
from whichside.report.document import Plot
from whichside.report.style import GREY, is_narrow, panels
from whichside.report.tom.drawing import MAX_PANELS, legend_above, look

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def _shown(analysis: Analysis) -> tuple[list[str], list[str], str]:
    """The conditions and opponents that a figure has room for, and a note if that is not all."""
    conditions, opponents = (
        list(analysis.cells[name].cat.categories) for name in ("condition", "opponent")
    )
    cut = max(len(conditions), len(opponents)) > MAX_PANELS
    note = f" Only the first {MAX_PANELS} conditions and opponents are shown." if cut else ""
    return conditions[:MAX_PANELS], opponents[:MAX_PANELS], note


def cumulative_earnings(analysis: Analysis) -> Plot:
    conditions, opponents, note = _shown(analysis)

    def draw(figure: "Figure") -> None:
        row = panels(figure, len(opponents), sharey=True)
        for curve in analysis.curves:
            if curve.condition not in conditions or curve.opponent not in opponents:
                continue
            axes, style = row[opponents.index(curve.opponent)], conditions.index(curve.condition)
            trials = np.arange(1, len(curve.mean) + 1)
            band: dict[str, Any] = {"color": GREY, "alpha": 0.22 / len(conditions), "linewidth": 0}
            axes.fill_between(trials, curve.chance_low, curve.chance_high, label="chance", **band)
            low, high = curve.mean - curve.standard_error, curve.mean + curve.standard_error
            axes.fill_between(trials, low, high, color=look(style)["color"], alpha=0.25, lw=0)
            marks = {"markevery": [-1], "markersize": 4, "linewidth": 1.2, **look(style)}
            axes.plot(trials, curve.mean, label=curve.condition, **marks)
        for axes, opponent in zip(row, opponents, strict=True):
            axes.set(title=f"against {opponent}", xlabel="Trial")
            axes.locator_params(axis="x", integer=True, nbins=4)
        for axes in row if is_narrow(figure) else row[:1]:
            axes.set_ylabel("Earnings so far")
        legend_above(figure)

    caption = f"Mean cumulative earnings (± SE). Guessing stays in the grey band.{note}"
    return Plot("tom_cumulative_earnings", caption, draw, (6.5, 2.8))


def cell_means(analysis: Analysis, measure: str, label: str) -> Plot:
    conditions, opponents, note = _shown(analysis)

    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        summary = analysis.summary(measure)
        for at, condition in enumerate(conditions):
            offset = 0.5 * ((at + 0.5) / len(conditions) - 0.5)
            places = {name: position + offset for position, name in enumerate(opponents)}
            people, means = (
                table[(table["condition"] == condition) & table["opponent"].isin(opponents)]
                for table in (analysis.cells, summary)
            )
            dots = {"color": look(at)["color"], "alpha": 0.25, "s": 7, "linewidths": 0}
            axes.scatter([places[name] for name in people["opponent"]], people[measure], **dots)
            x = [places[name] for name in means["opponent"]]
            axes.errorbar(x, means["mean"], means["se"], label=condition, capsize=3, **look(at))
        axes.axhline(0, color=GREY, linewidth=0.8, linestyle=":")
        axes.set_xticks(range(len(opponents)), opponents)
        axes.set(xlabel="Opponent", ylabel=label, xlim=(-0.5, len(opponents) - 0.5))
        legend_above(figure)

    caption = f"{label}: each participant, and the mean (± SE).{note}"
    return Plot(f"tom_{measure}", caption, draw, (5.0, 3.2))


def kernels(analysis: Analysis) -> Plot:
    conditions, opponents, note = _shown(analysis)

    def draw(figure: "Figure") -> None:
        grid = figure.subplots(len(opponents), 2, squeeze=False, sharex=True, sharey=True)
        lags = np.arange(1, VOLTERRA_LAGS + 1)
        for row, opponent in zip(grid, opponents, strict=True):
            row[0].set_ylabel(f"against\n{opponent}")
            faced = analysis.cells[analysis.cells["opponent"] == opponent]
            for side, axes in enumerate(row):
                part = slice(side * VOLTERRA_LAGS, (side + 1) * VOLTERRA_LAGS)
                axes.axhline(0, color=GREY, linewidth=0.8, linestyle=":")
                for at, condition in enumerate(conditions):
                    weights = faced.loc[faced["condition"] == condition, list(WEIGHTS[part])]
                    line = {"label": condition, "markersize": 3, "linewidth": 1, **look(at)}
                    axes.errorbar(lags, weights.mean(), weights.sem(), **line)
                if opponent in analysis.best_responses:
                    best = analysis.best_responses[opponent][1][part]
                    axes.plot(lags, best, "k-", linewidth=3, alpha=0.3, label="best response")
        for top, bottom, title in zip(grid[0], grid[-1], ("Own", "Opponent's"), strict=True):
            top.set_title(f"{title} weight")
            bottom.set(xlabel="Trials back", xticks=lags)
        legend_above(figure)

    size = (6.5, 1.2 + 1.1 * len(opponents))
    return Plot("tom_kernels", f"Mean Volterra kernels (± SE).{note}", draw, size)
