"""Reading the pose of the head and of the eyes with MediaPipe's attention mesh."""

import cmath
import math
from itertools import batched
from typing import NamedTuple

import cv2
import numpy as np

from whichside.gaze.faces import EYE_CORNERS, MESH_PX
from whichside.gaze.networks import run_network, scaled
from whichside.gaze.picture import Image, Picture, Region
from whichside.gaze.surgery import EYES_PART, FACE_PART

FEATURES_PX, FEATURE_STRIDE, EYE_CUT_PX, EYE_CUT_MARGIN = 48, 4, 16, 1.5

MESH_POINTS = 468
# Points of the mesh. The first two lists mirror each other.
LEFT_POINTS = [33, 133, 234, 127, 93, 116, 70, 129]
RIGHT_POINTS = [263, 362, 454, 356, 323, 345, 300, 358]
UPPER_POINTS, LOWER_POINTS = [10, 151, 109, 338], [2, 164, 98, 327]
NOSE = 168, 2
# The outermost ring of the points by which the network frames each eye: cheek, temple and brow.
AROUND_EYES = (
    [143, 111, 117, 118, 119, 120, 121, 128, 245, 156, 70, 63, 105, 66, 107, 55, 193],
    [372, 340, 346, 347, 348, 349, 350, 357, 465, 383, 300, 293, 334, 296, 336, 285, 417],
)
OWN_CORNERS = [0, 8]  # among each eye network's points


class Pose(NamedTuple):
    """Directions are x + iy, to the picture's right and down, along the line of the eyes."""

    head: complex
    """The sines of its yaw and its pitch."""
    irises: complex
    """Their mean offset from the middles of the eyes, as a share of `eyes_apart_px`."""
    eyes_apart_px: float
    """Between the outer corners, as it would be if the head faced the camera."""
    iris_to_nose: float
    """The iris's width over the nose's length, which is larger in a small child."""


def _span(start: int | list[int], end: int | list[int]) -> Image:
    """Return the weights that sum the lines from some points of the mesh to others."""
    weights = np.zeros(MESH_POINTS)
    weights[start], weights[end] = -1, 1
    return weights


_SPANS = np.array(
    [
        _span(LEFT_POINTS, RIGHT_POINTS),
        _span(UPPER_POINTS, LOWER_POINTS),
        _span(*NOSE),
        _span(EYE_CORNERS[0][0], EYE_CORNERS[1][1]),
        *(_span(*corners) for corners in EYE_CORNERS),
    ]
)


def read_pose(picture: Picture, region: Region) -> Pose | None:
    """Average the readings of a face and of its mirror image, since the network is lopsided."""
    face = scaled(picture.colour(region, MESH_PX, MESH_PX))
    fits = [run_network(FACE_PART, image) for image in (face, cv2.flip(face, 1))]
    if any(presence[0] < 0 for *_, presence in fits):
        return None
    plain, mirror = (_read(mesh, features) for mesh, features, _ in fits)
    return Pose(
        (plain.head - mirror.head.conjugate()) / 2,
        (plain.irises - mirror.irises.conjugate()) / 2,
        (plain.eyes_apart_px + mirror.eyes_apart_px) / 2 * abs(region.step),
        (plain.iris_to_nose + mirror.iris_to_nose) / 2,
    )


def _read(mesh: Image, features: Image) -> Pose:
    mesh, features = mesh.reshape(-1, 3), features.reshape(FEATURES_PX, FEATURES_PX, -1)
    across, down, nose, apart, *eye_lines = (_SPANS @ mesh).tolist()
    frames = [
        _frame(mesh[around].tolist(), _direction(line))
        for around, line in zip(AROUND_EYES, eye_lines, strict=True)
    ]
    found = run_network(EYES_PART, *(frame.cut(features) for frame in frames))
    offset, iris_px = 0j, 0.0
    for frame, (outline, iris) in zip(frames, batched(found, 2), strict=True):
        corners, irises = frame.points(outline.reshape(-1, 2)[OWN_CORNERS]), frame.points(iris)
        offset += (sum(irises) / len(irises) - sum(corners) / len(corners)) / 2
        iris_px += abs(irises[1] - irises[3]) / 2
    return Pose(
        complex(across[2] / math.hypot(*across), down[2] / math.hypot(*down)),
        offset / _direction(apart) / math.hypot(*apart),
        math.hypot(*apart),
        iris_px / math.hypot(*nose),
    )


class _Frame(NamedTuple):
    """The steps across and down an eye's cut, and its corner, among the features."""

    across: complex
    down: complex
    corner: complex

    def cut(self, features: Image) -> Image:
        matrix = np.array([[part.real for part in self], [part.imag for part in self]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(features, matrix, (EYE_CUT_PX, EYE_CUT_PX), None, flags)

    def points(self, found: Image) -> list[complex]:
        """Turn an eye network's points into the mesh's pixels."""
        across, down, corner = self
        pairs = found.reshape(-1, 2).tolist()
        return [x * across + y * down + FEATURE_STRIDE * corner for x, y in pairs]


def _frame(around: list[list[float]], tilt: complex) -> _Frame:
    level = [complex(x, y) / tilt / FEATURE_STRIDE for x, y, _ in around]
    xs, ys = [point.real for point in level], [point.imag for point in level]
    low = complex(min(xs), min(ys))
    size = complex(max(xs), max(ys)) - low
    step = EYE_CUT_MARGIN * size / EYE_CUT_PX
    corner = low + (size - EYE_CUT_PX * step) / 2
    return _Frame(tilt * step.real, tilt * 1j * step.imag, tilt * corner)


def _direction(line: list[float]) -> complex:
    """Of a line of the mesh, as the picture shows it."""
    return cmath.rect(1, math.atan2(line[1], line[0]))
