"""The record that every reader of trials gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(slots=True)
class Trial:
    """A row of the trials table. Sides are "left" or "right" on the participant's screen."""

    clip: str
    start_ms: float | None = None
    end_ms: float | None = None
    participant: str = ""
    task: str = ""
    trial: str = ""
    target_side: str | None = None
    mirrored: bool | None = None
    known_side: str | None = None
    analyse: bool = True
    extra: Mapping[str, str] = field(default_factory=dict)
    place: str = ""  # file and row, for messages
    offset_ms: float | None = None
    markers_ms: tuple[float, ...] = ()  # its own, or all of its recording's
    exclude: bool = False
    trial_end_ms: float | None = None
