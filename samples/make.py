"""Make the synthetic sample study: ``python samples/make.py [FOLDER] [--seed N]``.

Looks of known side, size and onset are planted in one public-domain portrait (see README.md).
Tests and benchmarks film their own clips with the same functions::

    write_clip(path, Scene(looks=(Look(at_ms=800, to_deg=-10),)))  # a look to image left
"""

import argparse
import csv
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import NamedTuple

import av
import cv2
import numpy as np
import skimage.data
from numpy.typing import NDArray

type Picture = NDArray[np.uint8]  # height x width x RGB


class Look(NamedTuple):
    """Gaze leaves at ``at_ms`` for ``to_deg``: from the centre, positive to image right."""

    at_ms: float
    to_deg: float


@dataclass(frozen=True)
class Scene:
    """What one recording shows. Equal scenes give equal frames."""

    looks: tuple[Look, ...] = ()
    start_deg: float = 0.0
    blinks_ms: tuple[float, ...] = ()
    length_ms: float = 3000.0
    fps: int = 30
    size_px: tuple[int, int] = (640, 480)
    second_face: bool = False
    person: int = 0  # seeds the seating and the light
    seed: int = 0  # seeds the sway and the noise


# Rendering. Positions are in pixels of the portrait, read off an enlargement.


class Eye(NamedTuple):
    left_corner: tuple[float, float]
    right_corner: tuple[float, float]
    iris_x: float
    top_y: float
    bottom_y: float


EYES = (
    Eye((194.0, 101.0), (212.5, 103.5), iris_x=203.3, top_y=97.6, bottom_y=104.5),
    Eye((236.5, 104.7), (255.5, 104.0), iris_x=246.4, top_y=99.7, bottom_y=106.6),
)
IRIS_PX = 8.1
IRIS_DIAMETERS_PER_DEGREE = 0.0156  # an 11.7 mm iris, 10.5 mm from the eye's centre of rotation
LASHES_PX = 1.8
FACE_CENTRE = (224.0, 118.0)
VIEW_HEIGHT_PX = 205  # hair to collar, as a laptop camera frames its user
DETAIL = 3  # eyes are drawn on an enlarged portrait, so that their edges stay smooth
BLINK = ((0, 70, 110, 230), (0, 1, 1, 0))  # ms, share closed: lids fall faster than they rise
NOISE_GREY_LEVELS = 2.0


@cache
def _portrait() -> Picture:
    photo = skimage.data.astronaut()[:280]
    return cv2.resize(photo, None, fx=DETAIL, fy=DETAIL, interpolation=cv2.INTER_CUBIC)


def gaze_deg(scene: Scene, time_ms: float) -> float:
    """Where the eyes point. A saccade lasts 21 ms plus 2.2 ms a degree (the main sequence)."""
    gaze = scene.start_deg
    for look in scene.looks:
        travel = look.to_deg - gaze
        done = min(max((time_ms - look.at_ms) / (21 + 2.2 * abs(travel)), 0), 1)
        gaze += travel * done * done * (3 - 2 * done)
    return gaze


def _draw_eye(picture: Picture, eye: Eye, degrees: float, closed: float) -> None:
    """Slide the iris whole between the lids, stretching the white, then lower the upper lid."""
    (left, left_y), (right, right_y) = eye.left_corner, eye.right_corner
    rows = slice(int(eye.top_y - 6) * DETAIL, int(eye.bottom_y + 4) * DETAIL)
    columns = slice(int(left - 2) * DETAIL, int(right + 3) * DETAIL)
    y, x = (np.mgrid[rows, columns] + 0.5) / DETAIL - 0.5

    def sample(at_x: NDArray, at_y: NDArray) -> NDArray:
        maps = (((at + 0.5) * DETAIL - 0.5).astype(np.float32) for at in (at_x, at_y))
        return cv2.remap(_portrait(), *maps, cv2.INTER_LINEAR).astype(np.float32)

    def cover(under: NDArray, over: NDArray, depth_px: NDArray) -> NDArray:
        return under + (over - under) * np.clip(depth_px + 0.5, 0, 1)[..., None]

    across = np.clip((x - left) / (right - left), 0, 1)
    chord, arch = left_y + across * (right_y - left_y), 4 * across * (1 - across)
    upper = chord + arch * (eye.top_y - (left_y + right_y) / 2)
    lower = chord + arch * (eye.bottom_y - (left_y + right_y) / 2)

    shift = degrees * IRIS_DIAMETERS_PER_DEGREE * IRIS_PX
    edges = eye.iris_x + np.array([-1, 1]) * (IRIS_PX / 2 + 0.5)
    slide = np.interp(x, [left, *(edges + shift), right], [0, shift, shift, 0])
    drawn = cover(sample(x, y), sample(x - slide, y), np.minimum(y - upper, lower - y) + 0.3)
    if closed:
        margin, skin = upper + closed * (lower - upper), eye.top_y - 3.5
        lashes = y - (margin - upper)
        stretched = np.minimum(y, skin + (y - skin) * 0.05)
        lid = cover(sample(x, stretched), sample(x, lashes), y - margin + LASHES_PX)
        lid = cover(drawn, lid, np.minimum(margin - y, (y - upper + 5.5) / 2.5 - 0.5))
        drawn = cover(drawn, lid, 2 * arch * min(1, 4 * closed) - 0.5)
    picture[rows, columns] = drawn.round()


