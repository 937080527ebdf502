from enum import StrEnum
from typing import Annotated

import typer

from whichside.cli._options import StudyFolder
from whichside.cli._output import next_step, note
from whichside.errors import InputError


class Keys(StrEnum):
    STANDARD = "standard"
    PEYECODER = "peyecoder"


def _percent(text: str) -> typer.models.OptionInfo:
    return typer.Option(metavar="PERCENT", min=0, max=100, help=text)


def command(
    folder: StudyFolder,
    coder: Annotated[str, typer.Option(metavar="NAME", help="Who is coding.")],
    every_clip: Annotated[bool, typer.Option("--all", help="Code all clips.")] = False,
    second: Annotated[
        bool, typer.Option("--second", help="Code a share of each participant's clips again.")
    ] = False,
    adjudicate: Annotated[
        bool, typer.Option("--adjudicate", help="Settle the clips on which coders disagree.")
    ] = False,
    split: Annotated[
        bool, typer.Option("--split", help="Leave out clips that another coder has answered.")
    ] = False,
    audit: Annotated[
        float | None, _percent("How many of the confident clips to mix in.  [default: 10]")
    ] = None,
    share: Annotated[float | None, _percent("The second coder's share.  [default: 25]")] = None,
    seed: Annotated[
        int | None, typer.Option(min=0, help="Seed of the draws and orders.  [default: 2016]")
    ] = None,
    keys: Annotated[Keys, typer.Option(help="The key layout.")] = Keys.STANDARD,
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="The port to use; 0 takes any free one.")
    ] = 0,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the link.")] = False,
) -> None:
    """Code the doubtful clips by eye, blind, in the browser.

    They come in random order, mixed with an audit of the confident ones. Each answer is stored at
    once and outranks the machine's. The study remembers --audit, --share and --seed.
    """
    from whichside.gaze.models import ensure_models
    from whichside.report.apa import count
    from whichside.study.review.queue import Assignment, Queue, ReviewQueue
    from whichside.study.review.sampling import change_sampling
    from whichside.study.store import Study
    from whichside.study.verdicts import coder_name
    from whichside.web import server
    from whichside.web.app import create_app
    from whichside.web.coder.routes import coder_router
    from whichside.web.guard import Access

    asked = {Queue.ALL: every_clip, Queue.SECOND: second, Queue.DISAGREEMENTS: adjudicate}
    queue, *others = [queue for queue, given in asked.items() if given] or [Queue.DOUBTFUL]
    if others:
        raise InputError("Give only one of --all, --second and --adjudicate.")
    if split and (second or adjudicate):
        raise InputError("--second and --adjudicate need others' clips, which --split leaves out.")
    with Study.open(folder) as study:
        assignment = Assignment(coder_name(study, coder), queue, split)
        study.check_writable()
        ensure_models()
        listener = server.listen(port)
        change_sampling(study, audit_percent=audit, second_percent=share, seed=seed)
        n_waiting = ReviewQueue(study, assignment).n_waiting
    access = Access(server.port_of(listener))
    app = create_app(access)
    app.include_router(coder_router(folder, assignment, prefix="", keys=keys.value))
    print(f"Coder mode is at {access.link()}", flush=True)
    note(
        f"{count(n_waiting, 'clip')} to code for {assignment.coder}. Stop with Ctrl-C at any time."
    )
    server.run(app, listener, None if no_browser else access.link())
    next_step("agreement", folder)
