import sys
from typing import Annotated

import typer

from whichside.cli._options import StudyFolder
from whichside.cli._output import next_step, note

# With Python's own 5 ms, each query of a move would wait that long behind a busy overview.
SWITCH_INTERVAL_S = 0.0005


def command(
    folder: StudyFolder,
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="The port to use; links hold it, so keep to one.")
    ] = 8016,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the link.")] = False,
    public_url: Annotated[
        str | None,
        typer.Option(metavar="URL", help="The address of an HTTPS proxy, for remote participants."),
    ] = None,
) -> None:
    """Run the card game and hide-and-seek in the browser, straight into a study.

    One site holds the study's overview, participants' links, coder mode and an HTTP API for other
    software. DIR is created if it does not exist. Settings and matches are in DIR/experiments.
    """
    from whichside.web.serving import serve

    sys.setswitchinterval(SWITCH_INTERVAL_S)
    serve(folder, port=port, public_url=public_url, open_browser=not no_browser, announce=_announce)
    next_step("report", folder)


def _announce(link: str) -> None:
    print(f"The study's overview is at {link}", flush=True)
    note("Make participants' links there, and keep this one to the lab. Stop with Ctrl-C.")
