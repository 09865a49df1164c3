"""`nandnet train`."""

import json
import math
import re
from pathlib import Path
from textwrap import shorten
from typing import Annotated, Literal

import typer

import nandnet
from nandnet.api.learning import DEFAULT_EXAMPLES, DEFAULT_STEPS, Data
from nandnet.api.loader import as_written
from nandnet.cli.arguments import AsJson, Files
from nandnet.cli.destinations import (
    PLOT,
    check_destination,
    network_destination,
    stem_of,
    write_results,
)
from nandnet.cli.sources import COMPILE_OPTIONS, SourceOptions, is_saved, takes_sources
from nandnet.cli.terminal import note, print_rows, show_notes
from nandnet.support.csv_reader import CSV_SUFFIXES
from nandnet.support.errors import NandnetError

_LONGEST_EQUATION = 400


@takes_sources(*COMPILE_OPTIONS)
def command(
    sources: SourceOptions,
    files: Files = None,
    data: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A CSV of examples, or a circuit to learn.")
    ] = None,
    layers: Annotated[
        str | None, typer.Option(metavar="2,3,1", help="Start a fresh network of these sizes.")
    ] = None,
    rule: Annotated[
        Literal["restarts", "descent", "perceptron"] | None,
        typer.Option(help="L-BFGS with restarts (the default), or a rule of the textbook."),
    ] = None,
    rate: Annotated[
        float | None, typer.Option(metavar="R", help="The learning rate; alone, it means descent.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="NET.npz", help="By default, NAME.trained.npz."),
    ] = None,
    harden: Annotated[bool, typer.Option("--harden", help="Save the step form.")] = False,
    steps: Annotated[int, typer.Option(metavar="N", help="The most steps.")] = DEFAULT_STEPS,
    disturb: Annotated[
        float, typer.Option(metavar="SHARE", help="First change each weight by about this share.")
    ] = 0,
    random: Annotated[bool, typer.Option("--random", help="Start from random weights.")] = False,
    seed: Annotated[int, typer.Option(metavar="N", help="Seeds every random choice.")] = 0,
    examples: Annotated[
        int, typer.Option(metavar="N", help="The most input vectors to take from a circuit.")
    ] = DEFAULT_EXAMPLES,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the loss: .svg, .png or .pdf.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Train a network toward examples or another circuit.

    \b
    Examples:
      nandnet train --layers 2,1 --rule perceptron -e "a & b"
      nandnet train --layers 2,3,1 --data points.csv --rate 2 --plot loss.svg
      nandnet train xor.bool --sigmoid --data xnor.csv --plot loss.svg
      nandnet train adder.npz --data adder.npz --disturb 0.2 --harden -o mended.npz
    """
    net: nandnet.Network | list[int]
    if layers is None:
        net = sources.network(source := sources.only(files))
        show_notes(net)
    else:  # The one circuit or file that is named is then what to learn.
        source, net = sources.only([*(files or []), *([str(data)] if data else [])]), _sizes(layers)
    output = network_destination(output, f"{stem_of(source)}.trained")
    check_destination(plot, PLOT)
    result = nandnet.train(
        net,
        _data(sources, source, source if layers else [data] if data else None),
        rule=rule,
        rate=rate,
        steps=steps,
        seed=seed,
        disturb=disturb,
        random=random,
        examples=examples,
    )
    trained = result.network.to_step() if harden else result.network
    written = write_results(trained, output, result.plot, plot)
    _report(result, written, as_json=as_json)
    if result.cycles:
        note("the weights repeat, so the rule cycles: no straight line separates these examples")
    elif steps and (result.step_accuracy if harden else result.accuracy) < 1:
        note("some examples are still wrong; if this wiring can fit them, try --seed or --steps")


def _sizes(layers: str) -> list[int]:
    if not re.fullmatch(r"\d{1,9}(, ?\d{1,9})*", layers):
        raise NandnetError(f"the layers cannot be `{layers}`", hint="give their sizes, like 2,3,1")
    return [int(size) for size in layers.split(",")]


def _data(sources: SourceOptions, source: str | list[Path], data: str | list[Path] | None) -> Data:
    """A parameter like N=4 sizes the circuit to learn as well, if it is the same source."""
    if not data:
        raise NandnetError("there is nothing to learn", hint="name a CSV or a circuit with --data")
    if isinstance(data, list) and (data != source or data[0].suffix.lower() in CSV_SUFFIXES):
        return data[0]
    return as_written(data if is_saved(data) else sources.circuit(data))


def _report(result: nandnet.Training, written: dict[str, str], *, as_json: bool) -> None:
    losses = result.losses.tolist()
    if as_json:
        names = ("examples", "accuracy", "step_accuracy", "accuracy_before", "step_accuracy_before")
        facts = {name: getattr(result, name) for name in (*names, "rule", "cycles", "equations")}
        print(json.dumps(facts | {"steps": len(losses), "losses": losses} | written, indent=2))
        return
    rows = {
        "examples": result.examples,
        "steps": f"{len(losses):,}",
        "loss": f"from {losses[0]:.3g} down to {min(losses):.3g}" if losses else "",
        "sigmoid": _change(result.accuracy_before, result.accuracy),
        "step form": _change(result.step_accuracy_before, result.step_accuracy),
    }
    if result.rule == "perceptron":
        mistakes = (
            f"{losses[0]:g} in the first pass, and {losses[-1]:g} in the last" if losses else ""
        )
        rows = {"examples": result.examples, "passes": rows["steps"], "mistakes": mistakes}
        rows["accuracy"] = _change(result.accuracy_before, result.accuracy)
    weights = [("weights", shorten(each, _LONGEST_EQUATION)) for each in result.equations]
    print_rows([*rows.items(), *weights, *written.items()])


def _change(before: float, after: float) -> str:
    """Rounded down, so that 100% means all."""
    was, now = (f"{math.floor(share * 1000 + 1e-9) / 10:g}%" for share in (before, after))
    return f"{now} of the examples right, from {was}"
