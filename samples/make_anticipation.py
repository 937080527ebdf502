"""Make the demo's synthetic study: ``python -m samples.make_anticipation [FOLDER] [--seed N]``.

An actor is about to reach for a ball, and either knows where it is or has been misled. The target
is the side that holds the ball. README.md lists the planted effects.
"""

import argparse
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from samples.make import SIDES, Look, Scene, write_clip, write_table


class Planted(NamedTuple):
    """A typical participant's chances of going to the target, and median latency."""

    first_look: float
    second_look: float
    choice: float
    latency_ms: float


PLANTED = {"knows": Planted(0.8, 0.85, 0.85, 450), "misled": Planted(0.35, 0.2, 0.85, 600)}
PARTICIPANTS, TRIALS_A_CONDITION = 20, 4
PERSON_SD_LOGIT, PERSON_SD_LOG_MS, TRIAL_SD_LOG_MS = 0.4, 0.1, 0.2
WINDOW_MS, GAP_MS, FPS = 2000, 600, 15
SHIPPED_CRF = 29  # keeps the whole study under 2 MB


def _looks(start_ms: int, first_ms: float, degrees: list[float], dwell_ms: float) -> list[Look]:
    """Look to each place in turn, and back to the centre once the window has closed."""
    looks = [Look(start_ms + first_ms + at * dwell_ms, deg) for at, deg in enumerate(degrees)]
    return [*looks, Look(start_ms + WINDOW_MS + 100, 0)]


def plan_session(person: int, rng: np.random.Generator) -> tuple[list[dict[str, object]], Scene]:
    """Return one participant's cells of every table, a row for each trial, and their recording."""
    name, side_deg = f"S{person + 1:02}", rng.uniform(11, 14)
    degrees = {"left": side_deg, "right": -side_deg}  # the camera faces them, unmirrored
    bias, pace = rng.normal(0, PERSON_SD_LOGIT), rng.normal(0, PERSON_SD_LOG_MS)
    trials = [(task, SIDES[at % 2]) for task in PLANTED for at in range(TRIALS_A_CONDITION)]
    order = [("calibration", side) for side in SIDES] + [*map(tuple, rng.permutation(trials))]
    rows, looks = [], []
    for at, (task, target) in enumerate(order):
        start_ms = GAP_MS + at * (WINDOW_MS + GAP_MS)
        row = {"clip": f"{name}.mp4", "participant": name, "task": task, "trial": at + 1}
        row |= {"start_ms": start_ms, "end_ms": start_ms + WINDOW_MS}
        if task in PLANTED:
            other = SIDES[1 - SIDES.index(target)]
            chances = expit(logit(PLANTED[task][:3]) + bias)
            first, second, choice = np.where(rng.random(3) < chances, target, other)
            latency_ms = PLANTED[task].latency_ms * np.exp(rng.normal(pace, TRIAL_SD_LOG_MS))
            row |= {"target_side": target, "analyse": "true", "choice": choice}
        else:
            first, second, latency_ms = target, target, rng.uniform(300, 400)
            row |= {"known_side": target, "analyse": "false"}
        places = [degrees[first], degrees[second]]
        looks += _looks(start_ms, latency_ms, places, dwell_ms=rng.uniform(450, 800))
        row["look"] = "image_right" if degrees[first] > 0 else "image_left"
        row["onset_ms"] = round(latency_ms)
        rows.append(row | {"coder": "the planted looks"})
    length_ms = GAP_MS + len(order) * (WINDOW_MS + GAP_MS)
    scene = Scene(tuple(looks), length_ms=length_ms, fps=FPS, size_px=(480, 360), person=person)
    return rows, scene


def make_study(folder: Path, seed: int) -> None:
    (folder / "videos").mkdir(parents=True, exist_ok=True)
    rng, rows = np.random.default_rng(seed), []
    for person in range(PARTICIPANTS):
        session, scene = plan_session(person, rng)
        write_clip(
            folder / "videos" / f"S{person + 1:02}.mp4", scene, crf=SHIPPED_CRF, preset="fast"
        )
        rows += session
    trials = "clip participant task trial start_ms end_ms target_side known_side analyse"
    write_table(folder / "trials.csv", trials, rows)
    answered = [row for row in rows if "choice" in row]
    write_table(folder / "choices.csv", "participant task trial choice", answered)
    write_table(folder / "truth.csv", "clip start_ms coder look onset_ms", rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Make the demo's synthetic study.")
    parser.add_argument(
        "folder", nargs="?", type=Path, default=Path(__file__).parent / "anticipation"
    )
    parser.add_argument("--seed", type=int, default=2016)
    make_study(**vars(parser.parse_args()))
