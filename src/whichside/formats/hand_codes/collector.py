"""Gather hand codes from any reader, matched to trials and in picture terms."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from whichside.errors import InputError
from whichside.formats.clip_names import locate_clips
from whichside.formats.hand_codes.labels import Conventions
from whichside.formats.hand_codes.spans import Answer, Record, Span
from whichside.formats.trial import Trial
from whichside.looks.rules import Question
from whichside.looks.timeline import Timeline
from whichside.sides import SCREEN_SIDES, image_side
from whichside.tables.spellings import name_key
from whichside.wording import shortlist

DEFAULT_CODER = "lab"
DROPPED = "the prescreener or the trial order drops it"  # the lab meant that, so it is no fault


class TrialWindow(NamedTuple):
    """A trial to which hand codes may belong. Trials on one stretch of video share a `segment`."""

    segment: int
    clip: str
    start_ms: float | None
    end_ms: float | None
    question: Question
    participant: str
    task: str
    trial: str
    mirrored: bool | None


@dataclass(frozen=True, slots=True)
class HandCode:
    """One coder's answer for one of the study's windows, which is named as in gaze.csv."""

    coder: str
    clip: str
    start_ms: float | None
    end_ms: float | None
    look: str  # image_left, image_right, none or unusable
    onset_ms: float | None
    timeline: Timeline | None = None
    segment: int = 0


@dataclass(frozen=True)
class HandCodes:
    codes: list[HandCode]
    notes: list[str]  # how the files were read, and what was left out


class Source(NamedTuple):
    """Where codes stand, and what the file itself says of its coder and viewpoint."""

    place: str
    coder: str = ""
    viewpoint: str | None = None


class Collector:
    def __init__(self, windows: Iterable[TrialWindow], conventions: Conventions) -> None:
        self.conventions = conventions
        self.by_clip: dict[str, list[TrialWindow]] = defaultdict(list)
        self.by_participant: dict[str, list[TrialWindow]] = defaultdict(list)
        for row in windows:
            self.by_clip[row.clip].append(row)
            if row.participant:
                self.by_participant[row.participant].append(row)
        self.unplanned: dict[str, Trial] = {}  # described by a file and matching none, by clip
        self._by_stem: dict[str, list[str]] = defaultdict(list)
        for clip in self.by_clip:
            self._by_stem[_stem(clip)].append(clip)
        self._codes: dict[tuple[str, int], tuple[HandCode, str]] = {}
        self._coders: dict[str, str] = {}  # letter case makes no second coder
        self._remarks: dict[str, None] = {}
        self._omitted: dict[str, list[str]] = defaultdict(list)
        self._problems: list[str] = []

    def recording(self, names: Iterable[str], participant: str) -> list[TrialWindow]:
        """Return the windows of the first clip named, or else of the participant's only one."""
        for name in names:
            if clip := locate_clips([name], self._by_stem.get(_stem(name), ())).get(name):
                return self.by_clip[clip]
        rows = self.by_participant.get(participant, [])
        return rows if len({row.clip for row in rows}) == 1 and rows[0].clip else []

    def add_recording(self, rows: Sequence[TrialWindow], spans: Iterable[Span], at: Source) -> None:
        """Answer every window from spans timed from the recording's start."""
        record = Record(spans)
        for row in rows:
            sides = {label: self._in_picture(label, row, at) for label in record.labels}
            if answer := record.answer(row.question, sides):
                self.add(row, answer, at)
            else:
                place = f"{at.place} from {row.question.start_ms:g} ms"
                self.omit("nothing is coded in the window", place)

    def add_trial(self, row: TrialWindow, spans: Iterable[Span], at: Source) -> None:
        """Answer one window from spans timed from its start."""
        from_zero = Question(row.question.rule, 0.0, row.question.length_ms)
        self.add_recording([row._replace(question=from_zero)], spans, at)

    def add(self, row: TrialWindow, answer: Answer, at: Source) -> None:
        look = self._in_picture(answer.look, row, at)
        coder = at.coder or self.conventions.coder or DEFAULT_CODER
        coder = self._coders.setdefault(name_key(coder), coder)
        code = HandCode(coder, row.clip, row.start_ms, row.end_ms, look, *answer[1:], row.segment)
        earlier, place = self._codes.setdefault((coder, row.segment), (code, at.place))
        if earlier.look != look:
            self.refuse(f"{place} and {at.place}: {coder!r} has two answers for {row.clip}")

    def omit(self, reason: str, place: str) -> None:
        self._omitted[reason].append(place)

    def remark(self, sentence: str) -> None:
        self._remarks[sentence] = None

    def refuse(self, problem: str) -> None:
        self._problems.append(problem)

    def result(self, path: Path) -> HandCodes:
        if self._problems:
            raise InputError.listing(f"The codes in {path.name} cannot be used.", self._problems)
        omissions = [
            f"{len(places):,} left out, as {reason}: {shortlist(places, 3)}."
            for reason, places in self._omitted.items()
        ]
        if not self._codes and DROPPED not in self._omitted:
            raise InputError.listing(f"{path.name} has no code for this study's clips.", omissions)
        return HandCodes([code for code, _ in self._codes.values()], [*self._remarks, *omissions])

    def viewpoint(self, at: Source) -> str:
        if viewpoint := at.viewpoint or self.conventions.left:
            return viewpoint
        raise InputError(
            f"{at.place} says left or right, but not whose. Give --left picture if coders wrote "
            "the side of the picture that the eyes moved to, or --left screen if they wrote the "
            "side of the participant's screen."
        )

    def _in_picture(self, side: str, row: TrialWindow, at: Source) -> str:
        if side not in SCREEN_SIDES:
            return side
        if self.viewpoint(at) == "picture":
            return f"image_{side}"
        if row.mirrored is None:
            raise InputError(
                f"{at.place} gives sides of the screen, but whether {row.clip} is mirrored is not "
                "settled. Declare it with --mirrored or --not-mirrored in code or import-codes, "
                "or add known_side trials that agree."
            )
        return image_side(side, row.mirrored)


def _stem(name: str) -> str:
    """Return what all spellings of one clip share, so that each search is among a few."""
    return name_key(name.replace("\\", "/").rpartition("/")[2].partition(".")[0])
