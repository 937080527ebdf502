"""Following the eyes through one window, from frames that are handed over in order.

frame → band (face) → sample (irises) → reading (steps, anchors) → gaze → track
"""

import math
from collections.abc import Iterable, Iterator
from itertools import pairwise
from statistics import median

from whichside.gaze.band import Band, BandTracker
from whichside.gaze.codes import Subject
from whichside.gaze.events import find_events
from whichside.gaze.faces import MESH_MARGIN, MESH_PX, has_rival
from whichside.gaze.lids import LidWatch
from whichside.gaze.motion import Sample
from whichside.gaze.picture import Picture
from whichside.gaze.readings import Reading, read_samples
from whichside.gaze.repeats import Repeats
from whichside.gaze.smoothing import Gaze
from whichside.gaze.video import Frame
from whichside.looks.doubts import LONGEST_GAP_MS, LONGEST_UNREST_MS, QUICKEST_LOOK_MS
from whichside.looks.track import LEAD_MS, TAIL_MS, Fixation, Lapse, Seat, Shift, Track, pack_frames

SHORTEST_STEP_MS = 24.0  # at over 40 frames a second, a look is spread too thin over them
# Each sample holds the face's pixels, so a long window is read in parts, cut where eyes are calm.
KEPT_SAMPLES, MOST_SAMPLES = 200, 300
CALM_SAMPLES, CALM_DEG = 6, 1.0
SMALLEST_EYE_PX = 9.0  # a look of 4 degrees then moves the iris a quarter of a pixel
COARSE_EYE_PX = 18.0  # and one of 6 degrees by so little that compression may drop it
UNSEEN = math.nan, math.nan


