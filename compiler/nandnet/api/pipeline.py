"""The compiler's stages in a straight line. Start reading here."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from nandnet import frontend
from nandnet.frontend import language
from nandnet.frontend.file_options import check_options
from nandnet.ir import Netlist, Network, Options
from nandnet.mapping import Logic, lay_out, perceptrons, recover_logic
from nandnet.optimize import optimize
from nandnet.proof import find_wires, spot_check
from nandnet.support import progress


def read(
    paths: Sequence[Path],
    top: str | None,
    params: Mapping[str, int],
    output_columns: Sequence[str] | None,
) -> Iterator[Netlist]:
    """The circuit as written, and then any other form of it that its source offers."""
    if len(paths) == 1 and paths[0].suffix.lower() == ".bool":
        check_options(paths[0], output_columns=output_columns)
        yield from language.read(paths[0], top=top, params=params)
    else:
        yield frontend.read(paths, top=top, params=params, output_columns=output_columns)


def build(forms: Iterator[Netlist], options: Options) -> Network:
    with progress.task("reading"):
        source = next(forms)
    forms = chain([source], forms)
    if options.threshold:
        from nandnet.mapping.threshold import cover

        neurons = cover(forms, options, optimize)
    else:
        neurons = perceptrons(optimize(forms, options) if options.opt else source)
    with progress.task("choosing layers"):
        network = lay_out(neurons, options.layout)
    with progress.task("checking the weights"):
        emitted = recover_logic(network)
        network = replace(network, check=spot_check(source, emitted.netlist))
        if not network.names:
            network = replace(network, names=_surviving_names(source, emitted))
    if options.sigmoid:
        from nandnet.learning import to_sigmoid

        network = to_sigmoid(network, gain=options.gain, tolerance=options.tolerance)
    return network


def _surviving_names(source: Netlist, emitted: Logic) -> dict[str, int]:
    """The first unit that is proved to compute each of the source's named wires."""
    first_unit = np.full(emitted.netlist.wire_count + 1, -1)
    first_unit[emitted.wires[::-1]] = np.arange(len(emitted.wires))[::-1]
    units = {name: first_unit[wire] for name, wire in find_wires(source, emitted.netlist).items()}
    return {name: int(unit) for name, unit in units.items() if unit >= 0}
