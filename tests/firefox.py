"""An ordinary Firefox, driven by WebDriver BiDi, with the few methods that the tests share.

Playwright needs a build of its own: Firefox ESR lacks a command that it sends to every new page.
"""

import json
import re
import subprocess
from contextlib import contextmanager
from itertools import count

from websockets.sync.client import connect


@contextmanager
def firefox(program, profile):
    # Or it would call its maker's services.
    (profile / "user.js").write_text('user_pref("network.dns.disabled", true);\n')
    options = ["--headless", "--offline", "--remote-debugging-port=0", "--profile", profile]
    streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen([program, *options], text=True, **streams) as process:
        try:
            found = (re.search(r"listening on (ws://\S+)", line) for line in process.stderr)
            with connect(
                f"{next(filter(None, found))[1]}/session", proxy=None, max_size=None
            ) as socket:
                yield Tab(socket)
        finally:
            process.terminate()


class Tab:
    def __init__(self, socket):
        self.socket, self.numbers, self.errors = socket, count(), []
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded"])
        self.context = self.send("browsingContext.create", type="tab")["context"]

    def send(self, method, **params):
        self.socket.send(json.dumps({"id": next(self.numbers), "method": method, "params": params}))
        while (reply := json.loads(self.socket.recv(timeout=60)))["type"] == "event":
            if reply["params"]["level"] == "error":
                self.errors.append(reply["params"]["text"])
        assert reply["type"] == "success", reply
        return reply["result"]

    def goto(self, url):
        self.send("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def set_viewport_size(self, size):
        self.send("browsingContext.setViewport", context=self.context, viewport=size)

    def evaluate(self, function, argument=None):
        call = f"(async () => JSON.stringify([await ({function})({json.dumps(argument)})]))()"
        target = {"context": self.context}
        reply = self.send("script.evaluate", expression=call, target=target, awaitPromise=True)
        assert reply["type"] == "success", reply
        return json.loads(reply["result"]["value"])[0]

    @property
    def mouse(self):
        return self

    def click(self, x, y):
        actions = [{"type": "pointerMove", "x": round(x), "y": round(y)}]
        actions += [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        mouse = {"type": "pointer", "id": "mouse", "actions": actions}
        self.send("input.performActions", context=self.context, actions=[mouse])
