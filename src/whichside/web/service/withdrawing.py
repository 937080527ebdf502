"""A participant's own withdrawal, which is seen through even if the service is killed midway."""

import logging
import secrets
from pathlib import Path

from whichside.errors import InputError
from whichside.study.store import Study
from whichside.study.videos import RECORDINGS
from whichside.study.withdrawal.erasing import erase_participant

# Holds a note with the participant's name for as long as their erasure is under way.
_UNDER_WAY = Path(RECORDINGS, ".erasing")

_log = logging.getLogger(__name__)


def erase(study: Study, participant: str) -> bool:
    """Erase a participant, and tell whether their data are all gone."""
    note = study.folder / _UNDER_WAY / secrets.token_hex(8)
    note.parent.mkdir(parents=True, exist_ok=True)
    note.write_text(participant, encoding="utf-8")
    return _see_through(study, note)


def finish_erasing(study: Study) -> None:
    """Finish what a killed service had begun, before any page can be told that it is done."""
    for note in (study.folder / _UNDER_WAY).glob("*"):
        _see_through(study, note)


def _see_through(study: Study, note: Path) -> bool:
    """What is left to do names files, so only the lab is told."""
    participant = note.read_text(encoding="utf-8")
    try:
        left = erase_participant(study, participant)
    except InputError as error:
        _log.warning("A participant has withdrawn. %s", error)
        note.unlink()
        return False
    note.unlink()
    videos = [*left.videos, *left.shared_videos]
    mentions = [path for path in left.mentions if path != note]
    if files := [*videos, *left.stale_exports, *mentions]:
        listing = "\n  ".join(map(str, files))
        _log.warning(
            "%s has withdrawn. These files may still hold them:\n  %s", participant, listing
        )
    return not videos
