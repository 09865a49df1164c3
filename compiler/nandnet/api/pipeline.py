"""The compiler's stages in a straight line. Start reading here.

Design ─synthesise▶ Netlist ─optimise, map▶ Neurons ─lay out▶ Network ─certify▶ proved Network
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import chain

from nandnet.ir import Design, Netlist, Network, Options
from nandnet.logic.cells.dont_cares import with_care
from nandnet.logic.cells.keeping import cut, wires_to_keep
from nandnet.logic.cells.synthesis import alternatives, synthesise
from nandnet.mapping import Neurons, check_precision, join, lay_out, lay_out_relu, perceptrons
from nandnet.mapping.cost import cheapest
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
        opened = cut(design, kept)  # A kept wire is an output and an input until `join`.
        gates = with_care(synthesise(opened), opened)
        if options.keep or not options.opt:  # These ask for the source's own values.
            gates = replace(gates, care=None)

    neurons = _mapper(options)(opened, gates, options)

    def proved(neurons: Neurons) -> Network | UnprovedStep:
        with progress.task("choosing layers"):
            network = _in_layers(join(neurons, options.layout, kept), options)
        with progress.task("proving the weights"):
            return certify(network, neurons, design, options)

    network = proved(neurons)
    while isinstance(network, UnprovedStep):  # Such a step of the optimiser is not taken.
        network = proved(perceptrons(network.before))
    check_precision(network, options)

    if options.sigmoid:
        from nandnet.learning import to_sigmoid

        return to_sigmoid(network, gain=options.gain, tolerance=options.tolerance)
    return network


def _mapper(options: Options) -> Callable[[Design, Netlist, Options], Neurons]:
    if options.threshold:
        return _threshold_neurons
    return _relu_neurons if options.neurons == "relu" else _nand_neurons


def _nand_neurons(design: Design, gates: Netlist, options: Options) -> Neurons:
    """One (-2, -2, 3) perceptron for each gate that the optimiser leaves."""
    if not options.opt:
        return perceptrons(gates.pruned())
    forms = [gates]
    if gates.care and gates.gate_count <= _FEW_GATES:
        forms.append(replace(gates, care=None))
    return cheapest([perceptrons(_optimised(design, form, options)) for form in forms], options)


def _optimised(design: Design, gates: Netlist, options: Options) -> Netlist:
    smallest, *larger = resynthesised(design, gates, options)
    return optimize(smallest, chain(larger, alternatives(design)), options).after(gates)


def _threshold_neurons(design: Design, gates: Netlist, options: Options) -> Neurons:
    from nandnet.mapping.threshold import cover, with_rebuilt_forms

    neurons = cover(design, gates, alternatives(design), options, optimize)
    rebuild = partial(resynthesised, design, gates, Options(opt=options.opt, layout="skip"))
    return with_rebuilt_forms(neurons, gates, rebuild, options, optimize)


def _relu_neurons(design: Design, gates: Netlist, options: Options) -> Neurons:
    from nandnet.mapping.relu.mapper import cover

    return cover(design, gates, alternatives(design), options, optimize)


def _in_layers(neurons: Neurons, options: Options) -> Network:
    if options.neurons != "relu":
        return lay_out(neurons, options.layout)
    return lay_out_relu(sanitized(neurons) if options.sanitize else neurons, options.layout)
