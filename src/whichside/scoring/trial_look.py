"""A trial together with its current code: one row of gaze.csv."""

from dataclasses import dataclass
from sys import intern
from typing import NamedTuple

from whichside.gaze.codes import Window
from whichside.looks.first_look import Status
from whichside.looks.timeline import Timeline
from whichside.sides import Look, Place, ScreenSide

FILE_MISSING, NOT_CODED = "file missing", "not coded yet"
FAILED = "coder failed"  # a cause that may lie outside the video, so the next run tries again
CANT_TELL, DISAGREEMENT = "coder could not tell", "coders disagree"
AWAITING_REVIEW, NO_TRACK = "awaiting review", "coded by an earlier version"


class MachineCode(NamedTuple):
    """The machine's own account, whatever people have said. It opens as a `FirstLook` does."""

    look: Look | None = None
    onset_ms: float | None = None
    confidence: float | None = None
    status: Status = "review"
    reason: str = NOT_CODED
    cause: str = NOT_CODED
    start: Place | None = None
    landing: Place | None = None
    clock_may_be_off: bool = False  # in all of the participant's trials
    is_timeline_doubtful: bool = False
    spans: str = ""  # the timeline as JSON, as few need it
    totals_ms: list[float] | None = None  # the whole window's `LookingTimes`

    @property
    def timeline(self) -> Timeline | None:
        return Timeline.from_json(self.spans) if self.spans else None


_UNCODED = MachineCode()


@dataclass(slots=True)
class TrialLook:
    """A trial and the code that stands. `cause` is the short form of `reason`, for counting."""

    id: int
    clip: str
    start_ms: float | None  # on the recording's clock
    end_ms: float | None
    participant: str
    task: str
    trial: str
    target_side: str | None
    known_side: ScreenSide | None
    analyse: bool
    extra: str  # JSON
    place: str
    origin: str
    declared: bool | None  # mirrored: for the participant, by the trial's column, or for the study
    segment: int | None
    track: int | None
    cause: str
    reason: str
    look: str | None = None
    onset_ms: float | None = None
    confidence: float | None = None
    status: str = ""
    start: str | None = None
    landing: str | None = None
    no_response: str = ""  # why the look, if it is right, is no choice of a side
    machine: MachineCode = _UNCODED
    human_timeline: Timeline | None = None
    no_timeline: str = ""  # why no timeline stands, neither a person's nor the machine's
    excluded: str = ""  # the reason
    is_vouched_for: bool = False  # the lab declared this participant's mirroring
    mirrored: bool | None = None  # declared or settled
    screen_side: str | None = None

    def __post_init__(self) -> None:
        """One copy of each common word makes a large study smaller, and every pass quicker."""
        self.participant, self.task = intern(self.participant), intern(self.task)
        self.trial, self.origin = intern(self.trial), intern(self.origin)
        self.target_side = self.target_side and intern(self.target_side)

    @property
    def window(self) -> Window:
        return Window(self.start_ms, self.end_ms)

    @property
    def timeline(self) -> Timeline | None:
        return self.human_timeline or self.machine.timeline

    @property
    def trusted_side(self) -> ScreenSide | None:
        """The known side, unless the trial is excluded for a look elsewhere."""
        return None if self.excluded else self.known_side

    @property
    def is_pending(self) -> bool:
        """Whether its video has yet to come, or to be coded."""
        return self.machine.cause in (FILE_MISSING, NOT_CODED)

    @property
    def is_sure_sideways(self) -> bool:
        return self.status in ("auto", "human") and self.look in ("image_left", "image_right")
