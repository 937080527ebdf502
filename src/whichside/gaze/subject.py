"""Choosing whose eyes to follow, and finding that same face again."""

import math
from typing import NamedTuple

from whichside.gaze.attention import read_pose
from whichside.gaze.codes import Subject
from whichside.gaze.faces import ADULT_SHARE, CHILD_SHARE, Face, find_faces
from whichside.gaze.picture import Picture, Region, is_blank

# The iris's width over the nose's length was 0.20 to 0.27 in 26 adults, and over 0.33 in 3 infants.
CHILD_IRIS_TO_NOSE = 0.29
SAME_SIZE = 1.4  # a face found again differs in size by less than this factor

QUICK_SEARCH_EVERY_MS = 60.0  # one run of the detector
THOROUGH_SEARCH_EVERY_MS = 500.0  # up to a hundred, at 1080p


class Choice(NamedTuple):
    face: Face
    others: list[Face]
    doubt: str
    """Why the choice is unsettled, as a key of `looks.doubts.LAPSES`, or ""."""


def choose_face(picture: Picture, faces: list[Face], subject: Subject) -> Choice:
    """Pick among faces that come largest first. Without a plain child, the smallest is a guess."""
    if subject == "child":
        children = [face for face in faces if _is_child(picture, face)]
        chosen = children[0] if children else faces[-1]
        doubt = {0: "no child", 1: ""}.get(len(children), "two faces")
    else:
        chosen, doubt = faces[0], ""
        least_px = ADULT_SHARE * chosen.size_px
        if any(face.size_px >= least_px or _is_child(picture, face) for face in faces[1:]):
            doubt = "two faces"
    return Choice(chosen, [face for face in faces if face is not chosen], doubt)


def _is_child(picture: Picture, face: Face) -> bool:
    region = face.region
    pose = read_pose(picture.excerpt(face.centre, 2 * face.size_px, abs(region.step)), region)
    return pose is not None and pose.iris_to_nose > CHILD_IRIS_TO_NOSE


class FaceSearch:
    """Looks for one face in frames given in order, sparingly while it is not to be found."""

    def __init__(self, subject: Subject = "largest") -> None:
        self.subject = subject
        self.doubt = ""
        """Why it is unsettled, so far, that the right face was followed."""
        self.last_seen: Region | None = None
        self._others: list[Face] = []
        self._quick_ms = self._thorough_ms = -math.inf

    def find(self, time_ms: float, picture: Picture) -> Face | None:
        if time_ms - self._quick_ms < QUICK_SEARCH_EVERY_MS or is_blank(
            picture.planes[0][::8, ::8]
        ):
            return None
        self._quick_ms, smallest_px = time_ms, math.inf
        if time_ms - self._thorough_ms >= THOROUGH_SEARCH_EVERY_MS:
            self._thorough_ms, smallest_px = time_ms, 0.0
        share = CHILD_SHARE if self.subject == "child" else ADULT_SHARE
        faces = find_faces(picture, smallest_px, share)
        candidates = [face for face in faces if not self._is_someone_else(face)]
        if not candidates:
            return None
        choice = choose_face(picture, candidates, self.subject)
        self.doubt = self.doubt or choice.doubt or self._doubt_of_size(choice.face)
        self._others = [face for face in faces if face is not choice.face] or self._others
        self._quick_ms = self._thorough_ms = -math.inf
        self.last_seen = choice.face.region
        return choice.face

    def _is_someone_else(self, face: Face) -> bool:
        """Whether a face lies nearer to where another one was than to the one being followed."""
        if self.last_seen is None:
            return False
        distance_px = abs(face.centre - self.last_seen.centre)
        return any(abs(face.centre - other.centre) < distance_px for other in self._others)

    def _doubt_of_size(self, face: Face) -> str:
        growth = abs(face.region.step / self.last_seen.step) if self.last_seen else 1
        return "" if 1 / SAME_SIZE < growth < SAME_SIZE else "two faces"
