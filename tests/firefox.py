"""The system's own Firefox, driven through WebDriver BiDi, the W3C's protocol for browsers.

Playwright needs a patched Firefox. ``FirefoxPage`` has the few methods of its ``Page`` that take
a CSS selector or a script, so a test that keeps to these runs in either browser.
"""

import base64
import json
import subprocess
import time
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from types import SimpleNamespace

from websockets.sync.client import connect

PATIENCE_S = 60
PREFERENCES = {
    # It looks up no name, so it reaches nothing but the tests' own 127.0.0.1.
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "dom.push.connection.enabled": False,
    "browser.region.network.url": "",
    "media.gmp-manager.updateEnabled": False,
    "app.normandy.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.usage.uploadEnabled": False,
    "toolkit.telemetry.enabled": False,
    "toolkit.telemetry.unified": False,
    "toolkit.telemetry.server": "",
    # A camera that shows a changing colour, and is allowed without asking.
    "media.navigator.streams.fake": True,
    "media.navigator.permission.disabled": True,
}
# https://www.w3.org/TR/webdriver2/#keyboard-actions
_KEYS = {"Backspace": 0x03, "Tab": 0x04, "Enter": 0x06, "Shift": 0x08, "Control": 0x09}
_KEYS |= {"Escape": 0x0C, "Space": 0x0D, "End": 0x10, "Home": 0x11, "Delete": 0x17}
_KEYS |= {"ArrowLeft": 0x12, "ArrowUp": 0x13, "ArrowRight": 0x14, "ArrowDown": 0x15}
_FIND_VISIBLE = """(selector) => [...document.querySelectorAll(selector)]
  .find((node) => node.checkVisibility({ visibilityProperty: true }))"""


@contextmanager
def firefox_page(program, profile):
    """Start a headless Firefox with a new profile in the folder ``profile``, and give its page."""
    lines = (f'user_pref("{name}", {json.dumps(value)});' for name, value in PREFERENCES.items())
    (profile / "user.js").write_text("\n".join(lines))
    command = [program, "--headless", "--no-remote", "--profile", profile]
    command += ["--remote-debugging-port", "0", "about:blank"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, **quiet) as process:
        try:
            port = _until(lambda: _port_in(profile / "WebDriverBiDiServer.json"), "Firefox's start")
            with connect(f"ws://127.0.0.1:{port}/session", proxy=None, max_size=None) as socket:
                yield FirefoxPage(socket)
        finally:
            process.terminate()


class FirefoxPage:
    """``faults`` lists what the page's scripts have thrown, and what its policy has blocked."""

    def __init__(self, socket):
        self.faults = []
        self.keyboard = SimpleNamespace(press=self._press, down=self._key_down, up=self._key_up)
        self._socket, self._ids = socket, count()
        self._send("session.new", capabilities={})
        self._send("session.subscribe", events=["log.entryAdded"])
        self._context = self._send("browsingContext.create", type="tab")["context"]

    def set_viewport_size(self, size):
        self._send("browsingContext.setViewport", context=self._context, viewport=size)

    def goto(self, url):
        self._send("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def reload(self):
        self._send("browsingContext.reload", context=self._context, wait="complete")

    def evaluate(self, script, argument=None):
        """The value of an expression, or of a function called with ``argument``."""
        function = f"""async () => {{
          const found = ({script});
          const value = typeof found === "function" ? found({json.dumps(argument)}) : found;
          return JSON.stringify((await value) ?? null);
        }}"""
        target = {"context": self._context}
        call = {"functionDeclaration": function, "target": target, "awaitPromise": True}
        done = self._send("script.callFunction", **call)
        assert done["type"] == "success", done["exceptionDetails"]["text"]
        return json.loads(done["result"]["value"])

    def wait_for_function(self, script, arg=None):
        _until(lambda: self.evaluate(script, arg), script)

    def wait_for_selector(self, selector):
        _until(lambda: self.is_visible(selector), selector)

    def wait_for_timeout(self, ms):
        time.sleep(ms / 1000)

    def is_visible(self, selector):
        return self.evaluate(f"(selector) => Boolean(({_FIND_VISIBLE})(selector))", selector)

    def inner_text(self, selector):
        return self._with_node(selector, "(node) => node.innerText")

    def click(self, selector):
        x, y = self._with_node(selector, _CENTRE_IN_VIEW)
        moves = [{"type": "pointerMove", "x": round(x), "y": round(y)}]
        moves += [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._perform("pointer", moves)

    def fill(self, selector, text):
        self._with_node(selector, "(node) => { node.focus(); node.select(); }")
        for character in text:
            self._key_down(character)
            self._key_up(character)

    def screenshot(self, path):
        picture = self._send("browsingContext.captureScreenshot", context=self._context)
        Path(path).write_bytes(base64.b64decode(picture["data"]))

    def _with_node(self, selector, function):
        self.wait_for_selector(selector)
        return self.evaluate(f"(selector) => ({function})(({_FIND_VISIBLE})(selector))", selector)

    def _press(self, keys):
        """One key, or a chord such as ``Shift+ArrowLeft``."""
        for key in keys.split("+"):
            self._key_down(key)
        for key in reversed(keys.split("+")):
            self._key_up(key)

    def _key_down(self, key):
        self._perform("key", [{"type": "keyDown", "value": _key_value(key)}])

    def _key_up(self, key):
        self._perform("key", [{"type": "keyUp", "value": _key_value(key)}])

    def _perform(self, device, actions):
        source = {"type": device, "id": device, "actions": actions}
        self._send("input.performActions", context=self._context, actions=[source])

    def _send(self, method, **parameters):
        number = next(self._ids)
        self._socket.send(json.dumps({"id": number, "method": method, "params": parameters}))
        while (message := json.loads(self._socket.recv(PATIENCE_S))).get("id") != number:
            entry = message.get("params", {})
            if (entry.get("type"), entry.get("level")) == ("javascript", "error"):
                self.faults.append(entry["text"])
        assert message["type"] == "success", message
        return message["result"]


_CENTRE_IN_VIEW = """(node) => {
  node.scrollIntoView({ block: "nearest" });
  const { x, y, width, height } = node.getBoundingClientRect();
  return [x + width / 2, y + height / 2];
}"""


def _key_value(key):
    return chr(0xE000 + _KEYS[key]) if key in _KEYS else key


def _port_in(path):
    return path.exists() and (text := path.read_text()) and json.loads(text)["ws_port"]


def _until(find, what):
    give_up = time.monotonic() + PATIENCE_S
    while not (found := find()):
        assert time.monotonic() < give_up, f"Firefox never got there: {what}"
        time.sleep(0.02)
    return found
