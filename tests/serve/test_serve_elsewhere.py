"""Sessions in Firefox, and through the proxy that the manual describes."""

import re
import shutil
import socket
import ssl
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import av
import pytest
from participants import (
    SHORT_GAMES,
    eventually,
    lab_client,
    make_link,
    n_stored,
    play_to,
    rows_of,
    write_brief_match,
    write_settings,
)
from playwright.sync_api import expect

MANUAL = Path(__file__).parents[2] / "docs" / "service.md"
# Loopback only, a certificate of Caddy's own making, and no change to what the machine trusts.
CADDY_OPTIONS = """{
    admin off
    default_bind 127.0.0.1
    local_certs
    skip_install_trust
    ocsp_stapling off
    auto_https disable_redirects
    servers {
        protocols h1 h2
    }
}
"""


_FETCH = "(path) => fetch(path).then(async (reply) => [reply.status, await reply.text()])"


def test_both_experiments_in_firefox(firefox, lab, study):
    write_brief_match(study, known_looks=2, known_look_attempts=1, known_look_ms=400)
    firefox.set_viewport_size({"width": 800, "height": 500})
    firefox.goto(make_link(lab, "cards"))
    play_to(firefox, "debriefing")
    firefox.wait_for_selector("#stage .outbox[data-tone='saved']")
    assert "€3.50" in firefox.inner_text(".figures")
    (clip,) = eventually(lambda: [r for r in rows_of(study / "gaze.csv") if r["task"] == "TB"])
    with av.open(study / "recordings" / clip["clip"]) as video:
        assert 1000 * max(frame.time for frame in video.decode(video=0)) > float(clip["end_ms"])

    write_settings(study, hide_and_seek=SHORT_GAMES | {"trials": 3, "opponents": ["2-ToM"]})
    firefox.goto(make_link(lab, "hide-and-seek"))
    play_to(firefox, "total")
    firefox.reload()
    play_to(firefox, "debriefing")
    games = eventually(lambda: len(rows := rows_of(study / "games.csv")) == 6 and rows)
    wins = sum(row["opponent_choice"] == "0" for row in games)
    assert [row["choice"] for row in games] == ["0"] * 6
    assert f"{wins} of 6" in firefox.inner_text(".figures")
    eventually(lambda: n_stored(firefox) == 0)


@contextmanager
def manuals_proxy(folder, public_port, service_port):
    """Run the manual's Caddyfile, with only its two addresses changed."""
    recipe = re.search(r"```\n(study\.example\.org \{.*?)```", MANUAL.read_text(), re.DOTALL)[1]
    recipe = recipe.replace("study.example.org", f"localhost:{public_port}")
    (folder / "Caddyfile").write_text(CADDY_OPTIONS + recipe.replace("8016", str(service_port)))
    homes = dict.fromkeys(("HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(folder))
    with subprocess.Popen([shutil.which("caddy"), "run"], cwd=folder, env=homes) as caddy:
        try:
            eventually(lambda: caddy.poll() is not None or speaks_tls(public_port))
            yield
        finally:
            caddy.terminate()


def speaks_tls(port):
    trusting = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    trusting.check_hostname, trusting.verify_mode = False, ssl.CERT_NONE
    with (
        suppress(OSError),
        socket.create_connection(("127.0.0.1", port)) as plain,
        trusting.wrap_socket(plain, server_hostname="localhost"),
    ):
        return True
    return False


@pytest.mark.skipif(not shutil.which("caddy"), reason="Caddy is not installed")
def test_a_session_through_the_manuals_caddyfile(open_page, camera, start_command, study, tmp_path):
    write_brief_match(study)
    with socket.create_server(("127.0.0.1", 0)) as spare:
        public_port = spare.getsockname()[1]
    public = f"https://localhost:{public_port}"
    server = start_command("serve", study, "--port", 0, "--public-url", public)
    with lab_client(server.link) as lab:
        link = make_link(lab, "cards")
    assert link.startswith(f"{public}/play/")

    with manuals_proxy(tmp_path, public_port, server.port):
        small = {"width": 800, "height": 500}
        page = open_page(link, camera.flags, ignore_https_errors=True, viewport=small)
        play_to(page, "predict")
        server.kill()  # the proxy now answers 502
        for key in ("ArrowLeft", "3", "Space"):
            page.keyboard.press(key)
        expect(page.locator("#stage .outbox")).to_contain_text("Not sent yet: 1 answer")
        server = start_command("serve", study, "--port", server.port, "--public-url", public)
        play_to(page, "debriefing")
        expect(page.get_by_text("Everything is saved")).to_be_visible()
        expect(page.locator(".figures")).to_contain_text("€3.50")
        assert len(list(study.glob("recordings/*/*.webm"))) == 1

        token = server.link.partition("?")[2]
        for path in ("/", "/coder/", "/docs", "/api/clips/none", "/files/runs.csv"):
            refusal = page.evaluate(_FETCH, f"{path}?{token}")
            assert refusal == [404, ""]  # from Caddy, since the service always says why
