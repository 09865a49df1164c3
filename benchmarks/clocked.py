"""`verify` on clocked circuits: against their forms after ABC, and on mutants beside `pdr`."""

import argparse
import random
import subprocess
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

from benchmarks.measuring import circuits_folder, cpu_seconds, print_header, print_row

import nandnet
from nandnet.export import WRITERS
from nandnet.logic.graphs.passes import abc_program

_OPTIMISE = "scorr; dc2; dretime"
_MUTATED = ("s27", "s298", "s344", "s1196")
_SECONDS = 60


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mutants", type=int, help="so many, in place of the ISCAS-89 circuits")
    parser.add_argument("--without-abc", action="store_true", help="as without the `yosys` extra")
    parser.add_argument("--timeout", type=float, default=300, help="for each ISCAS-89 circuit")
    arguments = parser.parse_args()
    folder = circuits_folder() / "iscas89"
    program = None if arguments.without_abc else abc_program()
    with patch("nandnet.proof.search.abc_program", lambda: program):
        if arguments.mutants:
            _print_mutants([folder / f"{name}.bench" for name in _MUTATED], arguments.mutants)
        else:
            paths = sorted(folder.glob("*.bench"), key=lambda path: path.stat().st_size)
            _print_optimised(paths, arguments.timeout)


def _print_optimised(paths: list[Path], timeout: float) -> None:
    print_header("Circuit", "Proved by", "State bits", "After ABC", "CPU, s", texts=2)
    for path in paths:
        source = nandnet.read(path)
        other, start = optimised(source), cpu_seconds()
        verdict = nandnet.verify(source, other, by_position=True, timeout=timeout)
        method = verdict.method if isinstance(verdict, nandnet.Proved) else f"not: {verdict}"
        seconds = f"{cpu_seconds() - start:.1f}"
        print_row(path.stem, method, f"{source.state_bits:,}", f"{other.state_bits:,}", seconds)


def _print_mutants(paths: list[Path], count: int) -> None:
    pairs = [(source, optimised(source)) for source in map(nandnet.read, paths)]
    tally = Counter[tuple[str, str]]()
    for seed in range(count):
        source, other = pairs[seed % len(pairs)]
        tally[verdicts(mutant(source, seed), other)] += 1
    print_header("`verify`", "`pdr`", "Mutants", texts=2)
    for (ours, theirs), number in sorted(tally.items()):
        print_row(ours, theirs, str(number))


def optimised(source: nandnet.Netlist) -> nandnet.Netlist:
    with tempfile.TemporaryDirectory() as folder:
        _abc(folder, f"read_aiger a.aig; {_OPTIMISE}; write_aiger b.aig", a=source)
        return nandnet.read(Path(folder, "b.aig"))


def mutant(source: nandnet.Netlist, seed: int) -> nandnet.Netlist:
    """One gate loses an operand, or reads any earlier wire in its place."""
    chance, operands = random.Random(seed), source.operands.copy()
    gate, side = chance.randrange(len(operands)), chance.randrange(2)
    near = [operands[gate, 1 - side]]
    operands[gate, side] = chance.choice([chance.randrange(2, source.first_gate + gate), *near])
    return replace(source, operands=operands)


def verdicts(a: nandnet.Netlist, b: nandnet.Netlist) -> tuple[str, str]:
    """What `verify` says, and what `pdr` says of a miter that ABC makes itself."""
    ours = nandnet.verify(a, b, by_position=True, timeout=_SECONDS)
    with tempfile.TemporaryDirectory() as folder:
        said = _abc(folder, f"miter -n a.aig b.aig; pdr -T {_SECONDS}", a=a, b=b)
    theirs = {"Property proved": "proved", "was asserted": "different"}
    return (
        {nandnet.Proved: "proved", nandnet.Counterexample: "different"}.get(
            type(ours), "undecided"
        ),
        next((verdict for words, verdict in theirs.items() if words in said), "undecided"),
    )


def _abc(folder: str, script: str, **files: nandnet.Netlist) -> str:
    for name, netlist in files.items():
        Path(folder, f"{name}.aig").write_bytes(WRITERS[".aig"](netlist))
    command = [str(abc_program()), "-s", "-q", script]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout


if __name__ == "__main__":
    main()
