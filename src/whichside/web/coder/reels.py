"""A clip's frames for the page: the eyes, steadied and enhanced, or the whole picture.

Frames and times come from the machine's own reader. Nothing here is written to disk.
"""

import json
import struct
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import cv2
import numpy as np

from whichside.gaze.faces import Face, find_faces
from whichside.gaze.picture import Image, Picture, Region
from whichside.gaze.subject import FaceSearch
from whichside.gaze.video import Frame, Video
from whichside.looks.track import Seat
from whichside.web.coder.eye_view import BAND_HEIGHT_PX, INSET_SHRINK, EyeView, newcomers

WHOLE_SIDE_PX = 960
JPEG_QUALITY = 88
MAX_FACES = INSET_SHRINK  # their small views share one row
PLAINLY_SMALLER = 0.85
LOOK_ROUND_EVERY_MS = 400.0  # for new faces, which costs as much as cutting ten frames


@dataclass(frozen=True)
class Source:
    """The part of a file that was coded, and where the machine found the participant in it."""

    path: Path
    start_ms: float
    end_ms: float
    seat: Seat | None = None


def eye_reel(source: Source) -> bytes:
    """Return each face's band in every frame, the participant's first; or only the times."""
    frames = _frames(source)
    search, times_ms = FaceSearch(), []
    for frame in frames:
        times_ms.append(frame.time_ms)
        if found := search.find(frame.time_ms, frame.picture):
            faces = find_faces(frame.picture) or [found]
            replay = chain([frame], frames) if len(times_ms) == 1 else _frames(source)
            return _bands(source, replay, _participant_first(faces, source.seat, frame.picture))
    return _pack(source, times_ms, [])


def whole_reel(source: Source) -> bytes:
    """Return every frame as a player would show it."""
    jpegs = {frame.time_ms: _jpeg(_whole(frame.picture)) for frame in _frames(source)}
    return _pack(source, jpegs.keys(), jpegs.values())


def _frames(source: Source) -> Iterator[Frame]:
    with Video(source.path) as video:
        yield from video.frames(source.start_ms, source.end_ms)


def _bands(source: Source, frames: Iterable[Frame], faces: list[Face]) -> bytes:
    """Cut the faces' bands, and start again with one more whenever somebody comes in."""
    views = [EyeView(face, alone=len(faces) == 1) for face in faces]
    times_ms, sheets, looked_ms, is_blurred = [], [], source.start_ms, False
    for frame in frames:
        times_ms.append(frame.time_ms)
        sheets.append(_jpeg(_sheet(views, frame)))
        is_blurred |= not views[0].sees_face
        if len(views) < MAX_FACES and frame.time_ms - looked_ms >= LOOK_ROUND_EVERY_MS:
            looked_ms = frame.time_ms
            if others := newcomers(views, frame.picture):
                faces = _participant_first(faces + others, source.seat, frame.picture)
                return _bands(source, _frames(source), faces)
    return _pack(
        source,
        times_ms,
        sheets,
        faces=[_describe(face, faces) for face in faces],
        changes=[view.changes for view in views],
        blurred=is_blurred,
    )


def _participant_first(faces: list[Face], seat: Seat | None, picture: Picture) -> list[Face]:
    """Put first the face that the machine followed, or the largest if it followed none."""
    faces = sorted(faces, key=lambda face: -face.size_px)
    if seat:
        followed = complex(seat.x, seat.y) * picture.width
        faces.sort(key=lambda face: abs(face.centre - followed))
    return faces[:MAX_FACES]


def _describe(face: Face, faces: list[Face]) -> str:
    """Tell a face from the others, by where it is and if that is plain by its size."""
    others = [other for other in faces if other is not face]
    if not others:
        return "the only face"
    size = ""
    if all(face.size_px < PLAINLY_SMALLER * other.size_px for other in others):
        size = "smaller "
    elif all(other.size_px < PLAINLY_SMALLER * face.size_px for other in others):
        size = "larger "
    offsets = [face.centre - other.centre for other in others]
    if all(abs(offset.imag) > abs(offset.real) for offset in offsets):
        shifts, words = [offset.imag for offset in offsets], ("at the top", "at the bottom")
    else:
        shifts, words = [offset.real for offset in offsets], ("on the left", "on the right")
    where = words[0] if max(shifts) < 0 else words[1] if min(shifts) > 0 else "in the middle"
    return f"the {size}face {where}"


def _pack(
    source: Source, times_ms: Iterable[float], jpegs: Collection[bytes], **seen: object
) -> bytes:
    """Times count from the window's start: its place in a recording would tell the trial."""
    header = {
        "times_ms": [round(max(0.0, time_ms - source.start_ms), 1) for time_ms in times_ms],
        "length_ms": round(source.end_ms - source.start_ms, 1),
        "sizes": [len(jpeg) for jpeg in jpegs],
        "band_height_px": BAND_HEIGHT_PX,
        "faces": [],
        "changes": [],
        "blurred": False,
    }
    text = json.dumps(header | seen).encode()
    return b"".join([struct.pack(">I", len(text)), text, *jpegs])


def _jpeg(image: Image) -> bytes:
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes()


def _whole(picture: Picture) -> Image:
    step = max(1.0, max(picture.width, picture.height) / WHOLE_SIDE_PX)
    width, height = round(picture.width / step), round(picture.height / step)
    rgb = picture.colour(Region(picture.centre, step), width, height)
    return cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR)


def _sheet(views: list[EyeView], frame: Frame) -> Image:
    bands, insets = zip(*(view.cut(frame) for view in views), strict=True)
    blanks = [np.zeros_like(insets[0])] * (INSET_SHRINK - len(insets))
    return np.vstack([*bands, np.hstack([*insets, *blanks])])
