"""The mixing models' figures."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.special import expit, logit

from whichside.modelling.mixing import MixingAnalysis, MixingFit
from whichside.modelling.mixing.counts import Counts, Floats, split_cell
from whichside.modelling.mixing.kernel import log_odds
from whichside.modelling.mixing.predictive import PredictiveCheck, Statistic
from whichside.modelling.mixing.rates import ObservedRates
from whichside.report.document import Plot
from whichside.report.evidence import task_name
from whichside.report.mixing.cells import Names
from whichside.report.style import BLUE, GREY, SKY, VERMILION, is_narrow

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MEASURE_COLOURS = {"gaze": BLUE, "choice": VERMILION}
MAX_SHARE_STEPS = 10  # of a histogram of participants' shares
ROW_IN = 0.27  # the height of one cell in a figure
_OBSERVED: dict[str, Any] = {"marker": "o", "ls": "", "c": "k", "mfc": "white", "label": "Observed"}


def rates(analysis: MixingAnalysis, names: Names) -> Plot:
    caption = "Observed rates on target"
    if analysis.featured:
        caption += f", and population rates under {analysis.featured.model.label}"
    draw = partial(_draw_rates, analysis, names)
    return Plot("mixing_rates", f"{caption}, with 95% intervals.", draw, _size(analysis.counts))


def task_parameters(fit: MixingFit, names: Names) -> Plot:
    caption = (
        f"Task parameters of {fit.model.label} as probabilities, with 50% (thick) and 95% (thin) "
        "intervals, and the observed rates on top."
    )
    draw = partial(_draw_task_parameters, fit, names)
    return Plot("mixing_task_parameters", caption, draw, _size(fit.counts))


def weighting_curves(fit: MixingFit) -> Plot:
    caption = (
        f"Each participant's weighting curve under {fit.model.label}, at the posterior means of "
        "their weight and bias. On the diagonal, responses follow the task alone."
    )
    return Plot("mixing_weighting_curves", caption, partial(_draw_curves, fit), (4.6, 3.8))


def predictive(fit: MixingFit, check: PredictiveCheck, names: Names) -> Plot:
    caption = (
        f"The observed study beside studies simulated from {fit.model.label} with new "
        "participants: each cell's rate, and how participants' shares are distributed."
    )
    draw = partial(_draw_predictive, fit, check, names)
    return Plot("mixing_predictive_check", caption, draw, _size(fit.counts, more_in=2.4))


def _size(counts: Counts, more_in: float = 0.0) -> tuple[float, float]:
    return 6.5, 1.3 + ROW_IN * len(counts.cells) + more_in


def _draw_rates(analysis: MixingAnalysis, names: Names, figure: "Figure") -> None:
    axes, counts, fit = figure.subplots(), analysis.counts, analysis.featured
    y, observed = _lay_out_cells(axes, counts, names, "Share on target"), ObservedRates.of(counts)
    shift = 0.15 if fit else 0.0
    axes.hlines(y - shift, *observed.limits.T, color=_colours(counts), linewidth=2)
    axes.scatter(observed.rate, y - shift, color=_colours(counts), s=24, label="Observed")
    if fit:
        rate = fit.by_cell("population_rate")
        axes.hlines(y + shift, rate["q2.5"], rate["q97.5"], color="black", linewidth=1)
        hollow: dict[str, Any] = {"color": "black", "markerfacecolor": "white", "markersize": 4}
        axes.plot(rate["mean"], y + shift, "D", label=fit.model.label, **hollow)
        figure.legend(loc="outside upper right", ncols=2)


def _draw_task_parameters(fit: MixingFit, names: Names, figure: "Figure") -> None:
    axes, latent, colours = figure.subplots(), expit(fit.by_cell("alpha")), _colours(fit.counts)
    y = _lay_out_cells(axes, fit.counts, names, "Probability on target")
    axes.hlines(y, latent["q2.5"], latent["q97.5"], color=colours, linewidth=1.2)
    axes.hlines(y, latent["q25"], latent["q75"], color=colours, linewidth=5)
    axes.plot(latent["mean"], y, "o", color="black", markerfacecolor="white", label="Parameter")
    axes.plot(ObservedRates.of(fit.counts).rate, y, "x", color="black", label="Observed rate")
    figure.legend(loc="outside upper right", ncols=2)


def _draw_curves(fit: MixingFit, figure: "Figure") -> None:
    from matplotlib.collections import LineCollection

    axes = figure.subplots()
    beta, theta = (
        fit.by_participant(name)["mean"].to_numpy()[fit.counts.answered, None]
        for name in ("beta", "theta")
    )
    task = expit(np.linspace(-7, 7, 81))  # close together near 0 and 1, where the curves bend
    curves = expit(log_odds(logit(task), beta, theta))
    lines = LineCollection(
        [np.column_stack([task, curve]) for curve in curves],
        array=beta[:, 0],
        clim=(0, 1),
        linewidths=0.8,
        alpha=0.8,
        rasterized=len(curves) > 500,
    )
    axes.add_collection(lines)
    axes.plot([0, 1], [0, 1], ":", color=GREY, linewidth=1)
    axes.set(xlim=(0, 1), ylim=(0, 1), aspect="equal")
    axes.set(xlabel="Task parameter, as a probability", ylabel="Chance of a response on target")
    figure.colorbar(lines, label="Weight (beta)", shrink=0.8)


def _draw_predictive(
    fit: MixingFit, check: PredictiveCheck, names: Names, figure: "Figure"
) -> None:
    rows = figure.add_gridspec(2, height_ratios=[_size(fit.counts)[1], 2.4])
    by_cell, by_person = figure.add_subfigure(rows[0]), figure.add_subfigure(rows[1])
    axes = by_cell.subplots()
    y = _lay_out_cells(axes, fit.counts, names, "Share on target")
    _draw_ranges(axes.hlines, y, check.rate)
    axes.plot(check.rate.observed, y, **_OBSERVED)
    by_cell.legend(loc="outside upper right", ncols=2 if is_narrow(figure) else 3)
    steps = min(int(fit.counts.trials.sum(axis=1).max()), MAX_SHARE_STEPS)
    shares = np.linspace(0, 1, steps + 1)
    spreads = {"Share on target": check.on_target, "Share with most": check.with_majority}
    panels = by_person.subplots(1, 2, sharey=True)
    panels[0].set_ylabel("Participants")
    for axes, (label, statistic) in zip(panels, spreads.items(), strict=True):
        tally = partial(_tally, steps)
        replicated = np.apply_along_axis(tally, 1, statistic.replicated)
        tallied = Statistic(tally(statistic.observed), replicated)
        _draw_ranges(axes.vlines, shares, tallied)
        axes.plot(shares, tallied.observed, **_OBSERVED)
        axes.set_xlabel(label)
        axes.locator_params(axis="y", integer=True)


def _tally(steps: int, shares: Floats) -> Floats:
    return np.bincount(np.rint(shares * steps).astype(int), minlength=steps + 1).astype(float)


def _draw_ranges(lines: Callable[..., object], places: Floats, statistic: Statistic) -> None:
    low, lower, upper, high = np.quantile(statistic.replicated, [0.025, 0.25, 0.75, 0.975], axis=0)
    lines(places, low, high, color=SKY, linewidth=3, label="95% of simulated")
    lines(places, lower, upper, color=BLUE, linewidth=7, label="50%")


def _lay_out_cells(axes: "Axes", counts: Counts, names: Names, label: str) -> Floats:
    """Give each cell a row, grouped by measure, and return their positions."""
    measures, tasks = zip(*map(split_cell, counts.cells), strict=True)
    group = np.array([measure != measures[0] for measure in measures])
    y = np.arange(len(tasks)) + 0.6 * group
    axes.set_yticks(y, [task_name(names.get(task, task)) for task in tasks])
    beside = axes.secondary_yaxis("right")
    middles = [y[group == side].mean() for side in np.unique(group)]
    titles = [measure.capitalize() for measure in dict.fromkeys(measures)]
    beside.set_yticks(middles, titles, rotation=-90, va="center")
    beside.tick_params(length=0)
    beside.spines["right"].set_visible(False)
    axes.axvline(0.5, color=GREY, linestyle=":", linewidth=1, zorder=0)
    axes.set(xlim=(-0.03, 1.03), ylim=(y[-1] + 0.6, -0.6), xlabel=label)
    return y


def _colours(counts: Counts) -> list[str]:
    return [MEASURE_COLOURS[split_cell(cell)[0]] for cell in counts.cells]
