"""Time `whichside merge` and its neighbours on a large study, start-up included.

    python benchmarks/merge.py [--trials 200 10000 100000] [--repeats 3] [--each 4]

The study's tracks are planted, so no video is read. The peer is the pandas script that a lab would
otherwise write: it reads the same three tables, joins and scores them, and checks nothing.
"""

import argparse
import random
import shutil
import sys
import tempfile
from pathlib import Path

from measure import ROOT, WHICHSIDE, Cost, print_table, run

sys.path.append(str(ROOT / "tests"))

from looks.planted_tracks import planted_track

from whichside.gaze.codes import CODER_VERSION, Settings, Window
from whichside.looks.track import Track
from whichside.study.coding import code_folder
from whichside.study.store import Study
from whichside.tables.writing import columns_of, write_table

TASKS = ("TB", "FB", "IG", "CL")
SIDES = ("left", "right")
DISTINCT_TRACKS = 5000
IN_PYTHON = """
import sys
from whichside.study.merge.responses import responses
responses(sys.argv[1])
"""
PEER = """
import sys, pandas as pd
folder = sys.argv[1]
keys = ["participant", "task", "trial"]
gaze = pd.read_csv(f"{folder}/study/gaze.csv")[["clip", "status", "screen_side", "onset_ms"]]
both = pd.read_csv(f"{folder}/trials.csv").merge(gaze, on="clip")
both = both.merge(pd.read_csv(f"{folder}/choices.csv"), on=keys, how="left")
both["gaze"] = both["screen_side"].where(both["status"] == "auto")
ids = [*keys, "target_side", "status", "onset_ms", "age", "certainty", "rt_ms"]
long = both.melt(ids, ["gaze", "choice"], "measure", "side").sort_values(keys)
long["on_target"] = (long["side"] == long["target_side"]).astype("Int8").where(long["side"].notna())
long.to_csv(f"{folder}/peer.csv", index=False)
"""


def write_tables(folder: Path, n_trials: int, each: int, rng: random.Random) -> list[str]:
    """Write the trials and the choices, and return the clips."""
    keys = [(f"P{at // each:06}", TASKS[at % 4], at % each // 4 + 1) for at in range(n_trials)]
    ages = {key[0]: rng.randint(18, 70) for key in keys}
    trials = [("{}_{}_{}.mp4".format(*key), *key, rng.choice(SIDES), ages[key[0]]) for key in keys]
    header = ("clip", "participant", "task", "trial", "target_side", "age")
    write_table(folder / "trials.csv", columns_of(header, trials))
    rng.shuffle(keys)
    choices = [(*key, rng.choice(SIDES), rng.randint(0, 4), rng.randint(300, 9000)) for key in keys]
    header = ("participant", "task", "trial", "choice", "certainty", "rt_ms")
    write_table(folder / "choices.csv", columns_of(header, choices))
    return [trial[0] for trial in trials]


def random_track(rng: random.Random) -> Track:
    """One to four looks between the centre and the sides, at the frames of a 30 Hz camera."""
    if rng.random() < 0.03:
        return Track(cause="no face", reason="no face was found")
    looks, place = [], 0
    for frame in sorted(rng.sample(range(8, 110, 4), rng.randint(1, 4))):
        place = rng.choice([other for other in (-1, 0, 1) if other != place])
        looks.append((round(frame * 100 / 3, 1), round(rng.gauss(12 * place, 1), 2)))
    return planted_track(looks, 3950, start_deg=round(rng.gauss(0, 1), 2))


def plant_study(folder: Path, n_trials: int, each: int) -> None:
    """Plant a study whose videos were tracked, and have been deleted since."""
    rng, reach_ms = random.Random(2016), Window().reach(Settings()).end_ms
    clips = write_tables(folder, n_trials, each, rng)
    files = [(clip, f"{rng.getrandbits(256):064x}") for clip in clips]
    tracks = [random_track(rng).to_bytes() for _ in range(DISTINCT_TRACKS)]
    with Study.open(folder / "study", create=True) as study, study.transaction() as db:
        study.settings.video_folder = {"from_study": "../videos", "absolute": str(folder)}
        db.executemany("INSERT INTO files VALUES (?, 0, '', ?)", files)
        db.executemany(
            "INSERT INTO tracks VALUES (NULL, ?, 0, 'largest', ?, ?, '', ?)",
            ((content, reach_ms, CODER_VERSION, rng.choice(tracks)) for _, content in files),
        )
    code_folder(folder / "videos", folder / "study", trials=folder / "trials.csv", mirrored=False)


def measure(folder: Path, repeats: int) -> list[tuple[str, ...]]:
    study = folder / "study"
    merge = (WHICHSIDE, "merge", study, "--choices", folder / "choices.csv")
    commands = {
        "`merge --choices`": merge,
        "plain pandas script": (sys.executable, "-c", PEER, folder),
        "`merge --choices --trials`": (*merge, "--trials", folder / "trials.csv"),
        "the same, from a renamed file": (*merge, "--trials", folder / "trials{n}.csv"),
        "`responses()` in Python": (sys.executable, "-c", IN_PYTHON, study),
        "`status`": (WHICHSIDE, "status", study),
        "`exclude`": (WHICHSIDE, "exclude", study, "P00001{n}", "--reason", "asleep"),
        "`withdraw`": (WHICHSIDE, "withdraw", study, "P00002{n}", "--yes"),
    }
    for n in range(repeats):
        shutil.copy(folder / "trials.csv", folder / f"trials{n}.csv")
    rows = []
    for name, command in commands.items():
        runs = ([str(word).replace("{n}", str(n)) for word in command] for n in range(repeats))
        cost = min((run(*words) for words in runs), key=lambda cost: cost.wall_s)
        rows.append(_row(name, cost))
    cost = run(WHICHSIDE, "code", folder / "videos", "--study", study, "--rule", "mb2-first-look")
    return [*rows, _row("`code --rule`, with no video", cost)]


def _row(name: str, cost: Cost) -> tuple[str, ...]:
    return name, f"{cost.wall_s:.2f}", f"{cost.cpu_s:.2f}", f"{cost.peak_mb:.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, nargs="+", default=[200, 10_000, 100_000])
    parser.add_argument("--repeats", type=int, default=3, choices=range(1, 11))
    parser.add_argument("--each", type=int, default=4, help="trials per participant")
    parser.add_argument("--plant", type=Path, help="only plant a study in this folder")
    options = parser.parse_args()
    if options.plant:
        plant_study(options.plant, options.trials[0], options.each)
        return
    for n_trials in options.trials:
        with tempfile.TemporaryDirectory() as scratch:
            # In a process of its own, or its memory would count as that of every command.
            run(
                sys.executable,
                __file__,
                "--trials",
                n_trials,
                "--each",
                options.each,
                "--plant",
                scratch,
            )
            rows = measure(Path(scratch), options.repeats)
        print_table((f"{n_trials:,} trials", "Wall (s)", "CPU (s)", "Peak (MB)"), rows)


if __name__ == "__main__":
    main()
