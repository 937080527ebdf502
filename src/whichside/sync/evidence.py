"""What a search of one recording found. Times are in ms, on the clock that a player shows."""

from typing import Any, Literal, NamedTuple, Self

type Signal = Literal["beep", "sound", "flash"]

MAX_TRACE_POINTS = 600
CLOSE_UP_MS = 400.0  # either side of a mark


class Search(NamedTuple):
    """What to look for. "auto" is a beep or, where there is none, a flash."""

    signal: str = "auto"
    sound: str = ""
    """The path of the file that holds the sound."""
    digest: str = ""
    """Of that sound."""
    near_ms: tuple[float, ...] = ()
    """The logged times, near which the search begins."""

    @property
    def key(self) -> str:
        return self.signal + self.digest


class Trace(NamedTuple):
    """A curve for the figure. It is far too coarse to hold speech or a picture."""

    times_ms: tuple[float, ...] = ()
    values: tuple[float, ...] = ()


class Mark(NamedTuple):
    """Something like a marker, and when it began. The close-up's times count from the match."""

    time_ms: float
    description: str
    close_up: Trace = Trace()


class Evidence(NamedTuple):
    signal: Signal
    marks: tuple[Mark, ...] = ()
    overview: Trace = Trace()
    fault: str = ""
    """Why the recording could not be searched."""
    near_ms: tuple[float, ...] | None = None
    """The logged times near which it was searched, unless the file is unreadable."""

    @classmethod
    def from_lists(cls, stored: list[Any]) -> Self:
        """Restore it from JSON."""
        signal, marks, overview, fault, near_ms = stored
        marks = tuple(Mark(at, words, Trace(*map(tuple, trace))) for at, words, trace in marks)
        return cls(signal, marks, Trace(*map(tuple, overview)), fault, near_ms and tuple(near_ms))

    def answers(self, logged_ms: tuple[float, ...]) -> bool:
        """Whether a search for these markers would find nothing else."""
        return self.near_ms in (None, logged_ms)
