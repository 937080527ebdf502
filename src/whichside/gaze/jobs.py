"""Tracking one file in a worker. Heavy libraries load only when there is work to do."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import batched
from pathlib import Path

from whichside.gaze.codes import Subject, Window
from whichside.gaze.folders import content_of, size_in, stamp_of

# A clip takes under a second and a long recording under 0.5 s a megabyte; past these it hangs.
TIME_LIMIT_S = 60.0
TIME_LIMIT_S_PER_MB = 10.0
FEWEST_TO_SHARE = 4  # windows for one worker, which has to read its way to them


@dataclass(frozen=True, slots=True)
class Job:
    """One file as it was fingerprinted, and the stretches of it that have no track."""

    path: str
    stamp: str
    content: str
    reaches: list[tuple[float, float]]
    face: Subject


def share_out(jobs: Sequence[Job], n_workers: int) -> list[Job]:
    """Cut up and order the jobs so that no core is left with a long recording at the end."""
    share = max(math.ceil(sum(len(job.reaches) for job in jobs) / n_workers), FEWEST_TO_SHARE)
    return [
        replace(job, reaches=list(part))
        for job in sorted(jobs, key=lambda job: -size_in(job.stamp))
        for part in batched(sorted(job.reaches), share)
    ]


def load_coder() -> None:
    """Load the networks and import the coder once, for workers to inherit."""
    import whichside.gaze.tracking  # noqa: F401
    from whichside.gaze.networks import load_networks

    load_networks()


def track_file(job: Job) -> list[bytes]:
    """Read a file in a worker, and make sure that it has the content that it is filed under.

    A track is kept for good, so one without frames must not rest on a file that was out of reach.
    """
    from whichside.gaze.process import prepare_process
    from whichside.gaze.tracking import track_windows

    prepare_process()
    stamp = stamp_of(path := Path(job.path))
    found = track_windows(path, [Window(*reach) for reach in job.reaches], job.face)
    is_steady = stamp == stamp_of(path)
    if not is_steady or stamp != job.stamp or any(track.cause for track in found):
        if (content := content_of(path)) is None:
            raise OSError("the worker cannot read the file at that path")
        if not is_steady or content != job.content:
            raise OSError("the file changed during the run")
    return [track.to_bytes() for track in found]


def time_limit_s(job: Job) -> float:
    video_s = sum(end_ms - start_ms for start_ms, end_ms in job.reaches) / 1000
    return TIME_LIMIT_S + TIME_LIMIT_S_PER_MB * size_in(job.stamp) / 1e6 + video_s
