"""Coder mode for one person, from start to Ctrl-C."""

from collections.abc import Callable, Iterator
from pathlib import Path

from whichside.errors import InputError
from whichside.gaze.models import ensure_models
from whichside.report.apa import count
from whichside.study.review.queue import Assignment, Queue, ReviewQueue
from whichside.study.review.sampling import change_sampling
from whichside.study.store import Study
from whichside.study.store.human_codes import coder_name
from whichside.study.store.review import coders
from whichside.web import server
from whichside.web.app import create_app
from whichside.web.coder.advice import remarks
from whichside.web.coder.routes import Layout, coder_router
from whichside.web.guard import Access
from whichside.wording import shortlist


def _print(link: str, notes: list[str]) -> None:
    print(f"Coder mode is at {link}", *notes, sep="\n", flush=True)


def review_clips(
    study: Study | Path | str,
    coder: str,
    *,
    queue: str = "doubtful",
    time_course: bool = False,
    split: bool = False,
    audit: float | None = None,
    share: float | None = None,
    seed: int | None = None,
    keys: Layout = "standard",
    port: int = 0,
    browser: bool = True,
    announce: Callable[[str, list[str]], None] = _print,
) -> None:
    """Let a person code clips by eye, blind, in the browser. Returns at Ctrl-C.

    `queue` is "doubtful" (mixed with an audit of `audit` percent of the rest), "all", "second"
    (`share` percent of each participant's clips) or "disagreements". Given to a first coder,
    `share` adds the second coder's clips to their queue. The study remembers `audit`, `share` and
    `seed`. With `time_course`, the coder says where the eyes are in every frame, and not only which
    way they first move. `announce` is given the page's link, and some sentences for the coder.
    """
    _check(queue, split, audit, share)
    folder = study.folder if isinstance(study, Study) else Path(study)
    with Study.open(folder) as opened:
        name = coder_name(opened, coder)
        assignment = Assignment(name, Queue(queue), split, "timeline" if time_course else "look")
        opened.check_writable()
        ensure_models()
        listener = server.listen(port)
        planned = True if share is not None and queue == Queue.DOUBTFUL else None
        change_sampling(
            opened, audit_percent=audit, second_percent=share, seed=seed, double_coding=planned
        )
        notes = list(_notes(ReviewQueue(opened, assignment)))
    access = Access(server.port_of(listener))
    app = create_app(access)
    app.include_router(coder_router(folder, assignment, prefix="", keys=keys))
    announce(access.link(), notes)
    server.run(app, listener, access.link() if browser else None)


def _check(queue: str, split: bool, *percents: float | None) -> None:
    if queue not in Queue:
        raise InputError(f"There is no queue {queue!r}; choose one of {', '.join(Queue)}.")
    if split and queue in (Queue.SECOND, Queue.DISAGREEMENTS):
        raise InputError("--second and --adjudicate need others' clips, which --split leaves out.")
    if not all(percent is None or 0 <= percent <= 100 for percent in percents):
        raise InputError("The audit and the second coder's share are percentages, from 0 to 100.")


def _notes(queue: ReviewQueue) -> Iterator[str]:
    coder, known = queue.assignment.coder, coders(queue.study)
    if known and coder not in known:
        yield f"{coder} is a new coder. Those so far are {shortlist(known)}."
    yield f"{count(queue.n_waiting, 'clip')} to code for {coder}. Stop with Ctrl-C at any time."
    yield from remarks(queue)
