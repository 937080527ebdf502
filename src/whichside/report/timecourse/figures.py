"""The curves of looking over time, and of switching sides."""

from typing import TYPE_CHECKING, Any

import numpy as np

from whichside.defaults import CHANCE
from whichside.modelling.timecourse import TimeCourse
from whichside.modelling.timecourse.clusters import FEWEST_IN_BIN
from whichside.report.evidence import task_name
from whichside.report.style import GREY, LINES, PALETTE, is_narrow, panels

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def _look(at: int) -> dict[str, Any]:
    return {"color": PALETTE[at % len(PALETTE)], "linestyle": LINES[at % len(LINES)]}


def _legend(figure: "Figure", lines: list[Any], tasks: list[str]) -> None:
    if len(tasks) > 1:
        names, columns = list(map(task_name, tasks)), 2 if is_narrow(figure) else 4
        figure.legend(lines, names, loc="outside upper center", ncols=columns, frameon=False)


def draw_curves(course: TimeCourse, figure: "Figure") -> None:
    axes, lines = figure.subplots(), []
    times_ms = np.unique(course.bins["time_ms"])
    for at, task in enumerate(course.tasks):
        own = course.bins[course.bins["task"] == task].set_index("time_ms").reindex(times_ms)
        own = own.where(own["participants"] >= FEWEST_IN_BIN * own["participants"].max())
        middles_ms = times_ms + course.bin_ms / 2
        colour = _look(at)["color"]
        axes.fill_between(
            middles_ms, own["low"], own["high"], color=colour, alpha=0.18, linewidth=0
        )
        lines += axes.plot(middles_ms, own["mean"], **_look(at))
    axes.axhline(CHANCE, color=GREY, linewidth=0.6, zorder=0)
    axes.set(xlabel="Time (ms)", ylabel="Looking at the target", ylim=(0, 1.01))
    axes.set_xlim(max(course.window_ms[0], times_ms[0]), times_ms[-1] + course.bin_ms)
    _legend(figure, lines, course.tasks)


def draw_switches(course: TimeCourse, figure: "Figure") -> None:
    trials = course.switches.trials
    lines: list[Any] = []
    last_ms = course.bins["time_ms"].max() + course.bin_ms - course.switches.onset_ms
    times_ms = np.linspace(0, last_ms, 300)
    for axes, start in zip(panels(figure, 2, sharey=True), ("distractor", "target"), strict=True):
        lines = []
        for at, task in enumerate(course.tasks):
            own = trials.loc[(trials["task"] == task) & (trials["start"] == start), "switch_ms"]
            done = np.searchsorted(np.sort(own), times_ms, side="right") / (len(own) or np.nan)
            lines += axes.plot(times_ms, done, **_look(at))
        axes.set(
            title=f"Began on the {start}", xlabel="Time (ms)", ylabel="Switched", ylim=(0, 1.01)
        )
    _legend(figure, lines, course.tasks)
