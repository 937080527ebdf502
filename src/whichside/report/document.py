"""The parts of a write-up. All text is plain: whoever shows it does the escaping."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Finding(str):
    """A paragraph that answers a question of the study, and can stand alone in a summary."""

    __slots__ = ()


@dataclass(frozen=True)
class Table:
    """Cells are formatted already. The first `label_columns` align left, the others right."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str = ""
    label_columns: int = 1


@dataclass(frozen=True)
class Verbatim:
    """Text whose layout matters, such as a summary in lme4's form."""

    text: str


@dataclass(frozen=True)
class Caution:
    """A paragraph that the reader must not miss."""

    text: str


@dataclass(frozen=True)
class Plot:
    """A figure that is drawn only if someone will see it.

    `name` is its file name without a suffix, unique in a report. `draw` adds axes to an empty
    figure that has the house style and a constrained layout. It is called a second time with a
    figure as narrow as a phone, so it takes side-by-side axes from `style.panels`.
    """

    name: str
    caption: str
    draw: "Callable[[Figure], None]"
    size_in: tuple[float, float] = (6.5, 3.6)


@dataclass(frozen=True)
class Section:
    """One analysis: what it found, how it was really run (`methods`), and whom to cite."""

    title: str
    blocks: "Sequence[Block]"
    methods: str = ""
    citations: Sequence[str] = ()

    def walk(self) -> "Iterator[Block]":
        """Yield this section and all that it holds, in reading order."""
        yield self
        for block in self.blocks:
            yield from block.walk() if isinstance(block, Section) else [block]


class Folded(Section):
    """Diagnostics and full output, which the page folds away and the terminal prints.

    A `Caution` inside is hidden too, so one that bears on the result belongs outside.
    """


type Block = str | Caution | Table | Verbatim | Plot | Section
