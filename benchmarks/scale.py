"""Time and memory of a study as it grows, and the same study on a local Dask cluster.

python benchmarks/scale.py [--sizes 2000 20000] [--cluster 1000] [--keep FOLDER]

The clips last 400 ms, so that the work around the coder weighs more than it would in a lab.
"""

import argparse
import os
import shutil
import signal
import sys
import tempfile
import threading
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from measure import ROOT, WHICHSIDE, Cost, print_table, run

sys.path.extend([str(ROOT), str(ROOT / "tests")])

from folders import gaze_by_clip

from tests.faults.running import distinct, query, wait_for

LENGTH_MS = 400
TASKS = ("TB", "FB", "IG", "CL")
TRIALS_EACH = 20
LOOKS_DEG = {"image_left": -14, "image_right": 14}


def lay_out(folder: Path, n_clips: int) -> dict[str, str]:
    """Write clips, each with content of its own, and their tables. Return the planted looks."""
    from samples.make import Look, Scene, write_clip

    (folder / "videos").mkdir(parents=True)
    footage = {}
    for look, degrees in LOOKS_DEG.items():
        scene = Scene(looks=(Look(200, degrees),), length_ms=LENGTH_MS, size_px=(320, 240))
        footage[look] = write_clip(folder / f"{look}.mp4", scene).read_bytes()
    trials, choices = ["clip,participant,task,trial,target_side"], ["participant,task,trial,choice"]
    planted = {}
    for n in range(n_clips):
        who, trial = divmod(n, TRIALS_EACH)
        clip, key = f"P{who}/{trial}.mp4", f"P{who},{TASKS[trial % 4]},{trial}"
        planted[clip] = list(LOOKS_DEG)[n % 3 % 2]
        (folder / "videos" / f"P{who}").mkdir(exist_ok=True)
        (folder / "videos" / clip).write_bytes(distinct(footage[planted[clip]], n))
        trials.append(f"{clip},{key},left")
        choices.append(f"{key},{'left' if n % 7 % 2 else 'right'}")
    (folder / "trials.csv").write_text("\n".join(trials))
    (folder / "choices.csv").write_text("\n".join(choices))
    return planted


def code(folder: Path, study: str, *more: object) -> Cost:
    given = ("--trials", folder / "trials.csv", "--not-mirrored", "--length-ms", LENGTH_MS)
    return run(WHICHSIDE, "code", folder / "videos", "--study", folder / study, *given, *more)


def grow(folder: Path, n_clips: int) -> list[tuple[object, ...]]:
    with ProcessPoolExecutor(1) as maker:  # its memory would count towards each command's peak
        planted, study = maker.submit(lay_out, folder, n_clips).result(), folder / "study"
    costs = {"first run": code(folder, "study")}
    costs["`merge`"] = run(WHICHSIDE, "merge", study, "--choices", folder / "choices.csv")
    costs["rerun, nothing new"] = code(folder, "study")
    shutil.copytree(folder / "videos", folder / "copy")
    costs["rerun on a copy of the videos"] = run(
        WHICHSIDE, "code", folder / "copy", "--study", study
    )
    costs["`status`"] = run(WHICHSIDE, "status", study)
    assert {clip: row["look"] for clip, row in gaze_by_clip(study).items()} == planted
    return [
        (step, f"{n_clips:,}", f"{c.wall_s:.2f}", f"{c.cpu_s:.2f}", f"{c.peak_mb:.0f}")
        for step, c in costs.items()
    ]


def on_cluster(folder: Path, n_clips: int) -> None:
    from distributed import Client, LocalCluster

    lay_out(folder, n_clips)
    walls_s = {"here": code(folder, "here").wall_s}
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        walls_s["Dask"] = code(folder, "Dask", "--scheduler", cluster.scheduler_address).wall_s
        with Client(cluster) as client:
            victim = min(client.run(os.getpid).values())
        name = "Dask, a worker killed"

        def kill_midway() -> None:
            wait_for(lambda: query(folder / name, "SELECT 1 FROM tracks WHERE id = 100"))
            os.kill(victim, signal.SIGKILL)

        threading.Thread(target=kill_midway, daemon=True).start()
        walls_s[name] = code(folder, name, "--scheduler", cluster.scheduler_address).wall_s
    here = (folder / "here" / "gaze.csv").read_bytes()
    print_table(
        [f"{n_clips:,} clips", "Wall s", "Same gaze.csv"],
        (
            (where, f"{wall_s:.1f}", (folder / where / "gaze.csv").read_bytes() == here)
            for where, wall_s in walls_s.items()
        ),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--sizes", type=int, nargs="*", default=[2000, 20_000])
    parser.add_argument("--cluster", type=int, default=1000)
    parser.add_argument("--keep", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = arguments.keep or Path(scratch)
        rows = [row for size in arguments.sizes for row in grow(root / str(size), size)]
        print_table(["Step", "Clips", "Wall s", "CPU s", "Peak MB"], rows)
        if arguments.cluster:
            on_cluster(root / "cluster", arguments.cluster)
