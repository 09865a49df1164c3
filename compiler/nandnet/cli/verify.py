"""`nandnet verify`."""

import json
import re
import shlex
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import Annotated, Any

import typer

import nandnet
from nandnet import Counterexample, Proved, Unknown, proof
from nandnet.api.proofs import Side, read_sides
from nandnet.cli.arguments import AsJson, Timeout, positional, split_arguments
from nandnet.cli.sources import COMPILE_OPTIONS, SourceOptions, is_saved, takes_sources
from nandnet.cli.status import VERDICTS
from nandnet.cli.terminal import as_assignments, as_csv, note
from nandnet.frontend import BOOL, ONNX, SAVED, VERILOG, TextOrFiles, format_of
from nandnet.ir import ASSERTIONS_LEFT_OUT
from nandnet.support.errors import NandnetError, counted, printable
from nandnet.support.files import read_text
from nandnet.support.numerals import any_number_of_digits

_MODEL_IMPORT = re.compile(r'^[^#\n]*\bimport\s+"[^"]+\.onnx"', re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True)
class _Side:
    circuit: Side
    arguments: list[str]
    """What gives this circuit to `nandnet run`."""


@takes_sources()
def command(
    sources: SourceOptions,
    files: Annotated[
        list[str] | None, positional("NET NET", "Saved networks or circuit files.")
    ] = None,
    by_position: Annotated[
        bool, typer.Option("--by-position", help="Pair the bits in order, whatever their names.")
    ] = False,
    timeout: Timeout = proof.DEFAULT_TIMEOUT,
    cycles: Annotated[
        int, typer.Option(metavar="N", help="How far to unroll what nothing else decides.")
    ] = proof.DEFAULT_CYCLES,
    as_json: AsJson = False,
) -> None:
    """Prove two circuits equal, or a claim or a design's assertions, or show where that fails.

    The exit status is 0 for a proof, 1 for a counterexample and 3 if it is undecided.

    \b
    Examples:
      nandnet verify adder.npz adder.bool
      nandnet verify -e "!(a & b)" -e "!a | !b"
      nandnet verify -e "x + xy = x"
      nandnet verify crossing.sv
      nandnet verify c432.bench c432.aig --by-position --timeout 60
    """
    sides = _sides(sources, files or [])
    circuits = [side.circuit for side in sides]
    verdict = nandnet.verify(*circuits, by_position=by_position, timeout=timeout, cycles=cycles)
    notes = [text for circuit in circuits for text in circuit.notes]
    if len(sides) == 1 and any(text.endswith(ASSERTIONS_LEFT_OUT) for text in notes):
        notes = []  # The source was read again, with its assertions.
    for text in dict.fromkeys([*notes, *verdict.notes]):
        note(text)
    with any_number_of_digits():
        print(
            json.dumps(_as_json(verdict, sides), indent=2) if as_json else _as_text(verdict, sides)
        )
    raise typer.Exit(VERDICTS[type(verdict)][1])


def _sides(sources: SourceOptions, files: list[str]) -> list[_Side]:
    """Files come before expressions."""
    given: list[tuple[TextOrFiles, list[str]]]
    given = [
        ([*map(Path, group)], [f"./{file}" if file.startswith("-") else file for file in group])
        for group in _grouped(files, wanted=2 - len(sources.expressions or []))
    ]
    given += [(text, []) for text in sources.expressions or []]
    if len(given) not in (1, 2):
        raise NandnetError(
            f"verify compares two circuits or settles one claim, and was given {len(given)}",
            hint='each is a file or an expression in quotes: nandnet verify xor.npz -e "a ^ b"',
        )
    if (flags := sources.flags()) and all(is_saved(source) for source, _ in given):
        raise NandnetError(
            f"a saved network is already compiled, so {flags[0]} cannot apply to it",
            hint="leave it out, or give the circuit's source",
        )
    options = [_own_options(sources, given[k][0], given[~k][0]) for k in range(len(given))]
    read = read_sides([each for each, _ in given], lambda k, x: options[k].circuit(x))
    sides = []
    for (source, circuit), (_, words), own in zip(read, given, options, strict=True):
        words = ["-e", source.replace("\r\n", "\n")] if isinstance(source, str) else words
        sides.append(_Side(circuit, words + own.flags()))
    return sides


