"""Reasons for review that lie in the recording, whatever the eyes did."""

import math
from typing import NamedTuple

from whichside.looks.track import Lapse, Track

MEAN_WAIT_MS = 1500.0  # for a look; sets the chance that one fell in an unseen spell

LONGEST_GAP_MS = 180.0  # between two frames that show the face: too short to look and look back
WARM_UP_MS = 260.0  # cameras open with a few black frames, and few looks come so early
LONGEST_BLINK_MS = 600.0  # between two frames with open eyes; few natural blinks take half as long
LONGEST_UNREST_MS = 700.0  # between two frames at rest: the longest blink, and the lids' way back
QUICKEST_LOOK_MS = 100.0  # after the cue
CUT_OFF_MS = 200.0  # a video may end this much before its window does
LARGE_LOOK_DEG = 8.0  # which shows even in coarse eyes
SPARE_MS = 1000.0  # a recording may outlast its window by this much and still be one trial


class Doubt(NamedTuple):
    cause: str
    reason: str
    time_ms: float = -math.inf
    """It touches only looks that land after this, and `none`."""
    hidden_look: float = 1.0
    """The chance that the real first look was hidden by it."""


class _Spell(NamedTuple):
    cause: str
    what: str
    longest_ms: float


# The kinds of lapse, by the names that tracks give them.
LAPSES: dict[str, Doubt | _Spell] = {
    "no face": Doubt("no face", "no face was found"),
    "two faces": Doubt("two faces", "the picture shows more than one face (see --face)"),
    "no child": Doubt("no child", "no face is plainly a small child's"),
    "small face": Doubt("small face", "the eyes are too small to rule out a look", math.inf),
    "coarse eyes": Doubt("small face", "the eyes are too small to rule out a small look", math.inf),
    "glare": Doubt(
        "eyes hidden",
        "an iris could not be made out, as under glare, shadow or dark glasses",
        math.inf,
    ),
    "gap": _Spell("gap", "the video has no frames", LONGEST_GAP_MS),
    "face lost": _Spell("face lost", "the face was lost or out of the picture", LONGEST_GAP_MS),
    "eyes hidden": _Spell("eyes hidden", "the eyes were shut or hidden", LONGEST_BLINK_MS),
    "unrest": _Spell("eyes hidden", "the eyes could not be followed", LONGEST_UNREST_MS),
    "opening blink": _Spell("eyes hidden", "the eyes were shut or hidden", 0.0),
    "frozen": _Spell("frozen", "the picture is frozen", LONGEST_GAP_MS),
}

# What a shift's trouble is called in a reason. The keys are causes.
TROUBLES = {
    "": "is close to the smallest that counts as a look",
    "blink": "came with a blink or a movement of the lids",
    "head movement": "came with a quick movement of the head or the camera",
    "unclear eyes": "could not be measured well",
    "small face": "is hard to measure on so small a face",
    "early shift": "may have begun before the window",
    "slow shift": "came with no clear saccade",
    "unclear landing": "may or may not have reached that side",
    "unclear start": "may or may not have been a return from a side",
    "cut off": "was not seen to its end",
}


def doubts_of(
    track: Track, length_ms: float, opens_on_centre: bool, look_deg: float
) -> list[Doubt]:
    """Return the doubts within a window of this length, the most telling first.

    A blink as the window opens has hardly hidden a look if the eyes are then on the centre, nor
    have coarse eyes if `look_deg`, the size of the looks that are asked for, is large.
    """
    is_harmless = {"opening blink": opens_on_centre, "coarse eyes": look_deg >= LARGE_LOOK_DEG}
    lapses = (lapse for lapse in track.lapses if not is_harmless.get(lapse.cause))
    doubts = [doubt for lapse in lapses if (doubt := _doubt(lapse, length_ms))]
    if round(length_ms - track.to_ms) > CUT_OFF_MS:
        what = (
            "the video was read only up to" if not track.covers(length_ms) else "the video ends at"
        )
        reason = f"{what} {track.to_ms:.0f} ms, short of the expected {length_ms:.0f}"
        hidden_look = _hides(length_ms - track.to_ms)
        doubts.append(Doubt("cut off", reason, track.to_ms - QUICKEST_LOOK_MS, hidden_look))
    return doubts


def untrusted_ms(track: Track, length_ms: float) -> float:
    """Return for how long the track gives places that may not be these eyes' at that time."""
    return sum(
        max(min(lapse.to_ms, length_ms) - max(lapse.from_ms, 0.0), 0.0)
        for lapse in track.lapses
        if lapse.cause in ("two faces", "no child", "small face", "glare", "frozen")
    )


def refusal(track: Track, length_ms: float, is_placed: bool) -> Doubt | None:
    """Say why there is nothing to code."""
    if track.cause:
        return Doubt(track.cause, track.reason)
    if track.to_ms <= 0:
        return Doubt("cut off", "the video has no frame within the window")
    if not is_placed and (track.recording_ms or 0) > length_ms + SPARE_MS:
        return Doubt(
            "too long",
            f"the recording is over {SPARE_MS / 1000:g} s longer than the expected {length_ms:.0f} "
            "ms, so the trial could lie anywhere in it; give its start_ms and end_ms in the "
            "trials table (--trials), or set the length of a trial (--length-ms)",
        )
    return None


def _doubt(lapse: Lapse, length_ms: float) -> Doubt | None:
    kind = LAPSES[lapse.cause]
    if isinstance(kind, Doubt):
        return kind
    from_ms, to_ms = max(lapse.from_ms, 0.0), min(lapse.to_ms, length_ms)
    is_warm_up = from_ms == 0 and to_ms <= WARM_UP_MS and kind.longest_ms
    if to_ms - from_ms <= kind.longest_ms or is_warm_up:
        return None
    reason = f"{kind.what} from {from_ms:.0f} to {to_ms:.0f} ms"
    return Doubt(kind.cause, reason, from_ms, _hides(to_ms - from_ms))


def _hides(spell_ms: float) -> float:
    return 1 - math.exp(-spell_ms / MEAN_WAIT_MS)
