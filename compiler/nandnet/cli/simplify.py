"""`nandnet simplify`."""

import json
from dataclasses import asdict
from typing import Annotated

import typer

import nandnet
from nandnet.api.loader import as_written
from nandnet.cli.arguments import AsJson, Files
from nandnet.cli.sources import SourceOptions, takes_sources
from nandnet.cli.terminal import note, show_notes
from nandnet.support.errors import NandnetError, printable


@takes_sources()
def command(
    sources: SourceOptions,
    files: Files = None,
    steps: Annotated[
        bool,
        typer.Option("--steps", help="Add the prime implicants, all covers, NANDs and NORs."),
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Print the minterms, minimal two-level forms, and one perceptron if that is enough.

    \b
    Examples:
      nandnet simplify -e "xy + x'z + yz"
      nandnet simplify -e "F(A,B,C,D) = m(1,3,7,11,15) + d(0,2,5)" --steps
      nandnet simplify machine.csv --codes gray
    """
    circuit = as_written(sources.circuit(sources.only(files)))
    show_notes(circuit)
    functions = nandnet.simplify(circuit, steps=steps).values()
    if as_json:
        reports = [asdict(function).items() for function in functions]
        print(json.dumps([{k: v for k, v in each if steps or k != "steps"} for each in reports]))
    else:
        print(*functions, sep="\n\n")
    if not circuit.registers:
        return
    try:
        groups = nandnet.equivalent_states(circuit)
    except NandnetError as error:
        note(f"equivalent states were not looked for: {error.message}")
        return
    if groups or circuit.registers[0].states:
        text = f"equivalent states: {'; '.join(map(' = '.join, groups)) or 'none'}"
        if as_json:
            note(text)
        else:
            print(f"\n{printable(text)}")
