"""Sections as HTML that needs no other file, no script and no network."""

import base64
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from whichside.report.document import Block, Caution, Finding, Folded, Plot, Section, Table
from whichside.report.style import for_phone, render, render_all
from whichside.report.whole.typeset import typeset, typeset_reference
from whichside.study.withdrawal.remnants import FIGURES_FOLDER

MAX_TABLE_ROWS = 200  # nobody reads more on a page; the analysis's own command prints them all
_CELL_PADDING = 2  # in characters
_SCREENS = {"any": 40, "tablet": 80, "laptop": 108}  # how many characters fit across a table


@dataclass(frozen=True)
class Rendered:
    """A finished chapter, with what the rest of the page takes from it."""

    title: str
    html: Markup
    findings: list[str]
    cautions: list[str]  # those that are not folded away
    figure: Markup  # for the page's opening, if the chapter gave one up
    methods: list[str]
    citations: list[str]
    files: Mapping[str, bytes]

    @property
    def summary(self) -> list[str]:
        """Its findings or, if it has none, the caution that says why."""
        return self.findings or self.cautions[:1]


def render_chapter(section: Section, *, opens: bool = False) -> Rendered:
    """The chapter that `opens` the report gives its first figure to the top of the page."""
    files = render_all(section)
    images = {
        plot.name: (_url(files[f"{plot.name}.svg"]), _url(render(for_phone(plot), ["svg"])["svg"]))
        for plot in section.walk()
        if isinstance(plot, Plot)
    }
    shown = _unfolded(section)
    lead = next((block for block in shown if isinstance(block, Plot) and opens), None)
    macros = _templates().get_template("chapter.html").make_module({"images": images, "lead": lead})
    parts = [block for block in section.walk() if isinstance(block, Section)]
    return Rendered(
        title=section.title,
        html=vars(macros)["section"](section, 2),
        findings=[block for block in shown if isinstance(block, Finding) and block],
        cautions=[block.text for block in shown if isinstance(block, Caution)],
        figure=vars(macros)["figure"](lead) if lead else Markup(),
        methods=[part.methods for part in parts if part.methods],
        citations=[work for part in parts for work in part.citations],
        files=files,
    )


def render_page(chapters: Sequence[Rendered], **parts: object) -> str:
    return _templates().get_template("page.html").render(chapters=chapters, **parts)


def figures_in(page: str) -> list[str]:
    """Return the files that were saved beside a page."""
    names = re.findall(rf'class="file">{FIGURES_FOLDER}/([\w-]+)\.svg', page)
    return [f"{name}.{form}" for name in names for form in ("svg", "png")]


def _unfolded(block: Block) -> list[Block]:
    if isinstance(block, Folded):
        return []
    if isinstance(block, Section):
        return [shown for inner in block.blocks for shown in _unfolded(inner)]
    return [block]


def _url(svg: bytes) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"


def _screen_for(table: Table) -> str:
    """Name the smallest screen that has room for the table. On others, its rows are stacked."""
    width = 0
    for at, (heading, *cells) in enumerate(zip(table.header, *table.rows, strict=True)):
        unbroken = " ".join(cells).split() if at < table.label_columns else cells
        width += max(map(len, [*heading.split(), *unbroken]), default=0) + _CELL_PADDING
    return next((screen for screen, room in _SCREENS.items() if width <= room), "none")


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("whichside.report.whole"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["kind"] = lambda block: type(block).__name__
    templates.filters |= {"typeset": typeset, "typeset_reference": typeset_reference}
    templates.filters["screen"] = _screen_for
    templates.globals |= {"max_rows": MAX_TABLE_ROWS, "figures_folder": FIGURES_FOLDER}
    return templates
