"""What was seen of the eyes in one window: all that is kept of a video.

A track depends on no rule or threshold. Times are in ms from the window's start, and degrees are
positive to the picture's right, from the line to the camera.
"""

import json
import struct
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

LEAD_MS = 200.0  # a track begins this early, to show where the eyes were as the window opened
TAIL_MS = 300.0  # and ends this late, to show where a late look lands and whether it is held

_FRAME = struct.Struct("<fee")


class Frame(NamedTuple):
    """Gaze, of eyes and head together. Both figures are NaN where the eyes were not seen."""

    time_ms: float
    gaze_deg: float
    sd_deg: float


class Fixation(NamedTuple):
    """A spell in which gaze held. A glide is cut into several."""

    start_ms: float
    end_ms: float
    gaze_deg: float
    sd_deg: float
    down_deg: float
    """Rough, and meaningful only against the same person's other fixations."""


class Shift(NamedTuple):
    """A sideways change of gaze, of any size, between two fixations."""

    onset_ms: float
    size_deg: float
    sd_deg: float
    trouble: str
    """What made the size least certain: a key of `doubts.TROUBLES`, or ""."""
    start: int
    landing: int
    """These two are indices of the track's fixations."""


class Lapse(NamedTuple):
    """A spell in which a look could have passed unseen. `cause` is a key of `doubts.LAPSES`."""

    cause: str
    from_ms: float
    to_ms: float


class Seat(NamedTuple):
    """Where the face that was followed first appeared, in shares of the picture's width."""

    x: float
    y: float
    size: float


@dataclass(frozen=True, slots=True)
class Track:
    """One window of a recording. If the file gave no frames, `cause` and `reason` say why."""

    from_ms: float = 0.0
    to_ms: float = 0.0
    """These two bound the stretch that was read, which reaches a little past the window."""
    recording_ms: float | None = None
    """When the recording ends. None if it goes on for longer than was needed."""
    fixations: tuple[Fixation, ...] = ()
    shifts: tuple[Shift, ...] = ()
    lapses: tuple[Lapse, ...] = ()
    seat: Seat | None = None
    cause: str = ""
    reason: str = ""
    packed_frames: bytes = b""

    @property
    def frames(self) -> list[Frame]:
        return [Frame(*values) for values in _FRAME.iter_unpack(self.packed_frames)]

    def covers(self, length_ms: float) -> bool:
        """Whether reading the video again could show nothing more of a window this long."""
        return bool(self.cause) or self.to_ms >= min(length_ms, self.recording_ms or length_ms)

    def to_bytes(self) -> bytes:
        events = self.fixations, self.shifts, self.lapses, self.seat
        head = self.from_ms, self.to_ms, self.recording_ms, *events, self.cause, self.reason
        return json.dumps(head, separators=(",", ":")).encode() + b"\n" + self.packed_frames

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        head, _, packed_frames = data.partition(b"\n")
        from_ms, to_ms, recording_ms, fixations, shifts, lapses, seat, cause, reason = json.loads(
            head.decode()
        )
        return cls(
            from_ms,
            to_ms,
            recording_ms,
            tuple(map(Fixation._make, fixations)),
            tuple(map(Shift._make, shifts)),
            tuple(map(Lapse._make, lapses)),
            seat and Seat(*seat),
            cause,
            reason,
            packed_frames,
        )


def pack_frames(frames: Iterable[tuple[float, float, float]]) -> bytes:
    return b"".join(_FRAME.pack(*frame) for frame in frames)
