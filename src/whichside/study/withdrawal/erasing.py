"""Remove all that a study holds of a participant, for good. Video files are listed, not touched."""

import shutil
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from whichside.errors import InputError
from whichside.files import InTheWayError
from whichside.gaze.folders import videos_in
from whichside.study.copies import check_files, refresh_files
from whichside.study.exclusions import unknown_participant
from whichside.study.exports import retract_exports
from whichside.study.store import Study, StudyOrFolder, opened, withdrawn
from whichside.study.store.faults import STORE_FAULTS
from whichside.study.store.runs import all_runs
from whichside.study.store.trials import participants
from whichside.study.store.withdrawn import Withdrawn
from whichside.study.videos import RECORDINGS, video_folder, video_paths
from whichside.study.withdrawal.holdings import Holdings, holdings_of
from whichside.study.withdrawal.remnants import delete_derived, files_to_check
from whichside.tables.keys import NearMatches
from whichside.wording import shortlist

REDACTED = "[withdrawn]"


@dataclass
class Withdrawal:
    """What goes, and what is left for the lab to do."""

    n_trials: int
    n_choices: int
    n_game_trials: int
    videos: list[Path]  # theirs alone
    shared_videos: list[Path]  # with others' trials in them
    namesakes: list[str]  # other participants whose names are near, and who stay
    deleted: list[Path] = field(default_factory=list)  # reports and figures
    stale_exports: list[Path] = field(default_factory=list)
    mentions: list[Path] = field(default_factory=list)  # the lab's own files in the study's folder


def preview_withdrawal(study: StudyOrFolder, participant: str) -> Withdrawal:
    """Say what `withdraw` would remove, changing nothing."""
    with opened(study) as study, study.transaction(write=False):
        return _summary(study, participant, _holdings(study, participant))


def withdraw(study: StudyOrFolder, participant: str) -> Withdrawal:
    """Remove all that a study holds of a participant, for good, and without asking.

    The result lists the `videos` and other files that are left for you to delete or check.
    Withdrawing someone again is harmless, and finishes a withdrawal that was interrupted.
    """
    participant = str(participant)  # pandas reads a column of numbers as numbers
    with opened(study) as study:
        with suppress(InTheWayError):  # it must not keep them in the store
            check_files(study)
        with study.transaction():
            holdings = _holdings(study, participant)
            withdrawal = _summary(study, participant, holdings)
            _remember(study, participant, holdings)
            _purge(study, participant, holdings)
        try:
            try:
                withdrawal.deleted = delete_derived(study.folder, participant, holdings.clips)
                withdrawal.stale_exports = retract_exports(study)
                refresh_files(study)
            finally:
                withdrawn.scrub(study)
        except (*STORE_FAULTS, InTheWayError) as error:
            raise _unfinished(participant, withdrawal, error) from None
        known = [*withdrawal.videos, *withdrawal.shared_videos]
        withdrawal.mentions = files_to_check(study.folder, holdings.mention, known)
    return withdrawal


def _unfinished(participant: str, withdrawal: Withdrawal, error: Exception) -> InputError:
    """Name the videos now, as a second run cannot know them."""
    remedy = "" if isinstance(error, InputError) else ". Close whatever has the study's files open."
    videos = "".join(f"\n  {path}" for path in withdrawal.videos)
    return InputError(
        f"{participant} is gone from the tables, but traces remain: {error}{remedy} To finish, "
        f"withdraw them again.{videos and ' Note these videos, for you to delete:'}{videos}"
    )


def _holdings(study: Study, participant: str) -> Holdings:
    """A former name is a slip. So is one that only files have, if it has a namesake."""
    found = holdings_of(study, participant)
    if found.heirs and not (found.segments or found.rows.keys() - {"placements"}):
        now = shortlist(sorted(found.heirs))
        raise InputError(f"The footage of {participant} now has another name: {now}.")
    is_known = found.rows or (found.clips and not found.namesakes)
    if not participant or not (is_known or ("participant", participant) in Withdrawn(study)):
        raise InputError(unknown_participant(study, participant))
    return found


def _summary(study: Study, participant: str, holdings: Holdings) -> Withdrawal:
    paths = video_paths(study)
    theirs = [paths[clip] for clip in holdings.clips & paths.keys()]
    if folder := video_folder(study):  # with those that have come in since the last run
        found = videos_in(folder, study.folder / RECORDINGS).items() if folder.is_dir() else ()
        theirs += [p for clip, p in found if clip not in paths and holdings.mention.search(clip)]
    return Withdrawal(
        n_trials=holdings.rows.get("trials", 0),
        n_choices=holdings.rows.get("choices", 0),
        n_game_trials=holdings.rows.get("game_trials", 0),
        videos=sorted(theirs),
        shared_videos=[paths[clip] for clip in sorted(holdings.shared_clips & paths.keys())],
        namesakes=NearMatches(participants(study)).of(participant),
    )


def _remember(study: Study, participant: str, holdings: Holdings) -> None:
    barred = Withdrawn(study)
    if ("participant", participant) not in barred:
        study.settings.withdrawals += 1
    for name in holdings.names:
        barred.add("participant", name)
        if not holdings.namesakes:
            barred.add("word", name.casefold())
    for run in all_runs(study, participant):
        barred.add("link", run.key)
    for clip in holdings.clips:
        barred.add("clip", clip)
    for content in holdings.contents:
        barred.add("content", content)


def _purge(study: Study, participant: str, holdings: Holdings) -> None:
    withdrawn.delete_participant(study, participant)
    withdrawn.delete_footage(study, holdings.clips, holdings.segments)
    withdrawn.redact(study, lambda text: holdings.mention.sub(REDACTED, text))
    study.settings.values = [
        value
        for value in study.settings.values
        if value.column != "participant" or participant not in (value.old, value.new)
    ]


def erase_participant(study: Study, participant: str) -> Withdrawal:
    """Withdraw a participant, and delete the recordings that the service made of them.

    The recordings go first: once the store has forgotten them, nothing could find them again.
    The result lists only the videos that are left, which are the lab's own.
    """
    from whichside.study.service.uploads import recording_folders  # loads the experiments' rules

    folders = recording_folders(study, participant)
    for folder in filter(Path.exists, folders):
        shutil.rmtree(folder)
    try:
        left = withdraw(study, participant)
    finally:
        for folder in filter(Path.exists, folders):  # any that arrived meanwhile
            shutil.rmtree(folder)
    return replace(left, videos=[path for path in left.videos if path.exists()])
