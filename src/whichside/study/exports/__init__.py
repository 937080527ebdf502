"""The job of `export`: a study as other tools' files."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from whichside import files
from whichside.errors import InputError
from whichside.study.exports.elan import elan_files
from whichside.study.exports.psychds import DESCRIPTION_FILE, psychds_files, unchanged_tables
from whichside.study.frames import frames
from whichside.study.store import Study, StudyOrFolder, opened
from whichside.tables.writing import write_table

type Format = Literal["psych-ds", "elan", "frames"]

_WRITTEN = {"psych-ds": "data/table-*_data.csv", "elan": "**/*.eaf", "frames": "frames.csv"}


def export(
    study: StudyOrFolder,
    format: Format = "psych-ds",
    out: Path | str | None = None,
    *,
    columns: list[str] | None = None,
    name: str | None = None,
    description: str | None = None,
    overwrite: bool = False,
) -> list[Path]:
    """Write a Psych-DS data set, ELAN files or `frames.csv`, and return the files.

    `out` is their folder: by default, one in the study's that is named after the format.
    `columns` (further ones to share), `name` and `description` are for the data set.
    """
    if format not in _WRITTEN:
        raise InputError(f"There is no format {format!r}; choose {', '.join(_WRITTEN)}.")
    if format != "psych-ds" and (columns or name or description):
        raise InputError("--column, --name and --description are for --format psych-ds.")
    with opened(study) as study:
        if out is None and not study.is_writable:
            raise InputError("The study is read-only. Give --out with a folder outside it.")
        folder = study.folder / format if out is None else Path(out)
        contents: dict[Path, Any]
        if format == "psych-ds":
            contents = psychds_files(study, folder, columns or (), name, description)
        elif format == "elan":
            contents = elan_files(study, folder)
        else:
            contents = {folder / "frames.csv": frames(study, every_trial=True)}
        _write(study, folder, format, contents, overwrite=overwrite)
    return list(contents)


def _write(
    study: Study, folder: Path, format: Format, contents: dict[Path, Any], *, overwrite: bool
) -> None:
    """Replace the last export to this folder, unless that would lose anything of the lab's."""
    is_data_set, earlier = format == "psych-ds", _own(folder, folder.glob(_WRITTEN[format]))
    # What the lab added to our data set's description is carried over, and any table in its
    # folder would count as part of it.
    amended = {folder / DESCRIPTION_FILE} if earlier else set()
    strays = set(folder.glob("data/**/*_data.[ct]sv") if is_data_set else ()) - contents.keys()
    files.check_free(sorted(contents.keys() - earlier - amended), overwrite=overwrite)
    files.check_free(sorted(strays - earlier))
    if _remember(study, folder) or is_data_set:
        _delete(earlier - contents.keys())
    for path, content in contents.items():
        write = files.write_bytes if isinstance(content, bytes) else write_table
        write(path, content, overwrite=True)
    for path in contents if is_data_set else ():
        files.forget(path)  # it is shared as it stands, so its description holds its receipts


def _own(folder: Path, paths: Iterable[Path]) -> set[Path]:
    listed = unchanged_tables(folder)
    return {path for path in paths if path in listed or files.is_ours(path)}


def _delete(paths: Iterable[Path]) -> None:
    for path in paths:
        path.unlink()
        files.forget(path)


def retract_exports(study: Study) -> list[Path]:
    """Delete the exports inside the study's folder, and return the folders that still hold one."""
    remaining = []
    for name in study.settings.exports:
        folder = study.folder / name
        found = [path for pattern in _WRITTEN.values() for path in folder.glob(pattern)]
        if not Path(name).is_absolute():
            _delete(own := _own(folder, found))
            for path in own:
                with suppress(OSError):  # a subfolder's name can be a participant's
                    os.removedirs(path.parent)
        if any(path.exists() for path in found):
            remaining.append(folder)
    return remaining


def _remember(study: Study, folder: Path) -> bool:
    """Note the folder, for a withdrawal to find. Tell whether it was known already."""
    folder, home = folder.resolve(), study.folder.resolve()
    name = (folder.relative_to(home) if folder.is_relative_to(home) else folder).as_posix()
    is_known = name in study.settings.exports
    if study.is_writable and not is_known:
        with study.transaction():
            study.settings.exports = [*study.settings.exports, name]
    return is_known
