"""The files in folders and zip archives, behind one interface and within limits.

A member's name is only ever shown or matched. It never becomes a path that is written to.
"""

import lzma
import shutil
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from whichside.errors import InputError
from whichside.tables.sheets import MAX_TABLE_MB

MAX_MEMBERS = 500_000
# Video does not compress, and the most repetitive tables compress about fiftyfold.
MAX_EXPANSION = 200
HARMLESS_BYTES = 20_000_000  # an archive that unpacks to less may expand as it likes

_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError)


@dataclass(frozen=True)
class Member:
    name: str  # within its folder or archive, with forward slashes
    size: int
    opener: Callable[[], IO[bytes]]
    path: Path | None = None  # None inside an archive

    @classmethod
    def of(cls, path: Path, name: str = "") -> "Member":
        return cls(name or path.name, path.stat().st_size, lambda: path.open("rb"), path)

    @property
    def stem(self) -> str:
        return PurePosixPath(self.name).stem

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            with self.opener() as file:
                yield file
        except _DAMAGE as error:
            raise InputError(f"{self.name} cannot be unpacked ({error}).") from None

    def check_size(self) -> None:
        if self.size > MAX_TABLE_MB * 10**6:
            raise InputError(f"{self.name} is larger than the limit of {MAX_TABLE_MB} MB.")

    def read(self) -> bytes:
        self.check_size()
        with self.open() as file:
            return file.read()

    def copy_to(self, target: Path) -> None:
        with self.open() as source, target.open("wb") as copy:
            shutil.copyfileobj(source, copy)


def folder_members(folder: Path, skip: Path | None = None) -> Iterator[Member]:
    """Yield the files in a folder and below it in order, without hidden ones or those in `skip`."""
    skip = skip and skip.resolve()
    for parent, folders, names in folder.walk():
        folders[:] = sorted(n for n in folders if _visible(n) and (parent / n).resolve() != skip)
        for path in (parent / name for name in sorted(names) if _visible(name)):
            if path.is_file():
                yield Member.of(path, path.relative_to(folder).as_posix())


@contextmanager
def zip_members(path: Path) -> Iterator[list[Member]]:
    """Yield an archive's files. No file unpacks to more than the size that it declares."""
    try:
        archive = zipfile.ZipFile(path)
    except (*_DAMAGE, ValueError):
        raise InputError(f"{path.name} is not a whole zip archive. Was it cut short?") from None
    with archive:
        entries = sorted(archive.infolist(), key=lambda entry: entry.filename)
        _check_archive(path, entries)
        named = [(entry.filename.replace("\\", "/"), entry) for entry in entries]
        yield [
            Member(name, entry.file_size, partial(archive.open, entry))
            for name, entry in named
            if _visible(name.rpartition("/")[2])
        ]


def _check_archive(path: Path, entries: list[zipfile.ZipInfo]) -> None:
    if len(entries) > MAX_MEMBERS:
        raise InputError(f"{path.name} holds more than the limit of {MAX_MEMBERS:,} files.")
    unpacked = sum(entry.file_size for entry in entries)
    if unpacked > max(HARMLESS_BYTES, MAX_EXPANSION * path.stat().st_size):
        raise InputError(
            f"{path.name} would unpack to {unpacked / 10**6:,.0f} MB, more than the limit of "
            f"{MAX_EXPANSION} times its size. If you trust it, unpack it and give the folder."
        )
    if any(entry.flag_bits & 1 for entry in entries):
        raise InputError(f"{path.name} has a password. Unpack it and give the folder.")


def _visible(name: str) -> bool:
    return bool(name) and not name.startswith((".", "~$"))  # ~$ marks a spreadsheet's lock file
