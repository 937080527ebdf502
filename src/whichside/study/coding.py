"""The job of `code`: read only the video that is new, and keep each track as it comes."""

from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from whichside.errors import InputError
from whichside.gaze.codes import CODER_VERSION, Window
from whichside.gaze.folders import content_of, size_in, stamp_of
from whichside.parallel import Failure, Workers, isolated_map
from whichside.study import videos as video_files
from whichside.study.aligning import choose_marker, find_markers, note_early_ends
from whichside.study.copies import check_files, keep_files, refresh_files
from whichside.study.declarations import Amendment, Declarations
from whichside.study.linking import link_trials
from whichside.study.merge.responses import Merged, derive_responses
from whichside.study.store import GAZE_FILE, Study, StudyOrFolder, footage, opened, tracks

# A clip takes under a second and a long recording under 0.5 s a megabyte; past these it hangs.
TIME_LIMIT_S = 60.0
TIME_LIMIT_S_PER_MB = 10.0
FEWEST_TO_BLAME_MACHINE = 3  # files that fail with no success between them


@dataclass(frozen=True)
class Coding:
    """`n_read` windows were read from video in this run. `merged.looks` has every trial's code."""

    n_read: int
    merged: Merged


@dataclass(frozen=True, slots=True)
class _Job:
    """One file as it was fingerprinted, and the stretches of it that have no track."""

    path: str
    stamp: str
    content: str
    reaches: list[tracks.Reach]
    face: str


def code_folder(
    videos: Path | str,
    study: StudyOrFolder,
    *,
    rule: str | None = None,
    min_degrees: float | None = None,
    length_ms: float | None = None,
    target_degrees: float | None = None,
    face: str | None = None,
    sync: str | None = None,
    sync_sound: Path | str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] | None = None,
    **declarations: Unpack[Declarations],
) -> Coding:
    """Code every video in a folder into a study, which is made if it is new, and write `gaze.csv`.

    `trials` (a file, folder or data frame), `patterns`, `mirrored`, `columns`, `values`, `forget`
    and the other arguments are the options of `whichside code`. What is not given stays as the
    study has it. Only new video is read, and videos that were deleted keep their results.
    """
    given = {"rule": rule, "min_degrees": min_degrees, "length_ms": length_ms}
    given |= {"target_degrees": target_degrees, "face": face}
    workers = Workers(jobs, scheduler, progress)
    with opened(study, create=True) as study:
        amendment = Amendment(study, declarations, coding=given)
        found = video_files.list_videos(study, Path(videos))
        check_files(study, GAZE_FILE, inputs=[declarations.get("trials")])
        files = video_files.fingerprint(study, found, workers)
        with study.transaction():  # so that a fault in the trials changes nothing
            video_files.take_in(study, Path(videos), files)
            choose_marker(study, sync, sync_sound)
            amendment.store()
            keep_files(study, GAZE_FILE)
        amendment.tell_notes()
        try:
            if find_markers(study, workers):
                link_trials(study)
            note_early_ends(study)
            todo = _jobs(study, retry=True)
            failures = _track(study, todo, workers)
        finally:
            merged = refresh_files(study)
        _blame_machine(study, len(todo), failures, workers)
        return Coding(sum(len(job.reaches) for job in todo), merged or derive_responses(study))


def track_pending(study: Study, workers: Workers) -> int:
    """Read the clips that the service has added, and return how many. `refresh_files` follows."""
    with study.transaction():
        link_trials(study)
        todo = _jobs(study, retry=False)
    _track(study, todo, workers)
    return len(todo)


def _jobs(study: Study, *, retry: bool) -> list[_Job]:
    by_content = defaultdict(list)
    for stretch in tracks.untracked(study, CODER_VERSION, retry=retry):
        by_content[stretch.content].append(stretch)
    if not by_content:
        return []
    files, paths = footage.stored_files(study), video_files.video_paths(study)
    face, jobs = study.settings.coding.face, []
    for content, stretches in by_content.items():
        clip, reaches = stretches[0].clip, [(s.start_ms, s.end_ms) for s in stretches]
        jobs.append(_Job(str(paths[clip].absolute()), files[clip].stamp, content, reaches, face))
    # The largest go first, so that no core is left with a long recording at the end.
    return sorted(jobs, key=lambda job: -size_in(job.stamp))


def _track(study: Study, jobs: list[_Job], workers: Workers) -> Counter[str]:
    """Store each job's tracks as they come, and return the reasons of those that failed."""
    failures: Counter[str] = Counter()
    if jobs and not workers.scheduler:
        _load_coder()
    outcomes = isolated_map(_track_file, jobs, workers, _time_limit_s)
    with closing(outcomes), study.without_syncing():
        for job, outcome in outcomes:
            found: dict[tracks.Reach, bytes | str]
            if isinstance(outcome, Failure):
                failures[reason := _reason(outcome.error)] += 1
                found = dict.fromkeys(job.reaches, reason)
            else:
                found = dict(zip(job.reaches, outcome, strict=True))
            tracks.store_tracks(study, job.content, job.face, CODER_VERSION, found)
    return failures


def _load_coder() -> None:
    """Load the networks and import the coder once, for workers to inherit."""
    import whichside.gaze.tracking  # noqa: F401
    from whichside.gaze.networks import load_networks

    load_networks()


def _track_file(job: _Job) -> list[bytes]:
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


def _time_limit_s(job: _Job) -> float:
    video_s = sum(end_ms - start_ms for start_ms, end_ms in job.reaches) / 1000
    return TIME_LIMIT_S + TIME_LIMIT_S_PER_MB * size_in(job.stamp) / 1e6 + video_s


def _reason(error: Exception) -> str:
    if isinstance(error, InputError):  # about the machine, such as missing models
        raise error
    return f"the video could not be coded: {str(error) or type(error).__name__}"


def _blame_machine(study: Study, n_jobs: int, failures: Counter[str], workers: Workers) -> None:
    all_failed = n_jobs == failures.total() >= FEWEST_TO_BLAME_MACHINE
    if all_failed and n_jobs >= len(footage.coded_contents(study)):
        raise InputError(
            f"None of the {n_jobs:,} videos could be coded, so the fault probably lies with "
            f"the {'cluster' if workers.scheduler else 'installation'} and not with them. The next "
            f"run tries them all again. The commonest reason: {failures.most_common(1)[0][0]}."
        )
