"""The command line: one module for each command, each a thin layer over the public API.

Results go to stdout, and progress and notes to stderr. status.py has the exit statuses.
"""

import gc
import signal
import sys
from importlib import import_module


def main(arguments: list[str] | None = None) -> None:
    """With no `arguments`, this is the whole process."""
    if arguments is None and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        # Until a command runs there is nothing to clean up, so Ctrl-C just ends the process.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    import_module("nandnet.api.public")
    from nandnet.cli.commands import dispatch
    from nandnet.cli.status import run_to_the_end
    from nandnet.cli.terminal import set_up_streams

    if arguments is None:
        arguments = sys.argv[1:]
        # What the imports made lives to the end. Never scanning it saves a tenth of a short run.
        gc.freeze()
        set_up_streams()
    sys.exit(run_to_the_end(lambda: dispatch(arguments)))
