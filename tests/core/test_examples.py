"""Every Python example in the manual, and in the released one, runs as a reader would run it."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
RELEASED = ROOT / "tests/core/released/examples.md"


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def run(blocks, folder):
    (folder / "example.py").write_text("\n".join(blocks), encoding="utf-8")
    command = [sys.executable, "-W", "error::DeprecationWarning:whichside", "example.py"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "Warning" not in done.stderr


@pytest.fixture(scope="module")
def prepared(whichside, samples, tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    own, study = shutil.copytree(samples, folder / "samples"), folder / "my-study"
    coding = ("--study", study, "--trials", own / "trials.csv", "--not-mirrored")
    assert whichside("code", own / "videos", *coding).exit_code == 0
    assert whichside("merge", study, "--choices", own / "choices.csv").exit_code == 0
    return folder


@pytest.fixture
def folder(prepared, tmp_path):
    return shutil.copytree(prepared, tmp_path / "reader")


def test_the_manuals_examples_run(folder):
    pages = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
    scripts = {page.name: "\n".join(found) for page in pages if (found := examples(page))}
    assert len(scripts) >= 5
    # One process spares each page the imports, and a page still has only its own names.
    run(
        [
            f"exec(compile({text!r}, {name!r}, 'exec'), {{'__name__': '__main__'}})"
            for name, text in scripts.items()
        ],
        folder,
    )


def test_the_released_examples_run_unchanged(folder):
    shutil.copytree(folder / "my-study", folder / "study")
    run(examples(RELEASED), folder)
    assert (folder / "study" / "report.html").exists()
