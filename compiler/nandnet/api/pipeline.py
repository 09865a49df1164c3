"""The compiler's stages in a straight line. Start reading here."""

from dataclasses import replace
from functools import partial
from itertools import chain

from nandnet.ir import Design, Netlist, Network, Options
from nandnet.logic.dont_cares import with_care
from nandnet.logic.keeping import cut, wires_to_keep
from nandnet.logic.synthesis import alternatives, synthesise
from nandnet.mapping import Neurons, join, lay_out, lay_out_relu, perceptrons
from nandnet.mapping.relu.sanitizing import sanitized
from nandnet.optimize import optimize, resynthesised
from nandnet.proof import UnprovedStep, certify
from nandnet.support import progress

_FEW_GATES = 200
"""So few are also optimised as written, so that a search with don't-cares cannot end up worse."""


def build(design: Design, options: Options) -> Network:
    """A front end has read the design: see `nandnet.frontend`."""
    with progress.task("making gates"):
        kept = wires_to_keep(design, options)
        opened = cut(design, kept)
        source = with_care(synthesise(design), design)
        gates = source if opened is design else with_care(synthesise(opened), opened)
        if options.keep or not options.opt:  # These ask for the source's own values.
            gates = replace(gates, care=None)
    neurons = _mapped(opened, gates, options)
    while True:
        with progress.task("choosing layers"):
            network = _in_layers(join(neurons, options.layout, kept), options)
        with progress.task("proving the weights"):
            result = certify(network, neurons, design, source, options)
        if not isinstance(result, UnprovedStep):
            break
        neurons = perceptrons(result.before)
    if options.sigmoid:
        from nandnet.learning import to_sigmoid

        return to_sigmoid(result, gain=options.gain, tolerance=options.tolerance)
    return result


def _mapped(design: Design, gates: Netlist, options: Options) -> Neurons:
    others = alternatives(design)
    if options.threshold:
        from nandnet.mapping.threshold import cover, with_rebuilt_forms

        neurons = cover(design, gates, others, options, optimize)
        rebuild = partial(resynthesised, design, gates, Options(opt=options.opt, layout="skip"))
        return with_rebuilt_forms(neurons, gates, rebuild, options, optimize)
    if options.neurons == "relu":
        from nandnet.mapping.relu import mapper

        return mapper.cover(design, gates, others, options, optimize)
    if not options.opt:
        return perceptrons(gates.pruned())
    if gates.care and gates.gate_count <= _FEW_GATES:
        from nandnet.mapping.threshold.search import cheapest

        both = gates, replace(gates, care=None)
        return cheapest([_optimised(design, each, options) for each in both], options)
    return _optimised(design, gates, options)


def _optimised(design: Design, gates: Netlist, options: Options) -> Neurons:
    smallest, *larger = resynthesised(design, gates, options)
    others = chain(larger, alternatives(design))
    return perceptrons(optimize(smallest, others, options).after(gates))


def _in_layers(neurons: Neurons, options: Options) -> Network:
    if options.neurons != "relu":
        return lay_out(neurons, options.layout)
    return lay_out_relu(sanitized(neurons) if options.sanitize else neurons, options.layout)
