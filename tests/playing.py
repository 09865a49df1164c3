"""Running `nandnet play` as a user does."""

import signal
import subprocess
import sys
from contextlib import contextmanager
from functools import partial


@contextmanager
def playing(folder, *arguments):
    """Gives the address. The command must end quietly at Ctrl-C."""
    command = [sys.executable, "-m", "nandnet", "play", "--no-browser", *map(str, arguments)]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    heeds_ctrl_c = partial(
        signal.signal, signal.SIGINT, signal.SIG_DFL
    )  # A background job does not.
    with subprocess.Popen(command, cwd=folder, preexec_fn=heeds_ctrl_c, **streams) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.send_signal(signal.SIGINT)
            # The pipes close only when the workers, which share them, have ended too.
            _, err = server.communicate(timeout=60)
    assert server.returncode == 130, (server.returncode, err)
    assert err == "note: the playground runs until you press Ctrl-C\n", err
