"""Every batch command and Python function, on a small study and on one ten times its size.

python benchmarks/sweep.py [--clips 200]

The studies are those of scale.py with one player for every 100 clips. Pages are timed in
review.py and serve_load.py, and `import` in other_formats.py.
"""

import argparse
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from measure import WHICHSIDE, Cost, print_table, run
from scale import code, lay_out

FORMULA = "on_target ~ task * measure + (1 | participant)"
IN_PYTHON = {
    "code_clip": "whichside.code_clip(sys.argv[1] + '/image_left.mp4')",
    "responses": "whichside.responses(study)",
    "frames": "whichside.frames(study)",
    "fit_glmm": f"whichside.fit_glmm({FORMULA!r}, study)",
    "fit_mixing": "whichside.fit_mixing(study)",
    "fit_games": "whichside.fit_games(sys.argv[1] + '/games.csv')",
}
PRELUDE = "import sys, whichside; study = sys.argv[1] + '/study'; "


def sweep(folder: Path, n_clips: int) -> dict[str, Cost]:
    with ProcessPoolExecutor(1) as maker:  # its memory would count towards each command's peak
        maker.submit(lay_out, folder, n_clips).result()
    study, games, evidence = folder / "study", folder / "games.csv", folder / "evidence.csv"
    commands = {
        "--help": [],
        "trace": [folder / "image_left.mp4", "--length-ms", 400, "--out", folder / "trace.png"],
        "merge": [study, "--choices", folder / "choices.csv"],
        "status": [study],
        "agreement": [study],
        "exclude": [study, "P0", "--reason", "benchmark"],
        "include": [study, "P0"],
        "export": [study],
        "stats tests": [study],
        "stats glmm": [study],
        "stats lmm": [study, FORMULA],
        "stats timecourse": [study],
        "stats mixing": [study],
        "stats power": [study, "--sizes", 40, "--simulations", 100],
        "tom simulate": ["--participants", n_clips // 100, "--out", games],
        "tom fit": [games, "--out", evidence],
        "tom compare": [evidence],
        "tom analyse": [games, "--no-models"],
        "tom recover": [games, "--players", 2],
        "report": [study],
        "withdraw": [study, "P0", "--yes"],
    }
    costs = {"code": code(folder, "study"), "code, again": code(folder, "study")}
    runs = {name: [WHICHSIDE, *name.split(), *words] for name, words in commands.items()}
    for name, call in IN_PYTHON.items():
        runs[f"{name}()"] = [sys.executable, "-c", PRELUDE + call, folder]
    for name, command in runs.items():
        costs[name] = cost = run(*command)
        print(f"{n_clips} clips, {name}: {cost.wall_s:.2f} ({cost.cpu_s:.2f})", file=sys.stderr)
    return costs


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--clips", type=int, default=200)
    sizes = (small := parser.parse_args().clips), 10 * small
    with tempfile.TemporaryDirectory() as scratch:
        few, many = (sweep(Path(scratch, str(size)), size) for size in sizes)
    print_table(
        ("Wall s (CPU s)", *(f"{size:,} clips" for size in sizes), "Peak MB"),
        (
            (
                f"`{name}`",
                *(f"{costs[name].wall_s:.2f} ({costs[name].cpu_s:.2f})" for costs in (few, many)),
                f"{many[name].peak_mb:.0f}",
            )
            for name in few
        ),
    )
