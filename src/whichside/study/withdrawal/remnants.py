"""The files in a study's folder that a withdrawal must delete, or point out."""

import re
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath

from whichside import files
from whichside.gaze.codes import VIDEO_SUFFIXES
from whichside.study.store.faults import FILE_NAME
from whichside.study.videos import RECORDINGS

REPORT_FILE, FIGURES_FOLDER = "report.html", "figures"
PICTURE_SUFFIXES = (".png", ".svg", ".pdf", ".jpg", ".jpeg")
UPLOAD_S = 60  # a newer fragment among the recordings may be someone else's, still arriving
MAX_SEARCHED_MB = 200  # a larger file in the study's folder is not a table


def delete_derived(folder: Path, participant: str, clips: Iterable[str]) -> list[Path]:
    """Delete the report, its figures and eye traces of the `clips`, where whichside wrote them.

    Files that a crash has left half-written go too. Return the report's files.
    """
    reports = [folder / REPORT_FILE, *(folder / FIGURES_FOLDER).glob("*")]
    reports = list(filter(files.remove, reports))
    for path in _traces(folder, clips):
        files.remove(path)
    for path in folder.rglob(".*.????????.part"):
        with suppress(FileNotFoundError, IsADirectoryError):
            is_fresh = time.time() - path.stat().st_mtime < UPLOAD_S
            is_arriving = is_fresh and path.is_relative_to(folder / RECORDINGS)
            if not is_arriving or participant in str(path.relative_to(folder)):
                path.unlink()
    return reports


def files_to_check(folder: Path, name: re.Pattern[str], known: Iterable[Path]) -> list[Path]:
    """Return the files that spell out a name, in their path or text, and all pictures.

    A picture cannot be searched, and one that `whichside trace` drew shows someone's eyes.
    """
    known_videos = {path.resolve() for path in known}

    def may_hold_them(path: Path) -> bool:
        if (suffix := path.suffix.lower()) in PICTURE_SUFFIXES:
            return True
        if name.search(path.relative_to(folder).as_posix()):
            return path.resolve() not in known_videos
        try:
            if suffix in VIDEO_SUFFIXES or path.stat().st_size > MAX_SEARCHED_MB * 10**6:
                return False
            return bool(name.search(path.read_bytes().decode(errors="replace")))
        except FileNotFoundError:  # a scratch file of a running service
            return False

    found = (p for p in folder.rglob("*") if p.is_file() and p.parent.name != files.RECEIPTS)
    return sorted(p for p in found if not p.name.startswith(FILE_NAME) and may_hold_them(p))


def _traces(folder: Path, clips: Iterable[str]) -> list[Path]:
    """Return the pictures that have the name which `whichside trace` gives to one of the clips."""
    stems = {PurePosixPath(clip).stem for clip in clips}
    return [
        path
        for path in folder.rglob("*-trace.png")
        if not stems.isdisjoint(re.sub(f"{start}-trace$", "", path.stem) for start in ("", r"-\d+"))
    ]
