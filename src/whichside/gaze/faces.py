"""Finding faces, and the corners of their eyes."""

import cmath
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from whichside.gaze import models
from whichside.gaze.networks import run_network, scaled
from whichside.gaze.picture import Picture, Points, Region, is_blank

DETECTOR_PX = 128
MESH_PX = 192
MESH_MARGIN = 1.5  # the mesh network expects this many face widths
WELL_AIMED = 0.25  # shift and change of scale, as shares of the region, that the mesh can bear

SMALLEST_SHARE = 0.12  # of a tile's side: the detector misses smaller faces
TILE_RATIO = 0.6  # from one size to the next; two such tiles cover a 16:9 picture
SMALLEST_TILE_PX = 200  # a face too small for such a tile has eyes of under 5 pixels
# Shares of the largest face. A smaller adult is in the background, or a picture on a wall.
ADULT_SHARE, CHILD_SHARE = 0.55, 0.3

EYE_CORNERS = [[33, 133], [362, 263]]  # points of the mesh, from image left to right

_ANCHORS = np.concatenate(
    [
        np.repeat((steps[None, :] + 1j * steps[:, None]).ravel(), repeats)
        for steps, repeats in ((np.arange(-60, 64, 8), 2), (np.arange(-56, 64, 16), 6))
    ]
)


@dataclass(frozen=True)
class Face:
    """A face in a picture's shown pixels."""

    centre: complex
    size_px: float
    """The side of the square that holds it, from chin to forehead."""
    corners: Points
    """Shape (2, 2): the eye on the image's left and the other, each from left to right."""

    @property
    def eye_line(self) -> complex:
        """From one outer corner to the other."""
        return complex(self.corners[1, 1] - self.corners[0, 0])

    @property
    def eye_width_px(self) -> float:
        return float(np.abs(self.corners[:, 1] - self.corners[:, 0]).mean())

    @property
    def region(self) -> Region:
        """Where the mesh network should look for this face."""
        step = cmath.rect(MESH_MARGIN * self.size_px / MESH_PX, cmath.phase(self.eye_line))
        return Region(self.centre, step)


def find_faces(
    picture: Picture, smallest_px: float = 0.0, share: float = CHILD_SHARE
) -> list[Face]:
    """Return the faces, largest first, down to the size of a child on the largest one's lap.

    Ever smaller tiles are searched until they would show a face of `share` of the largest or, while
    none is found, one of `smallest_px`.
    """
    faces: list[Face] = []
    side = float(max(picture.width, picture.height))
    while True:
        for region in _detections(picture, side):
            known = any(abs(region.centre - face.centre) < face.size_px / 2 for face in faces)
            if not known and (face := refit_face(picture, region)):
                faces.append(face)
        faces.sort(key=lambda face: -face.size_px)
        wanted_px = share * faces[0].size_px if faces else smallest_px
        if side * SMALLEST_SHARE <= wanted_px or side * TILE_RATIO < SMALLEST_TILE_PX:
            return faces[:1] + [
                face
                for face in faces[1:]
                if _is_confirmed(picture, face, CHILD_SHARE * faces[0].size_px)
            ]
        side *= TILE_RATIO


def has_rival(picture: Picture, face: Region) -> bool:
    """Glance over the whole picture for a second face, given the first one's mesh region."""
    size_px = MESH_PX * abs(face.step) / MESH_MARGIN
    others = (
        fit_face(picture, region)
        for region in _detections(picture, max(picture.width, picture.height))
        if abs(region.centre - face.centre) > size_px / 2
    )
    return any(other and _is_confirmed(picture, other, ADULT_SHARE * size_px) for other in others)


def _is_confirmed(picture: Picture, other: Face, least_px: float) -> bool:
    """Foliage can scrape through one fit. A face also passes a second, aimed by the first."""
    return other.size_px >= least_px and fit_face(picture, other.region) is not None


def fit_face(picture: Picture, region: Region) -> Face | None:
    """Fit the face mesh in a region, or return None if it holds no face."""
    flat, presence = run_network(models.MESH, scaled(picture.colour(region, MESH_PX, MESH_PX)))
    if presence[0] < 0:
        return None
    x, y, _ = flat.astype(float).reshape(-1, 3).T
    middle = MESH_PX / 2 * (1 + 1j)
    points = region.to_picture(x + 1j * y - middle)
    low, high = complex(x.min(), y.min()), complex(x.max(), y.max())
    return Face(
        centre=region.to_picture((low + high) / 2 - middle),
        size_px=max((high - low).real, (high - low).imag) * abs(region.step),
        corners=points[EYE_CORNERS],
    )


def refit_face(picture: Picture, rough: Region) -> Face | None:
    """Fit the mesh, and fit it again if the first fit shows that it was badly aimed."""
    picture = picture.excerpt(rough.centre, 1.5 * MESH_PX * abs(rough.step), abs(rough.step))
    if (face := fit_face(picture, rough)) is None:
        return None
    misaim = abs(rough.from_picture(face.centre)) / MESH_PX + abs(face.region.step / rough.step - 1)
    return face if misaim < WELL_AIMED else fit_face(picture, face.region)


def _detections(picture: Picture, side: float) -> Iterator[Region]:
    """Yield the mesh region of each likely face in tiles of one size, once for each tile."""
    step = side / DETECTOR_PX
    small = picture.excerpt(picture.centre, max(picture.width, picture.height), step / 2)
    for y in _tile_centres(picture.height, side):
        for x in _tile_centres(picture.width, side):
            tile = Region(complex(x, y), step)
            rgb = small.colour(tile, DETECTOR_PX, DETECTOR_PX)
            if is_blank(rgb):
                continue
            flat, scores = run_network(models.DETECTOR, scaled(rgb, darkest=-1.0))
            # Each row: the box's centre and size, then the eyes, all as x and y.
            boxes = flat.view(np.complex64).reshape(-1, 8)
            while scores[best := scores.argmax()] > 0:
                offset, size, left_eye, right_eye = boxes[best, :4].tolist()
                centre = complex(_ANCHORS[best]) + offset
                scale = MESH_MARGIN * max(size.real, 1) * step / MESH_PX
                tilt = cmath.phase(right_eye - left_eye)
                yield Region(tile.to_picture(centre), cmath.rect(scale, tilt))
                scores[np.abs(_ANCHORS + boxes[:, 0] - centre) < max(size.real, 1) / 2] = 0


def _tile_centres(extent: float, side: float) -> list[float]:
    """Spread tiles so that they overlap by at least a quarter, twice the smallest face."""
    if extent <= side * (1 + SMALLEST_SHARE):
        return [(extent - 1) / 2]
    count = math.ceil((extent - side) / (0.75 * side)) + 1
    return np.linspace(side / 2 - 0.5, extent - side / 2 - 0.5, count).tolist()
