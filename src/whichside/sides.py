"""The two vocabularies of left and right, and the one bridge between them.

Coders, machine or human, speak of the picture. Targets and choices lie on the participant's screen.
"""

from typing import Literal

type ImageSide = Literal["image_left", "image_right"]
type ScreenSide = Literal["left", "right"]
type Look = Literal["image_left", "image_right", "none"]
type Place = Literal["image_left", "centre", "image_right", "away", "unseen"]

IMAGE_SIDES: tuple[ImageSide, ImageSide] = ("image_left", "image_right")
SCREEN_SIDES: tuple[ScreenSide, ScreenSide] = ("left", "right")
PLACES: tuple[Place, ...] = ("image_left", "centre", "image_right", "away", "unseen")

_MIRRORED: dict[str, ScreenSide] = {"image_left": "left", "image_right": "right"}
_UNMIRRORED: dict[str, ScreenSide] = {"image_left": "right", "image_right": "left"}


def screen_side(place: str | None, mirrored: bool | None) -> ScreenSide | None:
    """Return the side of the participant's screen, or None if there is none or it is unknown."""
    if place is None or mirrored is None:
        return None
    return (_MIRRORED if mirrored else _UNMIRRORED).get(place)


def image_side(side: str, mirrored: bool) -> ImageSide:
    """Return how a look to that side of the screen appears in the picture."""
    return "image_left" if screen_side("image_left", mirrored) == side else "image_right"
