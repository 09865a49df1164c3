"""Which neurons still compute the wires that the source named.

A label must never be false, so each is proved, and a name that cannot be proved within a fixed
number of steps is left out. The sweep that finds them is the first part of the compile's proof.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from nandnet.ir import Design, Network, own_sink_units
from nandnet.logic.budget import Budget
from nandnet.logic.cells.cut_points import named_outputs, read_outputs
from nandnet.logic.graphs.aig import Literal, mapped
from nandnet.logic.graphs.cuts import cone_functions
from nandnet.logic.sat.sweeping import quick_sweep
from nandnet.proof.miters import Miter
from nandnet.proof.satisfy import after_merging
from nandnet.recovery import Logic
from nandnet.support.packing import word_count

_MOST_TABLE_WORDS = 1 << 19
_STEPS, _STEPS_PER_GATE, _MOST_STEPS = 500_000, 10, 4_000_000


def find_wires(
    miter: Miter, wanted: Mapping[str, Literal], offered: Sequence[Literal]
) -> tuple[dict[str, int], Miter]:
    """For each wanted name, the first offered literal that is equal. And what is left to prove."""
    aig, literals = miter.aig, [*wanted.values(), *offered]
    functions: Sequence[Hashable]
    if set(offered).issuperset(wanted.values()):
        functions = literals
    elif word_count(2 ** len(aig.inputs)) * len(literals) <= _MOST_TABLE_WORDS:
        functions = cone_functions(aig, literals, aig.gates)
    else:
        steps = min(_STEPS + _STEPS_PER_GATE * len(aig), _MOST_STEPS)
        equals = quick_sweep(aig, Budget(steps=steps))
        functions, miter = mapped(literals, equals), Miter(*after_merging(aig, miter.goals, equals))
    places = reversed(range(len(offered))) if wanted else ()
    first = {functions[len(wanted) + place]: place for place in places}
    found = zip(wanted, functions, strict=False)
    return {name: first[function] for name, function in found if function in first}, miter


def named(network: Network, design: Design, emitted: Logic, wires: Mapping[str, int]) -> Network:
    """Add the outputs to the kept wires' names. Any other wire is a probe, if a unit equals it."""
    outputs, sinks, own = named_outputs(design), network.sink_names, own_sink_units(network)
    unread = outputs.keys() - read_outputs(design)
    units = {name: own[sinks[outputs[name]]] for name in unread if sinks[outputs[name]] in own}
    units |= network.names
    first_unit = np.full(emitted.netlist.wire_count + 1, -1)
    first_unit[emitted.wires[::-1]] = np.arange(len(emitted.wires))[::-1]
    equal = {name: emitted.wires[network.output_units[bit]] for name, bit in outputs.items()}
    probes = {name: int(first_unit[wire]) for name, wire in {**wires, **equal}.items()}
    others = (name for name in design.names if name not in units)
    return replace(
        network,
        names={name: units[name] for name in design.names if name in units},
        probes={name: probes[name] for name in others if probes.get(name, -1) >= 0},
    )
