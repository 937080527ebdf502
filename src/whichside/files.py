"""The one rule for writing and deleting: only files that whichside wrote, and nobody has changed.

Each file written leaves a receipt in the hidden folder `.whichside` beside it, so the rule still
holds when a folder is moved or copied. A receipt holds digests alone, as names can be personal.

`overwrite` is the user's ``--overwrite`` where they named the path, and None where they did not.
"""

import hashlib
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from whichside.errors import InputError

RECEIPTS = ".whichside"


class InTheWayError(InputError):
    """Writing would destroy a file that is somebody's own."""


def is_ours(path: Path) -> bool:
    """Whether whichside wrote this file, under this name, and it is unchanged."""
    digests = _receipted(path)
    return bool(digests) and _digest(path) in digests


def check_free(paths: Iterable[Path], *, overwrite: bool | None = None) -> None:
    """Refuse, naming every such file, if writing to `paths` would destroy anything."""
    paths = list(paths)
    for folder in {parent for path in paths for parent in path.parents}:
        if folder.is_file():
            raise InTheWayError(f"{folder} is a file, so nothing can be written inside it.")
    taken = [path for path in paths if os.path.lexists(path)]
    if odd := next((path for path in taken if not path.is_file()), None):
        what = "a folder" if odd.is_dir() else "not an ordinary file"
        raise InTheWayError(f"{odd} is {what}, so no file can be written in its place.")
    foreign = [] if overwrite else [str(path) for path in taken if not is_ours(path)]
    it = "it" if len(foreign) == 1 else "them"
    advice = (
        f"whichside did not write {it}, or someone has changed {it} since. Move or rename {it}"
        + (", and try again." if overwrite is None else f", or give --overwrite to replace {it}.")
    )
    if len(foreign) == 1:
        raise InTheWayError(f"{foreign[0]} is in the way: {advice}")
    if foreign:
        raise InTheWayError.listing(f"These files are in the way: {advice}", foreign)


@contextmanager
def replacing(path: Path, *, overwrite: bool | None = None) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` only if the block succeeds.

    The file keeps its permissions. One that already holds the same bytes is never in the way.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    with scratch_for(path) as scratch:
        yield scratch
        new, old = _digest(scratch), _digest(path)
        if old != new and old not in _receipted(path):
            check_free([path], overwrite=overwrite)
        if old:
            shutil.copymode(path, scratch)
        _give_receipt(path, new, old)  # both, so that a kill leaves no file of ours unclaimed
        scratch.replace(path)
        _give_receipt(path, new)


def write_bytes(path: Path, content: bytes, *, overwrite: bool | None = None) -> None:
    with replacing(path, overwrite=overwrite) as scratch:
        scratch.write_bytes(content)


def remove(path: Path) -> bool:
    """Delete the file if it is ours, and return whether it was."""
    if not is_ours(path):
        return False
    path.unlink()
    forget(path)
    return True


def forget(path: Path) -> None:
    """Take back a file's receipt."""
    _receipt(path).unlink(missing_ok=True)
    with suppress(OSError):  # it holds other receipts
        _receipt(path).parent.rmdir()


def adopt(path: Path) -> None:
    """Count a file as ours, for a caller that has other proof of it."""
    _give_receipt(path, _digest(path))


def _receipt(path: Path) -> Path:
    return path.parent / RECEIPTS / hashlib.sha256(os.fsencode(path.name)).hexdigest()[:32]


def _receipted(path: Path) -> list[str]:
    try:
        return _receipt(path).read_text(encoding="ascii", errors="replace").split()
    except (FileNotFoundError, NotADirectoryError):
        return []


def _give_receipt(path: Path, *digests: str) -> None:
    receipt = _receipt(path)
    receipt.parent.mkdir(exist_ok=True)
    with scratch_for(receipt) as scratch:
        scratch.write_text(" ".join(digests), encoding="ascii")
        scratch.replace(receipt)


def _digest(path: Path) -> str:
    """Return "" unless it is an ordinary file: a link is always somebody's own."""
    if path.is_symlink() or not path.is_file():
        return ""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def scratch_for(path: Path) -> Iterator[Path]:
    """Yield a hidden path beside `path`, and delete what the block leaves there."""
    scratch = path.with_name(f".{path.name[:40]}.{uuid.uuid4().hex[:8]}.part")
    try:
        yield scratch
    finally:
        scratch.unlink(missing_ok=True)
