"""`nandnet play`."""

import threading
import webbrowser
from typing import Annotated

import typer

from nandnet.cli.arguments import positional
from nandnet.cli.sources import SourceOptions, takes_sources
from nandnet.cli.terminal import note
from nandnet.frontend import format_of
from nandnet.ir import Options
from nandnet.support.files import reading


@takes_sources("opt", "layout", "neurons", "goal")
def command(
    sources: SourceOptions,
    files: Annotated[
        list[str] | None, positional("FILE", "A file of any format, to follow as you save it.")
    ] = None,
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="0 is any free port.")
    ] = 0,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the address.")
    ] = False,
) -> None:
    """Type a circuit in the browser, and watch its network change.

    \b
    Examples:
      nandnet play
      nandnet play -e "AB' + A'B" --neurons threshold
      nandnet play adder.v
    """
    from nandnet.playground import Setup, serve

    source = sources.only(files) if files or sources.expressions else None
    text, paths = (None, source) if isinstance(source, list) else (source, [])
    for path in paths:
        with reading(path):
            path.open("rb").close()
        format_of(paths)
    Options(**sources.compiling)

    def announce(address: str) -> None:
        print(address, flush=True)
        note("the playground runs until you press Ctrl-C")
        if not no_browser:  # Opening may last as long as the browser does.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    setup = Setup(files=paths, text=text, reading=sources.reading, options=sources.compiling)
    serve(setup, port, announce)