def _own_options(sources: SourceOptions, source: TextOrFiles, other: TextOrFiles) -> SourceOptions:
    """Without the options that only the other side takes, as `-p` beside a netlist."""
    dropped: dict[str, Any] = dict.fromkeys(_options_of(other) - _options_of(source))
    return replace(sources, **dropped)


def _options_of(source: TextOrFiles) -> set[str]:
    """`.bool` text also takes the options of the models that it imports."""
    if (kind := format_of(source)) is SAVED:
        return set()
    text = source if isinstance(source, str) else read_text(source[0]) if kind is BOOL else ""
    return {*COMPILE_OPTIONS, *kind.options, *(ONNX.options if _MODEL_IMPORT.search(text) else ())}


def _grouped(files: list[str], wanted: int) -> list[list[str]]:
    """Each file by itself or, if that makes too many circuits, Verilog files in a row together."""
    if len(files) <= wanted:
        return [[file] for file in files]
    runs = groupby(files, key=lambda file: Path(file).suffix.lower() in VERILOG.suffixes or file)
    return [list(run) for _, run in runs]


def _as_text(verdict: proof.Verdict, sides: list[_Side]) -> str:
    equal, unequal = "the circuits are equal", "the circuits disagree"
    partly = "the circuits agree where both are specified"
    if len(sides) == 1:
        equal, unequal = "the claim holds", "the claim fails"
        partly = "the claim holds where it is specified"
    if isinstance(verdict, Proved):
        claim = partly if verdict.only_where_specified else equal
        if count := len(verdict.assertions):
            claim = f"{counted(count, 'assertion')} {'hold' if count > 1 else 'holds'}"
        word = "proved in exact arithmetic" if verdict.in_exact_arithmetic else "proved"
        return f"{word}: {claim}, by {verdict.method}"
    if isinstance(verdict, Unknown):
        return f"undecided: {verdict.reason}"
    if verdict.reason:
        return f"different: {verdict.reason}"
    clocked = verdict.cycle or any(side.circuit.registers for side in sides)
    when = f" in cycle {verdict.cycle}" if clocked else ""
    lines = [f"failed: {each}{when}" for each in verdict.assertions]
    lines = lines or [f"different: {unequal}{when}"]
    for side, behaviour in zip(sides, (verdict.a, verdict.b), strict=False):
        lines.append(f"  {_run_line(side, behaviour)}")
        lines += [f"    {word}" for word in as_assignments(behaviour.outputs)]
    return "\n".join(map(printable, "\n".join(lines).split("\n")))


def _as_json(verdict: proof.Verdict, sides: list[_Side]) -> dict[str, Any]:
    report: dict[str, Any] = {"verdict": VERDICTS[type(verdict)][0]}
    if isinstance(verdict, Counterexample):
        if verdict.reason:
            return report | {"reason": verdict.reason, "notes": verdict.notes}
        report["cycle"] = verdict.cycle
        for key, side, behaviour in zip("ab", sides, (verdict.a, verdict.b), strict=False):
            report[key] = {"command": _run_line(side, behaviour), **vars(behaviour)}
        return report | {"assertions": verdict.assertions, "notes": verdict.notes}
    return report | vars(verdict)


def _run_line(side: _Side, behaviour: proof.Behaviour) -> str:
    """A shell command that shows the behaviour. Inputs that change are piped in as CSV."""
    run, trace = ["nandnet", "run", *side.arguments], behaviour.trace
    words = as_assignments(trace[0])
    like_files_or_options = split_arguments(words)[0] or any(word[0] == "-" for word in words)
    if not like_files_or_options and all(inputs == trace[0] for inputs in trace):
        cycles = ["--cycles", str(len(trace))] if side.circuit.registers else []
        return shlex.join(run + words + cycles)
    rows = shlex.join(["printf", r"%s\n", *as_csv(trace).splitlines()])
    return f"{rows} | {shlex.join([*run, '--input', '-'])}"
