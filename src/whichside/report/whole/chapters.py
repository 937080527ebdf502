"""A chapter of the report, which any process can write and whose failure costs no other."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from whichside.errors import InputError
from whichside.parallel import Failure, Workers, isolated_map
from whichside.report.document import Block, Caution, Finding, Folded, Section
from whichside.report.style import stamping
from whichside.report.whole.page import Rendered, render_chapter


@dataclass(frozen=True)
class Chapter:
    """Chapters with a higher `cost` start first.

    `command` runs its analysis alone, and has the options that its advice names.
    """

    title: str
    build: Callable[[], Section]
    command: str = ""
    cost: int = 0

    def section(self) -> Section:
        try:
            section = replace(self.build(), title=self.title)
        except InputError as error:
            section = Section(self.title, [Caution(f"Not possible with these data. {error}")])
        texts = (b.text if isinstance(b, Caution) else b for b in section.walk())
        if self.command and any(isinstance(text, str) and " --" in text for text in texts):
            pointer = f"Options named in this chapter are those of `whichside {self.command}`."
            return replace(section, blocks=[*section.blocks, pointer])
        return section

    def apology(self, error: Exception) -> Section:
        """Stand in for a chapter that broke, so that the others can still be read."""
        alone = f" Try it alone with `whichside {self.command}`." if self.command else ""
        why = f"This analysis failed, and is left out ({type(error).__name__}: {error}).{alone}"
        return Section(self.title, [Caution(why)])


def render_chapters(
    chapters: Sequence[Chapter], notice: str, workers: Workers | None
) -> list[Rendered]:
    """An error or a crash costs its own chapter, which then says so."""
    costliest_first = sorted(enumerate(chapters), key=lambda numbered: -numbered[1].cost)
    results = isolated_map(partial(_render, notice), costliest_first, workers)
    finished = {
        at: render_chapter(chapter.apology(result.error)) if isinstance(result, Failure) else result
        for (at, chapter), result in results
    }
    return [finished[at] for at in range(len(chapters))]


def _render(notice: str, numbered: tuple[int, Chapter]) -> Rendered:
    at, chapter = numbered
    with stamping(notice):
        return render_chapter(chapter.section(), opens=at == 0)


def condensed(section: Section, fold: str) -> Section:
    """Show a section's findings and cautions, and fold the rest away under the title `fold`."""

    def is_shown(block: Block) -> bool:
        return isinstance(block, Finding | Caution)

    def rest(part: Section) -> list[Block]:
        return [
            Section(b.title, rest(b), b.methods, b.citations) if isinstance(b, Section) else b
            for b in part.blocks
            if not is_shown(b)
        ]

    shown: list[Block] = list(filter(is_shown, section.walk()))
    return replace(section, blocks=[*shown, Folded(fold, rest(section))]) if shown else section
