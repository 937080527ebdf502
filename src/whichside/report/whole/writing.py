"""Run the chapters, and write the page and its figures."""

import datetime
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from whichside import __version__, files
from whichside.defaults import SEED
from whichside.errors import InputError
from whichside.parallel import Workers
from whichside.report.document import Block, Caution, Section
from whichside.report.whole.chapters import render_chapters
from whichside.report.whole.contents import DATA, Contents, plan_contents
from whichside.report.whole.material import Material, of_study
from whichside.report.whole.page import Rendered, figures_in, render_chapter, render_page
from whichside.report.whole.provenance import methods_section, provenance_section, references
from whichside.study.copies import keep_files, refresh_files
from whichside.study.merge.responses import RESPONSES_FILE
from whichside.study.store import Study, StudyOrFolder, opened
from whichside.study.withdrawal.remnants import FIGURES_FOLDER, REPORT_FILE

if TYPE_CHECKING:
    from whichside.formats.hand_codes import HandCode


@dataclass(frozen=True)
class Opening:
    """`others` has a sentence or two from each further chapter, by that chapter's number."""

    question: str
    answer: list[str]
    cautions: list[str]
    others: dict[int, str]


@dataclass(frozen=True)
class Report:
    """`path` is the page, and `summary` says what its opening does."""

    path: Path
    summary: Section = field(repr=False)
    files: Mapping[Path, bytes] = field(repr=False)

    def __fspath__(self) -> str:
        return str(self.path)


def write_report(
    study: StudyOrFolder,
    seed: int = SEED,
    workers: Workers | None = None,
    hand_codes: "Sequence[HandCode]" = (),
    *,
    out: Path | None = None,
    overwrite: bool = False,
) -> Report:
    """Write a study's report into its own folder, or into `out`."""
    with opened(study) as study:
        if not (out or study.is_writable):
            raise InputError(f"{study.folder} is read-only. Name a folder for the report: --out")
        files.check_free([(out or study.folder) / REPORT_FILE], overwrite=overwrite)
        _refresh_files(study)
        withdrawals = study.settings.withdrawals
        report = compose(of_study(study, hand_codes), out or study.folder, seed, workers)
        with study.transaction(write=study.is_writable):
            if study.settings.withdrawals != withdrawals:
                raise InputError("A participant was withdrawn meanwhile. Run the report again.")
            save(report, overwrite=overwrite)
    return report


def _refresh_files(study: Study) -> None:
    """Bring up to date the files that the report will name. It says so if one is the lab's own."""
    with suppress(files.InTheWayError):
        merged = refresh_files(study)
        is_unmerged = RESPONSES_FILE not in study.settings.copies
        if is_unmerged and merged and merged.joined.pairs and not merged.faults:
            files.check_free([study.folder / RESPONSES_FILE])
            keep_files(study, RESPONSES_FILE)
            refresh_files(study)


def compose(material: Material, folder: Path, seed: int, workers: Workers | None) -> Report:
    contents, today = plan_contents(material, seed), datetime.date.today()
    chapters = render_chapters(contents.chapters, material.notice, workers)
    opening = _opening(contents, chapters)
    data_first = sorted(chapters, key=lambda chapter: chapter.title != DATA)
    methods = methods_section(text for chapter in data_first for text in chapter.methods)
    chapters += [render_chapter(methods), render_chapter(provenance_section(material, seed))]
    page = render_page(
        chapters,
        title=material.plan.title or material.name,
        dateline=f"Written by whichside {__version__} on {today.day} {today:%B %Y}.",
        notice=material.notice,
        opening=opening,
        works=references(work for chapter in chapters for work in chapter.citations),
    )
    made = {folder / FIGURES_FOLDER / n: data for c in chapters for n, data in c.files.items()}
    made[folder / REPORT_FILE] = page.encode()
    return Report(folder / REPORT_FILE, _summary(opening, chapters, material.notice), made)


def save(report: Report, *, overwrite: bool) -> None:
    """Write all of the files or none, and delete the last report's figures that have gone."""
    files.check_free(report.files, overwrite=overwrite)
    former = figures_in(report.path.read_text("utf-8")) if files.is_ours(report.path) else []
    for path, content in report.files.items():
        files.write_bytes(path, content, overwrite=overwrite)
    for name in former:
        if (path := report.path.parent / FIGURES_FOLDER / name) not in report.files:
            files.remove(path)


def _opening(contents: Contents, chapters: Sequence[Rendered]) -> Opening:
    main, others = chapters[0], {}
    for at, chapter in enumerate(chapters[1:], 1):
        new = [text for text in chapter.summary if text not in main.findings]
        if new:
            others[at] = " ".join(new if chapter.title == DATA else new[:1])
    return Opening(contents.question, main.findings, contents.cautions + main.cautions, others)


def _summary(opening: Opening, chapters: Sequence[Rendered], notice: str) -> Section:
    blocks: list[Block] = [
        *opening.answer,
        *map(Caution, filter(None, [notice, *opening.cautions])),
    ]
    for at, sentence in opening.others.items():
        more = " (See its caution in the report.)" * bool(
            chapters[at].findings and chapters[at].cautions
        )
        blocks.append(Section(chapters[at].title, [sentence + more]))
    return Section(opening.question, blocks)
