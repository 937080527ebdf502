"""Find the videos in a folder, and tell them apart by content. Files are only ever read."""

import hashlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from whichside.gaze.codes import VIDEO_SUFFIXES

_SYSTEM_FOLDERS = {"__MACOSX", "$RECYCLE.BIN", "System Volume Information", "lost+found"}
_ESCAPED_BYTE = re.compile(r"\\x([89a-f][0-9a-f])")


def videos_in(folder: Path, but: Path) -> dict[str, Path]:
    """Return the videos in and below a folder by clip name, less hidden ones and `but`'s."""
    return dict(sorted(_walk(folder, "", {but.resolve()})))


def path_of(folder: Path, clip: str) -> Path:
    """Undo the spelling that a clip's name gives to bytes that are not UTF-8."""
    return folder / _ESCAPED_BYTE.sub(lambda match: os.fsdecode(bytes.fromhex(match[1])), clip)


def content_of(path: Path) -> str | None:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


def stamp_of(path: Path) -> str:
    """Size and times. The change time betrays a new file that was given the old one's date."""
    try:
        status = path.stat()
    except OSError:
        return "0"
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def size_in(stamp: str) -> int:
    return int(stamp.partition(" ")[0])


def _walk(folder: Path, prefix: str, barred: set[Path]) -> Iterator[tuple[str, Path]]:
    """Follow links to folders, but never to one that the walk is already inside.

    A broken link or a folder that may not be read is listed as a clip, so that its row tells of it.
    """
    if (real := folder.resolve()) in barred:
        return
    for entry in os.scandir(folder):
        if entry.name.startswith(".") or entry.name in _SYSTEM_FOLDERS:
            continue
        clip = prefix + os.fsencode(entry.name).decode(errors="backslashreplace")
        path = folder / entry.name
        try:
            if entry.is_dir():
                yield from _walk(path, f"{clip}/", barred | {real})
            elif path.suffix.lower() in VIDEO_SUFFIXES and (entry.is_file() or not path.exists()):
                yield clip, path
        except OSError:
            yield clip, path
