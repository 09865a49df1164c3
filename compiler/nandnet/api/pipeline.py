"""The compiler's stages in a straight line. Start reading here."""

from dataclasses import replace

import numpy as np

from nandnet.ir import Design, Netlist, Network, Options
from nandnet.logic.synthesis import alternatives, synthesise
from nandnet.mapping import Logic, lay_out, perceptrons, recover_logic
from nandnet.optimize import optimize
from nandnet.proof import find_wires, spot_check
from nandnet.support import progress


def build(design: Design, options: Options) -> Network:
    """A front end has read the design: see `nandnet.frontend`."""
    with progress.task("making gates"):
        source, others = synthesise(design), alternatives(design)
    if options.threshold:
        from nandnet.mapping.threshold import cover

        neurons = cover(source, others, options, optimize)
    else:
        neurons = perceptrons(optimize(source, others, options) if options.opt else source)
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
