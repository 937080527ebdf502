"""Reliability figures for a study, and the record of everything that people have coded."""

import logging
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from whichside.errors import InputError
from whichside.files import check_free
from whichside.formats.hand_codes import Conventions, HandCode
from whichside.modelling.first_looks import LOOKS
from whichside.sides import PLACES
from whichside.study.copies import LOOK_FILES, RUN_FILES
from whichside.study.hand_codes import read_hand_codes
from whichside.study.review.agreement import StudyAgreement, study_agreement
from whichside.study.review.follower import catch_up_files
from whichside.study.store import Study, StudyOrFolder, opened
from whichside.study.store.faults import FILE_NAME
from whichside.study.store.human_codes import HISTORY_COLUMNS, history
from whichside.tables.writing import columns_of, write_table

_log = logging.getLogger(__name__)


def coder_agreement(
    study: StudyOrFolder,
    codes: Path | str | None = None,
    *,
    left: str | None = None,
    coder: str | None = None,
    tier: str | None = None,
    labels: Sequence[str] = (),
    fps: float | None = None,
    export: Path | str | None = None,
    overwrite: bool = False,
) -> StudyAgreement:
    """Say how well a study's coders agree with each other and with the machine.

    The result has `pairs` and `audit` for first looks, and `timeline_pairs` and `timeline_audit`
    for time courses. `codes` is a file or folder of hand codes, which are compared and not stored;
    `left`, `coder`, `tier`, `labels` and `fps` describe it, as the command's options do. `export`
    names a CSV file for every answer, undo and note.
    """
    conventions = Conventions(left, coder, tier, tuple(labels), fps)
    if export and codes and Path(export).resolve() == Path(codes).resolve():
        raise InputError(f"{export} holds the hand codes. Export to another file.")
    check_free([Path(export)] if export else [], overwrite=overwrite)
    with opened(study) as study:
        if export and Path(export).resolve().parent == study.folder.resolve():
            _refuse_own_file(Path(export))
        hand_codes = read_codes(study, codes, conventions)
        catch_up_files(study)
        if export:
            table = columns_of(HISTORY_COLUMNS, history(study))
            write_table(Path(export), table, overwrite=overwrite)
        return study_agreement(study, hand_codes)


def agreement_json(result: StudyAgreement) -> dict[str, Any]:
    """Return the result as ``whichside agreement --json`` gives it."""
    timelines = {
        "pairs": [{"coders": names, **asdict(p)} for names, p in result.timeline_pairs.items()],
        "audit": asdict(result.timeline_audit),
        **asdict(result.timeline_effort),
        "places": PLACES,
    }
    pairs = map(asdict, result.pairs)
    return {
        "pairs": [{"coders": pair.pop("coders"), **pair.pop("overall"), **pair} for pair in pairs],
        "audit": asdict(result.audit),
        **asdict(result.effort),
        "n_hand_codes_left_out": result.n_hand_codes_left_out,
        "looks": LOOKS,
        "timelines": timelines,
    }


def _refuse_own_file(path: Path) -> None:
    if path.name.startswith(FILE_NAME) or path.name in LOOK_FILES + RUN_FILES:
        raise InputError(f"{path} is one of the study's own files. Export to another file.")


def read_codes(study: Study, codes: Path | str | None, conventions: Conventions) -> list[HandCode]:
    """Return the hand codes, if any are given, and say how they were read."""
    if codes is None:
        if conventions != Conventions():
            raise InputError(
                "--left, --coder, --tier, --label and --fps describe the file of --codes."
            )
        return []
    read = read_hand_codes(Path(codes), study, conventions)
    for text in read.notes:
        _log.warning("%s", text)
    return read.codes
