import shlex
from pathlib import Path
from typing import Annotated

import typer

from whichside.cli._compiling import explaining_compilation
from whichside.cli._options import Jobs, Seed
from whichside.cli._output import note, progress_bar, show
from whichside.defaults import SEED
from whichside.report.document import Block, Section


def command(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="A new or empty folder for the demo's study.")
    ] = Path("whichside-demo"),
    seed: Seed = SEED,
    jobs: Jobs = None,
) -> None:
    """Take a synthetic study with planted effects from its videos to its report.

    Shows each command as it runs it, so that you can do the same with your own files.
    """
    from whichside.api.demo import run_demo

    with explaining_compilation(), progress_bar("Working") as progress:
        report = run_demo(folder, seed=seed, jobs=jobs, tell=_tell, progress=progress)
    _tell(report.summary)
    study = shlex.quote(str(folder))
    note(
        f"To check the machine's codes by eye: whichside review {study} --coder NAME\n"
        f"To play both experiments yourself:   whichside serve {study}\n"
        f"Next, open the report in a browser:  {report.path}"
    )


def _tell(block: Block) -> None:
    show(Section("", [block]))
    print()
