"""Match a clip's name as a lab typed it to a file in the video folder."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

from whichside.errors import InputError
from whichside.gaze.codes import VIDEO_SUFFIXES


def locate_clips(names: Iterable[str], clips: Collection[str]) -> dict[str, str]:
    """Return the file that each name means, leaving out names that match none.

    A name may differ in letter case and slashes, and may lack the suffix or leading folders, or
    have more of them. A name that fits several files is refused, and a file that several
    different names would fit is given to none but its own.
    """
    names = set(names)
    exact = {name: name for name in names if name in clips}
    if len(exact) == len(names):
        return exact
    by_last_part = defaultdict(list)
    for clip in clips:
        by_last_part[_parts(clip)[-1]].append(clip)
    fits = {name: _fitting(name, by_last_part[_parts(name)[-1]]) for name in names - exact.keys()}
    if ambiguous := sorted(name for name, found in fits.items() if len(found) > 1):
        raise InputError.listing(
            "Some clip names fit several files. Write each path within the video folder in full.",
            [f"{name!r} could be {' or '.join(fits[name][:3])}" for name in ambiguous],
        )
    located = exact | {name: found[0] for name, found in fits.items() if found}
    claims = Counter(clip for clip, _ in {(clip, _parts(name)) for name, clip in located.items()})
    return {
        name: clip
        for name, clip in located.items()
        if claims[clip] == 1 or _parts(name) == _parts(clip)
    }


def _fitting(name: str, clips: list[str]) -> list[str]:
    parts = _parts(name)
    fitting = [
        clip
        for clip in clips
        if all(a == b for a, b in zip(reversed(parts), reversed(_parts(clip)), strict=False))
        and _suffix(name) in ("", _suffix(clip))
    ]
    return [clip for clip in fitting if _parts(clip) == parts] or fitting


def _parts(name: str) -> tuple[str, ...]:
    text = unicodedata.normalize("NFKC", name).casefold().removesuffix(_suffix(name))
    return tuple(part for part in text.replace("\\", "/").split("/") if part != ".") or ("",)


def _suffix(name: str) -> str:
    suffix = "." + name.rpartition(".")[2].casefold()
    return suffix if suffix in VIDEO_SUFFIXES else ""
