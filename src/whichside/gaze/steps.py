"""Measuring how far gaze stepped in one change, and how sure that figure is.

Each source of error has its own SD, and they add in squares. The largest names the trouble.
"""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from whichside.gaze.band import PX_PER_DEGREE
from whichside.gaze.changes import MATCH_GAIN, Change, Travel
from whichside.gaze.closeup import Comparison, compare_eye
from whichside.gaze.motion import Sample

NETWORK_GAIN = 0.87  # of the iris network's centres within the band
CLOSE_UP_DEG = 2.2, 9.0  # smaller steps are never looks, and larger ones need no second pass
TRUSTED_MATCH, USELESS_MATCH = 0.85, 0.6  # correlations of the rim in two frames
RIM_REACH_DEG = 18.0  # a larger step takes the rim under a lid or into a corner
LONE_EYE_DEG = 2.5  # eyes move together, so a step is at most this much more than the lesser one

GAIN_SD = 0.07  # between eyes of different shapes, as a share of the step
NETWORK_SD_DEG, NETWORK_GAIN_SD = 1.3, 0.15
RIM_SD_DEG = 0.3  # with one pixel of the video to each of the band
MISMATCH_SD_DEG = 4.0  # for a correlation of 0
TURN_SD_DEG_PER_PX = 0.13
BLINK_SD_DEG = 0.5
UNKNOWN_SD_DEG = 12.0
NOTABLE_SD_DEG = 0.6  # a trouble that adds less is not worth naming


class Step(NamedTuple):
    degrees: float
    sd_deg: float
    trouble: str


UNKNOWN = Step(0.0, UNKNOWN_SD_DEG, "unclear eyes")


def measure_saccade(samples: Sequence[Sample], change: Change, travel: Travel) -> Step:
    """Measure a step through which the irises were followed, and check a small one in close-up."""
    during = slice(change.first, change.last + 1)
    degrees, count = float(travel.quick[during].sum()), change.last + 1 - change.first
    eyes_deg = [sum(s.travel_deg[eye] for s in samples[during]) / MATCH_GAIN for eye in (0, 1)]
    slow_deg = fmean(eyes_deg) - degrees
    match, differs_deg = min(sample.match for sample in samples[during]), 0.0
    if CLOSE_UP_DEG[0] < abs(degrees) < CLOSE_UP_DEG[1]:
        after = min(change.last + 1, len(samples) - 1)
        settling_deg = float(travel.eyes[change.last + 1 : after + 1].sum())
        close = [compare_eye(samples[change.first - 1], samples[after], eye) for eye in (0, 1)]
        rims_deg = [eye.rim_deg / MATCH_GAIN - settling_deg for eye in close]
        differs_deg = abs(fmean(rims_deg) - fmean(eyes_deg))
        eyes_deg = [
            tracked + (rim - tracked) * _trust(eye) * 2 / 3
            for tracked, rim, eye in zip(eyes_deg, rims_deg, close, strict=True)
        ]
        match = fmean(eye.rim_match for eye in close)
    eyes_deg = [eye_deg - slow_deg for eye_deg in eyes_deg]
    head_px = float(abs(travel.head_px[during]).sum())
    return _step(
        eyes_deg,
        {
            "small face": RIM_SD_DEG * _coarseness(samples[change.first]),
            "head movement": math.hypot(TURN_SD_DEG_PER_PX * head_px, slow_deg / 5),
            "unclear eyes": math.hypot(
                MISMATCH_SD_DEG * (1 - match),
                differs_deg / 3,
                travel.noise_deg * math.sqrt(2 * count),
            ),
        },
    )


def measure_break(old: Sample, new: Sample, turn_deg_per_px: float, recovered: float) -> Step:
    """Compare the frames on either side of a blink, or of a step too large to follow.

    `recovered` runs from 0, just as the lids have risen, to 1, once the eyes are back in line.
    """
    if not new.shares_band_with(old):
        return UNKNOWN
    moves = zip(old.irises, new.read().irises.tolist(), strict=True)
    eyes_deg = [(to - start).real / PX_PER_DEGREE / NETWORK_GAIN for start, to in moves]
    unclear_deg = math.hypot(NETWORK_SD_DEG, NETWORK_GAIN_SD * fmean(eyes_deg))
    if abs(fmean(eyes_deg)) < RIM_REACH_DEG:
        close = [compare_eye(old, new, eye) for eye in (0, 1)]
        trust = fmean(map(_trust, close))
        network_deg = [
            eye_deg - eye.skin_deg / NETWORK_GAIN
            for eye_deg, eye in zip(eyes_deg, close, strict=True)
        ]
        eyes_deg = [
            rough + (eye.rim_deg / MATCH_GAIN - rough) * _trust(eye)
            for rough, eye in zip(network_deg, close, strict=True)
        ]
        mismatch_deg = MISMATCH_SD_DEG * (1 - max(fmean(e.rim_match for e in close), TRUSTED_MATCH))
        differs_deg = abs(fmean(eyes_deg) - fmean(network_deg))
        unclear_deg = math.hypot((1 - trust) * unclear_deg, mismatch_deg, differs_deg / 4)
    head_px = new.head_px_since(old)
    return _step(
        [eye_deg + turn_deg_per_px * head_px for eye_deg in eyes_deg],
        {
            "small face": RIM_SD_DEG * _coarseness(old),
            "head movement": 1.5 * TURN_SD_DEG_PER_PX * abs(head_px),
            "unclear eyes": unclear_deg,
            "blink": BLINK_SD_DEG * (3 - 2 * recovered),
        },
    )


def _step(eyes_deg: list[float], sds_deg: dict[str, float]) -> Step:
    """Join the two eyes, and the errors."""
    mean_deg = fmean(eyes_deg)
    sign = math.copysign(1, mean_deg)
    lesser_deg = max(min(sign * eye_deg for eye_deg in eyes_deg), 0)
    degrees = sign * min(abs(mean_deg), 1.3 * lesser_deg + LONE_EYE_DEG)
    apart_deg = abs(eyes_deg[0] - eyes_deg[1])
    sds_deg = sds_deg | {"unclear eyes": math.hypot(sds_deg["unclear eyes"], apart_deg / 5)}
    trouble = max(sds_deg, key=sds_deg.__getitem__)
    sd_deg = math.hypot(GAIN_SD * degrees, *sds_deg.values())
    return Step(degrees, sd_deg, trouble if sds_deg[trouble] > NOTABLE_SD_DEG else "")


def _trust(eye: Comparison) -> float:
    return min(max((eye.rim_match - USELESS_MATCH) / (TRUSTED_MATCH - USELESS_MATCH), 0), 1)


def _coarseness(sample: Sample) -> float:
    """Pixels of the band to one of the video."""
    return 1 / abs(sample.band.region.step)
