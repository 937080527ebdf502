"""Clips that reach the study through the service, which keeps them in its own folder."""

import hmac
import json
import os
import secrets
import shutil
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from whichside.errors import InputError
from whichside.gaze.codes import Window
from whichside.study.looks import current_looks
from whichside.study.service.runs import Conflict, Unknown, check_participant, run_folder
from whichside.study.store import Study, runs
from whichside.study.store.choices import store_choice
from whichside.study.store.footage import stored_file
from whichside.study.store.trials import Trial, add_trials, planned_trials
from whichside.study.trial_look import TrialLook
from whichside.study.videos import RECORDINGS, add_recording, content_of
from whichside.tables.keys import describe, key_of

_INCOMING = ".incoming"  # within the recordings, so that a file is moved into place, not copied
_NO_SUCH_CLIP = "The study has no such clip."


@dataclass(frozen=True)
class Upload:
    """A scratch file that other software has posted, and the choice that came with it."""

    file: Path
    suffix: str
    choice: str | None = None
    certainty: float | None = None


def api_key(study: Study, *, renew: bool = False) -> str:
    with study.transaction():
        if renew or not study.settings.api_key:
            study.settings.api_key = secrets.token_hex(20)
        return study.settings.api_key


def incoming_path(folder: Path) -> Path:
    path = folder / RECORDINGS / _INCOMING / secrets.token_hex(8)
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def clear_incoming(folder: Path) -> None:
    """Remove what a killed service had half received. None of it was acknowledged."""
    shutil.rmtree(folder / RECORDINGS / _INCOMING, ignore_errors=True)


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


def add_upload(study: Study, trial: Trial, upload: Upload) -> str:
    """Store a posted clip as a trial, and give its id.

    The id follows from the fields and the content, so a retry takes the place of a file that a
    kill left before it was acknowledged.
    """
    with study.transaction():
        _check_trial(study, trial)
        fields = [asdict(trial), upload.choice, upload.certainty]
        clip_id = _digest(study, [*fields, content_of(upload.file)])
        if runs.stored_upload(study, clip_id):
            return clip_id
        _check_is_new(study, trial)
        clip = f"{_posted_folder(study, trial.participant)}/{clip_id}{upload.suffix}"
        trial = replace(trial, clip=clip, place="the HTTP API")
        add_trials(study, [trial], "service")
        runs.add_upload(study, clip_id, trial.participant, clip)
        if upload.choice is not None:
            key = (trial.participant, trial.task, trial.trial)
            store_choice(study, *key, upload.choice, {"certainty": upload.certainty})
        keep_clip(study, trial.participant, trial.clip, upload.file)
        return clip_id


def look_of(study: Study, clip_id: str) -> TrialLook:
    if upload := runs.stored_upload(study, clip_id):
        for look in current_looks(study, upload[0]):
            if look.clip == upload[1]:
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
    if key_of(*key) in {key_of(*row[-3:]) for row in planned_trials(study, trial.participant)}:
        raise Conflict(
            f"The study has {describe(*key)} already, with another clip or other fields. "
            "Number repeated trials with 'trial'."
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
