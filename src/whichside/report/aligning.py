"""How recordings were lined up with their trials, with the evidence."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from whichside.report import style
from whichside.report.apa import count
from whichside.report.document import Block, Caution, Plot, Section, Table
from whichside.sync.clock import Alignment, Clock
from whichside.sync.evidence import Mark

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MAX_ROWS = 20
MAX_CLOSE_UPS = 3
_MEASURES = {
    "beep": ("Loudness (dB)", "At its pitch (dB)"),
    "sound": ("Match with the sound", "Match"),
    "flash": ("Brightness", "Brightness"),
}


def alignment_section(alignments: Sequence[Alignment]) -> Section:
    clocks = [(each, each.clock) for each in alignments]
    rows = [_row(each, clock) for each, clock in clocks if not clock.cause]
    blocks: list[Block] = [
        f"A sync marker set the clock of {len(rows):,} of {count(len(clocks), 'recording')}."
    ]
    if rows:
        caption = "Offsets from the log to the recording" + f" (the first {MAX_ROWS})" * (
            len(rows) > MAX_ROWS
        )
        header = ("Recording", "Marker", "Found", "Offset (s)", "Drift (ms/min)")
        blocks.append(Table(header, rows[:MAX_ROWS], caption, 2))
    refused = [f"{each.clip}: {clock.reason}." for each, clock in clocks if clock.cause]
    blocks += map(Caution, refused[:MAX_ROWS])
    if refused:
        blocks.append(
            f"The trials of {count(len(refused), 'recording')} are unusable for now. Log every "
            "marker in marker_ms, give the marker's file with --sync-sound, or replace marker_ms "
            "with an offset_ms that you have read off the recording."
        )
    return Section("Sync markers", blocks)


def evidence_plot(alignment: Alignment, name: str) -> Plot:
    caption = f"The sync markers of {alignment.clip}."
    return Plot(name, caption, partial(_draw, alignment), (7.0, 4.4))


def _row(alignment: Alignment, clock: Clock) -> tuple[str, ...]:
    first = next(m for m in alignment.evidence.marks if m.time_ms == clock.pairs[0][1])
    drift = f"{60_000 * clock.drift:+.1f}" if len(clock.pairs) > 1 else ""
    found = f"{len(clock.pairs)} of {len(alignment.logged_ms)}"
    return alignment.clip, first.description, found, f"{clock.offset_ms / 1000:+.3f}", drift


def _draw(alignment: Alignment, figure: "Figure") -> None:
    evidence, clock = alignment.evidence, alignment.clock
    matched_ms = {found_ms for _, found_ms in clock.pairs}
    shown = [mark for mark in evidence.marks if mark.time_ms in matched_ms] or list(evidence.marks)
    shown = shown[: MAX_CLOSE_UPS - 1] + shown[MAX_CLOSE_UPS - 1 :][-1:]
    grid = figure.add_gridspec(1 + bool(shown), max(len(shown), 1))
    whole = figure.add_subplot(grid[0, :])
    _draw_whole(whole, alignment, matched_ms)
    verdict = (
        f"refused, {clock.cause}" if clock.cause else f"offset {clock.offset_ms / 1000:+.3f} s"
    )
    whole.set_title(f"{alignment.clip[-50:]}: {verdict}", parse_math=False)
    for column, mark in enumerate(shown):
        axes = figure.add_subplot(grid[1, column])
        _draw_close_up(axes, mark, mark.time_ms in matched_ms)
        axes.set_ylabel("" if column else _MEASURES[evidence.signal][1])


def _draw_whole(axes: "Axes", alignment: Alignment, matched_ms: set[float]) -> None:
    evidence, clock = alignment.evidence, alignment.clock
    times_ms, values = evidence.overview
    axes.plot([ms / 1000 for ms in times_ms], values, color=style.GREY, linewidth=0.7)
    others_ms = [mark.time_ms for mark in evidence.marks if mark.time_ms not in matched_ms]
    trials_ms = [clock.recording_ms(ms) for ms in alignment.starts_ms] if clock.pairs else []
    for label, at_ms, height, marker, color in (
        ("Marker", sorted(matched_ms), 0.95, "v", style.BLUE),
        ("Not matched", others_ms, 0.95, "X", style.VERMILION),
        ("Trial starts", trials_ms, 0.04, "|", style.GREEN),
    ):
        if at_ms:
            points = [ms / 1000 for ms in at_ms], [height] * len(at_ms)
            edge = axes.get_xaxis_transform()
            axes.plot(*points, marker, color=color, label=label, transform=edge, scaley=False)
    axes.set(xlabel="Time in the recording (s)", ylabel=_MEASURES[evidence.signal][0])
    axes.margins(y=0.2)
    if evidence.marks:
        axes.figure.legend(loc="outside lower center", ncols=3)


def _draw_close_up(axes: "Axes", mark: Mark, is_matched: bool) -> None:
    times_ms, values = mark.close_up
    axes.plot(times_ms, values, color=style.GREY, linewidth=1)
    axes.axvline(0, color=style.BLUE if is_matched else style.VERMILION, linestyle="--")
    axes.set_title(f"{mark.time_ms / 1000:.3f} s: {mark.description}", fontsize="medium")
    axes.set_xlabel("Time from the marker (ms)")
