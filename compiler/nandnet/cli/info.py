"""`nandnet info`."""

from nandnet.cli.arguments import AsJson, Files
from nandnet.cli.report import print_report
from nandnet.cli.sources import COMPILE_OPTIONS, SourceOptions, takes_sources


@takes_sources(*COMPILE_OPTIONS)
def command(sources: SourceOptions, files: Files = None, as_json: AsJson = False) -> None:
    """Report a network's ports, neurons and layers.

    \b
    Examples:
      nandnet info adder.npz
      nandnet info adder.bool -p N=32 --layout skip --json
    """
    print_report(sources.network(sources.only(files)), as_json=as_json)
