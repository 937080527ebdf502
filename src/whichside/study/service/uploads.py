"""Clips that reach the study through the service, which keeps them in its own folder."""

import hmac
import json
import os
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from whichside.errors import InputError
from whichside.formats.trial import Trial
from whichside.gaze.codes import Window
from whichside.gaze.folders import content_of
from whichside.scoring.trial_look import TrialLook
from whichside.study.looks import current_looks
from whichside.study.service.runs import Conflict, Unknown, check_participant, run_folder
from whichside.study.store import Study, runs
from whichside.study.store.choices import store_choice
from whichside.study.store.footage import stored_file
from whichside.study.store.trials import add_trials, planned_trials
from whichside.study.videos import RECORDINGS, add_recording
from whichside.tables.keys import describe, key_of

_ID_FIELDS = (  # fixed, since stored ids were made from them
    *("clip", "start_ms", "end_ms", "participant", "task", "trial", "target_side", "mirrored"),
    *("known_side", "analyse", "extra", "place"),
)
_NO_SUCH_CLIP = "The study has no such clip."


@dataclass(frozen=True)
class Upload:
    """A scratch file that other software has posted, and the choice that came with it."""

    file: Path
    suffix: str
    choice: str | None = None
    certainty: float | None = None
    replaces: str | None = None  # the id of a posted clip that this one corrects


def keep_clip(study: Study, participant: str, clip: str, file: Path) -> None:
    """Move a planned trial's clip into place. The first to arrive stays."""
    with study.transaction():
        if not any(trial.clip == clip for trial in planned_trials(study, participant)):
            raise Unknown(_NO_SUCH_CLIP)  # withdrawn while it was on its way
        if stored_file(study, clip) is None:
            path = study.folder / RECORDINGS / clip
            path.parent.mkdir(exist_ok=True)
            file.replace(path)
            _sync_folder(path.parent)
            add_recording(study, clip)


def add_upload(study: Study, trial: Trial, upload: Upload) -> tuple[str, Path | None]:
    """Store a posted clip as a trial. Give its id, and the file that it has made needless.

    The id follows from the fields and the content, so a retry takes the place of a file that a
    kill left before it was acknowledged.
    """
    with study.transaction():
        fields = {name: getattr(trial, name) for name in _ID_FIELDS}
        clip_id = _digest(study, [fields, upload.choice, upload.certainty, content_of(upload.file)])
        is_retry = runs.stored_upload(study, clip_id) is not None
        needless = None
        if upload.replaces not in (None, clip_id):
            if replaced := runs.stored_upload(study, upload.replaces):
                runs.delete_upload(study, replaced)
                needless = study.folder / RECORDINGS / replaced.clip
            elif not is_retry:
                raise Unknown("The study has no clip with the id given as 'replaces'.")
        if not is_retry:
            _add_trial(study, trial, upload, clip_id)
        return clip_id, needless


def _add_trial(study: Study, trial: Trial, upload: Upload, clip_id: str) -> None:
    _check_trial(study, trial)
    _check_is_new(study, trial)
    clip = f"{_posted_folder(study, trial.participant)}/{clip_id}{upload.suffix}"
    add_trials(study, [replace(trial, clip=clip, place=runs.HTTP_API)], "service")
    runs.add_upload(study, clip_id, trial.participant, clip)
    if upload.choice is not None:
        key = (trial.participant, trial.task, trial.trial)
        store_choice(study, *key, upload.choice, {"certainty": upload.certainty})
    keep_clip(study, trial.participant, clip, upload.file)


def find_upload(study: Study, clip_id: str) -> runs.Posted:
    if (posted := runs.stored_upload(study, clip_id)) is None:
        raise Unknown(_NO_SUCH_CLIP)
    return posted


def look_of(study: Study, posted: runs.Posted) -> TrialLook:
    for look in current_looks(study, posted.participant):
        if look.clip == posted.clip:
            return look
    raise Unknown(_NO_SUCH_CLIP)


def recording_folders(study: Study, participant: str) -> list[Path]:
    """Return the folders in which the service keeps what it recorded of a participant."""
    names = [
        *map(run_folder, runs.all_runs(study, participant)),
        _posted_folder(study, participant),
    ]
    return [study.folder / RECORDINGS / name for name in names]


def _check_trial(study: Study, trial: Trial) -> None:
    check_participant(study, trial.participant)
    if trial.analyse and trial.target_side is None:
        raise InputError("Give target_side, or set analyse to false for a trial without a target.")
    if fault := Window(trial.start_ms, trial.end_ms).fault(study.settings.coding):
        raise InputError(f"start_ms and end_ms cannot be used: {fault}.")


def _check_is_new(study: Study, trial: Trial) -> None:
    key = (trial.participant, trial.task, trial.trial)
    for other in planned_trials(study, trial.participant):
        if key_of(other.participant, other.task, other.trial) != key_of(*key):
            continue
        clip_id, advice = PurePosixPath(other.clip).stem, ""
        if runs.stored_upload(study, clip_id):
            advice = f"To correct it, post this again with replaces={clip_id}. "
        raise Conflict(
            f"The study has {describe(*key)} already, with another clip or other fields. {advice}"
            "Only if the participant did the task once more, give this a 'trial' of its own."
        )


def _posted_folder(study: Study, participant: str) -> str:
    return f"posted-{_digest(study, participant)}"


def _digest(study: Study, value: object) -> str:
    """A name for ``value`` that says nothing of it outside this study."""
    key = study.settings.secret.encode()
    return hmac.digest(key, json.dumps(value).encode(), "sha256").hex()[:24]


def _sync_folder(folder: Path) -> None:
    """Make a move outlast a power cut. Windows cannot open a folder, and journals moves itself."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
