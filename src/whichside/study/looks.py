"""Each trial's look, derived from the store. Only the machine's judgements are cached."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Sequence
from itertools import starmap

from pydantic_core import from_json, to_json  # twice as quick as `json`; shares repeated words

from whichside import __version__
from whichside.looks import LOOKS_VERSION
from whichside.scoring.standing import decide
from whichside.scoring.trial_look import FAILED, FILE_MISSING, MachineCode, TrialLook
from whichside.study.store import Study, tracks
from whichside.study.store.exclusions import Exclusions
from whichside.study.store.human_codes import standing_codes
from whichside.study.store.trials import declared_mirroring, linked_trials

_MISSING = f"{FILE_MISSING}: it is not in the video folder, or cannot be opened"


def current_looks(study: Study, participant: str | None = None) -> list[TrialLook]:
    """Return a row for every trial, or every one of a participant's, by clip and window."""
    with study.transaction(write=False):
        rows = list(starmap(TrialLook, linked_trials(study, participant)))
        exclusions, vouched = Exclusions(study), declared_mirroring(study)
        for row in rows if exclusions.all or vouched else ():
            row.excluded = exclusions.reason(row.participant, row.task, row.trial)
            row.is_vouched_for = row.participant in vouched
            row.declared = vouched.get(row.participant, row.declared)
        _add_machine_codes(study, rows)
        segments = None if participant is None else [row.segment for row in rows]
        decide(rows, standing_codes(study, segments), study.settings.coding)
    return rows


def _add_machine_codes(study: Study, rows: Sequence[TrialLook]) -> None:
    """Fill in `machine`. The rows must hold all of their participants' trials.

    A judgement is cached under a digest of all that it is made of, so none can go stale.
    """
    settings, former = study.settings.coding, tracks.former_codes(study)
    method = repr((__version__, LOOKS_VERSION, settings, study.settings.count_returns))
    sittings: dict[str | int, list[TrialLook]] = defaultdict(list)
    for row in rows:
        if row.track:
            sittings[row.participant or row.id].append(row)
        elif row.cause:
            row.machine = MachineCode(
                None, None, None, "unusable", row.reason or _MISSING, row.cause
            )
    only = next(iter(sittings.values()))[0].id if len(sittings) == 1 else None
    cached = tracks.cached_judgements(study, only) if sittings else {}
    for sitting in sittings.values():
        inputs = [(row.track, row.start_ms, row.end_ms, row.trusted_side) for row in sitting]
        digest = hashlib.sha256(to_json([method, bool(sitting[0].participant), inputs])).hexdigest()
        judgement = cached.get(digest) or _judge(study, sitting, digest)
        for row, code in zip(sitting, from_json(judgement), strict=True):
            row.machine = MachineCode._make(code)
    for row in rows if former else ():
        if row.segment in former and (not row.track or row.machine.cause == FAILED):
            row.machine = MachineCode(*former[row.segment])


def _judge(study: Study, sitting: list[TrialLook], digest: str) -> str:
    from whichside.scoring.machine import judge_sitting, machine_codes  # loads NumPy

    stored = tracks.stored_tracks(study, (row.track for row in sitting))
    own, settings = [stored[row.track] for row in sitting], study.settings
    judged = judge_sitting(sitting, own, settings.coding, settings.count_returns)
    judgement = json.dumps(machine_codes(*judged))
    tracks.keep_judgement(study, sitting[0].id, digest, judgement)
    return judgement
