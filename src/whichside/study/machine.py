"""The machine's codes, derived from the stored tracks one sitting at a time."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import astuple

from whichside.gaze.codes import Settings
from whichside.looks import LOOKS_VERSION
from whichside.looks.looking import looking_times
from whichside.looks.track import Track
from whichside.study.store import Study, tracks
from whichside.study.store.footage import FILE_MISSING
from whichside.study.trial_look import MachineCode, TrialLook

FAILED = "coder failed"  # a cause that may lie outside the video, so the next run tries again
MAX_UNSURE = 0.2  # of a window; with more of its places in doubt, a person must code its timeline

_MISSING = f"{FILE_MISSING}: it is not in the video folder, or cannot be opened"


def add_machine_codes(study: Study, rows: Sequence[TrialLook]) -> None:
    """Fill in `machine`. The rows must hold all of their participants' trials."""
    settings, former = study.settings.coding, tracks.former_codes(study)
    method = repr((LOOKS_VERSION, MachineCode._fields, settings, study.settings.count_returns))
    sittings: dict[str | int, list[TrialLook]] = defaultdict(list)
    for row in rows:
        if row.track:
            sittings[row.participant or row.id].append(row)
        elif row.cause:
            row.machine = _unusable(row.cause, row.reason or _MISSING)
    for sitting in sittings.values():
        for row, code in zip(sitting, json.loads(_cached(study, sitting, method)), strict=True):
            row.machine = MachineCode._make(code)
    for row in rows if former else ():
        if row.segment in former and (not row.track or row.machine.cause == FAILED):
            row.machine = MachineCode(*former[row.segment])


def _cached(study: Study, sitting: list[TrialLook], method: str) -> str:
    """The digest covers all that a judgement is made of, so no stale one is ever used."""
    inputs = [(r.track, r.start_ms, r.end_ms, _known_side(r)) for r in sitting]
    is_alone, first = not sitting[0].participant, sitting[0].id
    digest = hashlib.sha256(repr((method, is_alone, inputs)).encode()).hexdigest()
    if not (judgement := tracks.cached_judgement(study, first, digest)):
        stored = tracks.stored_tracks(study, (row.track for row in sitting))
        codes = _judge(sitting, stored, study.settings.coding, study.settings.count_returns)
        tracks.keep_judgement(study, first, digest, judgement := json.dumps(codes))
    return judgement


def _judge(
    sitting: list[TrialLook],
    stored: dict[int | None, bytes | str],
    settings: Settings,
    count_returns: bool,
) -> list[MachineCode]:
    from whichside.looks.judging import Trial, judge, judge_alone  # loads NumPy

    trials = [
        Trial(_track(stored[r.track]), r.window.question(settings), r.start_ms is not None, side)
        for r, side in zip(sitting, map(_known_side, sitting), strict=True)
    ]
    criteria = settings.criteria(count_returns=count_returns)
    found = judge(trials, criteria) if sitting[0].participant else judge_alone(trials[0], criteria)
    lengths_ms = (trial.question.length_ms for trial in trials)
    return [
        MachineCode(
            *astuple(look),
            clock_may_be_off=found.clock_may_be_off,
            is_timeline_doubtful=unsure_ms > MAX_UNSURE * length_ms,
            spans=timeline.to_json(),
            totals_ms=[round(time_ms, 1) for time_ms in looking_times(timeline, 0, length_ms)],
        )
        for look, timeline, unsure_ms, length_ms in zip(
            found.looks, found.timelines, found.unsure_ms, lengths_ms, strict=True
        )
    ]


def _known_side(row: TrialLook) -> str | None:
    """A known-side trial is excluded when the participant looked elsewhere."""
    return None if row.excluded else row.known_side


def _track(stored: bytes | str) -> Track:
    is_failure = isinstance(stored, str)
    return Track(cause=FAILED, reason=str(stored)) if is_failure else Track.from_bytes(stored)


def _unusable(cause: str, reason: str) -> MachineCode:
    return MachineCode(status="unusable", reason=reason, cause=cause)
