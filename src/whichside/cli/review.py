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
    time_course: Annotated[
        bool, typer.Option("--time-course", help="Code where the eyes are in every frame.")
    ] = False,
    every_clip: Annotated[bool, typer.Option("--all", help="Code all clips.")] = False,
    second: Annotated[
        bool, typer.Option("--second", help="Code a share of each participant's clips again.")
    ] = False,
    adjudicate: Annotated[
        bool, typer.Option("--adjudicate", help="Settle disagreements, and check possible slips.")
    ] = False,
    split: Annotated[
        bool, typer.Option("--split", help="Leave out clips that another coder has answered.")
    ] = False,
    audit: Annotated[
        float | None, _percent("How many of the confident clips to mix in.  [default: 10]")
    ] = None,
    share: Annotated[
        float | None,
        _percent(
            "The second coder's share. A first coder who gives it codes it too.  [default: 25]"
        ),
    ] = None,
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
    from whichside.web.coder.sitting import review_clips

    asked = {"all": every_clip, "second": second, "disagreements": adjudicate}
    queue, *others = [queue for queue, given in asked.items() if given] or ["doubtful"]
    if others:
        raise InputError("Give only one of --all, --second and --adjudicate.")
    review_clips(
        folder,
        coder,
        queue=queue,
        time_course=time_course,
        split=split,
        audit=audit,
        share=share,
        seed=seed,
        keys=keys.value,
        port=port,
        browser=not no_browser,
        announce=_announce,
    )
    next_step("agreement", folder)


def _announce(link: str, notes: list[str]) -> None:
    print(f"Coder mode is at {link}", flush=True)
    for text in notes:
        note(text)
