"""Which wires of an optimised circuit still compute the wires that its source named.

A label must never be false, so each is proved, and a name that cannot be proved within a fixed
number of steps is left out.
"""

from collections.abc import Hashable, Sequence

import numpy as np

from nandnet import runtime
from nandnet.ir import Netlist
from nandnet.logic.aig import Aig, mapped
from nandnet.logic.simulation import every_vector
from nandnet.logic.sweeping import quick_sweep
from nandnet.support.packing import word_count

_MOST_TABLE_WORDS = 1 << 19
_STEPS = 1_000_000
_STEPS_PER_GATE = 8
_MOST_GATES = 300_000


def find_wires(source: Netlist, emitted: Netlist) -> dict[str, int]:
    """For each name that survives, the first wire of `emitted` with the same function."""
    if not source.names:
        return {}
    tables = len(source.names) + emitted.wire_count
    few_inputs = word_count(2**source.source_count) * tables <= _MOST_TABLE_WORDS
    named, offered = (_truth_tables if few_inputs else _swept_literals)(source, emitted)
    first = {function: wire for wire, function in reversed(list(enumerate(offered)))}
    return {
        name: first[function]
        for name, function in zip(source.names, named, strict=True)
        if function in first
    }


_Functions = tuple[Sequence[Hashable], Sequence[Hashable]]
"""A key for each named wire, and for each emitted wire. Equal keys mean equal functions."""


def _truth_tables(source: Netlist, emitted: Netlist) -> _Functions:
    bits = source.source_count
    [words] = every_vector(bits, word_count(2**bits))
    named = runtime.run_netlist(source, words, np.array(list(source.names.values())))
    offered = runtime.run_netlist(emitted, words, np.arange(emitted.wire_count))
    return [row.tobytes() for row in named], [row.tobytes() for row in offered]


def _swept_literals(source: Netlist, emitted: Netlist) -> _Functions:
    gates = source.gate_count + emitted.gate_count
    if gates > _MOST_GATES:
        return list(source.names.values()), range(emitted.first_gate)
    aig = Aig(source.source_count)
    wires = aig.include(source, aig.inputs)
    literals = [wires[wire] for wire in source.names.values()]
    aig, literals = aig.extract(literals + aig.include(emitted, aig.inputs))
    sweep = quick_sweep(aig, _STEPS + _STEPS_PER_GATE * gates)
    for node in range(len(sweep.images), len(aig)):
        sweep.images.append(sweep.merged.copy(aig, node, sweep.images))
    literals = mapped(literals, sweep.images)
    return literals[: len(source.names)], literals[len(source.names) :]
