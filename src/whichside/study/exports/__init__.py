"""The job of `export`: a study as other tools' files."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from whichside import files
from whichside.errors import InputError
from whichside.study.exports.elan import elan_files
from whichside.study.exports.psychds import DESCRIPTION_FILE, psychds_files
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
        earlier = set(filter(files.is_ours, folder.glob(_WRITTEN[format])))
        # The lab's additions to the description of our own data set are carried over.
        amended = {folder / DESCRIPTION_FILE} if earlier else set()
        files.check_free(contents.keys() - amended, overwrite=overwrite)
        if _remember(study, folder) or format == "psych-ds":
            for path in earlier - contents.keys():
                files.remove(path)
        for path, content in contents.items():
            write = files.write_bytes if isinstance(content, bytes) else write_table
            write(path, content, overwrite=overwrite or path in amended)
    return list(contents)


def retract_exports(study: Study) -> list[Path]:
    """Delete the exports inside the study's folder, and return the folders that still hold one."""
    remaining = []
    for name in study.settings.exports:
        folder = study.folder / name
        found = [path for pattern in _WRITTEN.values() for path in folder.glob(pattern)]
        if not Path(name).is_absolute():
            for path in filter(files.remove, found):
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
