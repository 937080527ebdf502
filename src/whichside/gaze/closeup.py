"""The careful comparison of one eye in two frames: its iris against the skin just around it.

The band as a whole follows the nose and cheeks, which slide against the eyes when the head turns
or the face moves. The lower lid and the corners of an eye do not.
"""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from whichside.gaze.band import PX_PER_DEGREE, Band, log_image
from whichside.gaze.motion import Sample, peak
from whichside.gaze.picture import Image, Points, Region

ZOOM = 1.5  # close-up pixels to one of the band
WIDTH, HEIGHT = 84, 48
IRIS_RADIUS_PX = 6.7  # here and below, pixels of the band
RIM_PX = 3.0
SIDE_PX = 14.0  # from the middle of the eye; beyond it lie the corners
IRIS_REACH = (9, 4)  # close-up pixels, sideways and up
SKIN_REACH = (5, 5)

_ROWS, _COLUMNS = np.mgrid[:HEIGHT, :WIDTH]
_MIDDLE = complex(WIDTH - 1, HEIGHT - 1) / 2
_POINTS = ((_COLUMNS + 1j * _ROWS - _MIDDLE) / ZOOM).astype(np.complex64)
_STILL_SKIN = (_POINTS.imag > -1) | (np.abs(_POINTS.real) > SIDE_PX)  # not the upper lid


class Comparison(NamedTuple):
    """How far an iris has moved to image right against its own skin."""

    rim_deg: float
    """By the edge between the iris and the white: precise when `rim_match` is near 1."""
    rim_match: float
    skin_deg: float
    """How far the skin itself has slid within the band."""


def compare_eye(old: Sequence[Sample], new: Sequence[Sample], eye: int) -> Comparison:
    """Compare the means of two short runs of frames, all of which share a band."""
    centre = complex(old[-1].band.corners[eye].mean())
    first, second = _CloseUp(old, eye, centre), _CloseUp(new, eye, centre)
    around = _depth(~(first.opening | second.opening))
    skin, _ = _match(first.skin, second.skin, np.clip(around - 1, 0, 1) * _STILL_SKIN, SKIN_REACH)
    within = np.clip(_depth(first.opening & second.opening) / 2, 0, 1)
    rim, rim_match = _match(first.edges, second.edges, within * first.rim, IRIS_REACH)
    return Comparison((rim - skin).real / PX_PER_DEGREE, rim_match, skin.real / PX_PER_DEGREE)


class _CloseUp:
    def __init__(self, samples: Sequence[Sample], eye: int, centre: complex) -> None:
        self.image = np.mean([_cut(sample.band, centre) for sample in samples], axis=0)
        sample = samples[-1]
        self.edges = cv2.Sobel(self.image, -1, 1, 0, ksize=1)
        self.iris = sample.irises[eye] - centre
        self.opening = _filled(sample.latest_eyes.outlines[eye] - centre)

    @property
    def rim(self) -> Image:
        """Weights for the iris's edge, where the picture brightens outwards as the white does."""
        outwards = _POINTS - self.iris
        near = np.exp(-(((np.abs(outwards) - IRIS_RADIUS_PX) / RIM_PX) ** 2) / 2)
        return near * (self.edges * outwards.real > 0)

    @property
    def skin(self) -> Image:
        """Edges both ways, with the strongest held down so that a spectacle frame can't decide."""
        edges = cv2.merge([self.edges, cv2.Sobel(self.image, -1, 0, 1, ksize=1)])
        return edges / np.sqrt(edges**2 + (2 * np.abs(edges).mean()) ** 2 + 1e-12)


def _cut(band: Band, centre: complex) -> Image:
    region = Region(band.region.to_picture(centre), band.region.step / ZOOM)
    return log_image(band.picture, region, WIDTH, HEIGHT)


def _filled(outline: Points) -> Image:
    points = (outline * ZOOM + _MIDDLE).view(float).reshape(-1, 2)
    return cv2.fillPoly(np.zeros((HEIGHT, WIDTH), np.uint8), [points.round().astype("i4")], 255)


def _depth(mask: Image) -> Image:
    """How far each pixel lies inside a mask, in pixels of the band."""
    return cv2.distanceTransform(mask, cv2.DIST_L2, 3) / ZOOM


def _match(old: Image, new: Image, weights: Image, reach: tuple[int, int]) -> tuple[complex, float]:
    """Return the move that best lays the weighted part of `old` on `new`, and the correlation."""
    inner = np.s_[reach[1] : -reach[1], reach[0] : -reach[0]]
    mask = np.sqrt(weights[inner], dtype=np.float32)
    if mask.sum() < 4:
        return 0j, 0.0
    scores = cv2.matchTemplate(new, old[inner], cv2.TM_CCORR_NORMED, mask=mask)
    move, match = peak(np.nan_to_num(scores, posinf=0, neginf=0))
    return move / ZOOM, min(match, 1.0)
