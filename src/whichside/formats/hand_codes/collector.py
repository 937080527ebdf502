"""Gather hand codes from any reader, matched to the study's windows and in picture terms."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from whichside.errors import InputError
from whichside.formats.clip_names import locate_clips
from whichside.formats.hand_codes.labels import SIDES, Conventions
from whichside.formats.hand_codes.timeline import FirstLook, Span, Timeline
from whichside.gaze.codes import Rule
from whichside.sides import image_side
from whichside.tables.spellings import name_key

DEFAULT_CODER = "lab"
MAX_EXAMPLES = 3


@dataclass(frozen=True, slots=True)
class TrialWindow:
    """A trial to which hand codes may belong."""

    clip: str
    start_ms: float | None
    end_ms: float | None
    length_ms: float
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


@dataclass(frozen=True)
class HandCodes:
    codes: list[HandCode]
    notes: list[str]  # how the files were read, and what was left out


@dataclass(frozen=True, slots=True)
class Source:
    """Where codes stand, and what the file itself says of its coder and viewpoint."""

    place: str
    coder: str = ""
    viewpoint: str | None = None


class Collector:
    def __init__(
        self, windows: Iterable[TrialWindow], rule: Rule, conventions: Conventions
    ) -> None:
        self.conventions = conventions
        self.by_clip: dict[str, list[TrialWindow]] = defaultdict(list)
        self.by_participant: dict[str, list[TrialWindow]] = defaultdict(list)
        for row in windows:
            self.by_clip[row.clip].append(row)
            if row.participant:
                self.by_participant[row.participant].append(row)
        self._by_stem: dict[str, list[str]] = defaultdict(list)
        for clip in self.by_clip:
            self._by_stem[_stem(clip)].append(clip)
        self._rule = rule
        self._codes: dict[tuple[object, ...], tuple[HandCode, str]] = {}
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
        return rows if len({row.clip for row in rows}) == 1 else []

    def add_recording(self, rows: Sequence[TrialWindow], spans: Iterable[Span], at: Source) -> None:
        """Take every window's first look from spans timed from the recording's start."""
        timeline = Timeline(spans)
        for row in rows:
            self._add_window(row, timeline, row.start_ms or 0.0, at)

    def add_trial(self, row: TrialWindow, spans: Iterable[Span], at: Source) -> None:
        """Take one window's first look from spans timed from the window's start."""
        self._add_window(row, Timeline(spans), 0.0, at)

    def add(self, row: TrialWindow, first: FirstLook, at: Source) -> None:
        look = self._in_picture(first.look, row, at) if first.look in SIDES else first.look
        coder = at.coder or self.conventions.coder or DEFAULT_CODER
        coder = self._coders.setdefault(name_key(coder), coder)
        onset_ms = None if first.onset_ms is None else round(first.onset_ms, 1)
        code = HandCode(coder, row.clip, row.start_ms, row.end_ms, look, onset_ms)
        key = (coder, row.clip, row.start_ms, row.end_ms)
        earlier, place = self._codes.setdefault(key, (code, at.place))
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
            f"{len(places):,} left out, as {reason}: {'; '.join(places[:MAX_EXAMPLES])}"
            + ("; ..." if len(places) > MAX_EXAMPLES else ".")
            for reason, places in self._omitted.items()
        ]
        if not self._codes:
            raise InputError.listing(f"{path.name} has no code for this study's clips.", omissions)
        return HandCodes([code for code, _ in self._codes.values()], [*self._remarks, *omissions])

    def _add_window(self, row: TrialWindow, timeline: Timeline, from_ms: float, at: Source) -> None:
        if first := timeline.first_look(from_ms, from_ms + row.length_ms, self._rule):
            self.add(row, first, at)
        else:
            self.omit("nothing is coded in the window", f"{at.place} from {from_ms:g} ms")

    def _in_picture(self, side: str, row: TrialWindow, at: Source) -> str:
        viewpoint = at.viewpoint or self.conventions.left
        if viewpoint is None:
            raise InputError(
                f"{at.place} says {side!r}, but not whose {side}. Give --left picture if coders "
                "wrote the side of the picture that the eyes moved to, or --left screen if they "
                "wrote the side of the participant's screen."
            )
        if viewpoint == "picture":
            return f"image_{side}"
        if row.mirrored is None:
            raise InputError(
                f"{at.place} gives sides of the screen, but whether {row.clip} is mirrored is not "
                "settled. Run whichside code again with --mirrored or --not-mirrored, or with "
                "known_side trials that agree."
            )
        return image_side(side, row.mirrored)


def _stem(name: str) -> str:
    """Return what all spellings of one clip share, so that each search is among a few."""
    return name_key(name.replace("\\", "/").rpartition("/")[2].partition(".")[0])
