"""Reading both eyes in one frame with the iris network."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from whichside.gaze import models
from whichside.gaze.band import HEIGHT, MIDDLE, WIDTH, Band
from whichside.gaze.networks import run_network, scaled
from whichside.gaze.picture import Image, Points, Region

INPUT_PX = 64
INPUT_EYE_WIDTHS = 2.3
# The network's outline: nine points along the lower lid from corner to corner, then the upper.
ROUND_THE_EYE = [*range(9), *range(15, 8, -1)]
CORNERS, UPPER_LID, LOWER_LID = [0, 8], 12, 4

ACROSS_PX = 11  # either way from the middle of an iris, whose radius is 7
SHUT_PX = 4.8  # the network leaves shut lids 1 to 5 band pixels apart, and open ones 7 to 15
FAINTEST_IRIS = 0.06  # log brightness against the white; pale irises in poor light give 0.1
FAINTEST_EDGE = 0.04  # for the weakest of their four edges


@dataclass(frozen=True)
class Eyes:
    """Both eyes in band pixels; the first is on the image's left."""

    irises: Points
    """Shape (2,): their centres."""
    outlines: Points
    """Shape (2, 16): points in order round the edge of each opening."""
    profiles: Image
    """Shape (2, 23): log brightness across each iris, since the network draws eyes on anything."""

    @cached_property
    def are_visible(self) -> bool:
        """Whether the lids are apart, and some white shows beside at least one iris."""
        whites = self.profiles[:, [1, 2, 3, 4, -5, -4, -3, -2]].max(axis=1)
        contrast = (whites - self.profiles[:, 7:-7].mean(axis=1)).max()
        return self.opening_px > SHUT_PX and bool(contrast > FAINTEST_IRIS)

    @property
    def are_plain(self) -> bool:
        """Whether both irises have an edge on both sides, as none has under glare or sunglasses."""
        halves = np.concatenate([self.profiles, self.profiles[:, ::-1]])
        edges = halves[:, :6].max(axis=1) - halves[:, 5:10].min(axis=1)
        return bool(edges.min() > FAINTEST_EDGE)

    @cached_property
    def opening_px(self) -> float:
        return float(np.abs(self.outlines[:, UPPER_LID] - self.outlines[:, LOWER_LID]).mean())

    @property
    def offsets_px(self) -> Points:
        """Each iris from the middle of its eye's corners, which needs no alignment."""
        return self.irises - self.outlines[:, CORNERS].mean(axis=1)


def read_eyes(band: Band) -> Eyes:
    """Run the network on each eye. It knows only one of the two, so the other is mirrored."""
    cuts = [
        Region((left + right) / 2, (right - left) * INPUT_EYE_WIDTHS / INPUT_PX)
        for left, right in band.corners.tolist()
    ]
    left, right = (_colour(band, cut) for cut in cuts)
    found = [
        run_network(models.IRIS, image) for image in (scaled(left), scaled(cv2.flip(right, 1)))
    ]
    irises, outlines = [], []
    for cut, (outline, iris), mirror in zip(cuts, found, (False, True), strict=True):
        irises.append(cut.to_picture(_points(iris, mirror)).mean())
        outlines.append(cut.to_picture(_points(outline, mirror)[ROUND_THE_EYE]))
    return Eyes(np.array(irises), np.array(outlines), np.array([_across(band, i) for i in irises]))


def _colour(band: Band, cut: Region) -> Image:
    region = Region(band.region.to_picture(cut.centre), band.region.step * cut.step)
    return band.picture.colour(region, INPUT_PX, INPUT_PX)


def _across(band: Band, iris: complex) -> Image:
    x = min(max(round((iris + MIDDLE).real), ACROSS_PX), WIDTH - 1 - ACROSS_PX)
    y = min(max(round((iris + MIDDLE).imag), 0), HEIGHT - 3)
    return band.image[y : y + 3, x - ACROSS_PX : x + ACROSS_PX + 1].mean(axis=0)


def _points(flat: NDArray[np.float32], mirror: bool) -> Points:
    x, y, _ = flat.astype(float).reshape(-1, 3).T - INPUT_PX / 2
    return (-x if mirror else x) + 1j * y
