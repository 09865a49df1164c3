"""`nandnet simplify`."""

import json

import nandnet
from nandnet.api.loader import as_written
from nandnet.cli.arguments import AsJson, Files
from nandnet.cli.sources import SourceOptions, takes_sources
from nandnet.cli.terminal import show_notes


@takes_sources()
def command(sources: SourceOptions, files: Files = None, as_json: AsJson = False) -> None:
    """Print the minterms, minimal two-level forms, and one perceptron if that is enough.

    \b
    Examples:
      nandnet simplify -e "xy + x'z + yz"
      nandnet simplify -e "F(A,B,C,D) = m(1,3,7,11,15) + d(0,2,5)"
    """
    circuit = as_written(sources.circuit(sources.only(files)))
    show_notes(circuit)
    functions = nandnet.simplify(circuit).values()
    if as_json:
        print(json.dumps([vars(function) for function in functions]))
    else:
        print(*functions, sep="\n\n")
