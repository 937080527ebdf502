"""A clip's eye trace, with the look marked, over a strip of its eye frames."""

import textwrap
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from whichside.gaze.trace import Still, Trace
from whichside.looks.first_look import FirstLook
from whichside.report.apa import bounded
from whichside.report.document import Plot
from whichside.report.style import BLUE, GREY, ORANGE, VERMILION

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

TITLE_CHARACTERS = 115
LOOKS = {
    "image_left": "a look to the picture's left",
    "image_right": "a look to the picture's right",
    "none": "no sideways look",
    None: "no code",
}


def _describe(code: FirstLook) -> str:
    """Put a code in one line."""
    words = LOOKS[code.look]
    if code.onset_ms is not None:
        words += f" at {code.onset_ms:.0f} ms"
    if code.confidence is not None:
        words += f", confidence {bounded(code.confidence, 3)}"
    if code.status == "auto":
        return f"{words}. No review is needed."
    return f"{words}. A person should look: {code.reason}."


def trace_plot(trace: Trace) -> Plot:
    caption = f"{trace.name}: {_describe(trace.code)}"
    return Plot("trace", caption, partial(_draw, trace, caption), size_in=(10.0, 4.6))


def _draw(trace: Trace, title: str, figure: "Figure") -> None:
    grid = figure.add_gridspec(2, height_ratios=(4.3, 1))
    top, bottom = figure.add_subfigure(grid[0]), figure.add_subfigure(grid[1])
    axes = top.subplots()
    axes.set_title(textwrap.fill(title, TITLE_CHARACTERS), loc="left", pad=20)
    _draw_eyes(axes, trace)
    _mark_look(axes, trace)
    _draw_scale(axes, trace)
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=5, borderaxespad=0, borderpad=0.1)
    if trace.stills:
        panels = bottom.subplots(1, len(trace.stills), squeeze=False)[0]
        for letter, still, panel in zip("abcdefgh", trace.stills, panels, strict=False):
            _draw_still(panel, letter, still)
            axes.axvline(still.time_ms, color=GREY, linewidth=0.4, alpha=0.5)
            axes.text(still.time_ms, 0.01, f" {letter}", transform=axes.get_xaxis_transform())


def _draw_eyes(axes: "Axes", trace: Trace) -> None:
    times_ms, eyes_deg = trace.times_ms, trace.eyes_deg
    axes.plot(times_ms, eyes_deg.mean(axis=1), ".-", color="black", label="both eyes", zorder=3)
    axes.plot(times_ms, eyes_deg[:, 0], "-", color=BLUE, linewidth=0.7, label="eye on the left")
    axes.plot(times_ms, eyes_deg[:, 1], "--", color=ORANGE, linewidth=0.9, label="eye on the right")
    if (unseen := np.isnan(eyes_deg[:, 0])).any():
        axes.fill_between(
            times_ms,
            0,
            1,
            where=np.convolve(unseen, [1, 1, 1])[1:-1] > 0,
            transform=axes.get_xaxis_transform(),
            color=GREY,
            alpha=0.15,
            linewidth=0,
            label="eyes unseen",
        )
    reach_deg = max(
        2.5 * trace.settings.min_degrees, 1.15 * np.nan_to_num(abs(eyes_deg)).max(initial=0)
    )
    axes.set(xlim=(0, trace.length_ms), ylim=(-reach_deg, reach_deg))
    axes.set_xlabel("Time from the window's start (ms)")
    axes.set_ylabel("Eyes' turn in the head (degrees)\n← picture's left      picture's right →")


def _mark_look(axes: "Axes", trace: Trace) -> None:
    if (onset_ms := trace.code.onset_ms) is not None:
        axes.axvline(onset_ms, color=VERMILION, linewidth=1.6, label="the look's onset")


def _draw_scale(axes: "Axes", trace: Trace) -> None:
    """Show how tall a step must be. A band around zero would suggest a threshold on the level."""
    least_deg = trace.settings.min_degrees
    early_deg = np.nan_to_num(trace.eyes_deg[trace.times_ms < trace.length_ms / 3])
    free_side = -1 if early_deg.max(initial=0) > -early_deg.min(initial=0) else 1
    middle_deg = free_side * (0.85 * axes.get_ylim()[1] - least_deg / 2)
    at_ms = 0.015 * trace.length_ms
    axes.errorbar(at_ms, middle_deg, least_deg / 2, color=GREY, capsize=3, linewidth=1.2)
    words = f"a quick step of {least_deg:g}° or more is a look"
    axes.text(
        2 * at_ms, middle_deg, words, color=GREY, va="center", fontsize=9, backgroundcolor="w"
    )


def _draw_still(panel: "Axes", letter: str, still: Still) -> None:
    panel.set_axis_off()
    panel.set_title(f"{letter}: {still.time_ms:.0f} ms", fontsize=9)
    if still.rgb is None:
        panel.text(0.5, 0.5, "no face", ha="center", va="center", color=GREY)
    else:
        panel.imshow(still.rgb)
