"""Reading the pose of the head and of the eyes with MediaPipe's attention mesh."""

from typing import NamedTuple

import cv2
import numpy as np

from whichside.gaze.faces import EYE_CORNERS, MESH_PX
from whichside.gaze.networks import run_network, scaled
from whichside.gaze.picture import Image, Picture, Points, Region
from whichside.gaze.surgery import EYES_PART, FACE_PART

FEATURES_PX, FEATURE_STRIDE, EYE_CUT_PX, EYE_CUT_MARGIN = 48, 4, 16, 1.5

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


def read_pose(picture: Picture, region: Region) -> Pose | None:
    """Average the readings of a face and of its mirror image, since the network is lopsided."""
    face = scaled(picture.colour(region, MESH_PX, MESH_PX))
    plain, mirror = _read(face), _read(cv2.flip(face, 1))
    if plain is None or mirror is None:
        return None
    return Pose(
        (plain.head - mirror.head.conjugate()) / 2,
        (plain.irises - mirror.irises.conjugate()) / 2,
        (plain.eyes_apart_px + mirror.eyes_apart_px) / 2 * abs(region.step),
        (plain.iris_to_nose + mirror.iris_to_nose) / 2,
    )


def _read(face: Image) -> Pose | None:
    flat, features, presence = run_network(FACE_PART, face)
    if presence[0] < 0:
        return None
    solid = flat.astype(float).reshape(-1, 3)
    mesh = solid[:, 0] + 1j * solid[:, 1]
    corners, irises = _read_eyes(mesh, features.reshape(FEATURES_PX, FEATURES_PX, -1))
    (left, _), (_, right) = EYE_CORNERS
    apart_px = float(np.linalg.norm(solid[right] - solid[left]))
    offset = (irises.mean() - corners.mean()) / np.sign(mesh[right] - mesh[left])
    across = (solid[RIGHT_POINTS] - solid[LEFT_POINTS]).sum(axis=0)
    down = (solid[LOWER_POINTS] - solid[UPPER_POINTS]).sum(axis=0)
    return Pose(
        complex(across[2] / np.linalg.norm(across), down[2] / np.linalg.norm(down)),
        complex(offset / apart_px),
        apart_px,
        np.abs(irises[:, 1] - irises[:, 3]).mean() / np.linalg.norm(np.subtract(*solid[[*NOSE]])),
    )


def _read_eyes(mesh: Points, features: Image) -> tuple[Points, Points]:
    """Return each eye's two corners and the five points of its iris, in the mesh's pixels."""
    frames = [
        _frame(mesh[around], mesh[right] - mesh[left])
        for around, (left, right) in zip(AROUND_EYES, EYE_CORNERS, strict=True)
    ]
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    size = EYE_CUT_PX, EYE_CUT_PX
    cuts = [cv2.warpAffine(features, np.stack([f.real, f.imag]), size, None, flags) for f in frames]
    found = [
        flat.reshape(-1, 2) @ frames[index // 2][:2] + FEATURE_STRIDE * frames[index // 2][2]
        for index, flat in enumerate(run_network(EYES_PART, *cuts))
    ]
    return np.array([points[OWN_CORNERS] for points in found[::2]]), np.array(found[1::2])


def _frame(around: Points, eye_line: complex) -> Points:
    """Return the steps across and down an eye's cut, and its corner, among the features."""
    tilt = eye_line / abs(eye_line)
    level = around / tilt / FEATURE_STRIDE
    low = complex(level.real.min(), level.imag.min())
    size = complex(level.real.max(), level.imag.max()) - low
    step = EYE_CUT_MARGIN * size / EYE_CUT_PX
    return tilt * np.array([step.real, 1j * step.imag, low + (size - EYE_CUT_PX * step) / 2])
