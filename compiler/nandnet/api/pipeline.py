"""The compiler's stages in a straight line. Start reading here."""

from dataclasses import replace
from itertools import chain

import numpy as np

from nandnet.ir import Design, Netlist, Network, Options, own_sink_units
from nandnet.logic.dont_cares import with_care
from nandnet.logic.keeping import cut, named_outputs, read_outputs, wires_to_keep
from nandnet.logic.synthesis import alternatives, synthesise
from nandnet.mapping import Logic, Neurons, join, lay_out, lay_out_relu, perceptrons, recover_logic
from nandnet.mapping.relu.sanitizing import sanitized
from nandnet.optimize import optimize, resynthesised
from nandnet.proof import find_wires, spot_check
from nandnet.support import progress


def build(design: Design, options: Options) -> Network:
    """A front end has read the design: see `nandnet.frontend`."""
    with progress.task("making gates"):
        kept = wires_to_keep(design, options)
        opened = cut(design, kept)
        source = with_care(synthesise(design), design)
        gates = source if opened is design else with_care(synthesise(opened), opened)
        if options.keep or not options.opt:  # These ask for the source's own values.
            gates = replace(gates, care=None)
        others = alternatives(opened)
    if options.threshold:
        from nandnet.mapping.threshold import cover, with_dont_cares_used

        neurons = cover(opened, gates, others, options, optimize)
        if gates.care:
            smallest, *_ = resynthesised(opened, gates, options)
            neurons = with_dont_cares_used(neurons, gates, smallest, options, optimize)
    elif options.neurons == "relu":
        from nandnet.mapping.relu import mapper

        neurons = mapper.cover(opened, gates, others, options, optimize)
    elif options.opt:
        smallest, *larger = resynthesised(opened, gates, options)
        neurons = perceptrons(optimize(smallest, chain(larger, others), options))
    else:
        neurons = perceptrons(gates.pruned())
    with progress.task("choosing layers"):
        network = _in_layers(join(neurons, options.layout, kept), options)
    with progress.task("checking the weights"):
        emitted = recover_logic(network)
        network = replace(network, check=spot_check(source, emitted.netlist))
        network = _named(network, design, source, emitted)
    if options.sigmoid:
        from nandnet.learning import to_sigmoid

        network = to_sigmoid(network, gain=options.gain, tolerance=options.tolerance)
    return network


def _in_layers(neurons: Neurons, options: Options) -> Network:
    if options.neurons != "relu":
        return lay_out(neurons, options.layout)
    return lay_out_relu(sanitized(neurons) if options.sanitize else neurons, options.layout)


def _named(network: Network, design: Design, source: Netlist, emitted: Logic) -> Network:
    """Add the outputs to the kept wires' names. Any other wire is a probe, if a unit equals it."""
    outputs, sinks, own = named_outputs(design), network.sink_names, own_sink_units(network)
    unread = outputs.keys() - read_outputs(design)
    units = {name: own[sinks[outputs[name]]] for name in unread if sinks[outputs[name]] in own}
    units |= network.names
    others = {name: wire for name, wire in source.names.items() if name not in units}
    first_unit = np.full(emitted.netlist.wire_count + 1, -1)
    first_unit[emitted.wires[::-1]] = np.arange(len(emitted.wires))[::-1]
    equal = find_wires(replace(source, names=others), emitted.netlist)
    equal |= {name: int(emitted.wires[network.output_units[bit]]) for name, bit in outputs.items()}
    probes = {name: int(first_unit[equal[name]]) for name in others if name in equal}
    return replace(
        network,
        names={name: units[name] for name in design.names if name in units},
        probes={name: unit for name, unit in probes.items() if unit >= 0},
    )
