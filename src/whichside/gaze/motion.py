"""How far each iris and the head move from one frame to the next."""

import cv2

from whichside.gaze.band import HEIGHT, MIDDLE, PX_PER_DEGREE, WIDTH, Band
from whichside.gaze.eyes import Eyes, read_eyes
from whichside.gaze.picture import Image

# The patch that is matched holds both edges of a 13-pixel iris, and little of the lids.
HALF_WIDTH, HALF_HEIGHT = 10, 3
REACH_X, REACH_Y = 5, 2  # about 24 and 10 degrees in one frame
FOLLOW_MATCH = 0.7  # below this the patch is left where it was


class Sample:
    """One frame with a face, and what has changed since the one before."""

    def __init__(self, time_ms: float, band: Band, last: "Sample | None") -> None:
        self.time_ms, self.band = time_ms, band
        self.edges: Image = cv2.Sobel(band.image, -1, 1, 0, ksize=1)
        """Upright edges: the iris against the white has them, and the lids hardly do."""
        self.travel_deg = (0.0, 0.0)
        """Each iris's move to image right, within the band."""
        self.match = 0.0
        """The poorer eye's correlation with the frame before; 0 if they can't be compared."""
        self.head_px = 0.0
        """The band's own move to image right, in its pixels."""
        self.is_lost = False
        """Whether the irises of the frame before went unrecognised."""
        self.eyes: Eyes | None = None
        """The iris network's reading, if it has been asked for one."""
        self.latest_eyes: Eyes
        self.irises: list[complex]
        if last and last.shares_band_with(self):
            self._follow(last)
        else:
            self.read()

    @property
    def speed_deg(self) -> float:
        """Both eyes' mean travel in this frame."""
        return (self.travel_deg[0] + self.travel_deg[1]) / 2

    def shares_band_with(self, other: "Sample") -> bool:
        return self.band.placing.number == other.band.placing.number

    def head_px_since(self, earlier: "Sample") -> float:
        return earlier.band.region.from_picture(self.band.region.centre).real

    def read(self) -> Eyes:
        """Ask the iris network, at the cost of ten frames' tracking, and go by its irises."""
        if self.eyes is None:
            self.latest_eyes = self.eyes = read_eyes(self.band)
            self.irises = self.eyes.irises.tolist()
        return self.eyes

    def _follow(self, last: "Sample") -> None:
        """The patches follow only sideways, or a rising lid would carry them off to the brow."""
        moves, matches = zip(*(_move(last, self, iris) for iris in last.irises), strict=True)
        self.irises = [
            iris + move.real if match > FOLLOW_MATCH else iris
            for iris, move, match in zip(last.irises, moves, matches, strict=True)
        ]
        self.travel_deg = moves[0].real / PX_PER_DEGREE, moves[1].real / PX_PER_DEGREE
        self.match, self.head_px = min(matches), self.head_px_since(last)
        self.latest_eyes = last.latest_eyes


def _move(old: Sample, new: Sample, iris: complex) -> tuple[complex, float]:
    """Return how far the patch at `iris` has moved, and how well it matches there."""
    wide, high = HALF_WIDTH + REACH_X, HALF_HEIGHT + REACH_Y
    x = min(max(round((iris + MIDDLE).real), wide), WIDTH - 1 - wide)
    y = min(max(round((iris + MIDDLE).imag) + 1, high), HEIGHT - 1 - high)  # clear of the lashes
    patch = old.edges[y - HALF_HEIGHT : y + HALF_HEIGHT + 1, x - HALF_WIDTH : x + HALF_WIDTH + 1]
    area = new.edges[y - high : y + high + 1, x - wide : x + wide + 1]
    move, match = peak(cv2.matchTemplate(area, patch, cv2.TM_CCOEFF_NORMED))
    return _in_band(new.band, iris + move) - _in_band(old.band, iris), match


def _in_band(band: Band, in_cut: complex) -> complex:
    return band.region.from_picture(band.cut_at.to_picture(in_cut))


def peak(scores: Image) -> tuple[complex, float]:
    """Return a score map's peak, between pixels and counted from the middle, and its height."""
    _, best, _, (x, y) = cv2.minMaxLoc(scores)
    height, width = scores.shape
    whole = complex(x - width // 2, y - height // 2)
    if not 0 < x < width - 1:
        return whole, best
    left, right = scores[y, x - 1 : x + 2 : 2].tolist()
    dx, dxx = (right - left) / 2, left + right - 2 * best - 1e-9
    if not 0 < y < height - 1:
        return whole - dx / dxx, best
    # The top of a quadric, since a slanting edge makes a slanting ridge.
    (a, up, b), _, (c, down, d) = scores[y - 1 : y + 2, x - 1 : x + 2].tolist()
    dy, dyy, dxy = (down - up) / 2, up + down - 2 * best - 1e-9, (a - b - c + d) / 4
    rows = -(dy - dxy * dx / dxx) / min(dyy - dxy * dxy / dxx, dyy / 4)
    rows = min(max(rows, -1), 1)
    return whole + complex(min(max(-(dx + dxy * rows) / dxx, -1), 1), rows), best
