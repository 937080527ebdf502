"""Keeping a small band of the picture fixed to the face around the eyes, frame after frame.

Landmarks jitter by more than a small look moves the iris, so the networks only place the band.
From then on it follows the skin's own texture, with the eyes left out.
"""

import cmath
import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from whichside.gaze.codes import Subject
from whichside.gaze.faces import MESH_PX, Face, fit_face, refit_face
from whichside.gaze.picture import Image, Picture, Points, Region, halved
from whichside.gaze.subject import FaceSearch

EYE_PX = 32  # the width of one eye in the band, whatever its size in the video
WIDTH, HEIGHT = 128, 56
MIDDLE = complex(WIDTH - 1, HEIGHT - 1) / 2
PX_PER_DEGREE = EYE_PX / 28 * 10.5 * math.pi / 180  # a 28 mm eye; the iris turns on a 10.5 mm arm

SETTLED_PX = 0.25  # a correction this small is applied without cutting the band again
MAX_ROUNDS = 6  # one or two are usual
SEARCH_PX = 24  # how far a lost band is looked for
# Misfit is the size of the difference from the template, as a share of the template's own.
STALE_MISFIT = 0.35
SEARCH_MISFIT = 0.6
LOST_MISFIT = 0.8
REFIT_EVERY_MS = 400.0  # at most, since the mesh costs as much as five frames of tracking
STRAY_PX = 8  # eyes this far from where the band was placed on them need a new band

