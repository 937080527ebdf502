"""Plain text as a journal sets it, so that it can be pasted into a manuscript."""

import re

from markupsafe import Markup, escape

_CODE = re.compile(r"`([^`]+)`|(?<![\w-])(--[a-z][a-z-]*)")
_STATISTIC = re.compile(
    r"(?<![\w&])(SD|SE|χ²|[FMnprtz])((?:\([\d., ]+\))? (?:=|&lt;|&gt;) -?[\d.,]*\d)"
)
_MINUS = re.compile(r"(?<=[ (\[])-(?=\.?\d)")
_JOURNAL = re.compile(r"(?<=[.?] )[^.?]+, \d+(?=(?:\(\d+\))?, e?[\d–]+\.$)")


def typeset(text: str) -> Markup:
    """Escape the text. Set statistics in italics, and commands and options as code."""
    html = _MINUS.sub("−", _STATISTIC.sub(r'<span class="stat"><i>\1</i>\2</span>', escape(text)))
    return Markup(_CODE.sub(lambda found: f"<code>{found[1] or found[2]}</code>", html))


def typeset_reference(work: str) -> Markup:
    return Markup(_JOURNAL.sub(r"<i>\g<0></i>", escape(work)))
