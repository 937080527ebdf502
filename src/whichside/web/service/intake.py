"""Taking in a clip: the limits of size and rate, and its way to the disk."""

import asyncio
import math
import os
import secrets
import shutil
import time
from collections import defaultdict, deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from starlette.exceptions import HTTPException

from whichside.errors import InputError
from whichside.study.videos import RECORDINGS

# The page's longest clip, 31 s at 5 Mbit/s, is 20 MB; its usual one is 2.5 MB.
MAX_PLAY_CLIP_BYTES = 32_000_000
MAX_API_BYTES = 100_000_000
MAX_ANSWER_BYTES = 256_000  # twenty replies of the greatest length
PLAY_CLIPS_A_MINUTE = 120  # for each run; a clip takes over a second to record
API_CLIPS_A_MINUTE = 600
_INCOMING = Path(RECORDINGS, ".incoming")  # beside the clips, so that one is moved, not copied


class RateLimit:
    """At most so many requests from each sender in any minute."""

    def __init__(self, a_minute: int) -> None:
        self._a_minute = a_minute
        self._times_s: dict[object, deque[float]] = defaultdict(lambda: deque(maxlen=a_minute))

    def count(self, sender: object = None) -> None:
        times_s, now_s = self._times_s[sender], time.monotonic()
        if len(times_s) == self._a_minute and (wait_s := times_s[0] + 60 - now_s) > 0:
            message = f"The limit is {self._a_minute} clips a minute. Send this one again shortly."
            raise HTTPException(429, message, {"Retry-After": str(math.ceil(wait_s))})
        times_s.append(now_s)


@asynccontextmanager
async def received(folder: Path, chunks: AsyncIterator[bytes]) -> AsyncIterator[Path]:
    """The whole clip in a scratch file, safe on the disk. It goes unless the block moves it."""
    path = folder / _INCOMING / secrets.token_hex(8)
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("wb") as file:
            async for chunk in chunks:
                await asyncio.to_thread(file.write, chunk)
            if file.tell() == 0:
                raise InputError("The clip is empty.")
            file.flush()
            await asyncio.to_thread(os.fsync, file.fileno())
        yield path
    finally:
        path.unlink(missing_ok=True)


def clear_incoming(folder: Path) -> None:
    """Remove what a killed service had half received. None of it was acknowledged."""
    shutil.rmtree(folder / _INCOMING, ignore_errors=True)
