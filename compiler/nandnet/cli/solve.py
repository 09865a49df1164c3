"""`nandnet solve`."""

import json
from typing import Annotated

import typer

import nandnet
from nandnet import Impossible, Solution, Unknown, proof
from nandnet.cli.arguments import AsJson, Timeout, assignments, positional, split_arguments
from nandnet.cli.sources import SourceOptions, takes_sources
from nandnet.cli.status import VERDICTS
from nandnet.cli.terminal import as_assignments, as_csv, note
from nandnet.ir import find_port
from nandnet.support.errors import printable
from nandnet.support.numerals import any_number_of_digits, parse_integer


@takes_sources()
def command(
    sources: SourceOptions,
    arguments: Annotated[
        list[str] | None,
        positional(
            "NET NAME=VALUE",
            "A network or circuit, the outputs wanted, and any inputs that are fixed.",
        ),
    ] = None,
    timeout: Timeout = proof.DEFAULT_TIMEOUT,
    cycles: Annotated[
        int, typer.Option(metavar="N", help="How far to unroll what nothing else decides.")
    ] = proof.DEFAULT_CYCLES,
    as_json: AsJson = False,
) -> None:
    """Find inputs that give these outputs, or prove that there are none.

    The exit status is 0 if there are some, 1 if there are none and 3 if that is undecided. For a
    clocked circuit, it prints the inputs of each cycle as CSV, ready for `nandnet run --input`.

    \b
    Examples:
      nandnet solve multiplier.bool y=60491 a=241
      nandnet solve -e "(a | b) & !(a & c)" out=1
      nandnet solve lock.bool open=1 --cycles 100 > trace.csv
    """
    files, words = split_arguments(arguments)
    circuit = sources.circuit(sources.only(files))
    values = {}
    for name, text in assignments(words).items():
        port = find_port(circuit.outputs + circuit.inputs, name, "port")
        values[name] = parse_integer(text, name, port.width, port.signed)
    answer = nandnet.solve(circuit, values, timeout=timeout, cycles=cycles)
    for text in answer.notes:
        note(text)
    verdict, status = VERDICTS[type(answer)]
    with any_number_of_digits():
        if as_json:
            print(json.dumps({"verdict": verdict, **vars(answer)}, indent=2))
        elif isinstance(answer, Impossible):
            verdict += " in exact arithmetic" * answer.in_exact_arithmetic
            give = "are specified to give" if answer.only_where_specified else "give"
            print(f"{verdict}: no inputs {give} these outputs, proved by {answer.method}")
        elif isinstance(answer, Unknown):
            print(f"undecided: {answer.reason}")
        else:
            _print_solution(answer, is_clocked=bool(circuit.registers))
    raise typer.Exit(status)


def _print_solution(solution: Solution, *, is_clocked: bool) -> None:
    if is_clocked:
        note(f"the outputs are as wanted in cycle {len(solution.trace) - 1}, counting from 0")
    if is_clocked and solution.inputs:
        print(as_csv(solution.trace), end="")
    else:
        for word in as_assignments(solution.inputs):
            print(printable(word))
