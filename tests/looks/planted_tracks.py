"""Tracks with known looks, made without video."""

from itertools import pairwise

from whichside.looks.track import Fixation, Seat, Shift, Track, pack_frames

FRAME_MS = 1000 / 30


def planted_track(
    looks=(), length_ms=3000, *, start_deg=0.0, sd_deg=0.6, seat=(0.5, 0.35, 0.3), lapses=()
):
    """`looks` are (time_ms, gaze_deg) pairs, or triples that end in how far down gaze points.

    Gaze rests on `start_deg` until the first, and the recording ends at `length_ms`.
    """
    rests = [(0.0, start_deg, 0.0), *((*look, 0.0)[:3] for look in looks)]
    ends_ms = [*(rest[0] for rest in rests[1:]), length_ms]
    fixations = [
        Fixation(start_ms, end_ms, gaze_deg, sd_deg, down_deg)
        for (start_ms, gaze_deg, down_deg), end_ms in zip(rests, ends_ms, strict=True)
    ]
    shifts = [
        Shift(new.start_ms, new.gaze_deg - old.gaze_deg, sd_deg, "", index, index + 1)
        for index, (old, new) in enumerate(pairwise(fixations))
    ]
    frames = [
        (time_ms, [f.gaze_deg for f in fixations if f.start_ms <= time_ms][-1], sd_deg)
        for time_ms in (index * FRAME_MS for index in range(round(length_ms / FRAME_MS)))
    ]
    return Track(
        to_ms=length_ms,
        recording_ms=length_ms,
        fixations=tuple(fixations),
        shifts=tuple(shifts),
        lapses=tuple(lapses),
        seat=Seat(*seat),
        packed_frames=pack_frames(frames),
    )
