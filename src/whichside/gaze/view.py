"""Arranging a decoded frame's pixels as a player shows them."""

import av
import cv2
import numpy as np

from whichside.gaze.picture import Image, Layout, Picture


class View:
    """How a player shows a stream: at its first size, with square pixels, turned and flipped."""

    def __init__(self, first: av.VideoFrame, pixel_aspect: float) -> None:
        # Only the matrix tells a mirror from a half turn; `frame.rotation` calls both 180.
        matrix = first.side_data.get("DISPLAYMATRIX")
        a, b, c, d = (1, 0, 0, 1)
        if matrix is not None:
            a, b, c, d = np.frombuffer(bytes(matrix), "i4")[[0, 1, 3, 4]].tolist()
        self.sideways = abs(b) > abs(a)
        self.flips = (c < 0, b < 0) if self.sideways else (a < 0, d < 0)
        size = round(first.width * min(max(pixel_aspect, 0.25), 4)), first.height
        self.size = size[::-1] if self.sideways else size
        self._layouts: dict[tuple[int, int], Layout] = {}

    def picture(self, frame: av.VideoFrame) -> Picture:
        interlaced = frame.interlaced_frame
        if frame.format.name != "yuv420p":
            frame = frame.reformat(format="yuv420p", dst_color_range="MPEG", threads=1)
        luma, cb, cr = (_pixels(plane) for plane in frame.planes)
        if interlaced:  # blend the two instants, which would otherwise comb every edge
            luma = cv2.GaussianBlur(luma, (1, 3), 0)
        stored = frame.width, frame.height
        if stored not in self._layouts:
            self._layouts[stored] = self._layout(*stored)
        return Picture((luma, cr, cb), self._layouts[stored], *self.size)

    def _layout(self, stored_width: int, stored_height: int) -> Layout:
        extents = [complex(stored_width, 0), complex(0, stored_height)]
        if self.sideways:
            extents.reverse()
        across, down = (
            (-extent if flip else extent) / shown
            for extent, flip, shown in zip(extents, self.flips, self.size, strict=True)
        )
        width, height = self.size
        stored_centre = complex(stored_width - 1, stored_height - 1) / 2
        origin = stored_centre - across * (width - 1) / 2 - down * (height - 1) / 2
        return Layout(origin, across, down)


def _pixels(plane: "av.video.plane.VideoPlane") -> Image:
    rows = np.frombuffer(plane, np.uint8).reshape(-1, plane.line_size)
    return rows[: plane.height, : plane.width]
