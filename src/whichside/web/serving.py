"""The job of `serve`."""

from collections.abc import Callable
from pathlib import Path

from whichside.study.store import Study, StudyOrFolder
from whichside.web import server
from whichside.web.guard import Access
from whichside.web.site import service_app


def serve(
    study: StudyOrFolder,
    *,
    port: int = 8016,
    public_url: str | None = None,
    open_browser: bool = True,
    announce: Callable[[str], object] = print,
) -> None:
    """Run a study's site until it is interrupted: its overview, both experiments and the API.

    The study is made if it is new. `announce` is given the start-up link, which opens the overview
    and is for the lab alone. `public_url` is the address of an HTTPS proxy for remote participants.
    """
    folder = study.folder if isinstance(study, Study) else Path(study)
    with server.listen(port) as listener:
        access = Access(server.port_of(listener), public_url)
        app = service_app(folder, access)
        announce(access.link())
        server.run(app, listener, access.link() if open_browser else None)
