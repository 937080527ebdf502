"""Match the markers that a log lists to those in a recording, or refuse to. No NumPy, no video."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from whichside.sync.evidence import Evidence

TOLERANCE_MS = 50.0  # a frame of video, and the jitter of a sound card
MAX_DRIFT = 0.002  # twice the difference between 30 and 29.97 frames a second
MAX_SURE_DRIFT = 0.02  # where the recording has just the logged markers, so none is in doubt
ANCHORS = 3  # markers at each end from which a match is tried

NOT_FOUND, AMBIGUOUS = "no sync marker", "ambiguous sync marker"

type Pairs = tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class Clock:
    """Each matched marker's time in the log and in the recording, or why there is none."""

    pairs: Pairs = ()
    cause: str = ""
    reason: str = ""

    @property
    def offset_ms(self) -> float:
        return self.pairs[0][1] - self.pairs[0][0]

    @property
    def drift(self) -> float:
        """How much the recording gains on the log, as a share of the time."""
        (log_0, found_0), (log_1, found_1) = self.pairs[0], self.pairs[-1]
        return (found_1 - found_0) / (log_1 - log_0) - 1 if log_1 > log_0 else 0.0

    def recording_ms(self, logged_ms: float) -> float:
        """Convert a logged time, along straight lines between the markers.

        Outside them, the drift is followed for twice their span: its error grows with distance.
        """
        at = bisect_right(self.pairs, (logged_ms,))
        if 0 < at < len(self.pairs):
            (log_0, found_0), (log_1, found_1) = self.pairs[at - 1 : at + 1]
            return found_0 + (logged_ms - log_0) * (found_1 - found_0) / (log_1 - log_0)
        log, found = self.pairs[0 if at == 0 else -1]
        reach_ms = 2 * (self.pairs[-1][0] - self.pairs[0][0])
        return found + logged_ms - log + self.drift * max(-reach_ms, min(logged_ms - log, reach_ms))


class Alignment(NamedTuple):
    """One recording's evidence, beside what the log says of its markers and its trials' starts."""

    clip: str
    logged_ms: tuple[float, ...]
    starts_ms: tuple[float, ...]
    evidence: Evidence

    @property
    def clock(self) -> Clock:
        return fit_clock(self.logged_ms, self.evidence)


def fit_clock(logged_ms: Sequence[float], evidence: Evidence) -> Clock:
    """Accept only a match that no other comes up to."""
    logged, found = sorted(set(logged_ms)), sorted(mark.time_ms for mark in evidence.marks)
    signal = evidence.signal
    if evidence.fault:
        return Clock((), NOT_FOUND, f"no marker can be found, as {evidence.fault}")
    if not found:
        return Clock((), NOT_FOUND, f"no clear {signal} was found in the recording")
    best = _best_matches(logged, found)
    if len(best) == 1:
        return Clock(best[0])
    seconds = ", ".join(f"{time_ms / 1000:.2f}" for time_ms in found[:6])
    where = f"a {signal} was found at {seconds}{', ...' * (len(found) > 6)} s"
    if best:
        return Clock((), AMBIGUOUS, f"{where}, so the log fits the recording in {len(best)} ways")
    return Clock((), NOT_FOUND, f"{where}, which does not fit the {len(logged)} logged markers")


def _best_matches(logged: list[float], found: list[float]) -> list[Pairs]:
    """Return the different ways to pair the most markers: at least two, and at least half."""
    if len(logged) == 1:
        return [((logged[0], time_ms),) for time_ms in found]
    matches = set(_matches(logged, found))
    most = max(map(len, matches), default=0)
    best = {
        round((m[0][1] - m[0][0]) / (4 * TOLERANCE_MS)): m
        for m in sorted(matches)
        if len(m) == most
    }
    return list(best.values()) if most >= max(2, len(logged) / 2) else []


def _matches(logged: list[float], found: list[float]) -> Iterator[Pairs]:
    drift = MAX_SURE_DRIFT if len(found) == len(logged) else MAX_DRIFT
    for first, last, start in product(logged[:ANCHORS], logged[-ANCHORS:], found):
        slack_ms = TOLERANCE_MS + drift * (last - first)
        for end in _near(found, start + last - first, slack_ms):
            if last > first and end > start:
                pace = (end - start) / (last - first)
                near = ((log, _near(found, start + pace * (log - first))) for log in logged)
                yield tuple((log, times_ms[0]) for log, times_ms in near if times_ms)


def _near(times_ms: list[float], at_ms: float, slack_ms: float = TOLERANCE_MS) -> list[float]:
    return times_ms[
        bisect_left(times_ms, at_ms - slack_ms) : bisect_right(times_ms, at_ms + slack_ms)
    ]
