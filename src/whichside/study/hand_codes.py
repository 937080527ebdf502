"""A lab's own hand codes: matched to the study's trials, and stored as people's answers."""

from collections import defaultdict
from pathlib import Path
from typing import Unpack

from whichside.formats.hand_codes import Conventions, HandCodes, TrialWindow, collect
from whichside.formats.hand_codes.peyecoder import OWN_FOLDER
from whichside.formats.trial import Trial
from whichside.scoring.verdicts import Answer
from whichside.study.copies import check_files, keep_files, refresh_files
from whichside.study.declarations import Amendment, Declarations, Option
from whichside.study.linking import link_trials
from whichside.study.looks import current_looks
from whichside.study.store import GAZE_FILE, Study, StudyOrFolder, opened
from whichside.study.store.human_codes import coder_name, import_answers
from whichside.study.store.trials import add_trials, planned_trials
from whichside.study.store.withdrawn import Withdrawn
from whichside.tables.mapping import as_typed


def read_hand_codes(path: Path, study: Study, conventions: Conventions | None = None) -> HandCodes:
    """Return each coder's first look, and timeline, for the windows that a file or folder codes."""
    return collect(path, _windows(study), conventions or Conventions()).result(Path(path))


def import_codes(
    codes: Path | str,
    study: StudyOrFolder,
    *,
    left: str | None = None,
    coder: str | None = None,
    tier: str | None = None,
    labels: Option = None,
    fps: float | None = None,
    rule: str | None = None,
    length_ms: float | None = None,
    **declarations: Unpack[Declarations],
) -> HandCodes:
    """Store hand codes in a study, which is made if it is new, and return them.

    `codes` is a table, a Peyecoder, Datavyu or ELAN file, or a folder of them. They outrank the
    machine and need no video. The arguments are the options of `whichside import-codes`. A study
    with no trials takes them from Peyecoder's files.
    """
    conventions = Conventions(left, coder, tier, as_typed(labels), fps)
    with opened(study, create=True) as study:
        amendment = Amendment(study, declarations, coding={"rule": rule, "length_ms": length_ms})
        check_files(study, GAZE_FILE)
        with study.transaction():  # so that a fault in the codes changes nothing
            amendment.store()
            found = collect(Path(codes), _windows(study), conventions)
            if _take_trials(study, list(found.unplanned.values())):
                found = collect(Path(codes), _windows(study), conventions)
            read, answers = found.result(Path(codes)), defaultdict[str, dict[int, Answer]](dict)
            for code in read.codes:
                stated = Answer(code.look, code.onset_ms)
                answer = Answer(timeline=code.timeline) if code.timeline else stated
                answers[coder_name(study, code.coder)][code.segment] = answer
            for name, own in answers.items():
                import_answers(study, name, own)
            keep_files(study, GAZE_FILE)
        amendment.notes += read.notes
        amendment.tell_notes()
        refresh_files(study)
    return read


def _windows(study: Study) -> list[TrialWindow]:
    settings = study.settings.coding
    return [
        TrialWindow(
            *(row.segment, row.clip, row.start_ms, row.end_ms, row.window.question(settings)),
            *(row.participant, row.task, row.trial, row.mirrored),
        )
        for row in current_looks(study)
        if row.segment
    ]


def _take_trials(study: Study, described: list[Trial]) -> bool:
    """Add the trials that Peyecoder's files describe, unless the lab has given any of its own."""
    if not described or not all(t.clip.startswith(OWN_FOLDER) for t in planned_trials(study)):
        return False
    withdrawn = Withdrawn(study)
    kept = [trial for trial in described if ("participant", trial.participant) not in withdrawn]
    add_trials(study, kept, "table")
    link_trials(study)
    return True
