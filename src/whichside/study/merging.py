"""The job of `merge`: read, check, store and write, or else change nothing."""

import logging
import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from whichside.errors import InputError
from whichside.scoring.faults import clock_doubt
from whichside.scoring.merged import Merged
from whichside.scoring.trial_look import NOT_CODED, TrialLook
from whichside.study.choice_files import read_choices
from whichside.study.copies import check_files, keep_files, refresh_files
from whichside.study.declarations import Amendment, Declarations
from whichside.study.looks import current_looks
from whichside.study.merge.responses import RESPONSES_FILE, merge_rows
from whichside.study.store import Study, StudyOrFolder, opened
from whichside.study.store.choices import replace_choices, stored_choices
from whichside.study.store.footage import uncoded_segments
from whichside.study.store.withdrawn import Withdrawn
from whichside.study.videos import video_folder
from whichside.tables.given import Table, as_files, as_flag

_log = logging.getLogger(__name__)


def merge_choices(
    study: StudyOrFolder,
    choices: Table | Sequence[Table] = (),
    *,
    count_returns: bool | None = None,
    allow_unmatched: bool | None = None,
    **declarations: Unpack[Declarations],
) -> Merged:
    """Join gaze with choices, if there are any, and write `responses.csv`.

    `choices` are files, folders or data frames, and replace any given before. `trials`,
    `patterns`, `mirrored`, `columns`, `values`, `where` and `forget` are the options of
    `whichside merge`. What is not given stays as the study has it, and a merge that is refused
    changes nothing. The result's `frame()` gives the responses.
    """
    with opened(study) as study, as_files(choices, "choices") as paths:
        if declarations.get("where") and not paths:
            raise InputError("--where selects rows as choices are read: give --choices with it.")
        check_files(study, RESPONSES_FILE, inputs=[*paths, declarations.get("trials")])
        with study.transaction():
            amendment = Amendment(study, declarations, with_choices=bool(paths))
            if count_returns is not None:
                study.settings.count_returns = as_flag(count_returns, "count_returns")
            if allow_unmatched is not None:
                study.settings.allow_unmatched = as_flag(allow_unmatched, "allow_unmatched")
            merged = _merge(study, paths, _amended_looks(study, amendment), amendment)
            keep_files(study, RESPONSES_FILE)
            merged = replace(merged, revision=study.revision)
        amendment.tell_notes()
        if doubt := clock_doubt(merged.looks):
            _log.warning("Caution: %s", doubt)
        return refresh_files(study, merged=merged) or merged


def _merge(study: Study, paths: list[Path], looks: list[TrialLook], amendment: Amendment) -> Merged:
    if not (paths and any(look.participant and look.task for look in looks)):
        return merge_rows(study, looks, stored_choices(study)).checked()
    read = read_choices(paths, amendment.mappings, looks, Withdrawn(study))
    amendment.check_all_used()
    amendment.notes += read.notes
    replace_choices(study, read.choices)
    choices = [*stored_choices(study, "service"), *read.choices]
    return merge_rows(study, looks, choices, read.problems).checked()


def _amended_looks(study: Study, amendment: Amendment) -> list[TrialLook]:
    """Store the declarations, unless they ask for windows that have never been coded."""
    waiting = uncoded_segments(study)
    amendment.store(same_files=True)
    looks = current_looks(study)
    if new := [look for look in looks if look.cause == NOT_CODED and look.segment not in waiting]:
        words = ["whichside", "code", video_folder(study), "--study", study.folder]
        trials = amendment.given.get("trials")
        words += ["--trials", trials] if isinstance(trials, Path | str) else []
        raise InputError.listing(
            "These trials have windows that have not been coded. Code them first, with the same "
            f"options, and then merge: {shlex.join(map(str, words))}",
            [f"{look.place}: {look.clip}" for look in new],
        )
    return looks
