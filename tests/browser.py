"""A real server and a real browser, for the tests of every page.

``conftest.py`` registers the fixtures ``open_page``, ``firefox``, ``serve_app`` and
``start_command``.
"""

import contextlib
import re
import shutil
import subprocess
import sys
import threading
from dataclasses import dataclass
from pathlib import Path

import pytest

PATIENCE_S = 60  # only a failing test waits this long, so it allows for a very busy machine
CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
# These spare a third of what a page costs. The list replaces Playwright's, so it repeats from that
# what keeps the browser steady and off the network.
_UNWANTED_FEATURES = [
    *("InitialWebUI", "PreloadTopChromeWebUI", "SpareRendererForSitePerProcess"),
    *("WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup", "WebUIOmniboxPopup", "WebUIReloadButton"),
    *("AvoidUnnecessaryBeforeUnloadCheckSync", "DestroyProfileOnBrowserClose", "PaintHolding"),
    *("AimEnabled", "HttpsFirstBalancedModeAutoEnable", "HttpsUpgrades", "LensOverlay"),
    *("MediaRouter", "NetworkTimeServiceQuerying", "OptimizationHints", "PreconnectToSearch"),
]
_THRIFTY_FLAGS = [
    "--disable-gpu",
    "--disable-software-rasterizer",
    f"--disable-features={','.join(_UNWANTED_FEATURES)}",
]


@pytest.fixture(scope="session")
def launch_browser(chromium):
    """``launch_browser(*flags)`` gives a headless Chromium; each set of flags is launched once."""
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE_S * 1000)
    browsers = {}
    with sync_playwright() as playwright:

        def launch(*flags):
            if flags not in browsers:
                browsers[flags] = playwright.chromium.launch(
                    executable_path=chromium, args=[*CHROMIUM_FLAGS, *_THRIFTY_FLAGS, *flags]
                )
            return browsers[flags]

        yield launch
        for browser in browsers.values():
            browser.close()


@pytest.fixture
def open_page(launch_browser):
    """``open_page(link=None, flags=(), **context)`` gives a page with cookies of its own.

    The test fails if a script throws or the content security policy blocks anything.
    """
    contexts, faults = [], []

    def note_blocked(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    def open_(link=None, flags=(), **options):
        context = launch_browser(*flags).new_context(**options)
        contexts.append(context)
        context.set_default_timeout(PATIENCE_S * 1000)
        context.on("weberror", lambda thrown: faults.append(str(thrown.error)))
        context.on("console", note_blocked)
        page = context.new_page()
        if link is not None:
            page.goto(link)
        return page

    yield open_
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def firefox(tmp_path_factory):
    """A page of the system's Firefox. The test fails on the same faults as with ``open_page``."""
    from firefox import firefox_page

    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if program is None:
        pytest.skip("Firefox is not installed")
    with firefox_page(program, tmp_path_factory.mktemp("firefox")) as page:
        yield page
        assert page.faults == []


@pytest.fixture
def serve_app():
    """``serve_app(build)`` serves ``build(access)`` in a thread, and gives that ``Access``."""
    from whichside.web.guard import Access
    from whichside.web.server import build_server, listen, port_of

    with contextlib.ExitStack() as stack:

        def serve(build, **access_options):
            listener = stack.enter_context(listen())
            access = Access(port_of(listener), **access_options)
            server = build_server(build(access))
            thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
            thread.start()
            stack.callback(thread.join, PATIENCE_S)
            stack.callback(setattr, server, "should_exit", True)
            return access

        yield serve


@dataclass
class Running:
    """A ``whichside`` process, and the start-up link that it printed."""

    process: subprocess.Popen
    link: str

    @property
    def port(self):
        return int(re.search(r":(\d+)/", self.link)[1])

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()


@pytest.fixture
def start_command():
    """``start_command("review", study, ...)`` starts a serving command with ``--no-browser``."""
    started = []

    def start(*arguments):
        program = Path(sys.executable).with_name("whichside")
        command = [program, *map(str, arguments), "--no-browser"]
        running = Running(subprocess.Popen(command, stdout=subprocess.PIPE, text=True), "")
        started.append(running)
        watchdog = threading.Timer(PATIENCE_S, running.process.kill)
        watchdog.start()
        links = (re.search(r"http://\S+\?token=\S+", line) for line in running.process.stdout)
        found = next(filter(None, links), None)
        watchdog.cancel()
        assert found, "the command printed no start-up link"
        running.link = found[0]
        return running

    yield start
    for running in started:
        running.kill()
