"""Cluster permutation tests beside MNE's, and the whole command on a small and a large table.

python -m benchmarks.timecourse PEER_PYTHON

PEER_PYTHON is a Python that has mne. Both are timed in this run, in CPU seconds, after a warm-up.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.calibration import Truth
from benchmarks.calibration.timecourse import simulate
from benchmarks.measure import WHICHSIDE, print_table, run
from whichside.modelling.timecourse.clusters import Permuting

PERMUTATIONS = 10_000
PEER = """
import json, sys, time, mne, numpy as np
from scipy import stats
values, split = np.load(sys.argv[1]), int(sys.argv[2])
options = dict(threshold=stats.t.ppf(0.975, len(values) - 1), rng=1, verbose="error")
for n in (100, int(sys.argv[3])):
    began = time.process_time()
    if split:
        found = mne.stats.permutation_cluster_test(
            [values[:split], values[split:]], n_permutations=n,
            stat_fun=mne.stats.ttest_ind_no_p, **options)
    else:
        found = mne.stats.permutation_cluster_1samp_test(values, n_permutations=n, **options)
print(json.dumps([time.process_time() - began, min(found[2])]))
"""


def beside_mne(peer: str, folder: Path, people: int, n_bins: int, split: int) -> list[object]:
    values = np.random.default_rng(people).normal(size=(people, n_bins)).cumsum(axis=1)
    values = values / np.sqrt(np.arange(1, n_bins + 1))
    values[: split or people, n_bins // 2 :] += (6 if split else 3) / people**0.5
    np.save(folder / "values.npy", values)
    for n in (100, PERMUTATIONS):
        permuting, began_s = Permuting(np.arange(n_bins + 1.0), n, 1), time.process_time()
        groups = 1.0 * (np.arange(people) < split)
        if split:
            test = permuting.across(values, np.ones_like(values), groups, "a")
        else:
            test = permuting.paired(values, "a")
    cpu_s, p = time.process_time() - began_s, min(cluster.p for cluster in test.clusters)
    answer = run(peer, "-c", PEER, folder / "values.npy", split, PERMUTATIONS).stdout
    peer_s, peer_p = json.loads(answer)
    design = f"{people} people, {n_bins} bins, {'between' if split else 'within'}"
    return [
        design,
        f"{cpu_s:.3f}",
        f"{peer_s:.2f}",
        f"{peer_s / cpu_s:.0f}",
        f"{p:.3f}, {peer_p:.3f}",
    ]


def whole_command(folder: Path, people: int, trials: int) -> list[object]:
    table = simulate(Truth(people, trials, spread=0.5), np.random.default_rng(1))
    table.to_csv(folder / "samples.csv", index=False)
    cost = run(WHICHSIDE, "stats", "timecourse", folder / "samples.csv")
    return [f"{len(table):,}", f"{cost.cpu_s:.1f}", f"{cost.peak_mb:.0f}"]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sizes = ((27, 55, 0), (40, 55, 15), (300, 200, 0), (300, 200, 120))
        rows = [beside_mne(sys.argv[1], Path(scratch), *size) for size in sizes]
        print_table(("Design", "whichside, s", "MNE, s", "Ratio", "Smallest p"), rows)
        rows = [whole_command(Path(scratch), people, 60) for people in (40, 400)]
        print_table(("Samples", "CPU s", "Peak MB"), rows)
