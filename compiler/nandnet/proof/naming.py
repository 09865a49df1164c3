"""Which wires of an optimised circuit still compute the wires that its source named.

A label must never be false, so each is proved, and a name that cannot be proved within a fixed
number of steps is left out.
"""

from collections.abc import Hashable, Sequence

from nandnet.ir import Netlist
from nandnet.logic.aig import Aig, Literal, mapped
from nandnet.logic.budget import Budget
from nandnet.logic.cuts import cone_functions
from nandnet.logic.sweeping import quick_sweep
from nandnet.support.packing import word_count

_MOST_TABLE_WORDS = 1 << 19
_STEPS = 1_000_000
_STEPS_PER_GATE = 8
_MOST_GATES = 300_000


def find_wires(source: Netlist, emitted: Netlist) -> dict[str, int]:
    """For each name that survives, the first wire of `emitted` with the same function."""
    gates, count = source.gate_count + emitted.gate_count, len(source.names)
    if not count or gates > _MOST_GATES:
        return {name: wire for name, wire in source.names.items() if wire < source.first_gate}
    aig = Aig(source.source_count)
    wires = aig.include(source, aig.inputs)
    literals = [wires[wire] for wire in source.names.values()] + aig.include(emitted, aig.inputs)
    functions = _functions(*aig.extract(literals), steps=_STEPS + _STEPS_PER_GATE * gates)
    first = {function: wire for wire, function in reversed(list(enumerate(functions[count:])))}
    named = zip(source.names, functions[:count], strict=True)
    return {name: first[function] for name, function in named if function in first}


def _functions(aig: Aig, literals: list[Literal], steps: int) -> Sequence[Hashable]:
    """A key for each literal. Equal keys mean equal functions."""
    if word_count(2 ** len(aig.inputs)) * len(literals) <= _MOST_TABLE_WORDS:
        return cone_functions(aig, literals, aig.gates)
    return mapped(literals, quick_sweep(aig, Budget(steps=steps)))
