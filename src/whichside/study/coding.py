"""The job of `code`: read only the video that is new, and keep each track as it comes."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from whichside.errors import InputError
from whichside.gaze.codes import CODER_VERSION
from whichside.gaze.jobs import Job, load_coder, share_out, time_limit_s, track_file
from whichside.parallel import Failure, Workers, isolated_map
from whichside.scoring.merged import Merged
from whichside.study import videos as video_files
from whichside.study.aligning import choose_marker, find_markers, note_early_ends
from whichside.study.copies import check_files, keep_files, refresh_files
from whichside.study.declarations import Amendment, Declarations
from whichside.study.linking import link_trials
from whichside.study.merge.responses import derive_responses
from whichside.study.store import GAZE_FILE, Study, StudyOrFolder, footage, opened, tracks
from whichside.study.store.human_codes import standing_codes

LAPSED = "Note: %d of people's codes no longer count, as their video, window, rule or face changed."
FEWEST_TO_BLAME_MACHINE = 3  # files that fail with no success between them


@dataclass(frozen=True)
class Coding:
    """`n_read` windows were read from video in this run. `merged.looks` has every trial's code."""

    n_read: int
    merged: Merged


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
        files, n_human = video_files.fingerprint(study, found, workers), len(standing_codes(study))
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
            if (n_lapsed := n_human - len(standing_codes(study))) > 0:
                logging.getLogger(__name__).warning(LAPSED, n_lapsed)
            todo = _jobs(study, workers, retry=True)
            failures = _track(study, todo, workers)
        finally:
            merged = refresh_files(study)
        _blame_machine(study, todo, failures, workers)
        return Coding(sum(len(job.reaches) for job in todo), merged or derive_responses(study))


def track_pending(study: Study, workers: Workers) -> int:
    """Read the clips that the service has added, and return how many. `refresh_files` follows."""
    link_trials(study)
    _track(study, todo := _jobs(study, workers, retry=False), workers)
    return _n_videos(todo)


def _jobs(study: Study, workers: Workers, *, retry: bool) -> list[Job]:
    """A video that has gone since the folder was last searched is left as it is."""
    by_content, jobs = defaultdict(list), []
    with study.transaction(write=False):
        for stretch in tracks.untracked(study, CODER_VERSION, retry=retry):
            by_content[stretch.content].append(stretch)
        if not by_content:
            return []
        files, paths = footage.stored_files(study), video_files.video_paths(study)
        face = study.settings.coding.face
    for content, stretches in by_content.items():
        clip, reaches = stretches[0].clip, [(s.start_ms, s.end_ms) for s in stretches]
        if paths[clip].exists():
            jobs.append(Job(str(paths[clip].absolute()), files[clip].stamp, content, reaches, face))
    return share_out(jobs, workers.count)


def _n_videos(jobs: list[Job]) -> int:
    return len({job.content for job in jobs})


def _track(study: Study, jobs: list[Job], workers: Workers) -> Counter[str]:
    """Store each job's tracks as they come, and return the reasons of those that failed."""
    failures: Counter[str] = Counter()
    if jobs and not workers.scheduler:
        load_coder()
    outcomes = isolated_map(track_file, jobs, workers, time_limit_s)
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


def _reason(error: Exception) -> str:
    if isinstance(error, InputError):  # about the machine, such as missing models
        raise error
    return f"the video could not be coded: {str(error) or type(error).__name__}"


def _blame_machine(study: Study, jobs: list[Job], failures: Counter[str], workers: Workers) -> None:
    n_videos = _n_videos(jobs)
    all_failed = failures.total() == len(jobs) and n_videos >= FEWEST_TO_BLAME_MACHINE
    if all_failed and n_videos >= len(footage.coded_contents(study)):
        raise InputError(
            f"None of the {n_videos:,} videos could be coded, so the fault probably lies with "
            f"the {'cluster' if workers.scheduler else 'installation'} and not with them. The next "
            f"run tries them all again. The commonest reason: {failures.most_common(1)[0][0]}."
        )
