"""Print every cell as it ends, and then each sentence's range. Exit with 1 if a cell fails.

A cell that fails is given more studies, which include the first ones, and is judged on them all.
"""

import argparse
import pkgutil
import statistics
import sys
from collections import defaultdict
from importlib import import_module
from pathlib import Path

from benchmarks.calibration import FEWEST_PEOPLE, Tally, tally

RECHECK = 4  # by luck alone, a true 5% is over 7% in one of 30 cells of 400 studies
ANALYSES = [m.name for m in pkgutil.iter_modules([str(Path(__file__).parent)]) if m.name[0] != "_"]


def summarise(tallies: list[Tally]) -> None:
    cells = defaultdict(list)
    for cell in tallies:
        if cell.truth.people >= FEWEST_PEOPLE:
            cells[cell.sentence, cell.kind].append(cell)
    print("\n| Sentence | Measure | Cells | Median | Range | Cells failed |\n" + "|---" * 6 + "|")
    for (sentence, kind), own in cells.items():
        shares = [cell.share for cell in own]
        print(
            f"| {sentence} | {kind} | {len(own)} | {statistics.median(shares):.1%} | "
            f"{min(shares):.1%} to {max(shares):.1%} | {sum(cell.fails for cell in own)} |"
        )


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("analyses", nargs="*", metavar="|".join(ANALYSES))
    parser.add_argument("--studies", type=int, help="in each cell")
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    tallies = []
    for name in options.analyses or ANALYSES:
        module = import_module(f"benchmarks.calibration.{name}")
        for truth in module.TRUTHS:
            studies = options.studies or module.STUDIES
            cells = tally(module.judge, [truth], studies, options.jobs)
            if any(cell.fails for cell in cells):
                cells = tally(module.judge, [truth], RECHECK * studies, options.jobs)
            for cell in cells:
                found = f"{cell.sentence}: {cell.kind} {cell.happened}/{cell.n} = {cell.share:.1%}"
                print(f"{name} [{truth}] {found}{'  FAILS' * cell.fails}", flush=True)
            tallies += cells
    summarise(tallies)
    return any(cell.fails for cell in tallies)


if __name__ == "__main__":
    sys.exit(main())
