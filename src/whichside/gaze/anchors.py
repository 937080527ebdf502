"""Where gaze points in one frame, by the networks. Coarse, but free of drift."""

import math
from typing import NamedTuple

from whichside.gaze.attention import read_pose
from whichside.gaze.motion import Sample

ARM = 10.5 / 90  # the radius on which the iris turns, in distances between the outer eye corners
# Measured over true offset, since the networks' eye corners follow the iris part of the way.
SIDEWAYS_GAIN, DOWNWARD_GAIN = 0.6, 0.3
IRIS_NETWORK_SHARE = 0.4  # less as it departs from the attention mesh, which goes astray less
ASTRAY_DEG = 7.0

SD_DEG = 1.0
FINE_EYE_PX = 25.0  # coarser eyes are read less well
FULL_OPENING = 0.85  # of the usual; under a lower lid the iris is misplaced
LID_SD_DEG = 6.0  # for shut eyes


class Anchor(NamedTuple):
    gaze_deg: float
    sd_deg: float
    """Of the error that is new in each reading."""
    down_deg: float
    head_deg: float


def read_anchor(sample: Sample, opening: float) -> Anchor | None:
    """Add the head's turn to the eyes'. `opening` is the lids', as a share of the usual.

    Sines stand for angles, as in the band, so that the two agree about large looks.
    """
    band = sample.band
    if not sample.read().are_visible or not (pose := read_pose(band.picture, band.face_region)):
        return None
    offset_px = complex(sample.read().offsets_px.mean()) * abs(band.region.step)
    by_mesh, by_iris = pose.irises / ARM, offset_px / pose.eyes_apart_px / ARM
    apart_deg = math.degrees(abs((by_mesh - by_iris).real)) / SIDEWAYS_GAIN
    eyes = by_mesh + (by_iris - by_mesh) * IRIS_NETWORK_SHARE / (1 + (apart_deg / ASTRAY_DEG) ** 2)
    gaze_deg = math.degrees(eyes.real / SIDEWAYS_GAIN + pose.head.real)
    sd_deg = math.hypot(
        SD_DEG * max(FINE_EYE_PX / band.eye_width_px, 1),
        LID_SD_DEG * max(FULL_OPENING - opening, 0),
        0.15 * min(apart_deg, 2 * ASTRAY_DEG),
        0.06 * gaze_deg,
    )
    down_deg = math.degrees(eyes.imag / DOWNWARD_GAIN + pose.head.imag)
    return Anchor(gaze_deg, sd_deg, down_deg, math.degrees(pose.head.real))
