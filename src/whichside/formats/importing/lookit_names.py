"""What the names of Lookit's videos and frames say."""

import re
from pathlib import PurePosixPath
from typing import NamedTuple

from whichside.gaze.codes import VIDEO_SUFFIXES

_VIDEO_NAME = re.compile(r"(consent-)?videoStream_[^_]+_(.+)_([^_]+)_(\d{1,20})_\d+")
_FRAME_ID = re.compile(r"(?:(\d{1,9})-)?(.*?)(?:-repeat-(\d{1,9}))?\Z", re.DOTALL)


class VideoName(NamedTuple):
    consent: bool
    frame: str
    response: str
    epoch_ms: int


def parse_name(stem: str) -> VideoName | None:
    found = _VIDEO_NAME.fullmatch(stem)
    return VideoName(bool(found[1]), found[2], found[3], int(found[4])) if found else None


class FrameId(NamedTuple):
    """Sorts in running order."""

    position: int
    name: str
    repeat: int

    @classmethod
    def parse(cls, text: str) -> "FrameId":
        position, name, repeat = _FRAME_ID.findall(text)[0]
        return cls(int(position or 0), name, int(repeat or 0))


def video_stem(name: str) -> str:
    path = PurePosixPath(name)
    return path.stem if path.suffix.lower() in VIDEO_SUFFIXES else name


def made_at_ms(stem: str) -> int:
    return name.epoch_ms if (name := parse_name(stem)) else -1
