"""How figures look and are saved. Colours are Okabe and Ito's, safe for colour-blind readers.

Colour never carries meaning alone: pair it with `MARKERS`, `LINES` or a label, for print in grey.
"""

import io
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from whichside.report.document import Plot, Section

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

BLUE, VERMILION, GREEN, PURPLE = "#0072B2", "#D55E00", "#009E73", "#CC79A7"
ORANGE, SKY, YELLOW, GREY = "#E69F00", "#56B4E9", "#F0E442", "#666666"
PALETTE = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, GREY, YELLOW)
LINES = ("-", "--", ":", "-.")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")

PRINT_DPI = 300
PHONE_WIDTH_IN = 3.6  # on a screen of 390 pixels, 9-point text is then 12 pixels high
_CHARACTERS_AN_INCH = 14
_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "image.cmap": "cividis",
    "text.parse_math": False,  # a lab's labels are text, even with dollar signs in them
    "svg.hashsalt": "whichside",  # the same figure gives the same bytes
}

_stamp = ContextVar("stamp", default="")


@contextmanager
def stamping(notice: str) -> Iterator[None]:
    """Write the notice's first sentence under every figure, which may travel without its page."""
    token = _stamp.set(notice.partition(". ")[0])
    try:
        yield
    finally:
        _stamp.reset(token)


def is_narrow(figure: "Figure") -> bool:
    """Whether the figure is being drawn for a phone."""
    return figure.get_figwidth() <= PHONE_WIDTH_IN


def panels(figure: "Figure", n: int, **options: Any) -> "list[Axes]":
    """Add `n` axes side by side or, on a phone, one above another. `options` go to `subplots`."""
    if not is_narrow(figure):
        return list(figure.subplots(1, n, squeeze=False, **options).flat)
    figure.set_figheight(figure.get_figheight() * (1 + 0.7 * (n - 1)))
    return list(figure.subplots(n, 1, squeeze=False, **options).flat)


def for_phone(plot: Plot) -> Plot:
    return replace(plot, size_in=(PHONE_WIDTH_IN, plot.size_in[1]))


def _wrap_ticks(axes: "Axes", figure_width_in: float) -> None:
    """Break conditions' names into lines, where side by side they would touch."""
    labels = axes.get_xticklabels()
    if not any(" " in label.get_text() and not label.get_rotation() for label in labels):
        return
    width_in = figure_width_in * axes.get_position().width
    room = max(1, int(width_in * _CHARACTERS_AN_INCH / len(labels)))
    lines = [textwrap.fill(label.get_text(), room, break_long_words=False) for label in labels]
    axes.set_xticks(axes.get_xticks(), lines)


def render(plot: Plot, formats: Sequence[str]) -> dict[str, bytes]:
    """Draw the plot once, and return it in each format, such as "svg" and "png"."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure
    from matplotlib.rcsetup import cycler

    files = {}
    with rc_context({**_STYLE, "axes.prop_cycle": cycler(color=PALETTE)}):
        figure = Figure(figsize=plot.size_in, layout="constrained")
        plot.draw(figure)
        for axes in figure.axes:
            _wrap_ticks(axes, figure.get_figwidth())
        if stamp := _stamp.get():
            figure.supxlabel(stamp, x=0.99, ha="right", color=GREY, fontsize=8)
        for form in formats:
            buffer = io.BytesIO()
            undated = {"Date": None} if form == "svg" else None
            figure.savefig(buffer, format=form, dpi=PRINT_DPI, metadata=undated)
            figure.set_layout_engine("none")  # the first format's layout serves the others
            files[form] = buffer.getvalue()
    return files


def render_all(section: Section) -> dict[str, bytes]:
    """Return every plot as SVG and PNG, by file name."""
    return {
        f"{block.name}.{form}": content
        for block in section.walk()
        if isinstance(block, Plot)
        for form, content in render(block, ("svg", "png")).items()
    }
