"""What a lab's labels mean, and whose left they speak of. Neither is ever guessed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from whichside.errors import InputError
from whichside.tables.spellings import name_key

VIEWPOINTS = ("picture", "screen")
IGNORE = "ignore"
MAX_FPS = 250.0  # above any webcam, and below the 1000 that OpenCV gives for a browser's video
SPELLINGS = {
    "left": ("l",),
    "right": ("r",),
    "centre": ("center", "c", "middle"),
    "away": ("off",),
    "image_left": ("picture left",),
    "image_right": ("picture right",),
    "none": ("no look", "straight ahead"),
    "unusable": ("can't tell", "can’t tell", "cant tell", "cannot tell"),
    "unseen": ("blink",),
}


@dataclass(frozen=True)
class Conventions:
    """What the lab declares about its files. Where a file says otherwise, the file wins."""

    left: str | None = None
    """Whose left "left" is: the "picture"'s as a player shows it, or the participant's "screen"."""
    coder: str | None = None
    tier: str | None = None
    """The ELAN tier, or the Datavyu column or column.code, that holds the looks."""
    labels: Sequence[str] = ()
    """The lab's own labels, each as OLD=NEW. OLD may end in *, and NEW may be "ignore"."""
    fps: float | None = None

    def __post_init__(self) -> None:
        if self.left not in (None, *VIEWPOINTS):
            raise InputError(f"--left is {self.left!r}; write picture or screen.")
        if self.fps is not None and not 1 <= self.fps <= MAX_FPS:
            raise InputError(f"--fps is {self.fps:g}; give 1 to {MAX_FPS:g} frames a second.")

    def meaning(self, label: str) -> str | None:
        """Return the key of `SPELLINGS` that a label stands for, or None."""
        declared, text = self._declared, label.strip().casefold()
        starred = (
            declared[old] for old in declared if old[-1] == "*" and text.startswith(old[:-1])
        )
        return declared.get(text) or _MEANINGS.get(name_key(label)) or next(starred, None)

    def meanings(self, labels: Iterable[str], source: str) -> dict[str, str]:
        """Return every label's meaning, or refuse all the unknown ones together."""
        meant = {label: self.meaning(label) or "" for label in set(labels)}
        if unknown := sorted(label for label, meaning in meant.items() if not meaning):
            raise InputError.listing(
                f"{source} has labels whose meaning is not known. Give each as --label OLD=NEW, "
                f"where NEW is one of {', '.join(SPELLINGS)}, or {IGNORE}.",
                [repr(label[:60]) for label in unknown],
            )
        return meant

    @cached_property
    def _declared(self) -> dict[str, str]:
        declared = {}
        for pair in self.labels:
            old, _, new = pair.rpartition("=")
            meaning = IGNORE if name_key(new) in ("", IGNORE) else _MEANINGS.get(name_key(new))
            if not (old.strip() and meaning):
                known = ", ".join([*SPELLINGS, IGNORE])
                raise InputError(f"--label {pair} is not OLD=NEW with NEW one of {known}.")
            declared[old.strip().casefold()] = meaning
        return declared


_MEANINGS = {
    name_key(spelling): meaning
    for meaning, spellings in SPELLINGS.items()
    for spelling in (meaning, *spellings)
}
