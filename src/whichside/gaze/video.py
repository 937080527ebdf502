"""Frames as a player shows them: upright, at their true times, from any ordinary file.

    with Video(path) as video:
        for frame in video.frames(start_ms=60_000, end_ms=63_000):
            frame.time_ms, frame.picture.rgb()

Time 0 is where a player starts: the first frame shown, or the sound if that begins earlier. Frame
counts, frame rates, durations and seeking are never used, because browser recordings lack them or
state them wrongly.
"""

import math
from collections import deque
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import av

from whichside.errors import InputError
from whichside.gaze.picture import Picture
from whichside.gaze.view import View

MAX_PIXELS = 4096 * 2304  # every kind of 4K
MIN_SIDE_PX = 32
MAX_BACKLOG_BYTES = 32 << 20  # some recorders write one key frame and never another
TIME_SLACK_MS = 0.5  # containers round timestamps to the millisecond

OPENING = {
    # Only formats that hold their own pictures: a playlist could point to other files or machines.
    "format_whitelist": "mov,matroska,avi,mpegts,mpeg,mpegvideo,asf,flv,ogg",
    "protocol_whitelist": "file",
    # FFmpeg would decode several frames just to describe the stream, and then again for us.
    "codec_whitelist": "none",
}


class VideoError(InputError):
    """A file that gives no frames. `cause` and `reason` are as in `Code`."""

    def __init__(self, path: Path, reason: str, cause: str = "unreadable file") -> None:
        super().__init__(f"{path.name}: {reason}.")
        self.reason, self.cause = reason, cause


class Frame:
    """One decoded frame. Its pixels are arranged only if they are asked for."""

    def __init__(self, time_ms: float, decoded: av.VideoFrame, view: View) -> None:
        self.time_ms, self._decoded, self._view = time_ms, decoded, view

    def reaches(self, time_ms: float) -> bool:
        """Whether the frame is shown at or after a time."""
        return self.time_ms >= time_ms - TIME_SLACK_MS

    @cached_property
    def picture(self) -> Picture:
        return self._view.picture(self._decoded)


