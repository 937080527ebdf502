"""One ELAN file (EAF 3.0) for each recording, with its trials and their first looks."""

import mimetypes
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from operator import itemgetter
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from whichside.errors import InputError
from whichside.gaze.codes import Settings
from whichside.scoring.trial_look import TrialLook
from whichside.study.looks import current_looks
from whichside.study.store import Study
from whichside.study.videos import video_paths

type Annotation = tuple[int, int, str]  # start and end in ms, and the text

ANNOTATOR = "whichside"
ROOT_ATTRIBUTES = {
    "AUTHOR": ANNOTATOR,
    "FORMAT": "3.0",
    "VERSION": "3.0",
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def elan_files(study: Study, folder: Path) -> dict[Path, bytes]:
    """Return the files, laid out as the videos are. Exclusions are left out."""
    videos, settings = video_paths(study), study.settings.coding
    by_clip = defaultdict(list)
    for row in current_looks(study):
        if row.clip in videos and not row.excluded:
            by_clip[row.clip].append(row)
    if not by_clip:
        raise InputError(f"{study.folder} has no videos to annotate.")
    return {
        path: _document(videos[clip], path, _tiers(by_clip[clip], settings))
        for clip, path in zip(by_clip, _file_paths(folder, list(by_clip)), strict=True)
    }


def _file_paths(folder: Path, clips: Sequence[str]) -> Iterable[Path]:
    """Name each file after its video, with the video's suffix too if two would clash otherwise."""
    stems = [clip.rpartition(".")[0] for clip in clips]
    clash = len({stem.casefold() for stem in stems}) < len(clips)
    return (folder / f"{name}.eaf" for name in (clips if clash else stems))


def _tiers(rows: Sequence[TrialLook], settings: Settings) -> dict[str, list[Annotation]]:
    """ELAN allows no overlap within a tier, so windows that overlap take further tiers."""
    tiers: dict[str, list[Annotation]] = defaultdict(list)
    busy_until: list[int] = []
    for row in sorted(rows, key=lambda row: row.start_ms or 0):
        start, end = map(round, row.window.span_ms(settings))
        lane = next((at for at, until in enumerate(busy_until) if until <= start), len(busy_until))
        busy_until[lane : lane + 1] = [end]
        for name, annotation in _annotations(row, start, end):
            tiers[f"{name} {lane + 1}" if lane else name].append(annotation)
    return {"trial": [], "look": [], "status": [], **tiers}


def _annotations(row: TrialLook, start: int, end: int) -> Iterator[tuple[str, Annotation]]:
    yield "trial", (start, end, " ".join(filter(None, (row.participant, row.task, row.trial))))
    yield "status", (start, end, ": ".join(filter(None, (row.status, row.reason))))
    if row.status != "review":
        onset = min(start + round(row.onset_ms or 0), end - 1)
        yield "look", (onset, end, row.look or "unusable")


def _document(video: Path, path: Path, tiers: dict[str, list[Annotation]]) -> bytes:
    now = datetime.now(UTC).isoformat(timespec="seconds")
    root = Element("ANNOTATION_DOCUMENT", ROOT_ATTRIBUTES, DATE=now)
    header = SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    SubElement(header, "MEDIA_DESCRIPTOR", _media(video.absolute(), path.absolute()))
    written = _add_tiers(root, tiers)
    SubElement(header, "PROPERTY", NAME="lastUsedAnnotationId").text = str(written)
    SubElement(root, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID="text", TIME_ALIGNABLE="true")
    indent(root)
    body = _NOT_XML.sub("\ufffd", tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}\n'.encode()


def _add_tiers(root: Element, tiers: dict[str, list[Annotation]]) -> int:
    """Give each annotation slots of its own, so that moving one in ELAN moves no other."""
    order = SubElement(root, "TIME_ORDER")
    edges: list[tuple[int, str, Element]] = []
    for name, annotations in tiers.items():
        tier = SubElement(root, "TIER", TIER_ID=name, LINGUISTIC_TYPE_REF="text")
        tier.set("ANNOTATOR", ANNOTATOR)
        for start, end, text in annotations:
            aligned = SubElement(SubElement(tier, "ANNOTATION"), "ALIGNABLE_ANNOTATION")
            aligned.set("ANNOTATION_ID", f"a{len(edges) // 2 + 1}")
            SubElement(aligned, "ANNOTATION_VALUE").text = text
            edges += [(start, "TIME_SLOT_REF1", aligned), (end, "TIME_SLOT_REF2", aligned)]
    for number, (time, edge, aligned) in enumerate(sorted(edges, key=itemgetter(0)), start=1):
        SubElement(order, "TIME_SLOT", TIME_SLOT_ID=f"ts{number}", TIME_VALUE=str(time))
        aligned.set(edge, f"ts{number}")
    return len(edges) // 2


def _media(video: Path, path: Path) -> dict[str, str]:
    """ELAN's addresses are paths behind "file://", with no percent signs for spaces."""
    media = {
        "MEDIA_URL": "file:///" + Path(os.path.normpath(video)).as_posix().lstrip("/"),
        "MIME_TYPE": mimetypes.guess_type(video.name)[0] or "video/*",
    }
    if video.drive == path.drive:
        media["RELATIVE_MEDIA_URL"] = "./" + Path(os.path.relpath(video, path.parent)).as_posix()
    return media
