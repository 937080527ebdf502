"""The job of `demo`."""

import shlex
from collections.abc import Callable
from pathlib import Path

import whichside
from whichside import files
from whichside.api.report import write_report
from whichside.defaults import SEED
from whichside.errors import InputError
from whichside.modelling.tom import simulate_study
from whichside.plan.defaults import is_labs_own
from whichside.plan.reading import PLAN_FILE
from whichside.report.coding import coding_section
from whichside.report.document import Block, Verbatim
from whichside.report.flow import flow_section
from whichside.report.whole.writing import Report
from whichside.study.coding import code_folder
from whichside.study.games import store_games
from whichside.study.merging import merge_choices
from whichside.study.store import Study
from whichside.study.store.faults import FILE_NAME

NOTICE = (
    "Synthetic data. The videos are one portrait with planted eye movements, and the choices and "
    "games are simulated. Nothing here is evidence about people."
)
PLAYERS = 8  # enough to tell the simulated 2-ToM players from the RL players


def run_demo(
    folder: Path | str = "whichside-demo",
    *,
    seed: int = SEED,
    jobs: int | None = None,
    tell: Callable[[Block], None] = lambda _: None,
    progress: Callable[[int, int], None] | None = None,
) -> Report:
    """Take a synthetic study with planted effects from its videos to its report.

    `folder` must be new or empty, or hold an earlier demo. `tell` is given each step's command,
    and then its result.
    """

    def step(*words: object) -> None:
        tell(Verbatim(f"$ whichside {shlex.join(map(str, words))}"))

    source = _lay_out(folder := Path(folder))
    videos, trials, choices = (source / name for name in ("videos", "trials.csv", "choices.csv"))
    tell(NOTICE)
    step("code", videos, "--study", folder, "--trials", trials, "--not-mirrored")
    coded = code_folder(videos, folder, trials=trials, mirrored=False, jobs=jobs, progress=progress)
    tell(coding_section(coded.merged.looks))
    step("merge", folder, "--choices", choices)
    tell(flow_section(merge_choices(folder, choices)))
    tell(f"Simulating hide-and-seek for {PLAYERS} players, as `whichside serve` would record it.")
    with Study.open(folder) as study:
        store_games(study, simulate_study(participants=PLAYERS, seed=seed))
    step("report", folder, "--codes", truth := source / "truth.csv", "--seed", seed)
    return write_report(folder, codes=truth, seed=seed, jobs=jobs, progress=progress)


def _lay_out(folder: Path) -> Path:
    """Start the study, copy the samples into it, and return the folder of those that it runs on."""
    is_new = not folder.exists() or not any(folder.iterdir())
    refusal = InputError(f"{folder} holds other files. Give the demo a new or empty folder.")
    if not is_new and not (folder / FILE_NAME).exists():
        raise refusal
    with Study.open(folder, create=True) as study:
        if not is_new and study.settings.notice != NOTICE:
            raise refusal
        study.settings.notice = NOTICE
    package = Path(whichside.__file__).parent
    is_installed = (package / "samples").is_dir()
    samples = (package if is_installed else package.parents[1]) / "samples"
    for path in samples.rglob("*"):
        if path.suffix in (".mp4", ".csv", ".toml", ".md"):
            files.write_bytes(folder / "samples" / path.relative_to(samples), path.read_bytes())
    source = folder / "samples" / "anticipation"
    if not is_labs_own(plan := folder / PLAN_FILE):
        files.write_bytes(plan, (source / PLAN_FILE).read_bytes())
        files.forget(plan)  # so that it counts as a lab's own, which no default replaces
    return source
