"""Match a clip's name as a lab typed it to a file in the video folder."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping

from whichside.errors import InputError
from whichside.gaze.codes import VIDEO_SUFFIXES

# Pavlovia stores a clip as participant_experiment_date_name, and logs only the name.
_PAVLOVIA_PREFIX = re.compile(r"\A.*?_\d{4}-\d\d-\d\d_\d\dh\d\d\.\d\d\.\d+_(?=.)")


def locate_clips(names: Iterable[str], clips: Collection[str]) -> dict[str, str]:
    """Return the file that each name means, leaving out names that match none.

    A name may differ in letter case, slashes, suffix, leading folders and Pavlovia's prefix. A
    name that fits several files equally is refused, and a file that several different names would
    fit is given to none but its own.
    """
    names = set(names)
    exact = {name: name for name in names if name in clips}
    if len(exact) == len(names):
        return exact
    by_stem = defaultdict(list)
    for clip in clips:
        stem = name_parts(clip)[-1]
        for spelling in {stem, _unprefixed(stem)}:
            by_stem[spelling].append(clip)
    fits = {name: _fitting(name, by_stem) for name in names - exact.keys()}
    if ambiguous := sorted(name for name, found in fits.items() if len(found) > 1):
        raise InputError.listing(
            "Some clip names fit several files. Write each path within the video folder in full.",
            [f"{name!r} could be {' or '.join(fits[name][:3])}" for name in ambiguous],
        )
    located = exact | {name: found[0] for name, found in fits.items() if found}
    spellings = {n: (name_parts(n), _suffix(n) or _suffix(clip)) for n, clip in located.items()}
    claims = Counter(clip for clip, _ in {(c, spellings[name]) for name, c in located.items()})
    return {
        name: clip
        for name, clip in located.items()
        if claims[clip] == 1 or spellings[name] == (name_parts(clip), _suffix(clip))
    }


def _fitting(name: str, by_stem: Mapping[str, list[str]]) -> list[str]:
    """Return the files that fit best: by their folders first, and then by their suffix."""
    *folders, stem = parts = name_parts(name)
    bare = _unprefixed(stem)
    alike = by_stem.get(stem) or [c for c in by_stem.get(bare, ()) if name_parts(c)[-1] == bare]
    fitting = [
        clip
        for clip in alike
        if all(a == b for a, b in zip(folders[::-1], name_parts(clip)[-2::-1], strict=False))
    ]
    fitting = [clip for clip in fitting if name_parts(clip) == parts] or fitting
    return [clip for clip in fitting if _suffix(clip) == _suffix(name)] or fitting


def _unprefixed(stem: str) -> str:
    return _PAVLOVIA_PREFIX.sub("", stem)


def name_parts(name: str) -> tuple[str, ...]:
    """Return the folders and the stem, in lower case."""
    text = unicodedata.normalize("NFKC", name).casefold().removesuffix(_suffix(name))
    return tuple(part for part in text.replace("\\", "/").split("/") if part != ".") or ("",)


def _suffix(name: str) -> str:
    suffix = "." + name.rpartition(".")[2].casefold()
    return suffix if suffix in VIDEO_SUFFIXES else ""
