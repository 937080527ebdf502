"""Place Lookit's logged events in their recordings."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from whichside.formats.importing.lookit_data import Event, Frame
from whichside.tables.spellings import read_numbers

OWN, SESSION = "streamTime", "sessionStreamTime"
STARTS = {OWN: "startRecording", SESSION: "startSessionRecording"}
UNITS_MS = (1.0, 1000.0)  # the current recorder logs milliseconds, and the older one seconds
MIN_INTERVAL_MS = 100.0  # over less, rounding hides how fast the stream's clock runs
PACE_TOLERANCE = 3.0  # the units are a thousandfold apart, so a loose match is safe


class Reading(NamedTuple):
    wall_ms: float
    stream: float  # in the session's unit


def kind(event: Event) -> str:
    return event.get("eventType", "").rpartition(":")[2]


@lru_cache(maxsize=4096)  # each time is read for its unit, its place and its neighbours
def time_from(text: str | None) -> float | None:
    return read_numbers([text]).get(text) if text else None


def wall_ms(event: Event) -> float | None:
    try:
        return datetime.fromisoformat(event.get("timestamp", "")).timestamp() * 1000
    except (ValueError, OverflowError):
        return None


def stream_unit_ms(frames: Collection[Frame]) -> float | None:
    """Find the unit of a session's stream times by comparing them with its timestamps."""
    votes = _votes(frames, idle=False) or _votes(frames, idle=True)
    return next((unit_ms for unit_ms, n in votes.items() if 2 * n > votes.total()), None)


def _votes(frames: Collection[Frame], *, idle: bool) -> Counter[float]:
    series = [list(_readings(frame.events, OWN, idle=idle)) for frame in frames]
    events = (event for frame in frames for event in frame.events)
    series.append(list(_readings(events, SESSION, idle=idle)))
    return Counter(
        unit_ms
        for readings in series
        for earlier, later in pairwise(sorted(readings))
        for unit_ms in UNITS_MS
        if (interval_ms := later.wall_ms - earlier.wall_ms) >= MIN_INTERVAL_MS
        and (pace := (later.stream - earlier.stream) * unit_ms / interval_ms) < PACE_TOLERANCE
        and pace > 1 / PACE_TOLERANCE
    )


def stream_ms(
    event: Event, among: Sequence[Event], clock: str, unit_ms: float | None
) -> float | None:
    """Return an event's time in its recording, which is negative if it came before the start.

    An event with no stream time of its own is placed by its timestamp beside one that has.
    """
    stream, wall = time_from(event.get(clock)), wall_ms(event)
    if stream and unit_ms:
        return stream * unit_ms
    anchors = [reading for reading in _readings(among, clock) if unit_ms or not reading.stream]
    if wall is None or not anchors:
        return 0.0 if stream == 0 else None
    anchor = min(anchors, key=lambda reading: abs(reading.wall_ms - wall))
    return anchor.stream * (unit_ms or 0) + wall - anchor.wall_ms


def _readings(events: Iterable[Event], clock: str, *, idle: bool = False) -> Iterator[Reading]:
    """Yield a running recorder's readings and, if `idle`, the 0 that it reads before it starts."""
    for event in events:
        stream, wall = time_from(event.get(clock)), wall_ms(event)
        if wall is not None and (stream or kind(event) == STARTS[clock] or (idle and stream == 0)):
            yield Reading(wall, stream or 0.0)
