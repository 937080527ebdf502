"""Tracking a file: every window in one pass through it."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import batched
from pathlib import Path

from whichside.gaze.codes import MAX_WINDOW_MS, Settings, Subject, Window
from whichside.gaze.follower import Follower
from whichside.gaze.video import Frame, Video, VideoError
from whichside.looks.doubts import SPARE_MS
from whichside.looks.track import Track

DEFAULTS = Settings()
# Decoding and following drive each other out of the processor's caches, so they work in bursts.
BURST_FRAMES, BURST_PIXELS = 48, 16_000_000


def track_windows(
    path: Path | str, windows: Sequence[Window], face: Subject = "largest"
) -> list[Track]:
    """Return a track for each window, which may overlap and come in any order.

    A bad file or window gives a track with its reason. Only missing face models raise an error.
    """
    faults = {window: window.fault(DEFAULTS) for window in windows}
    tracks = {w: Track(cause="bad window", reason=fault) for w, fault in faults.items() if fault}
    wanted = [window for window, fault in faults.items() if not fault]
    try:
        with Video(path) as video:
            tracks |= _follow(video, wanted, face)
            # A window that states no start is refused in a long recording, so the length matters.
            if unplaced := [w for w in wanted if not (w.start_ms or tracks[w].recording_ms)]:
                length_ms = video.length_ms(MAX_WINDOW_MS + SPARE_MS)
                tracks |= {w: replace(tracks[w], recording_ms=length_ms) for w in unplaced}
    except VideoError as error:
        tracks |= dict.fromkeys(wanted, Track(cause=error.cause, reason=error.reason))
    return [tracks[window] for window in windows]


def _follow(
    video: Video, windows: Iterable[Window], face: Subject
) -> Iterator[tuple[Window, Track]]:
    """Yield each window's track as it is finished."""
    waiting = [(w, Follower(*w.reach(DEFAULTS).span_ms(DEFAULTS), face)) for w in windows]
    waiting.sort(key=lambda pair: pair[1].opens_ms, reverse=True)
    spans_ms = [(follower.opens_ms, follower.closes_ms) for _, follower in reversed(waiting)]
    active: dict[Window, Follower] = {}
    burst = min(max(BURST_PIXELS // math.prod(video.size_px), 1), BURST_FRAMES)
    for frames in batched(_frames_of(video, spans_ms), burst):
        while waiting and frames[-1].reaches(waiting[-1][1].opens_ms):
            active.update([waiting.pop()])
        for window, follower in list(active.items()):
            follower.see(frames)
            if frames[-1].reaches(follower.closes_ms):
                yield window, active.pop(window).track(has_ended=False)
        del frames  # so that the decoder can use their memory again
    for window, follower in [*active.items(), *waiting]:
        yield window, follower.track(has_ended=True)


def _frames_of(video: Video, spans_ms: Iterable[tuple[float, float]]) -> Iterator[Frame]:
    """Yield the frames of spans that come in order of their starts, and the first after each."""
    frame = None
    for from_ms, to_ms in spans_ms:
        while not (frame and frame.reaches(to_ms)):
            if (frame := video.next_frame(from_ms)) is None:
                return
            yield frame