def _film(picture: Picture, size_px: tuple[int, int], pose: NDArray) -> Picture:
    """``pose`` is the face's offset (x, y, in picture heights), tilt in degrees and zoom."""
    width, height = size_px
    centre = np.array(FACE_CENTRE) * DETAIL
    scale = pose[3] * height / VIEW_HEIGHT_PX / DETAIL
    matrix = cv2.getRotationMatrix2D(tuple(centre), pose[2], scale)
    matrix[:, 2] += (width / 2, height * 0.52) + pose[:2] * height - centre
    return cv2.warpAffine(picture, matrix, size_px, borderMode=cv2.BORDER_REPLICATE)


def render(scene: Scene) -> Iterator[Picture]:
    """Yield the scene's frames, ``1000 / scene.fps`` ms apart. Gaze may reach 30 degrees."""
    width, height = scene.size_px
    person = np.random.default_rng([0, scene.person])
    seat = person.uniform((-0.08, -0.02, -1, 0.92), (0.08, 0.03, 6, 1.1))
    light = (*(person.uniform(0.8, 1) * person.uniform(0.93, 1, 3)), 1)
    rng = np.random.default_rng([1, scene.person, scene.seed])
    sway_hz, sway_phase = rng.uniform(0.1, 0.4, 4), rng.uniform(0, 2 * np.pi, 4)
    grain = rng.normal(128, NOISE_GREY_LEVELS, (2 * height, width, 3)).round().astype(np.uint8)
    picture = _portrait().copy()
    onlooker = _film(picture, (width // 3, height), np.array([0, -0.1, -4, 0.7]))
    seat[0] -= scene.second_face * 0.2
    for index in range(round(scene.length_ms * scene.fps / 1000)):
        time_ms = 1000 * index / scene.fps
        closed = max((np.interp(time_ms - at, *BLINK) for at in scene.blinks_ms), default=0)
        for eye in EYES:
            _draw_eye(picture, eye, gaze_deg(scene, time_ms), closed)
        sway = np.sin(2 * np.pi * sway_hz * time_ms / 1000 + sway_phase)
        frame = _film(picture, scene.size_px, seat + sway * (0.004, 0.002, 0.3, 0.002))
        if scene.second_face:
            frame[:, -onlooker.shape[1] :] = onlooker
        noise = grain[rng.integers(height) :][:height]
        yield cv2.addWeighted(cv2.multiply(frame, light), 1, noise, 1, -128)


def write_clip(path: Path, scene: Scene, *, crf: int = 23, preset: str = "ultrafast") -> Path:
    """Film the scene as H.264, with a key frame every ten seconds."""
    with av.open(path, "w") as container:
        options = {"crf": str(crf), "preset": preset, "g": str(10 * scene.fps), "threads": "1"}
        stream = container.add_stream("libx264", rate=scene.fps, options=options)
        stream.codec_context.width, stream.codec_context.height = scene.size_px
        stream.codec_context.pix_fmt = "yuv420p"
        for index, pixels in enumerate(render(scene)):
            frame = av.VideoFrame.from_ndarray(pixels, format="rgb24")
            frame.pts, frame.time_base = index, Fraction(1, scene.fps)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


# The study

PARTICIPANTS = 12
# How many participants are on target: gaze near chance except in CL, and choices that follow
# the other player's belief, as in Lages & Scheel (2016).
GAZE_ON_TARGET = {"TB": 7, "FB": 5, "IG": 6, "CL": 9}
CHOICES_ON_TARGET = {"TB": 9, "FB": 3, "IG": 2, "CL": 9}
AWKWARD = {
    ("P02", "FB"): "no look",
    ("P06", "TB"): "no look",
    ("P11", "IG"): "no look",
    ("P04", "IG"): "return to centre",
    ("P03", "TB"): "borderline size",
    ("P09", "FB"): "borderline size",
    ("P08", "CL"): "cut off",
    ("P10", "IG"): "two faces",
}
SIDES = ("left", "right")
SHIPPED_CRF = 26  # keeps the whole study under 3 MB


def _plan_scene(screen_side: str, case: str, person: int, rng: np.random.Generator) -> Scene:
    sign = 1 if screen_side == "left" else -1  # the camera faces the participant, unmirrored
    card_deg = sign * round(rng.uniform(9, 14), 1)
    at_ms = round(min(250 + rng.gamma(2, 230), 1700))
    back = (Look(at_ms + round(rng.uniform(700, 1100)), 0),) if rng.random() < 0.5 else ()
    blinks = (at_ms + 350 if at_ms < 900 else at_ms - 600,) if rng.random() < 0.25 else ()
    scene = Scene(
        (Look(at_ms, card_deg), *back), blinks_ms=blinks, person=person, seed=rng.integers(2**31)
    )
    return {
        "no look": replace(scene, looks=()),
        "return to centre": replace(scene, start_deg=card_deg, looks=(Look(at_ms, 0),)),
        "borderline size": replace(scene, looks=(Look(at_ms, sign * 4),)),
        "cut off": replace(scene, looks=(), blinks_ms=(), length_ms=1400),
        "two faces": replace(scene, second_face=True),
    }.get(case, scene)


def _truth(scene: Scene, case: str) -> dict[str, object]:
    if not scene.looks:
        return {"look": "unusable" if case == "cut off" else "none", "case": case}
    first = scene.looks[0]
    look = "image_right" if first.to_deg > scene.start_deg else "image_left"
    degrees = {"start_deg": scene.start_deg, "landing_deg": first.to_deg}
    first_moved_frame = first.at_ms * scene.fps // 1000 + 1
    onset_ms = round(1000 * first_moved_frame / scene.fps)
    return {"look": look, "onset_ms": onset_ms, **degrees, "case": case}


def plan_study(seed: int) -> Iterator[tuple[dict[str, object], Scene, str]]:
    """Yield each trial's cells of the trials and choices tables, its scene and its case."""
    rng = np.random.default_rng(seed)
    ranks = {task: rng.permuted([range(PARTICIPANTS)] * 3, axis=1) for task in GAZE_ON_TARGET}
    for person in range(PARTICIPANTS):
        name = f"P{person + 1:02}"
        for number, side in enumerate(rng.permutation(SIDES), start=1):
            row = {"clip": f"{name}_calibration{number}.mp4", "participant": name}
            row |= {"task": "calibration", "trial": number, "known_side": side, "analyse": "false"}
            yield row, _plan_scene(side, "", person, rng), ""
        for task, rank in ranks.items():
            layout, gaze, choice = rank[:, person]
            target, other = SIDES if layout % 2 else SIDES[::-1]
            row = {"clip": f"{name}_{task}.mp4", "participant": name, "task": task, "trial": 1}
            row |= {"target_side": target, "analyse": "true", "certainty": rng.binomial(4, 0.6)}
            row["choice"] = target if choice < CHOICES_ON_TARGET[task] else other
            case = AWKWARD.get((name, task), "")
            looked = target if gaze < GAZE_ON_TARGET[task] else other
            yield row, _plan_scene(looked, case, person, rng), case


def write_table(path: Path, columns: str, rows: list[dict[str, object]]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, columns.split(), extrasaction="ignore", lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def make_study(folder: Path, seed: int) -> None:
    (folder / "videos").mkdir(parents=True, exist_ok=True)
    rows = []
    for row, scene, case in plan_study(seed):
        write_clip(folder / "videos" / str(row["clip"]), scene, crf=SHIPPED_CRF, preset="fast")
        rows.append({**row, "coder": "planted", **_truth(scene, case)})
    trials = "clip participant task trial target_side known_side analyse"
    write_table(folder / "trials.csv", trials, rows)
    answered = [row for row in rows if "choice" in row]
    write_table(folder / "choices.csv", "participant task trial choice certainty", answered)
    write_table(folder / "truth.csv", "clip coder look onset_ms start_deg landing_deg case", rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Make the synthetic sample study.")
    parser.add_argument("folder", nargs="?", type=Path, default=Path(__file__).parent)
    parser.add_argument("--seed", type=int, default=2016)
    make_study(**vars(parser.parse_args()))
