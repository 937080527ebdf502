"""What holds for the command line as a whole, and for the manual that describes it."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from folders import PROGRAM

from docs import make_reference
from whichside import __version__

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("samples/*.md")])


@pytest.fixture(scope="module")
def helps():
    return make_reference.helps()


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "whichside", "--help"]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in run.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"numpy", "pandas", "matplotlib", "av", "cv2", "fastapi", "numba", "rich"}


@pytest.mark.parametrize(
    ("typed", "offered"), [("stats m", "mixing"), ("code --not", "--not-mirrored")]
)
def test_the_shell_completes_commands_and_options(typed, offered):
    words = {"COMP_WORDS": f"whichside {typed}", "COMP_CWORD": "2"}
    run = subprocess.run(
        [PROGRAM],
        env={"_WHICHSIDE_COMPLETE": "complete_bash", **words},
        capture_output=True,
        text=True,
    )
    assert run.stdout.split() == [offered]


@pytest.mark.parametrize("page", make_reference.PAGES, ids=lambda page: page.name)
def test_the_reference_is_current(page):
    made = make_reference.PAGES[page]()
    assert page.read_text(encoding="utf-8") == made, "run docs/make_reference.py"


def test_importing_and_using_the_library_leaves_the_callers_process_alone(samples):
    script = """
import csv, gc, os, sys, cv2, numpy, scipy.linalg, threadpoolctl
def state():
    pools = {pool["filepath"]: pool["num_threads"] for pool in threadpoolctl.threadpool_info()}
    collector = gc.isenabled(), gc.get_threshold(), gc.get_freeze_count()
    return pools, (collector, csv.field_size_limit(), cv2.getNumThreads())
before = state()
import whichside
for name in whichside.__all__:
    getattr(whichside, name)
whichside.code_clip(sys.argv[1])
whichside.fit_glmm("on_target ~ task + (1 | participant)", sys.argv[2])
after = state()
assert before[0].items() <= after[0].items() and before[1] == after[1], (before, after)
"""
    files = samples / "videos/P01_TB.mp4", samples / "belief_tracking_reconstructed.csv"
    threaded = {**os.environ, "OPENBLAS_NUM_THREADS": "2"}
    subprocess.run([sys.executable, "-c", script, *files], check=True, env=threaded)


def test_the_version_is_the_same_everywhere(whichside):
    assert whichside("--version").stdout == f"whichside {__version__}\n"
    assert f"\nversion: {__version__}\n" in (ROOT / "CITATION.cff").read_text()
    assert f"\n## {__version__}\n" in (ROOT / "CHANGELOG.md").read_text()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_a_pages_links_and_options_exist(page, helps):
    text = page.read_text(encoding="utf-8")
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), flags=re.M)
            assert anchor in {re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings}
    for name, shown in helps.items():
        for call in re.findall(rf"\bwhichside {name} ([^`\n#|]*)", text.replace("\\\n", "")):
            assert set(re.findall(r"(?<!\S)--[a-z-]+", call)) <= set(
                re.findall(r"--[a-z-]+", shown)
            )
