"""Templates, and the scripts and styles that pages load.

Templates are named by their path within this package, such as ``coder/templates/review.html``.
Files in ``static/`` are at ``/static/NAME``, and those in ``AREA/static/`` at
``/static/AREA/NAME``.
"""

from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from starlette.exceptions import HTTPException
from starlette.responses import HTMLResponse, Response

_ROOT = Path(__file__).parent
# Stated here because Windows lets its registry change what `mimetypes` says.
_MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_TEMPLATES = Environment(
    loader=FileSystemLoader(_ROOT),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def fill(template: str, /, **values: object) -> str:
    """A template's HTML, with every value escaped."""
    return _TEMPLATES.get_template(template).render(values)


def page(template: str, status: int = 200, /, **values: object) -> HTMLResponse:
    """A filled template as a response."""
    return HTMLResponse(fill(template, **values), status)


async def static_file(name: str) -> Response:
    """Look a name up among the package's own files; it is never treated as a path."""
    if name not in _static_files():
        raise HTTPException(404, "There is no such file.")
    content, media_type = _static_files()[name]
    return Response(content, media_type=media_type)


@cache
def _static_files() -> dict[str, tuple[bytes, str]]:
    return {
        "/".join(part for part in path.relative_to(_ROOT).parts if part != "static"): (
            path.read_bytes(),
            _MEDIA_TYPES[path.suffix],
        )
        for path in _ROOT.glob("**/static/**/*")
        if path.suffix in _MEDIA_TYPES
    }
