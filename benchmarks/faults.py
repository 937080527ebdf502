"""Kill the commands, fill their disk, run them at once, and feed the decoder damaged files.

python benchmarks/faults.py [PART ...] [--seed N] [--tmpfs]

The parts are kills, sequences, disk, together, damage and formulas.

A broken promise ends the run with an AssertionError. `--tmpfs` needs the right to mount.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random

from measure import ROOT, WHICHSIDE, print_table, run

sys.path.extend([str(ROOT), str(ROOT / "tests")])

from folders import copy_clips, planted_looks

from tests.faults import damage, formulas, full_disk, killing, together
from tests.faults.running import sequences

SAMPLES = ROOT / "samples"
N_DAMAGED = 1000
N_STARTS = 10
N_SEQUENCES = 100
N_FORMULAS = 10_000


class SmallDisk:
    """A file system in memory, filled with ballast until little room is left."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._ballast = folder, folder / "ballast"

    def leave(self, room_kb: int) -> dict:
        self._ballast.write_bytes(bytes(shutil.disk_usage(self.folder).free - room_kb * 1000))
        return {}

    def make_room(self) -> None:
        self._ballast.unlink()


@contextmanager
def small_disk(folder: Path, real: bool) -> Iterator[SmallDisk | full_disk.Quota]:
    folder.mkdir()
    if not real:
        yield full_disk.Quota(folder)
        return
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", folder], check=True)
    try:
        yield SmallDisk(folder)
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def kills(folder: Path, options: argparse.Namespace) -> None:
    rng = Random(options.seed)
    for name in ("small", "large"):
        (folder / name).mkdir()
    tallies = {
        "`code`": killing.kill_code(SAMPLES, folder / "code", rng, 40),
        "`review`, 500 clips": killing.kill_review(folder / "small", rng, 15, 500),
        "`review`, 3,000 clips": killing.kill_review(folder / "large", rng, 15, 3000),
        "`serve`": killing.kill_serve(SAMPLES, folder / "serve", rng, 30),
    }
    print_table(
        ["Command", "Kills", "Acknowledged and kept", "With a scratch file", "Last worker gone, s"],
        (
            (name, t.kills, f"{t.acknowledged:,}", t.left_scratch, f"{t.outlived_s:.1f}")
            for name, t in tallies.items()
        ),
    )


def at_random(folder: Path, options: argparse.Namespace) -> None:
    outcomes = sequences(folder, options.seed, N_SEQUENCES)
    print_table(["Sequences", *outcomes], [(N_SEQUENCES, *outcomes.values())])


def disk(folder: Path, options: argparse.Namespace) -> None:
    rooms_kb = range(10, 700, 30)  # under a quota, the message itself needs a little
    with small_disk(folder / "disk", options.tmpfs) as small:
        endings = full_disk.fill_while_coding(SAMPLES, folder, small, rooms_kb)
        kept = [n_kept for status, n_kept in endings if status]
        rows = [
            ("`code`", len(kept), f"{min(kept)} to {max(kept)} codes"),
            ("`review`", 1, f"{full_disk.fill_while_reviewing(small, 400)} answers"),
            ("`serve`", 1, f"{full_disk.fill_while_serving(SAMPLES, small, 1500)} clips"),
        ]
    print_table(["Command", "Runs that met a full disk", "Stored by then, and kept"], rows)


def at_once(folder: Path, _: argparse.Namespace) -> None:
    videos = copy_clips(SAMPLES, folder / "videos", sorted(planted_looks(SAMPLES))[:4])
    run(WHICHSIDE, "code", videos, "--study", folder / "alone")
    alone = (folder / "alone" / "gaze.csv").read_bytes()
    n_same = sum(together.start_together(videos, folder / str(n)) == alone for n in range(N_STARTS))
    trials = ("--trials", SAMPLES / "trials.csv", "--not-mirrored")
    run(WHICHSIDE, "code", SAMPLES / "videos", "--study", folder / "busy", *trials)
    together.work_together(SAMPLES, folder / "busy", "P03")
    print_table(["Studies started at once", "Equal to one run's"], [(N_STARTS, n_same)])


def damaged(folder: Path, options: argparse.Namespace) -> None:
    videos = damage.write_damaged(SAMPLES, folder / "v", Random(options.seed), N_DAMAGED, webm=True)
    run(WHICHSIDE, "code", videos, "--study", folder / "study")
    judged = damage.judge(SAMPLES, folder / "study")
    kinds = ("right", "review", "unusable", "wrong")
    n = Counter((row["clip"].split("/")[0], kind) for kind in kinds for row in judged[kind])
    rows = [(name, *(n[name, kind] for kind in kinds)) for name in damage.DAMAGES]
    print_table(["Damage", *kinds], [*rows, ("all", *(len(judged[kind]) for kind in kinds))])
    for row in judged["wrong"]:
        print("Wrong:", row)


def mistyped(_: Path, options: argparse.Namespace) -> None:
    ends, (slowest_s, _formula) = formulas.fuzz(SAMPLES, Random(options.seed), N_FORMULAS)
    row = (f"{N_FORMULAS:,}", f"{ends['fitted']:,}", f"{ends['refused']:,}", f"{slowest_s:.2f}")
    print_table(["Formulas", "Fitted", "Refused", "Slowest, CPU s"], [row])


PARTS = {
    "kills": kills,
    "sequences": at_random,
    "disk": disk,
    "together": at_once,
    "damage": damaged,
    "formulas": mistyped,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--tmpfs", action="store_true")
    arguments = parser.parse_args()
    for part in arguments.parts or PARTS:
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[part](Path(scratch), arguments)