# Logarithms turn a change of light into a constant, which edges and texture ignore.
_LOG = np.log(np.arange(256, dtype=np.float32) + 8)
_Y, _X = np.mgrid[1 - HEIGHT // 2 : HEIGHT // 2 : 2, 1 - WIDTH // 2 : WIDTH // 2 : 2].astype("f4")


@dataclass(frozen=True, slots=True)
class Band:
    """The band in one frame. Positions in it are offsets from its centre, in its own pixels."""

    picture: Picture
    region: Region
    """Where it lies, at best estimate."""
    cut_at: Region
    """Where `image` was cut: within a fraction of a pixel of `region`."""
    image: Image
    texture: Image
    placing: "Placing"
    misfit: float

    @classmethod
    def cut(cls, picture: Picture, region: Region, placing: "Placing") -> "Band":
        image = log_image(picture, region, WIDTH, HEIGHT)
        return cls(picture, region, region, image, _texture(image), placing, 0.0)

    @property
    def corners(self) -> Points:
        return self.placing.corners

    @property
    def face_region(self) -> Region:
        return self.placing.face_region(self.region)

    @property
    def eye_width_px(self) -> float:
        """In the picture, not in the band."""
        return EYE_PX * abs(self.region.step)

    @property
    def eyes_in_view(self) -> bool:
        (left, _), (_, right) = self.corners.tolist()
        return all(self.picture.shows(self.region.to_picture(corner)) for corner in (left, right))

    def fit_face(self) -> Face | None:
        """Run the mesh network on the face that the band lies on."""
        return fit_face(self.picture, self.face_region)


@dataclass(frozen=True, slots=True)
class Placing:
    """Where the face lies in the band. Only bands with the same `number` can be compared."""

    number: int
    corners: Points
    face: Region

    @classmethod
    def of(cls, face: Face, band: Region, number: int) -> "Placing":
        in_band = Region(band.from_picture(face.centre), face.region.step / band.step)
        return cls(number, band.from_picture(face.corners), in_band)

    def face_region(self, band: Region) -> Region:
        return Region(band.to_picture(self.face.centre), band.step * self.face.step)

    def excerpt(self, picture: Picture, band: Region) -> Picture:
        """Keep only the face, in pixels about as fine as the band's."""
        centre, step = self.face_region(band)
        return picture.excerpt(centre, MESH_PX * abs(step), detail=1.15 * abs(band.step))


def log_image(picture: Picture, region: Region, width: int, height: int) -> Image:
    """Cut out a region's log brightness, lightly smoothed."""
    return cv2.GaussianBlur(cv2.LUT(picture.luma(region, width, height), _LOG), (5, 5), 1.0)


def _texture(image: Image) -> Image:
    half = halved(image)
    return half - cv2.blur(half, (7, 7))


class Template:
    """One band, ready to be found in other frames by shifting, turning and scaling.

    This is inverse-compositional Lucas-Kanade alignment: the least-squares solution is worked out
    once, and each round then costs one product.
    """

    def __init__(self, band: Band) -> None:
        self.texture, self.placing = band.texture, band.placing
        self.skin = np.zeros(band.texture.shape, np.uint8)
        self.skin[5:-1, 3:-3] = 1  # brows move by themselves
        for eye in (band.corners.mean(axis=1) + MIDDLE) / 2:
            cv2.ellipse(self.skin, (round(eye.real), round(eye.imag) - 1), (8, 5), 0, 0, 360, 0, -1)
        dx, dy = (
            cv2.Sobel(self.texture, -1, *order, ksize=1, scale=0.25) * self.skin
            for order in ((1, 0), (0, 1))
        )
        # What each unknown does to the texture: scale, turn, two shifts, and contrast.
        effects = np.stack([dx * _X + dy * _Y, dy * _X - dx * _Y, dx, dy, self.texture * self.skin])
        effects = effects.reshape(5, -1).astype(float)
        energy = cv2.blur(dx * dx + dy * dy, (7, 7)).ravel()
        weighted = effects / (energy + energy.mean() + 1e-9)  # one bright edge must not decide
        normal = weighted @ effects.T + 1e-6 * np.eye(5)
        self._solution = (np.linalg.inv(normal)[:4] @ weighted).astype(np.float32)
        self._size = cv2.norm(self.texture, mask=self.skin) + 1e-6

    def align(self, picture: Picture, region: Region) -> Band:
        """Find the band near a first guess of its region."""
        for _ in range(MAX_ROUNDS):
            cut_at, image = region, log_image(picture, region, WIDTH, HEIGHT)
            texture = _texture(image)
            error = texture - self.texture
            scale, turn, x, y = (self._solution @ error.ravel()).tolist()
            stretch, shift = complex(scale, turn), complex(x, y)
            step = region.step * cmath.exp(-stretch / max(1, 5 * abs(stretch)))
            region = Region(region.centre - step * shift, step)
            if abs(shift) + abs(stretch) * EYE_PX < SETTLED_PX:
                break
        misfit = cv2.norm(error, mask=self.skin) / self._size
        return Band(picture, region, cut_at, image, texture, self.placing, misfit)

    def search(self, picture: Picture, region: Region) -> Band:
        """Find the band after a jump too large for `align`."""
        wide = _texture(log_image(picture, region, WIDTH + 2 * SEARCH_PX, HEIGHT + 2 * SEARCH_PX))
        x, y = cv2.minMaxLoc(cv2.matchTemplate(wide, self.texture, cv2.TM_CCOEFF_NORMED))[3]
        centre = region.to_picture(complex(2 * x - SEARCH_PX, 2 * y - SEARCH_PX))
        return self.align(picture, Region(centre, region.step))


class BandTracker:
    """Follows one face through frames given in order."""

    def __init__(self, subject: Subject = "largest") -> None:
        self.search = FaceSearch(subject)
        self._band: Band | None = None
        self._placings = 0

    def follow(self, time_ms: float, picture: Picture) -> Band | None:
        """Return the band in the next frame, or None if no face is to be seen."""
        last, band, face = self._band, None, None
        if last and not (band := self._track(time_ms, picture, last)):
            self.search.last_seen = last.face_region
            face = refit_face(picture, last.face_region)
        if not band and (face := face or self.search.find(time_ms, picture)):
            band = self._place(time_ms, picture, face)
        self._band = band
        return band

    def _place(self, time_ms: float, picture: Picture, face: Face) -> Band:
        step = cmath.rect(face.eye_width_px / EYE_PX, cmath.phase(face.eye_line))
        region = Region(complex(face.corners[0, 0]) + face.eye_line / 2, step)
        self._placings += 1
        self._home = Placing.of(face, region, self._placings)
        band = Band.cut(self._home.excerpt(picture, region), region, self._home)
        self._template, self._speed, self._refitted_ms = Template(band), 0j, time_ms
        return band

    def _track(self, time_ms: float, picture: Picture, last: Band) -> Band | None:
        guess = Region(last.region.centre + self._speed, last.region.step)
        excerpt = self._home.excerpt(picture, guess)
        band = self._template.align(excerpt, guess)
        if band.misfit > SEARCH_MISFIT:
            band = min(band, self._template.search(excerpt, last.region), key=lambda b: b.misfit)
        if not band.misfit < LOST_MISFIT:
            return None
        self._speed = band.region.centre - last.region.centre
        return self._refresh(time_ms, band) if band.misfit > STALE_MISFIT else band

    def _refresh(self, time_ms: float, band: Band) -> Band | None:
        """Take a new template, checking now and then that the band has not slid off the eyes."""
        placing = band.placing
        if time_ms - self._refitted_ms > REFIT_EVERY_MS:
            self._refitted_ms = time_ms
            if (face := band.fit_face()) is None:
                return None
            placing = Placing.of(face, band.region, placing.number)
            if np.abs((placing.corners - self._home.corners).mean(axis=1)).max() > STRAY_PX:
                return None
        band = replace(Band.cut(band.picture, band.region, placing), misfit=band.misfit)
        self._template = Template(band)
        return band
