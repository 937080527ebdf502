"""The machine's codes of one participant's trials, from their tracks."""

from collections.abc import Sequence
from operator import attrgetter

from whichside.gaze.codes import Settings
from whichside.looks.judging import Judgement, Trial, judge, judge_alone
from whichside.looks.looking import looking_times
from whichside.looks.track import Track
from whichside.scoring.trial_look import FAILED, MachineCode, TrialLook

MAX_UNSURE = 0.2  # of a window; with more of its places in doubt, a person must code its timeline

_fields_of = attrgetter(*MachineCode._fields[:8])


def judge_sitting(
    sitting: Sequence[TrialLook],
    tracks: Sequence[bytes | str],
    settings: Settings,
    count_returns: bool,
) -> tuple[list[Trial], Judgement]:
    """Each track is its bytes, or the words of a failure. A nameless trial comes alone."""
    trials = [
        Trial(_read(track), r.window.question(settings), r.start_ms is not None, r.trusted_side)
        for r, track in zip(sitting, tracks, strict=True)
    ]
    criteria = settings.criteria(count_returns=count_returns)
    found = judge(trials, criteria) if sitting[0].participant else judge_alone(trials[0], criteria)
    return trials, found


def machine_codes(trials: Sequence[Trial], found: Judgement) -> list[MachineCode]:
    codes = []
    for trial, look, timeline, unsure_ms in zip(
        trials, found.looks, found.timelines, found.unsure_ms, strict=True
    ):
        length_ms = trial.question.length_ms
        totals_ms = [round(time_ms, 1) for time_ms in looking_times(timeline, 0, length_ms)]
        doubts = found.clock_may_be_off, unsure_ms > MAX_UNSURE * length_ms
        codes.append(MachineCode._make((*_fields_of(look), *doubts, timeline.to_json(), totals_ms)))
    return codes


def _read(track: bytes | str) -> Track:
    return Track(cause=FAILED, reason=track) if isinstance(track, str) else Track.from_bytes(track)
