"""One face's eyes, steadied by the machine's own tracker and enhanced for a person to judge.

The view must not give the trial away. It is cut close around the eyes, at one size whatever the
video's; it is grey, because a face reflects the colours of the screen; and a frame in which no face
is seen is blurred past reading, because it could be a title card.
"""

import cmath

import cv2
import numpy as np

from whichside.gaze import band
from whichside.gaze.faces import Face, find_faces, fit_face
from whichside.gaze.picture import Image, Picture, Region
from whichside.gaze.subject import FaceSearch
from whichside.gaze.video import Frame

BAND_WIDTH_PX, BAND_HEIGHT_PX = 504, 168
BAND_EYE_WIDTHS = 4.3  # the outer corners are about 3.1 apart
INSET_SHRINK = 3  # the unsteadied views lie side by side beneath the bands, so three faces fit

COARSE_BLOCKS = (9, 3)  # across and down: too few to hold a letter
SKIN_LEVEL = 140  # where evening out the light puts the skin
CONTRAST_LIMIT = 2.0  # of the histogram equalisation; more than this mostly grows noise
EYE_ROWS = slice(56, 112)  # of the band
CHANGE_GRID = (84, 9)  # coarse enough to average out noise, and finer than an iris


class EyeView:
    """Follows a face through frames given in order. `alone` says that it is the only one."""

    def __init__(self, face: Face, *, alone: bool) -> None:
        self.sees_face = False  # in the latest frame
        self.changes: list[float] = []  # of the eyes since the frame before, in grey levels
        self._eyes: Image | None = None
        self._tracker = band.BandTracker()
        self._tracker.search = self._search = _SameFace(face, alone=alone)
        step = face.eye_width_px * BAND_EYE_WIDTHS / BAND_WIDTH_PX
        centre = complex(face.corners.mean())
        self._region = Region(centre, cmath.rect(step, cmath.phase(face.eye_line)))
        self._fixed = Region(centre, self._region.step * INSET_SHRINK)

    def is_on(self, face: Face) -> bool:
        return abs(face.centre - self._search.region.centre) < face.size_px / 2

    def cut(self, frame: Frame) -> tuple[Image, Image]:
        """Return the steadied band, and a small one that stays where the eyes first were.

        Eyes that only make up for a turn of the head seem to move in the first, not in the second.
        """
        found = self._tracker.follow(frame.time_ms, frame.picture)
        self.sees_face = found is not None
        if found:
            scale = band.EYE_PX * BAND_EYE_WIDTHS / BAND_WIDTH_PX
            self._region = Region(found.region.centre, found.region.step * scale)
            self._search.region = found.placing.face_region(found.region)
        steadied = frame.picture.luma(self._region, BAND_WIDTH_PX, BAND_HEIGHT_PX)
        inset_size = BAND_WIDTH_PX // INSET_SHRINK, BAND_HEIGHT_PX // INSET_SHRINK
        inset = frame.picture.luma(self._fixed, *inset_size)
        treat = _enhanced if found else _blurred
        steadied = treat(steadied)
        self._note_change(steadied)
        return steadied, treat(inset)

    def _note_change(self, steadied: Image) -> None:
        eyes = cv2.resize(steadied[EYE_ROWS], CHANGE_GRID, interpolation=cv2.INTER_AREA)
        difference = cv2.absdiff(eyes, eyes if self._eyes is None else self._eyes)
        self.changes.append(round(float(np.sqrt(np.square(difference, dtype=float).mean())), 1))
        self._eyes = eyes


def newcomers(views: list[EyeView], picture: Picture) -> list[Face]:
    """Return the faces that no view is on, in the picture that the views have just cut."""
    if len(views) == 1 and not views[0].sees_face:  # it is searching the whole picture itself
        return []
    return [face for face in find_faces(picture) if not any(view.is_on(face) for view in views)]


class _SameFace(FaceSearch):
    """Finds one face again after it was lost, and never takes a neighbour for it."""

    def __init__(self, face: Face, *, alone: bool) -> None:
        super().__init__()
        self.region, self._alone = face.region, alone

    def find(self, time_ms: float, picture: Picture) -> Face | None:
        if rough := fit_face(picture, self.region):
            return fit_face(picture, rough.region)
        return super().find(time_ms, picture) if self._alone else None


def _enhanced(image: Image) -> Image:
    """Divide by the light and equalise locally, so that a shaded eye is as clear as the other."""
    even = cv2.divide(image, _blurred(image), scale=SKIN_LEVEL)
    return cv2.createCLAHE(CONTRAST_LIMIT, COARSE_BLOCKS).apply(even)


def _blurred(image: Image) -> Image:
    blocks = cv2.blur(cv2.resize(image, COARSE_BLOCKS, interpolation=cv2.INTER_AREA), (3, 3))
    return cv2.resize(blocks, image.shape[::-1], interpolation=cv2.INTER_LINEAR)
