"""The job of ``trace``."""

from pathlib import Path
from typing import TYPE_CHECKING

from whichside.errors import InputError
from whichside.files import check_free, write_bytes
from whichside.gaze.codes import Settings, Window
from whichside.gaze.trace import Trace, trace_clip
from whichside.report.style import render
from whichside.report.trace import trace_plot
from whichside.wording import shortlist

if TYPE_CHECKING:
    from whichside.scoring.trial_look import TrialLook
    from whichside.study.store import StudyOrFolder

FORMATS = ("png", "svg", "pdf")


def write_trace(
    clip: Path | str,
    out: Path | str,
    window: Window | None = None,
    settings: Settings | None = None,
    *,
    study: "StudyOrFolder | None" = None,
    overwrite: bool = False,
) -> str:
    """Draw the track that decided a clip's code into a .png, .svg or .pdf, and return its caption.

    With a `study`, the clip is judged as it is there: by the study's settings, and together with
    the participant's other trials. Without one it is judged alone, as by `code_clip`.
    """
    clip, out, window = Path(clip), Path(out), window or Window()
    if (form := out.suffix.lower().removeprefix(".")) not in FORMATS:
        raise InputError(f"Cannot draw to {out.name}; end its name in .png, .svg or .pdf.")
    check_free([out], overwrite=overwrite)
    if study is None:
        trace = trace_clip(clip, window, settings or Settings())
    elif settings not in (None, Settings()):
        raise InputError("A study has its own rule and sizes; give either it or those, not both.")
    else:
        trace = _trace_in(study, clip, window)
    plot = trace_plot(trace)
    write_bytes(out, render(plot, [form])[form], overwrite=overwrite)
    return plot.caption


def _trace_in(folder: "StudyOrFolder", clip: Path, window: Window) -> Trace:
    from whichside.scoring.machine import judge_sitting
    from whichside.study.looks import current_looks
    from whichside.study.store import opened
    from whichside.study.store.tracks import stored_tracks
    from whichside.study.videos import video_of

    with opened(folder) as study:
        rows, settings = current_looks(study), study.settings
        row = _row_of(rows, clip, window)
        others = (r for r in rows if r.track and r.participant == row.participant)
        sitting = list(others) if row.participant else [row]
        stored = stored_tracks(study, (r.track for r in sitting))
        tracks = [stored[r.track] for r in sitting]
        trials, judgement = judge_sitting(sitting, tracks, settings.coding, settings.count_returns)
        video = video_of(study, row.segment) if row.segment else None
        index = sitting.index(row)
        return Trace.of(row.clip, video, trials[index], judgement, index, settings.coding.face)


def _row_of(rows: "list[TrialLook]", clip: Path, window: Window) -> "TrialLook":
    """Find a trial by its clip's name in the study, or by a path that ends in that name."""
    names = [row.clip for row in rows if f"/{clip.as_posix()}".endswith(f"/{row.clip}")]
    if not names:
        raise InputError(f"The study has no clip {clip.as_posix()}; name it as gaze.csv does.")
    name = max(names, key=len)
    own = [row for row in rows if row.clip == name]
    found = [
        row
        for row in own
        if all(
            given is None or abs(given - (stored or 0)) < 1
            for given, stored in ((window.start_ms, row.start_ms), (window.end_ms, row.end_ms))
        )
    ]
    if len({row.window for row in found}) != 1:
        starts = shortlist([f"{row.start_ms or 0:.0f}" for row in own])
        raise InputError(f"The trials in {name} start at {starts} ms; pick one with --start-ms.")
    if not found[0].track:
        raise InputError(f"The study holds no track of {name}. Run 'whichside code'.")
    return found[0]
