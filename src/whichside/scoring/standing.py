"""Each trial's look as it stands, with people outranking the machine."""

from collections.abc import Iterable, Sequence
from operator import attrgetter

from whichside.gaze.codes import Settings
from whichside.looks.first_look import STRAIGHT_AHEAD, first_look, why_no_response
from whichside.looks.looking import LookingTimes
from whichside.scoring.mirroring import settle_mirroring
from whichside.scoring.trial_look import (
    AWAITING_REVIEW,
    CANT_TELL,
    DISAGREEMENT,
    NO_TRACK,
    NOT_CODED,
    TrialLook,
)
from whichside.scoring.verdicts import (
    UNUSABLE,
    Answer,
    HumanCode,
    by_segment,
    verdict_of,
    why_not_a_response,
)
from whichside.sides import screen_side

GAZE_COLUMNS = (
    *("clip", "start_ms", "end_ms", "look", "onset_ms", "confidence", "status", "reason"),
    *("start", "landing", "screen_side", "participant", "task", "trial"),
)


def decide(rows: Sequence[TrialLook], people: Iterable[HumanCode], settings: Settings) -> None:
    """Fill in the look, the timeline and the mirroring of rows that have the machine's code."""
    codes = by_segment(people)
    for row in rows:
        _take_machines(row)
        if row.segment in codes:
            _overrule(row, codes[row.segment], settings)
    mirroring = settle_mirroring(rows)
    for row in rows:
        row.mirrored = mirroring.of(row)
        row.screen_side = screen_side(row.look, row.mirrored)


def gaze_columns(rows: Sequence[TrialLook]) -> dict[str, Sequence[object]]:
    return {name: list(map(attrgetter(name), rows)) for name in GAZE_COLUMNS}


def _take_machines(row: TrialLook) -> None:
    code = row.machine
    row.look, row.onset_ms, row.confidence, row.status, row.reason, row.cause = code[:6]
    row.start, row.landing = code.start, code.landing
    row.no_response = why_no_response(code.look or "none", code.start, code.landing)
    if code.status == "unusable" or code.cause == NOT_CODED:
        row.no_timeline = code.cause
    elif not code.spans or code.is_timeline_doubtful:
        row.no_timeline = AWAITING_REVIEW if code.spans else NO_TRACK


def _overrule(row: TrialLook, codes: list[HumanCode], settings: Settings) -> None:
    """Nothing of the machine's look is kept. A look that people state outranks their timeline's."""
    row.look = row.onset_ms = row.confidence = row.start = row.landing = None
    row.status, row.cause, row.no_response = "human", "", ""
    looks = [code for code in codes if code.answer.kind == "look"]
    timelines = [code for code in codes if code.answer.kind == "timeline"]
    if timelines:
        verdict = verdict_of(timelines)
        row.human_timeline = verdict and verdict.timeline
        row.no_timeline = "" if verdict else AWAITING_REVIEW
    if looks and (verdict := verdict_of(looks)):
        _take_answer(row, verdict)
        if not timelines and not row.no_timeline and _contradicts_timeline(row):
            row.machine = row.machine._replace(is_timeline_doubtful=True)
            row.no_timeline = AWAITING_REVIEW
    elif row.human_timeline and not looks:
        found = first_look(row.human_timeline, row.window.question(settings))
        row.look, row.onset_ms = found.look, found.onset_ms
        row.start, row.landing = found.start, found.landing
        row.no_response = why_no_response(found.look or "none", found.start, found.landing)
        if found.look is None:
            row.status, row.cause = "unusable", found.cause
    else:
        row.status, row.cause = "review", DISAGREEMENT
    row.reason = row.cause


def _take_answer(row: TrialLook, answer: Answer) -> None:
    if answer.look == UNUSABLE:
        row.status, row.cause = "unusable", CANT_TELL
    else:
        row.look, row.onset_ms = answer.look, answer.onset_ms
        row.landing = answer.ending if answer.ending in ("centre", "away") else None
        row.no_response = why_not_a_response(answer)


def _contradicts_timeline(row: TrialLook) -> bool:
    """Whether a person saw the eyes on a side where the machine never did, or the reverse."""
    times = LookingTimes._make(row.machine.totals_ms or ())
    on_sides_ms = {"image_left": times.image_left_ms, "image_right": times.image_right_ms}
    if row.no_response:
        return row.no_response == STRAIGHT_AHEAD and any(on_sides_ms.values())
    return on_sides_ms.get(str(row.look)) == 0