class Follower:
    """Call `see` until a frame reaches `closes_ms` or the recording ends, and then `track`."""

    def __init__(self, start_ms: float, end_ms: float, subject: Subject) -> None:
        self.start_ms = start_ms
        self.opens_ms, self.closes_ms = max(start_ms - LEAD_MS, 0.0), end_ms + TAIL_MS
        self._repeats, self._tracker, self._lids = Repeats(), BandTracker(subject), LidWatch()
        self._used_ms: dict[float, float] = {}
        """For each frame's time, that of the frame which stands for it: itself, or one before."""
        self._latest_ms = -math.inf
        self._samples: list[Sample] = []
        self._readings: list[Reading] = []
        self._plain: list[bool] = []
        self._mirror = False
        self._seat: Seat | None = None
        self._latest: tuple[Band, Picture] | None = None

    def see(self, frames: Iterable[Frame]) -> None:
        """Take the next frames, of which those from `opens_ms` to before `closes_ms` count."""
        own = [f for f in frames if f.reaches(self.opens_ms) and not f.reaches(self.closes_ms)]
        for time_ms, band in list(self._bands(own)):  # one stage at a time is the quicker
            self._add(Sample(time_ms, band, self._samples[-1] if self._samples else None))

    def track(self, has_ended: bool) -> Track:
        """Finish. `has_ended` says that the recording had no frame from `closes_ms` on."""
        if not self._used_ms:
            return Track(cause="cut off", reason="the video has no frame within the window")
        self._read()
        steps_ms = [new - old for old, new in pairwise(self._used_ms)] or [0.0]
        frame_ms = min(median(steps_ms), LONGEST_GAP_MS / 2)
        to_ms = max(self._used_ms) + frame_ms if has_ended else self.closes_ms - self.start_ms
        to_ms = round(to_ms, 1)
        fixations: tuple[Fixation, ...] = ()
        shifts: tuple[Shift, ...] = ()
        seen: dict[float, tuple[float, float]] = {}
        if any(reading.anchor for reading in self._readings):
            gaze = Gaze(self._readings)
            fixations, shifts = find_events(self._readings, gaze, frame_ms, to_ms)
            estimates = zip(self._readings, gaze.degrees, gaze.sd_deg, strict=True)
            seen = {r.time_ms: (degrees, sd) for r, degrees, sd in estimates if r.is_seen}
        return Track(
            from_ms=self.opens_ms - self.start_ms,
            to_ms=to_ms,
            recording_ms=to_ms if has_ended else None,
            fixations=fixations,
            shifts=shifts,
            lapses=tuple(self._lapses(list(seen), to_ms, frame_ms)),
            seat=self._seat,
            packed_frames=pack_frames(
                (time_ms, *seen.get(used_ms, UNSEEN)) for time_ms, used_ms in self._used_ms.items()
            ),
        )

    def _bands(self, frames: Iterable[Frame]) -> Iterator[tuple[float, Band]]:
        """Yield the time and the band of each new picture that shows both eyes."""
        for frame in frames:
            time_ms = frame.time_ms - self.start_ms
            self._used_ms[time_ms] = self._latest_ms
            if time_ms - self._latest_ms < SHORTEST_STEP_MS:
                continue
            picture = self._oriented(frame.picture)
            if self._repeats.is_repeat(time_ms, picture):
                continue
            self._used_ms[time_ms] = self._latest_ms = time_ms
            band = self._tracker.follow(time_ms, picture)
            if band and band.eyes_in_view:
                self._seat, self._latest = self._seat or self._seat_of(band), (band, picture)
                self._repeats.keep(time_ms, picture, band.region)
                yield time_ms, band

    def _oriented(self, picture: Picture) -> Picture:
        """Show the networks a clip and its mirror image alike, so that they can favour no side."""
        if self._tracker.search.last_seen is None:
            self._mirror = picture.leans_left
        return picture.mirrored() if self._mirror else picture

    def _seat_of(self, band: Band) -> Seat:
        (centre, step), width = band.face_region, band.picture.width
        x = width - 1 - centre.real if self._mirror else centre.real
        size_px = abs(step) * MESH_PX / MESH_MARGIN
        return Seat(*(round(px / width, 3) for px in (x, centre.imag, size_px)))

    def _add(self, sample: Sample) -> None:
        self._lids.see(sample)
        self._samples.append(sample)
        if len(self._samples) >= KEPT_SAMPLES:
            latest = self._samples[-CALM_SAMPLES:]
            is_calm = all(not one.is_lost and abs(one.speed_deg) < CALM_DEG for one in latest)
            if is_calm or len(self._samples) >= MOST_SAMPLES:
                self._read()

    def _read(self) -> None:
        """Turn the samples into readings. The last one stays, as the start of the next part."""
        if not self._samples:
            return
        readings = read_samples(self._samples)[bool(self._readings) :]
        self._readings += [reading.mirrored() for reading in readings] if self._mirror else readings
        self._plain += [s.eyes.are_plain for s in self._samples if s.eyes and s.eyes.are_visible]
        del self._samples[:-1]

    def _lapses(self, seen_ms: list[float], to_ms: float, frame_ms: float) -> list[Lapse]:
        """Gather everything that could hide a look, the most telling first."""
        if self._latest is None:
            return [Lapse("no face", 0.0, to_ms)]
        band, picture = self._latest
        search = self._tracker.search
        doubt = search.doubt
        if not doubt and search.subject == "largest" and has_rival(picture, band.face_region):
            doubt = "two faces"
        lapses = [Lapse(doubt, 0.0, to_ms)] if doubt else []
        faces_ms = [reading.time_ms for reading in self._readings]
        rests_ms = [reading.time_ms for reading in self._readings if not reading.is_moving]
        for cause, times_ms, longest_ms in (
            ("gap", list(self._used_ms), LONGEST_GAP_MS),
            ("face lost", faces_ms, LONGEST_GAP_MS),
            ("eyes hidden", seen_ms, LONGEST_GAP_MS),
            ("unrest", rests_ms, LONGEST_UNREST_MS),
        ):
            for old_ms, new_ms in pairwise([0.0, *times_ms, to_ms]):
                if new_ms - old_ms > longest_ms:
                    lapses.append(Lapse(cause, round(old_ms, 1), round(new_ms, 1)))
        if seen_ms and faces_ms[0] < QUICKEST_LOOK_MS < seen_ms[0] - frame_ms:
            lapses.append(Lapse("opening blink", 0.0, round(seen_ms[0], 1)))
        if band.eye_width_px < SMALLEST_EYE_PX:
            lapses.append(Lapse("small face", 0.0, to_ms))
        elif band.eye_width_px < COARSE_EYE_PX:
            lapses.append(Lapse("coarse eyes", 0.0, to_ms))
        if sum(self._plain) < len(self._plain) / 2:
            lapses.append(Lapse("glare", 0.0, to_ms))
        return lapses + self._repeats.freezes()
