"""Telling new pictures from those that a slow or frozen camera has stored again."""

import math
from collections import defaultdict
from itertools import groupby
from statistics import fmean, median

import cv2

from whichside.gaze.band import HEIGHT, WIDTH
from whichside.gaze.picture import Image, Picture, Region
from whichside.looks.track import Lapse

# Differences are root mean squares over the band, in grey levels.
REPEAT_SHARE = 0.3  # of the last real difference; compression leaves a repeat not quite the same
REPEAT_LEVELS = 1.5
LONGEST_REPEAT_MS = 90.0
STRAY_PX = 3  # pixels are compared in one place until the band has moved this far from it

SPELL_MS = 200  # differences are averaged, since each key frame alters even a frozen picture
FROZEN_MS = 600
FROZEN_AT_START_MS = 1000  # an encoder short of bits coasts on its first frame
FROZEN_TO_END_MS = 1200  # counts however calm the picture was
FROZEN_LEVELS = 0.25
LIVELY_LEVELS = 0.5  # a calmer picture may stand still through compression alone


class Repeats:
    """A repeated picture would read as a stop and then a double step, so it is passed over."""

    def __init__(self) -> None:
        self._kept: tuple[float, Region, Image] | None = None
        self._compared: Image
        self._last_difference = 0.0
        self._spells: dict[int, list[float]] = defaultdict(list)

    def keep(self, time_ms: float, picture: Picture, band: Region) -> None:
        """Remember the frame that was last asked about, now that it has been used."""
        region = Region(band.centre, 2 * band.step)
        if self._kept and abs(self._kept[1].from_picture(band.centre)) < STRAY_PX:
            self._kept = time_ms, self._kept[1], self._compared
        else:
            self._kept = time_ms, region, _glimpse(picture, region)

    def is_repeat(self, time_ms: float, picture: Picture) -> bool:
        if self._kept is None:
            return False
        kept_ms, region, kept = self._kept
        self._compared = _glimpse(picture, region)
        difference = cv2.norm(self._compared, kept) / math.sqrt(kept.size)
        self._spells[int(time_ms // SPELL_MS)].append(difference)
        is_slight = difference < min(REPEAT_LEVELS, REPEAT_SHARE * self._last_difference)
        if is_slight and time_ms - kept_ms < LONGEST_REPEAT_MS:
            return True
        self._last_difference = difference
        return False

    def freezes(self) -> list[Lapse]:
        """Report where a lively picture stood still, or any picture stopped for good."""
        levels = {spell: fmean(differences) for spell, differences in self._spells.items()}
        lapses = []
        for is_still, spells in groupby(levels, key=lambda spell: levels[spell] < FROZEN_LEVELS):
            run = list(spells)
            from_ms, to_ms = run[0] * SPELL_MS, (run[-1] + 1) * SPELL_MS
            is_long = to_ms - from_ms >= (FROZEN_MS if from_ms > 0 else FROZEN_AT_START_MS)
            others = [level for spell, level in levels.items() if spell not in run]
            is_final = run[-1] == max(levels) and to_ms - from_ms >= FROZEN_TO_END_MS
            if is_still and is_long and (is_final or median(others or [0]) >= LIVELY_LEVELS):
                lapses.append(Lapse("frozen", from_ms, to_ms))
        return lapses


def _glimpse(picture: Picture, region: Region) -> Image:
    return picture.luma(region, WIDTH // 2, HEIGHT // 2)
