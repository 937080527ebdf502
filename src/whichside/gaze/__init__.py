"""From a video to a track of the eyes, and on to its first sideways look.

Knows nothing of studies or targets.

    from whichside.gaze import code_clip

    code = code_clip("clip.mp4")
    code.look, code.onset_ms, code.status

The coder loads on first use, so that the records in `codes` come without NumPy or a decoder.
"""

from typing import TYPE_CHECKING, Any

from whichside.gaze.codes import Code, Settings, Window

if TYPE_CHECKING:
    from whichside.gaze.coder import code_clip, code_windows

__all__ = ["Code", "Settings", "Window", "code_clip", "code_windows"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from whichside.gaze import coder

    return getattr(coder, name)
