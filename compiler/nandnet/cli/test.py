"""`nandnet test`."""

import json
from pathlib import Path
from typing import Annotated

import typer

import nandnet
from nandnet.api.loader import Circuit
from nandnet.api.testing import CHIP_SUFFIX, SCRIPT_SUFFIX
from nandnet.cli.arguments import AsJson, positional
from nandnet.cli.sources import SourceOptions, takes_sources
from nandnet.cli.status import Status
from nandnet.cli.terminal import note
from nandnet.support.csv_reader import CSV_SUFFIXES
from nandnet.support.errors import NandnetError


@takes_sources()
def command(
    sources: SourceOptions,
    files: Annotated[
        list[str] | None,
        positional("[NET] TESTS", "A circuit, and a .tst script or a CSV file of vectors."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Run a Nand2Tetris script, or check a circuit against a CSV of inputs and expected outputs.

    The exit status is 0 if every row is as expected, and 1 if not.

    \b
    Examples:
      nandnet test Xor.tst
      nandnet test adder.bool vectors.csv
    """
    files = files or []
    by_kind = [x for kind in (CSV_SUFFIXES, [SCRIPT_SUFFIX]) for x in files if _suffix(x) in kind]
    if not by_kind:
        raise NandnetError("no tests were given", hint="name a .tst script or a .csv file")
    files.remove(tests := by_kind[-1])
    circuit: Circuit | None = None
    if [*map(_suffix, files)] == [CHIP_SUFFIX] and not (sources.flags() or sources.expressions):
        circuit = Path(files[0])
    elif files or sources.expressions or sources.flags():
        circuit = sources.circuit(sources.only(files))
    outcome = nandnet.test(tests, circuit)
    for text in outcome.notes:
        note(text)
    report = {"verdict": "passed" if outcome else "failed", **vars(outcome)}
    print(json.dumps(report, indent=2, default=str) if as_json else outcome)
    raise typer.Exit(Status.DONE if outcome else Status.DIFFERENT)


def _suffix(file: str) -> str:
    return Path(file).suffix.lower()
