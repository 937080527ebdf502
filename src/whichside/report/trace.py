"""A trial's track, with its doubt, its places and its look, over a strip of its eye frames."""

import textwrap
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from whichside.gaze.trace import Still, Trace
from whichside.looks.first_look import FirstLook, why_no_response
from whichside.report.apa import bounded
from whichside.report.document import Plot
from whichside.report.style import BLUE, GREY, ORANGE, PURPLE, VERMILION
from whichside.sides import Place

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

TITLE_CHARACTERS = 125
LOOKS = {
    "image_left": "a look to the picture's left",
    "image_right": "a look to the picture's right",
    "none": "no sideways look",
    None: "no code",
}
PLACES: dict[Place, tuple[str, str]] = {
    "image_left": ("left", BLUE),
    "centre": ("centre", GREY),
    "image_right": ("right", ORANGE),
    "away": ("away", PURPLE),
}
LABELLED_SHARE = 0.05  # of the window; a shorter span has no room for its name


def trace_plot(trace: Trace) -> Plot:
    caption = f"{trace.name}: {_describe(trace.code)}"
    return Plot("trace", caption, partial(_draw, trace, caption), size_in=(10.0, 5.0))


def _describe(code: FirstLook) -> str:
    """Put a code in one line."""
    words = LOOKS[code.look]
    if code.onset_ms is not None:
        words += f" at {code.onset_ms:.0f} ms"
    if code.look and (code.start or code.landing):
        why = why_no_response(code.look, code.start, code.landing)
        words += f" ({why})" if why else ""
    if code.confidence is not None:
        words += f", confidence {bounded(code.confidence, 3)}"
    if code.status == "auto":
        return f"{words}. No review is needed."
    return f"{words}. A person should look: {code.reason}."


def _draw(trace: Trace, title: str, figure: "Figure") -> None:
    grid = figure.add_gridspec(2, height_ratios=(4.6, 1 if trace.stills else 0.01))
    top, bottom = figure.add_subfigure(grid[0]), figure.add_subfigure(grid[1])
    axes, strip = top.subplots(2, sharex=True, height_ratios=(11, 1))
    axes.set_title(textwrap.fill(title, TITLE_CHARACTERS), loc="left", pad=20)
    _draw_gaze(axes, trace)
    _draw_places(strip, trace)
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=4, borderaxespad=0, borderpad=0.1)
    panels = bottom.subplots(1, len(trace.stills), squeeze=False)[0] if trace.stills else []
    for letter, still, panel in zip("abcdefgh", trace.stills, panels, strict=False):
        _draw_still(panel, letter, still)
        axes.axvline(still.time_ms, color=GREY, linewidth=0.4, alpha=0.5)
        axes.text(still.time_ms, 0.01, f" {letter}", transform=axes.get_xaxis_transform())


def _draw_gaze(axes: "Axes", trace: Trace) -> None:
    track, length_ms, layout = trace.trial.track, trace.trial.question.length_ms, trace.layout
    times_ms, gaze_deg, sd_deg = np.reshape(track.frames, (-1, 3)).T
    gaze_deg = np.where(times_ms < length_ms, gaze_deg - layout.centre_deg, np.nan)
    axes.plot(times_ms, gaze_deg, ".-", color="black", markersize=4, label="gaze", zorder=3)
    low_deg, high_deg = gaze_deg - 2 * sd_deg, gaze_deg + 2 * sd_deg
    axes.fill_between(times_ms, low_deg, high_deg, color=GREY, alpha=0.25, lw=0, label="± 2 SD")
    if track.fixations:
        label = "where the sides begin" + ("" if layout.knows_reach else " (a guess)")
        edges_deg = [-layout.reach_deg / 2, layout.reach_deg / 2]
        axes.hlines(edges_deg, 0, length_ms, GREY, "dashed", linewidth=0.8, label=label)
    if (onset_ms := trace.code.onset_ms) is not None:
        axes.axvline(onset_ms, color=VERMILION, linewidth=1.6, label="the look's onset")
    most_deg = 1.1 * max(layout.reach_deg, np.nan_to_num(abs(gaze_deg) + 2 * sd_deg).max(initial=0))
    axes.set(xlim=(track.from_ms, length_ms), ylim=(-most_deg, most_deg))
    axes.set_ylabel("Gaze from the centre (degrees)\n← picture's left      picture's right →")


def _draw_places(strip: "Axes", trace: Trace) -> None:
    """Time that no span covers stays white: the eyes were unseen."""
    for start_ms, end_ms, place in trace.timeline.spans:
        name, colour = PLACES[place]
        strip.axvspan(start_ms, end_ms, color=colour, alpha=0.35, linewidth=0)
        if end_ms - start_ms > LABELLED_SHARE * trace.trial.question.length_ms:
            strip.text((start_ms + end_ms) / 2, 0.45, name, ha="center", va="center")
    strip.set(yticks=[], xlabel="Time from the window's start (ms). White: eyes unseen")
    strip.set_ylabel("Place", rotation=0, ha="right", va="center")


def _draw_still(panel: "Axes", letter: str, still: Still) -> None:
    panel.set_axis_off()
    panel.set_title(f"{letter}: {still.time_ms:.0f} ms", fontsize=9)
    if still.rgb is None:
        panel.text(0.5, 0.5, "no face", ha="center", va="center", color=GREY)
    else:
        panel.imshow(still.rgb)
