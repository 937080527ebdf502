"""Measuring how far gaze stepped in one change, and how sure that figure is.

Each source of error has its own SD, and they add in squares. The largest names the trouble.
"""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from whichside.gaze.band import PX_PER_DEGREE
from whichside.gaze.changes import MATCH_GAIN, Travel
from whichside.gaze.closeup import Comparison, compare_eye
from whichside.gaze.motion import Sample

NETWORK_GAIN = 0.8  # of the iris network's centres within the band
FITTED_FRAMES, CLOSE_UP_FRAMES = 4, 3  # on either side of a step
CLOSE_UP_SHARE = 0.4  # of the answer, against the tracking
CLOSE_UP_DEG = 2.2, 9.0  # smaller steps are never looks, and larger ones need no second pass
TRUSTED_MATCH, USELESS_MATCH = 0.85, 0.6  # correlations of the rim in two frames
RIM_REACH_DEG = 18.0  # a larger step takes the rim under a lid or into a corner
LONE_EYE_DEG = 2.5  # eyes move together, so a step is at most this much more than the lesser one

GAIN_SD = 0.06  # between eyes of different shapes, as a share of the step
NETWORK_SD_DEG, NETWORK_GAIN_SD = 1.3, 0.15
RIM_SD_DEG = 0.3  # with one pixel of the video to each of the band
MISMATCH_SD_DEG = 3.0  # for a correlation of 0
TURN_SD_DEG_PER_PX = 0.2
FLICK_SD_DEG, DRIFT_SD_DEG = 0.1, 0.03  # in one frame
GHOST_SHARE = 0.2  # of a step, that compression may hold back in the frame after it
BLINK_SD_DEG = 0.5
UNKNOWN_SD_DEG = 12.0
NOTABLE_SD_DEG = 0.6  # a trouble that adds less is not worth naming


class Step(NamedTuple):
    degrees: float
    sd_deg: float
    trouble: str


UNKNOWN = Step(0.0, UNKNOWN_SD_DEG, "unclear eyes")


def measure_saccade(samples: Sequence[Sample], travel: Travel, before: range, after: range) -> Step:
    """Measure a step through which the irises were followed, from the rests on either side."""
    before, after = before[-FITTED_FRAMES:], after[:FITTED_FRAMES]
    degrees, fit_sd_deg, head_sd_deg = _fit_step(travel, before, after)
    old, new = before[-CLOSE_UP_FRAMES:], after[-CLOSE_UP_FRAMES:]
    positions = np.cumsum([sample.travel_deg for sample in samples[old[0] : new[-1] + 1]], axis=0)
    tracked_deg = list(positions[-len(new) :].mean(axis=0) - positions[: len(old)].mean(axis=0))
    eyes_deg, match = tracked_deg, min(s.match for s in samples[before[-1] + 1 : after[0] + 1])
    if CLOSE_UP_DEG[0] < abs(degrees) < CLOSE_UP_DEG[1]:
        close = [
            compare_eye([samples[i] for i in old], [samples[i] for i in new], eye) for eye in (0, 1)
        ]
        eyes_deg = [
            tracked + (eye.rim_deg - tracked) * _trust(eye) * CLOSE_UP_SHARE
            for tracked, eye in zip(tracked_deg, close, strict=True)
        ]
        match = fmean(eye.rim_match for eye in close)
    differs_deg = fmean(eyes_deg) - fmean(tracked_deg)
    return _step(
        [degrees + (eye_deg - fmean(tracked_deg)) / MATCH_GAIN for eye_deg in eyes_deg],
        {
            "small face": RIM_SD_DEG * _coarseness(samples[after[0]]),
            "head movement": head_sd_deg,
            "unclear eyes": math.hypot(MISMATCH_SD_DEG * (1 - match), differs_deg / 3, fit_sd_deg),
        },
    )


def _fit_step(travel: Travel, before: range, after: range) -> tuple[float, float, float]:
    """Fit a step to the irises' positions, by generalised least squares.

    Besides the step, positions hold noise, small flicks, a drift, and the eyes' turn against the
    head. Return the step, its SD if the head were still, and what the head adds to that.
    """
    span = slice(before[0], after[-1] + 1)
    frames = np.array([*before, *after]) - before[0]
    eyes, head_px = travel.eyes[span].cumsum()[frames], travel.head_px[span].cumsum()[frames]
    design = np.column_stack([np.ones(len(frames)), np.arange(len(frames)) >= len(before)])
    # Compression leaves a trace of the old iris, which fades over the next frames.
    fading = design[:, 1] * GHOST_SHARE * np.ptp(eyes) * 0.5 ** (frames - frames[len(before)])
    drift_sd_deg = DRIFT_SD_DEG + np.abs(travel.drift[span]).max()
    still = (
        np.diag(np.full(len(frames), travel.noise_deg**2 + 0.01))
        + np.outer(fading, fading)
        + FLICK_SD_DEG**2 * np.minimum(frames[:, None], frames)
        + drift_sd_deg**2 * np.outer(frames, frames)
    )
    moving = still + TURN_SD_DEG_PER_PX**2 * np.outer(head_px, head_px)
    weighted = np.linalg.solve([still, moving], design)
    spreads = np.linalg.inv(design.T @ weighted)
    gaze = eyes + float(travel.turn_deg_per_px[span].mean()) * head_px
    degrees = (spreads[1] @ weighted[1].T @ gaze)[1]
    still_variance, variance = spreads[:, 1, 1].tolist()
    return float(degrees), math.sqrt(still_variance), math.sqrt(max(variance - still_variance, 0))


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
        close = [compare_eye([old], [new], eye) for eye in (0, 1)]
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
            "head movement": TURN_SD_DEG_PER_PX * abs(head_px),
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
