"""The frequencies of models and families, as records and as a figure."""

from typing import TYPE_CHECKING, Any

import numpy as np

from whichside.modelling.tom.models import find_model
from whichside.modelling.tom.selection.comparison import ConditionResult
from whichside.modelling.tom.selection.questions import Selection
from whichside.report.style import BLUE, GREY, VERMILION

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MAX_COLUMNS = 2
MEANINGS = {"1-ToM": "Mentalizing", "Nash": "Not mentalizing"}  # a model of each kind


def entries(selection: Selection, **shared: str) -> list[dict[str, Any]]:
    frequencies = selection.frequencies
    return [
        {
            "name": name,
            "frequency": frequencies.mean[at],
            "sd": frequencies.sd[at],
            "ep": frequencies.exceedance[at],
            "pxp": selection.protected_exceedance[at],
            "bor": selection.omnibus_risk,
            "ep_mcse": frequencies.exceedance_error,
            "pxp_mcse": selection.protected_error[at],
            "bor_mcse": selection.risk_error,
            **shared,
        }
        for at, name in enumerate(selection.names)
    ]


def family_entries(result: ConditionResult) -> list[dict[str, Any]]:
    return [
        entry
        for partition, selection in result.families.items()
        for entry in sorted(entries(selection, partition=partition), key=lambda e: e["name"])
    ]


def draw_frequencies(results: list[ConditionResult], figure: "Figure") -> None:
    columns = min(len(results), MAX_COLUMNS)
    grid = figure.subplots(-(-len(results) // columns), columns, squeeze=False, sharey=True)
    for axes, result in zip(grid.flat, results, strict=False):
        _bars(axes, entries(result.models))
        axes.set(xlabel="Share of people", xlim=(0, 1), title=result.condition)
        axes.set_xticks([0, 0.5, 1], ["0", ".5", "1"])
    for axes in grid.flat[len(results) :]:
        axes.set_axis_off()
    if "T" in results[0].families:
        from matplotlib.patches import Patch

        patches = [Patch(**_paint(name), label=label) for name, label in MEANINGS.items()]
        figure.legend(handles=patches, loc="outside upper center", ncols=2)


def _paint(name: str) -> dict[str, Any]:
    model = find_model(name)
    if model and model.mentalizing:
        return {"facecolor": VERMILION, "hatch": "///", "edgecolor": "white", "linewidth": 0}
    return {"facecolor": BLUE}


def _bars(axes: "Axes", shown: list[dict[str, Any]]) -> None:
    for at, entry in enumerate(shown):
        axes.barh(at, entry["frequency"], xerr=entry["sd"], **_paint(entry["name"]))
    axes.axvline(1 / len(shown), color=GREY, linestyle=":", linewidth=0.8)
    axes.set_yticks(np.arange(len(shown)), [entry["name"] for entry in shown])
    axes.set_ylim(len(shown) - 0.4, -0.6)
