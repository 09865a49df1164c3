"""`nandnet train`."""

import json
import math
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

import nandnet
from nandnet.api.smooth import DEFAULT_EXAMPLES, DEFAULT_STEPS
from nandnet.cli.destinations import (
    PLOT,
    check_destination,
    network_destination,
    stem_of,
    write_results,
)
from nandnet.cli.sources import AsJson, Files, SourceOptions, is_saved, show_notes, takes_sources
from nandnet.cli.terminal import note, print_rows
from nandnet.support.csv_reader import CSV_SUFFIXES


@takes_sources
def command(
    sources: SourceOptions,
    data: Annotated[
        Path, typer.Option(metavar="FILE", help="A CSV of examples, or a circuit to learn.")
    ],
    files: Files = None,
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
    """Train a sigmoid network toward examples or another circuit.

    \b
    Examples:
      nandnet train xor.bool --sigmoid --data xnor.csv --plot loss.svg
      nandnet train xor.npz --sigmoid --data xor.bool --random --seed 1
      nandnet train adder.npz --data adder.npz --disturb 0.2 --harden -o mended.npz
    """
    source = sources.only(files)
    output = network_destination(output, f"{stem_of(source)}.trained")
    check_destination(plot, PLOT)
    if is_saved(source) and sources.sigmoid:
        saved = replace(sources, sigmoid=None, gain=None, tolerance=None).network(files)
        net = saved.to_sigmoid(gain=sources.gain, tolerance=sources.tolerance)
    else:
        net = sources.network(files)
    show_notes(net)
    # A parameter like N=4 sizes the circuit to learn as well, if it is the same source.
    same = (
        not isinstance(source, str) and source == [data] and data.suffix.lower() not in CSV_SUFFIXES
    )
    result = nandnet.train(
        net,
        sources.read(source) if same else data,
        steps=steps,
        seed=seed,
        disturb=disturb,
        random=random,
        examples=examples,
    )
    trained = result.network.to_step() if harden else result.network
    written = write_results(trained, output, result.plot, plot)
    _report(result, written, as_json=as_json)
    if steps and min(result.accuracy, result.step_accuracy) < 1:
        note("some examples are still wrong; if this wiring can fit them, try --seed or --steps")


def _report(result: nandnet.Training, written: dict[str, str], *, as_json: bool) -> None:
    losses = result.losses.tolist()
    if as_json:
        names = ("examples", "accuracy", "step_accuracy", "accuracy_before", "step_accuracy_before")
        facts = {name: getattr(result, name) for name in names}
        print(json.dumps(facts | {"steps": len(losses), "losses": losses} | written, indent=2))
        return
    rows = {
        "examples": result.examples,
        "steps": f"{len(losses):,}",
        "loss": f"from {losses[0]:.3g} down to {min(losses):.3g}" if losses else "",
        "sigmoid": _change(result.accuracy_before, result.accuracy),
        "step form": _change(result.step_accuracy_before, result.step_accuracy),
    }
    print_rows((rows | written).items())


def _change(before: float, after: float) -> str:
    """Rounded down, so that 100% means all."""
    was, now = (f"{math.floor(share * 1000 + 1e-9) / 10:g}%" for share in (before, after))
    return f"{now} of the examples right, from {was}"
