"""The wheel, installed outside the checkout: its demo, its report and its pages."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import httpx
import pytest
from folders import read_rows

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def program(wheel, tmp_path_factory):
    """The wheel's command, in an environment that borrows the libraries but not the checkout."""
    home = tmp_path_factory.mktemp("environment")
    venv.create(home, symlinks=os.name != "nt")
    paths = sysconfig.get_paths(vars={"base": home, "platbase": home})
    python = shutil.which("python", path=paths["scripts"])
    install = [sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", wheel]
    subprocess.run(install, check=True, capture_output=True)
    Path(paths["purelib"], "libraries.pth").write_text(sysconfig.get_path("purelib"))
    return shutil.which("whichside", path=paths["scripts"])


@pytest.fixture(scope="module")
def demo(program, tmp_path_factory):
    home = tmp_path_factory.mktemp("elsewhere")
    run = subprocess.run([program, "demo"], cwd=home, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    return home / "whichside-demo", run


def test_the_wheel_holds_every_source_file_and_the_samples_and_nothing_else(wheel):
    def below(folder, prefix):
        files = (p for p in folder.rglob("*") if p.is_file() and "__pycache__" not in p.parts)
        return {f"{prefix}/{path.relative_to(folder).as_posix()}" for path in files}

    held = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    source = below(ROOT / "src" / "whichside", "whichside")
    assert held == source | below(ROOT / "samples", "whichside/samples")


def test_the_demo_ends_by_naming_a_whole_self_contained_report(demo):
    study, run = demo
    assert run.stderr.splitlines()[-1].endswith("report.html")
    assert "Warning" not in run.stderr
    page = (study / "report.html").read_text()
    assert "Synthetic data" in page
    assert not re.search("Not possible with these data|This analysis failed", page)
    assert "Hide-and-seek</h2>" in page
    addresses = re.findall(r'(?:src|srcset|href)="([^"#]+)"', page)
    assert all(address.startswith("data:image/svg+xml;") for address in addresses)
    figures = list((study / "figures").glob("*.svg"))
    assert len(figures) == page.count("<figure>") > 5
    assert all(b"Synthetic data" in path.read_bytes() for path in figures)
    assert all(path.with_suffix(".png").exists() for path in figures)


def test_the_demo_recovers_the_planted_looks_and_effects(demo, samples):
    study, run = demo
    truth = read_rows(samples / "anticipation" / "truth.csv")
    planted = {(row["clip"], row["start_ms"]): row["look"] for row in truth}
    rows = [row for row in read_rows(study / "gaze.csv") if row["status"] == "auto"]
    assert len(rows) > 190
    assert {(r["clip"], r["start_ms"]): r["look"] for r in rows}.items() <= planted.items()
    said = " ".join(run.stdout.split())
    for effect in (
        "first looks to the target was higher in true belief",
        "looking at the target was higher in true belief",
        "looking time on the target was higher in true belief",
        "first look was longer in false belief",
        "First looks and choices followed the conditions differently",
    ):
        assert effect in said


@pytest.mark.parametrize("width_px", [390, 768, 1280])
def test_nothing_in_the_report_is_cut_off_or_too_small(demo, open_page, width_px):
    size = {"width": width_px, "height": 800}
    page = open_page((demo[0] / "report.html").as_uri(), viewport=size)
    assert page.get_by_role("navigation", name="Contents").is_visible()
    assert page.locator("table:visible").count() <= 10
    page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == width_px
    spilling = """() => [...document.querySelectorAll('table')]
        .filter(table => table.scrollWidth > table.parentElement.clientWidth + 1)
        .map(table => table.caption.innerText)"""
    assert page.evaluate(spilling) == []
    scales = "[...document.images].map(image => image.width / image.naturalWidth)"
    assert min(page.evaluate(scales)) > 0.9  # so 9-point text is 11 pixels high or more


def test_the_installed_service_serves_its_pages_with_their_files(program, demo):
    command = [program, "serve", demo[0], "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            links = (re.search(r"(http://\S+?)/\S*\?token=(\S+)", line) for line in server.stdout)
            origin, token = next(filter(None, links)).groups()
            with httpx.Client(base_url=origin, timeout=60, trust_env=False) as client:
                assert client.get("/").status_code == 401
                for path in ("/", "/coder/"):
                    page = client.get(path, params={"token": token}, follow_redirects=True)
                    files = re.findall(r'"(/static/[^"]+)"', page.text)
                    assert (page.status_code, bool(files)) == (200, True)
                    assert {client.get(file).status_code for file in files} == {200}
        finally:
            server.terminate()


def test_the_demo_leaves_a_folder_of_other_files_alone(whichside, tmp_path):
    (tmp_path / "gaze.csv").write_text("a lab's own")
    run = whichside("demo", tmp_path)
    assert (run.exit_code, "new or empty folder" in run.stderr) == (2, True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["a lab's own"]
