"""Figures of rates and means, conditional modes, residuals and power."""

from collections.abc import Mapping, Sequence
from statistics import NormalDist
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from whichside.modelling.glmm.specification.columns import Floats
from whichside.report.style import GREY, LINES, MARKERS, PALETTE, is_narrow, panels

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

MAX_MODE_PANELS = 6
MAX_RESIDUALS = 2000  # evenly spaced in rank, so that both tails show
_UPRIGHT_LABEL_CHARACTERS = 70  # more than this, side by side, and labels would touch


class Point(NamedTuple):
    position: str
    series: str
    value: float
    low: float
    high: float
    observed: float = np.nan


def draw_points(
    points: Sequence[Point],
    across: str,
    quantity: str,
    are_rates: bool,
    figure: "Figure",
    chance: float | None = None,
) -> None:
    axes = figure.subplots()
    positions = list(dict.fromkeys(point.position for point in points))
    series = list(dict.fromkeys(point.series for point in points))
    handles = []
    for at, name in enumerate(series):
        own = [point for point in points if point.series == name]
        shift = (at - (len(series) - 1) / 2) * min(0.2, 0.7 / len(series))
        x = [positions.index(point.position) + shift for point in own]
        value, low, high, observed = np.array([point[2:] for point in own]).T
        colour, marker = PALETTE[at % len(PALETTE)], MARKERS[at % len(MARKERS)]
        axes.vlines(x, low, high, colour)
        handles += axes.plot(x, value, marker, color=colour, clip_on=False)
        axes.plot(x, observed, "x", color="black", markersize=4, markeredgewidth=0.8, clip_on=False)
    if (line := 0.5 if are_rates else chance) is not None:
        axes.axhline(line, color=GREY, linestyle="--", linewidth=0.8, zorder=0)
    if are_rates:
        axes.set_ylim(0, 1)
    crowded = max(map(len, positions)) * len(positions) > _UPRIGHT_LABEL_CHARACTERS
    axes.set_xticks(range(len(positions)), positions, rotation=90 * crowded)
    axes.set(xlabel=across, ylabel=quantity, xlim=(-0.5, len(positions) - 0.5))
    if any(series):
        figure.legend(
            handles, series, loc="outside upper center", ncols=2 if is_narrow(figure) else 4
        )


def draw_modes(modes: "Mapping[str, pd.DataFrame]", figure: "Figure") -> None:
    effects = [
        (group, name, values) for group, table in modes.items() for name, values in table.items()
    ][:MAX_MODE_PANELS]
    for axes, (group, name, values) in zip(panels(figure, len(effects)), effects, strict=True):
        axes.axvline(0, color=GREY, linestyle="--", linewidth=0.8)
        axes.plot(np.sort(values), np.arange(len(values)), "o", markersize=2.5)
        axes.set(xlabel=name, ylabel=f"{group}, in order", yticks=[])


def draw_residuals(fitted: Floats, residuals: Floats, figure: "Figure") -> None:
    n_rows = len(residuals)
    ranks = np.linspace(0, n_rows - 1, min(n_rows, MAX_RESIDUALS)).round().astype(int)
    shown = np.argsort(residuals)[ranks]
    normal = [NormalDist().inv_cdf((rank + 0.5) / n_rows) for rank in ranks.tolist()]
    spread, shape = panels(figure, 2, sharey=True)
    for axes, x, name in ((spread, fitted[shown], "Fitted"), (shape, normal, "Normal quantile")):
        axes.plot(x, residuals[shown], "o", markersize=2, alpha=0.5, rasterized=True)
        axes.set(xlabel=name, ylabel="Residual")
    spread.axhline(0, color=GREY, linestyle="--", linewidth=0.8)
    shape.axline((0, 0), slope=residuals.std(), color=GREY, linestyle="--", linewidth=0.8)


def draw_power(
    sizes: Sequence[int],
    families: Mapping[str, Mapping[str, Sequence[float]]],
    unit: str,
    target: float,
    figure: "Figure",
) -> None:
    grid = figure.subplots(len(families), 1, sharex=True, squeeze=False)[:, 0]
    for axes, (title, curves) in zip(grid, families.items(), strict=True):
        handles = []
        for at, power in enumerate(curves.values()):
            turn, style = divmod(at, len(PALETTE))
            handles += axes.plot(
                sizes,
                power,
                color=PALETTE[style],
                marker=MARKERS[style],
                linestyle=LINES[turn % len(LINES)],
                markersize=4,
                clip_on=False,
            )
        axes.axhline(target, color=GREY, linestyle="--", linewidth=0.8, zorder=0)
        axes.set(ylabel="Power", ylim=(0, 1), xticks=sizes)
        axes.set_title(title, loc="left")
        columns = 1 + len(curves) // 13
        axes.legend(handles, curves, loc="upper left", bbox_to_anchor=(1.01, 1.05), ncols=columns)
    grid[-1].set_xlabel(f"Sample size ({unit})")
