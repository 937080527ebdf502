"""A file's sound as one channel at 16 kHz, in blocks, so that memory does not grow with it."""

import math
from array import array
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import batched
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np
from numpy.typing import ArrayLike, NDArray

from whichside.gaze.video import OPENING

RATE_HZ = 16_000
SAMPLES_PER_MS = RATE_HZ / 1000
SOUND_FORMATS = "wav,mp3,flac,aiff,aac"

type Samples = NDArray[np.float32]
type Stretches = Sequence[tuple[float, float]]  # in ms, in order

WHOLE: Stretches = ((-math.inf, math.inf),)


class Block(NamedTuple):
    """Samples from `first` on. Events that start within `own` belong to no other block."""

    first: int
    samples: Samples
    own: range


class Audio:
    """The sound within `stretches`, joined end to end. A bad file raises `av.FFmpegError`."""

    def __init__(self, path: Path, origin_ms: float = 0.0, stretches: Stretches = WHOLE) -> None:
        self._path, self._origin_ms, self._stretches = path, origin_ms, stretches
        self.is_whole = True  # no sound has been passed over
        self._heard_ms, self._stamps_ms = array("d"), array("d")

    def time_ms(self, sample: ArrayLike) -> NDArray[np.float64]:
        """Place samples that have been read. Timestamps count, as recorders drop some sound."""
        heard_ms = np.asarray(sample) / SAMPLES_PER_MS
        starts_ms, stamps_ms = np.array(self._heard_ms), np.array(self._stamps_ms)
        piece = np.maximum(np.searchsorted(starts_ms, heard_ms, "right") - 1, 0)
        return np.asarray(stamps_ms[piece] + heard_ms - starts_ms[piece] - self._origin_ms)

    def blocks(self, length: int, before: int, after: int) -> Iterator[Block]:
        """Yield `length` samples at a time with their surroundings, which silence fills out."""
        held, first, size = np.zeros(before, np.float32), -before, before + length + after
        for pieces in batched(self.pieces(), length // RATE_HZ + 1):
            held = np.concatenate([held, *pieces])
            while len(held) >= size:
                yield Block(first, held[:size], range(before, before + length))
                held, first = held[length:], first + length
        while len(held) > before:
            own = range(before, min(before + length, len(held)))
            yield Block(first, np.pad(held, (0, size - len(held))), own)
            held, first = held[length:], first + length

    def pieces(self) -> Iterator[Samples]:
        """Yield about a second at a time, as few calls to the resampler are quicker."""
        queue, resampler = av.AudioFifo(), _resampler()
        for frame in self._frames():
            frame.pts = None
            try:
                queue.write(frame)
            except ValueError:  # its rate or its channels have changed
                yield from _resampled(queue, resampler, is_last=True)
                queue, resampler = av.AudioFifo(), _resampler()
                queue.write(frame)
            if queue.samples >= frame.sample_rate:
                yield from _resampled(queue, resampler)
        yield from _resampled(queue, resampler, is_last=True)

    def _frames(self) -> Iterator[av.AudioFrame]:
        """Yield what can be decoded: a damaged packet is a gap, and a cut-off file just ends."""
        formats = f"{OPENING['format_whitelist']},{SOUND_FORMATS}"
        options = {"format_whitelist": formats, "protocol_whitelist": "file"}
        with av.open(f"file:{self._path}", container_options=options) as container:
            for stream in container.streams.video:
                stream.discard = av.stream.Discard.all
            if not container.streams.audio:
                return
            heard_ms = 0.0
            with suppress(av.InvalidDataError, av.EOFError):
                for packet in self._packets(container):
                    try:
                        frames = packet.decode()
                    except av.FFmpegError:
                        continue
                    for frame in frames:
                        self._note(heard_ms, frame.time)
                        heard_ms += 1000 * frame.samples / frame.sample_rate
                        yield frame

    def _packets(self, container: "av.container.InputContainer") -> "Iterator[av.Packet[Any]]":
        stream = container.streams.audio[0]
        packets, tick_ms = container.demux(stream), 1000 * float(stream.time_base or 0)
        for start_ms, end_ms in self._stretches:
            for packet in packets:
                time_ms = start_ms if packet.pts is None else packet.pts * tick_ms - self._origin_ms
                if start_ms <= time_ms <= end_ms:
                    yield packet
                    continue
                self.is_whole = False
                if time_ms > end_ms:
                    break

    def _note(self, heard_ms: float, stamp_s: float | None) -> None:
        """Remember each frame at which the timestamps and the count of samples part."""
        lead_ms = self._stamps_ms[-1] - self._heard_ms[-1] if self._stamps_ms else 0.0
        stamp_ms = heard_ms + lead_ms if stamp_s is None else 1000 * stamp_s
        if not self._stamps_ms or abs(stamp_ms - heard_ms - lead_ms) > 1:
            self._heard_ms.append(heard_ms)
            self._stamps_ms.append(stamp_ms)


def _resampler() -> av.AudioResampler:
    return av.AudioResampler("flt", "mono", RATE_HZ)


def _resampled(
    queue: av.AudioFifo, resampler: av.AudioResampler, *, is_last: bool = False
) -> Iterator[Samples]:
    frames = resampler.resample(queue.read()) if queue.samples else []
    for frame in frames + (resampler.resample(None) if is_last else []):
        yield np.nan_to_num(np.asarray(frame.to_ndarray()[0], np.float32))
