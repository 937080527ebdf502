"""Pieces that several of the figures share."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from whichside.modelling.tom.arrays import Floats
from whichside.report.style import LINES, MARKERS, PALETTE, is_narrow

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MAX_PANELS = 8  # a figure shows no more conditions, or opponents, than this


def look(position: int) -> dict[str, Any]:
    """The colour, marker and line of the series at this position."""
    return {
        "color": PALETTE[position % len(PALETTE)],
        "marker": MARKERS[position % len(MARKERS)],
        "linestyle": LINES[position % len(LINES)],
    }


def legend_above(figure: "Figure") -> None:
    """One legend for all panels."""
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
    columns = 2 if is_narrow(figure) else 4
    figure.legend(entries.values(), entries.keys(), loc="outside upper center", ncols=columns)


def heat_map(
    axes: "Axes",
    values: Floats,
    rows: Sequence[str],
    columns: Sequence[str],
    cell_format: str,
    **colours: Any,
) -> Any:
    """A matrix with its values written in it, and zeros left blank. Returns the image."""
    image = axes.imshow(values, aspect="auto", **colours)
    slanted = sum(map(len, columns)) > 36
    slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    axes.set_xticks(range(len(columns)), columns, **(slant if slanted else {}))
    axes.set_yticks(range(len(rows)), rows)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    for (row, column), value in np.ndenumerate(values):
        if value:
            dark = np.dot(image.to_rgba(np.array([value]))[0, :3], (0.3, 0.59, 0.11)) < 0.5
            text, colour = format(value, cell_format), "white" if dark else "black"
            axes.text(column, row, text, ha="center", va="center", color=colour, size=8)
    return image
