"""What someone needs in order to repeat a report, and whom it should cite."""

import platform
import re
from collections.abc import Iterable
from importlib.metadata import PackageNotFoundError, version

from whichside import __version__
from whichside.report.document import Block, Folded, Section, Table, Verbatim
from whichside.report.whole.material import Material
from whichside.study.store.versions import FORMAT_VERSION

LIBRARIES = (
    *("numpy", "scipy", "pandas", "numba", "nutpie", "arviz-stats"),
    *("av", "opencv-python-headless", "ai-edge-litert", "matplotlib"),
)
_AUTHORS, _YEAR = "The whichside contributors", 2027


def provenance_section(material: Material, seed: int) -> Section:
    blocks: list[Block] = [
        "The same data, plan, versions and seed give the same report:",
        Verbatim(f"{material.command} --seed {seed}"),
    ]
    if material.fingerprints:
        blocks += [
            "These are the fingerprints (SHA-256) of what was analysed. To check a file, run "
            "`sha256sum FILE` on Linux, `shasum -a 256 FILE` on macOS, or `Get-FileHash FILE` in "
            "PowerShell.",
            Verbatim("\n".join(f"{sha256}  {file}" for file, sha256 in material.fingerprints)),
        ]
    if material.plan.text:
        blocks.append(Folded("The analysis plan", [Verbatim(material.plan.text.strip())]))
    settings = [(name.replace("_", " "), _worded(v)) for name, v in material.settings.items()]
    versions = [
        ("whichside", __version__),
        ("study format", str(FORMAT_VERSION)),
        ("Python", f"{platform.python_version()} on {platform.system()} {platform.machine()}"),
        *((name, _version(name)) for name in LIBRARIES),
    ]
    table = Table(("Name", "Value"), settings + versions, "Settings and versions", label_columns=2)
    return Section("How to repeat this", [*blocks, Folded("Settings and versions", [table])])


def methods_section(paragraphs: Iterable[str]) -> Section:
    opening = f"Data were processed with whichside {__version__} ({_AUTHORS}, {_YEAR})."
    own = f"{_AUTHORS}. ({_YEAR}). whichside (Version {__version__}) [Computer software]."
    return Section("Methods", [opening, *dict.fromkeys(paragraphs)], citations=[own])


def references(citations: Iterable[str]) -> list[str]:
    """Sort the works, and list each once however its dashes were typed."""
    return sorted({re.sub(r"(?<=\d)-(?=\d)", "–", work) for work in citations}, key=str.casefold)


def _version(library: str) -> str:
    try:
        return version(library)
    except PackageNotFoundError:  # such as OpenCV from another distribution
        return "unknown"


def _worded(value: object) -> str:
    if value is None:
        return "not set"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:g}" if isinstance(value, float) else str(value)
