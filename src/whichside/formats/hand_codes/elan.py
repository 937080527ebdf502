"""Read ELAN's annotation files (.eaf)."""

from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from whichside.errors import InputError
from whichside.formats.hand_codes.collector import Collector
from whichside.formats.hand_codes.spans import Span
from whichside.formats.hand_codes.tiers import Tier, read_tiers

type Times = tuple[float, float]


def read_eaf(path: Path, into: Collector) -> None:
    try:
        root = ElementTree.parse(path).getroot()
        if root.tag != "ANNOTATION_DOCUMENT":
            raise ValueError("it is no annotation document")
        links = root.findall("HEADER/MEDIA_DESCRIPTOR")
        link = next((link for link in links if into.recording([_location(link)], "")), None)
        # Time 0 of the annotations lies TIME_ORIGIN into the recording.
        timed_by = link if link is not None else next(iter(links), root)
        tiers = list(_tiers(root, float(timed_by.get("TIME_ORIGIN", 0))))
    except InputError:
        raise
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(f"{path.name} cannot be read as an ELAN file: {error}.") from None
    read_tiers(path, [] if link is None else [_location(link)], tiers, into)


def _location(link: Element) -> str:
    return unquote(link.get("MEDIA_URL") or link.get("RELATIVE_MEDIA_URL", ""))


def _tiers(root: Element, origin_ms: float) -> Iterator[Tier]:
    times = _annotation_times(root)
    for tier in root.iterfind("TIER"):
        spans = []
        for annotation in tier.iterfind("ANNOTATION/*"):
            if timed := times.get(annotation.get("ANNOTATION_ID")):
                label = annotation.findtext("ANNOTATION_VALUE", "").strip()
                spans.append(Span(timed[0] + origin_ms, timed[1] + origin_ms, label))
        yield Tier(tier.get("TIER_ID", ""), spans, tier.get("ANNOTATOR", "").strip())


def _annotation_times(root: Element) -> dict[str | None, Times]:
    """Return the times of aligned annotations, and of those that refer to one however remotely."""
    slots = {
        slot.get("TIME_SLOT_ID"): float(slot.attrib["TIME_VALUE"])
        for slot in root.iter("TIME_SLOT")
        if "TIME_VALUE" in slot.attrib
    }
    times = {}
    for aligned in root.iter("ALIGNABLE_ANNOTATION"):
        start, end = aligned.get("TIME_SLOT_REF1"), aligned.get("TIME_SLOT_REF2")
        if start in slots and end in slots:
            times[aligned.get("ANNOTATION_ID")] = (slots[start], slots[end])
    children: dict[str | None, list[str | None]] = {}
    for child in root.iter("REF_ANNOTATION"):
        children.setdefault(child.get("ANNOTATION_REF"), []).append(child.get("ANNOTATION_ID"))
    parents = list(times)
    while parents:
        parent = parents.pop()
        for name in children.pop(parent, ()):
            times[name] = times[parent]
            parents.append(name)
    return times
