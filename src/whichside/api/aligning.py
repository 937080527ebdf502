"""Show the evidence on which recordings were lined up with their trials."""

import hashlib
import re
from dataclasses import replace
from pathlib import PurePosixPath

from whichside import files
from whichside.report.aligning import alignment_section, evidence_plot
from whichside.report.document import Section
from whichside.report.style import render
from whichside.study.aligning import alignments
from whichside.study.store import StudyOrFolder, opened
from whichside.sync.clock import Alignment

FOLDER = "figures"
MAX_NEW_FIGURES = 50  # in one run; each takes half a second


def show_alignment(study: StudyOrFolder) -> Section | None:
    """Describe each recording's offset, and draw its sync markers in the study's `figures/`.

    Returns None if the trials have no markers. Figures that are up to date are not drawn again.
    """
    with opened(study) as study:
        found, folder = alignments(study), study.folder / FOLDER
    drawable = [each for each in found if each.evidence.overview.values]
    paths = {folder / _file_name(each): each for each in drawable}
    for stale in set(folder.glob("sync-*.png")) - paths.keys():
        files.remove(stale)
    if not found:
        return None
    due = sorted((path for path in paths if not path.exists()), key=lambda p: paths[p].clock.pairs)
    for path in due[:MAX_NEW_FIGURES]:  # the refused come first
        files.write_bytes(path, render(evidence_plot(paths[path], path.stem), ["png"])["png"])
    section = alignment_section(found)
    where = f"The evidence is drawn in {folder / 'sync-*.png'}."
    where += " The next run draws more of it." * (len(due) > MAX_NEW_FIGURES)
    return replace(section, blocks=[*section.blocks, *([where] if paths else [])])


def _file_name(alignment: Alignment) -> str:
    """The digest changes with anything that the figure shows."""
    stem = re.sub(r"[^\w-]+", "-", PurePosixPath(alignment.clip).stem)[-60:]
    return f"sync-{stem}-{hashlib.sha256(repr(alignment).encode()).hexdigest()[:6]}.png"