class Video:
    """One pass through a file. Raises `VideoError` if it has no frame to show.

    Damage further on raises nothing: frames that can't be decoded are missing, as their times show.
    `origin_ms` is the timestamp in the file that counts as time 0.
    """

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)
        self._container = open_container(self.path)
        try:
            if not self._start(strict=True):
                self.close()
                self._container = open_container(self.path)
                self._start(strict=False)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._container.close()

    def frames(self, start_ms: float = 0.0, end_ms: float = math.inf) -> Iterator[Frame]:
        """Yield the frames from `start_ms` to just before `end_ms` that have not yet gone by."""
        while (frame := self.next_frame(start_ms)) and not frame.reaches(end_ms):
            yield frame
        if frame:
            self._ready.appendleft(frame)

    def next_frame(self, from_ms: float = 0.0) -> Frame | None:
        """Return the next frame at or after `from_ms`, decoding as little as can be on the way."""
        while True:
            while self._ready:
                frame = self._ready.popleft()
                if frame.reaches(from_ms):
                    return frame
            if not self._backlog:
                self._read_up_to(from_ms)
            if not self._backlog:
                return None
            self._accept(self._decode(self._backlog.popleft()))

    def length_ms(self, limit_ms: float = math.inf) -> float:
        """Read on without decoding and return the length, or the first time past `limit_ms`.

        No frames can be had afterwards.
        """
        latest_ms = max(self._latest_ms, self._latest_packet_ms)
        for packet in self._packets:
            latest_ms = max(latest_ms, self._packet_ms(packet))
            if latest_ms > limit_ms:
                break
        return latest_ms

    def _start(self, *, strict: bool) -> bool:
        """Decode the first frame, or return False if that takes a less strict decoder.

        H.264 hides a lost reference frame unless it is strict, but then also rejects the harmless
        faults with which some cameras write every file.
        """
        self._choose_stream()
        if strict := strict and self._decoder.name in ("h264", "hevc"):
            self._decoder.options |= {"err_detect": "explode"}
        self._is_avi = self._container.format.name == "avi"
        self._tick_ms = 1000 * float(self._stream.time_base or 0)
        self._opening_stamp: int | None = None  # of the frame that was meant to come first
        self._packets, self._is_damaged = self._demux(), False
        self._backlog: deque[av.Packet[Any] | None] = deque()
        self._ready: deque[Frame] = deque()
        first: list[av.VideoFrame] = []
        lost_stamp = None
        for packet in self._packets:
            if first := self._decode(packet):
                break
            if strict and self._is_damaged:
                return False
            if lost_stamp is None and self._is_damaged:
                lost_stamp = self._opening_stamp
        if not first:
            raise VideoError(self.path, "no frame of the video can be decoded")
        self._check_size(first[0].width, first[0].height)
        pixel_aspect = self._stream.sample_aspect_ratio or self._decoder.sample_aspect_ratio
        self._view = View(first[0], float(pixel_aspect or 1))
        self.size_px = self._view.size
        # A damaged opening must show as a gap, or a later look would pass for the first.
        origin = self._stamp(first[0]) if lost_stamp is None else lost_stamp
        self.origin_ms = min([(origin or 0) * self._tick_ms, *self._sound_starts_ms()])
        self._latest_ms = self._latest_packet_ms = -math.inf
        self._accept(first)
        return True

    def _sound_starts_ms(self) -> list[float]:
        """Sound stamped before 0 only primes its decoder, and is not played."""
        return [
            max(1000 * float(stream.start_time * stream.time_base), 0.0)
            for stream in self._container.streams.audio
            if stream.start_time is not None and stream.time_base
        ]

    def _choose_stream(self) -> None:
        streams = [s for s in self._container.streams.video if not _is_cover_art(s)]
        if not streams:
            raise VideoError(self.path, "the file holds no video, perhaps only sound")
        self._stream = streams[0]
        self._decoder = self._stream.codec_context
        if self._decoder is None:
            raise VideoError(self.path, "the video is in a format that can't be decoded")
        self._check_size(self._decoder.width, self._decoder.height)
        self._decoder.thread_count = 1
        self._decoder.options = {"max_pixels": str(2 * MAX_PIXELS)}

    def _check_size(self, width: int, height: int) -> None:
        if width * height > MAX_PIXELS:
            reason = f"frames of {width} × {height} are over the limit of 4K; scale the video down"
            raise VideoError(self.path, reason, "too large")
        if 0 < min(width, height) < MIN_SIDE_PX:
            raise VideoError(self.path, f"frames of {width} × {height} can show no face", "no face")

    def _demux(self) -> Iterator["av.Packet[Any] | None"]:
        """Yield whole packets until the file ends or breaks, then None to drain the decoder."""
        is_broadcast = self._container.format.name.startswith("mpeg")  # may begin at any frame
        try:
            for packet in self._container.demux(self._stream):
                can_open = (packet.is_keyframe or not is_broadcast) and not packet.is_discard
                if self._opening_stamp is None and can_open:
                    self._opening_stamp = self._stamp(packet)
                if packet.size and not packet.is_corrupt:
                    yield packet
        except (av.FFmpegError, IndexError):  # PyAV's IndexError: a stream appeared in mid-file
            pass
        yield None

    def _stamp(self, timed: "av.Packet[Any] | av.VideoFrame") -> int | None:
        """AVI stores only decoding times; its presentation times are guesses, and out of order."""
        return timed.dts if self._is_avi or timed.pts is None else timed.pts

    def _packet_ms(self, packet: "av.Packet[Any] | None") -> float:
        stamp = self._stamp(packet) if packet and not packet.is_discard else None
        return -math.inf if stamp is None else stamp * self._tick_ms - self.origin_ms

    def _read_up_to(self, time_ms: float) -> None:
        """Queue the packets that lead to a time, dropping those before its last key frame."""
        size = 0
        for packet in self._packets:
            packet_ms = self._packet_ms(packet)
            self._latest_packet_ms = max(self._latest_packet_ms, packet_ms)
            if packet and packet.is_keyframe and self._backlog and 0 < packet_ms <= time_ms:
                self._backlog.clear()
                self._decoder.flush_buffers()
                size = 0
            self._backlog.append(packet)
            size += packet.size if packet else 0
            if packet_ms >= time_ms or size > MAX_BACKLOG_BYTES:
                return

    def _decode(self, packet: "av.Packet[Any] | None") -> list[av.VideoFrame]:
        """Return the frames that are sound: after damage, none is until the next key frame."""
        try:
            frames = self._decoder.decode(packet)
        except av.FFmpegError:
            self._is_damaged = True
            return []
        sound = []
        for frame in frames:
            self._is_damaged = frame.is_corrupt or (self._is_damaged and not frame.key_frame)
            if not self._is_damaged:
                sound.append(frame)
        return sound

    def _accept(self, frames: list[av.VideoFrame]) -> None:
        for frame in frames:
            if (stamp := self._stamp(frame)) is not None:
                time_ms = stamp * self._tick_ms - self.origin_ms
                if time_ms > self._latest_ms:
                    self._latest_ms = time_ms
                    self._ready.append(Frame(time_ms, frame, self._view))


def open_container(path: Path) -> "av.container.InputContainer":
    """Open a file that holds its own pictures or sound, or raise `VideoError`."""
    try:
        if not path.is_file():
            raise VideoError(path, "there is no such file", "no file")
        if path.stat().st_size == 0:
            raise VideoError(path, "the file is empty")
        return av.open(f"file:{path}", container_options=dict(OPENING))
    except PermissionError as error:
        raise VideoError(path, "there is no permission to read the file") from error
    except (av.FFmpegError, OSError) as error:
        reason = "the file is not a video, or its recording was never finished"
        raise VideoError(path, reason) from error


def _is_cover_art(stream: av.VideoStream) -> bool:
    return bool(stream.disposition & av.stream.Disposition.attached_pic)
