"""A frame's pixels, addressed as a player shows them, and cut without converting the whole.

Points in the plane are complex numbers, x + iy, with y downwards and pixel centres at whole
numbers. Multiplying by a complex number then scales and turns, which is all a face does here.
"""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

type Image = NDArray[Any]
type Points = NDArray[np.complex128]

BLANK_SD = 2.0  # grey levels; a flatter image is not searched for faces

_FULL_RANGE = np.interp(np.arange(256), (16, 235), (0, 255)).round().astype(np.uint8)


class Region(NamedTuple):
    """Where a cut lies in the picture: its centre, and the step from one column to the next."""

    centre: complex
    step: complex

    def to_picture[P: (complex, Points)](self, offset: P) -> P:
        """Turn an offset from the cut's centre, in its own pixels, into a point of the picture."""
        return self.centre + self.step * offset

    def from_picture[P: (complex, Points)](self, point: P) -> P:
        return (point - self.centre) / self.step


class Layout(NamedTuple):
    """How the shown point (x, y) is found among the stored pixels: origin + x across + y down."""

    origin: complex
    across: complex
    down: complex

    def of_step(self, step: complex) -> complex:
        return step.real * self.across + step.imag * self.down

    def of_point(self, point: complex) -> complex:
        return self.origin + self.of_step(point)

    def shrunk(self, factor: int, corner: complex = 0) -> "Layout":
        """The layout after cropping at `corner` and averaging blocks of `factor` pixels a side."""
        origin = (self.origin - corner - (factor - 1) * (0.5 + 0.5j)) / factor
        return Layout(origin, self.across / factor, self.down / factor)


@dataclass(frozen=True, slots=True)
class Picture:
    """Video-range Y, Cr and Cb planes, the last two at half size, with their shown size."""

    planes: tuple[Image, ...]
    layout: Layout
    width: int
    height: int

    def luma(self, region: Region, width: int, height: int) -> Image:
        """Cut out a region's brightness as bytes."""
        return _cut(self.planes[0], self.layout, region, width, height)

    def colour(self, region: Region, width: int, height: int) -> Image:
        """Cut out a region as RGB bytes."""
        luma = cv2.LUT(self.luma(region, width, height), _FULL_RANGE)
        half = self.layout.shrunk(2)
        chroma = [_cut(plane, half, region, width, height) for plane in self.planes[1:]]
        return cv2.cvtColor(cv2.merge([luma, *chroma]), cv2.COLOR_YCrCb2RGB)

    def rgb(self) -> Image:
        """Return the whole picture, upright, as RGB bytes."""
        return self.colour(Region(self.centre, 1), self.width, self.height)

    @property
    def centre(self) -> complex:
        return complex(self.width - 1, self.height - 1) / 2

    @property
    def leans_left(self) -> bool:
        """Whether the left half is the brighter: a fact that mirroring always reverses."""
        coarse = self.luma(Region(self.centre, self.width / 33), 32, 32)
        return bool(coarse[:, :16].sum() > coarse[:, 16:].sum())

    def shows(self, point: complex) -> bool:
        return 0 <= point.real < self.width and 0 <= point.imag < self.height

    def mirrored(self) -> "Picture":
        origin, across, down = self.layout
        layout = Layout(origin + (self.width - 1) * across, -across, down)
        return Picture(self.planes, layout, self.width, self.height)

    def excerpt(self, centre: complex, side: float, detail: float) -> "Picture":
        """Copy a square, averaging away what is finer than `detail` pixels. Points stay put.

        The copy frees the decoder's buffer, and the averaging removes noise that a cut would keep.
        """
        scales = abs(self.layout.across), abs(self.layout.down)
        halvings = max(0, math.floor(math.log2(detail * min(scales))))
        block = 2 << halvings  # whole blocks of every plane
        middle, reach = self.layout.of_point(centre), side / 2 * max(scales)
        luma, cr, cb = self.planes
        top, bottom = _blocks(middle.imag, reach, block, luma.shape[0])
        left, right = _blocks(middle.real, reach, block, luma.shape[1])
        half = slice(top // 2, bottom // 2), slice(left // 2, right // 2)
        planes = [luma[top:bottom, left:right], cr[half], cb[half]]
        for _ in range(halvings):
            planes = [halved(plane) for plane in planes]
        layout = self.layout.shrunk(1 << halvings, complex(left, top))
        if layout.across.real < 0:  # so that a mirror image gets the very same rounding errors
            planes = [cv2.flip(plane, 1) for plane in planes]
            origin, across, down = (-point.conjugate() for point in layout)
            layout = Layout(origin + planes[0].shape[1] - 1, across, down)
        elif not halvings:
            planes = [plane.copy() for plane in planes]
        return Picture(tuple(planes), layout, self.width, self.height)


def is_blank(image: Image) -> bool:
    return bool(cv2.meanStdDev(image)[1].max() < BLANK_SD)


def halved(image: Image) -> Image:
    """Average each block of two pixels a side."""
    return cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def _cut(plane: Image, layout: Layout, region: Region, width: int, height: int) -> Image:
    corner = layout.of_point(region.to_picture(complex(1 - width, 1 - height) / 2))
    across, down = layout.of_step(region.step), layout.of_step(region.step * 1j)
    matrix = np.array(
        [[across.real, down.real, corner.real], [across.imag, down.imag, corner.imag]]
    )
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(plane, matrix, (width, height), None, flags, cv2.BORDER_REPLICATE)


def _blocks(middle: float, reach: float, block: int, size: int) -> tuple[int, int]:
    """Return the bounds of at least one whole block, within `size`, that cover middle ± reach."""
    count = max(size // block, 1)
    first = min(max(math.floor((middle - reach) / block), 0), count - 1)
    last = min(max(math.ceil((middle + reach) / block), first + 1), count)
    return first * block, last * block
