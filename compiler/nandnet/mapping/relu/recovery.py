"""From the weights of ReLU, linear and step layers back to logic, exactly, for any real weights.

The network is first read with the presumptions that hold in a compiled one, which keep its gates
as few and as plain as those of its source. A SAT solver then checks each presumption, and that
every output is exactly 0 or 1. Where a presumption fails, the network is read again without it.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from nandnet.ir import (
    FALSE,
    LINEAR,
    NO_WIRE,
    RELU,
    TRUE,
    Builder,
    Netlist,
    Network,
    Wire,
    cone,
    forward,
    summarise,
)
from nandnet.logic.aig import Aig
from nandnet.logic.budget import UNLIMITED
from nandnet.logic.sat import Answer, Solver
from nandnet.logic.tables import RowTable
from nandnet.logic.truth_tables import every_row
from nandnet.mapping.relu.enumeration import NotABit, exact_outputs
from nandnet.mapping.relu.piecewise import Algebra, Number, Ramp, Value
from nandnet.support.arrays import Bits, Indices
from nandnet.support.errors import NandnetError
from nandnet.support.garbage_collection import no_cycle_collection

_CONFLICTS = 200_000
"""For one question."""
_MOST_TABULATED = 16
"""With up to this many inputs, trained weights give a truth table: as adders they are huge."""


@dataclass(frozen=True, eq=False)
class _Reading:
    """Gates that equal the network, if the wires that must be false are."""

    netlist: Netlist
    wires: Indices
    presumed_false: dict[Wire, set[int]]
    not_bits: list[Wire]
    """For each sink, whether it is anything but 0 or 1."""


@no_cycle_collection()
def recover_gates(network: Network) -> tuple[Netlist, Indices]:
    """The netlist, and the wire that equals each unit: -1 if it is no bit, or is not needed."""
    if network.source_count <= _MOST_TABULATED and not forward.has_exact_sums(network):
        return _tabulated(network)
    doubted: set[int] = set()

    def unless_doubted(unit: int) -> bool:
        return unit not in doubted

    for may_presume in (unless_doubted, unless_doubted, lambda _: False):
        reading = _read(network, may_presume)
        failed = dict(_not_always_false(reading.netlist, list(reading.presumed_false)))
        if not failed:
            break
        _refuse_other_values(network, [each for each in failed.values() if each is not None])
        doubted.update(*map(reading.presumed_false.__getitem__, failed))
    for wire, vector in _not_always_false(reading.netlist, reading.not_bits):
        raise _not_a_bit(network, reading.not_bits.index(wire), vector)
    checked = reading.netlist
    needed = cone(checked.first_gate, checked.operands, checked.output_wires)
    renumbered = np.where(needed, np.cumsum(needed) - 1, NO_WIRE)
    return checked.pruned(), np.append(renumbered, NO_WIRE)[reading.wires]


def output_bits(network: Network, vectors: Bits) -> Bits:
    try:
        return exact_outputs(network, vectors)
    except NotABit as error:
        raise _not_a_bit(network, *error.args) from None


def _tabulated(network: Network) -> tuple[Netlist, Indices]:
    builder, rows = Builder(network.name), every_row(network.source_count).astype(np.uint8)
    sources, table = builder.sources_like(network), RowTable(rows, output_bits(network, rows))
    builder.sinks_like(network, table.to_gates(builder, tuple(sources), shallow=False))
    netlist, wires = builder.finish(), np.full(network.unit_count, NO_WIRE)
    wires[network.output_units] = netlist.output_wires
    return netlist, wires


def _read(network: Network, may_presume: Callable[[int], bool]) -> _Reading:
    builder = Builder(network.name)
    algebra = Algebra(builder, may_presume)
    values = _values(network, algebra, builder.sources_like(network))
    sinks, not_bits = [], []
    for unit in network.output_units.tolist():
        sum_ = algebra.linear(algebra.wires(values[unit]), unit)
        from_0, from_1 = (algebra.reaches(sum_, level) for level in (0, 1))
        past_0, past_1 = (algebra.reaches(sum_, level, strictly=True) for level in (0, 1))
        between = FALSE if past_0 == from_1 else builder.and_(past_0, builder.not_(from_1))
        not_bits.append(builder.any([builder.not_(from_0), between, past_1]))
        sinks.append(from_1)
    builder.sinks_like(network, sinks)
    for wire in [*algebra.presumed_false, *not_bits]:
        builder.name(f"check {wire}", wire)
    netlist, renumbered = builder.finish_with_wires()
    wires = np.array([algebra.known_wire(value) for value in values])
    wires[network.output_units] = sinks
    return _Reading(
        netlist,
        np.append(renumbered, NO_WIRE)[wires],
        {int(renumbered[wire]): units for wire, units in algebra.presumed_false.items()},
        renumbered[not_bits].tolist(),
    )


def _values(network: Network, algebra: Algebra, sources: Sequence[Wire]) -> list[Value]:
    """Each unit's value. Neurons that differ only in their biases share the work on their sum."""
    values: list[Value] = [{wire: 1} for wire in sources]
    weights, origins = network.weights, network.origins()
    offsets, columns, biases = weights.indptr.tolist(), origins[weights.indices], network.biases
    activations = np.repeat(np.array(network.layer_activations, object), network.layer_sizes)
    sums: dict[bytes, Ramp] = {}
    for neuron, origin in enumerate(origins[network.source_count :].tolist()):
        unit, row = len(values), slice(offsets[neuron], offsets[neuron + 1])
        if origin != unit:
            values.append(values[origin])
            continue
        read, factors, bias = columns[row], weights.data[row], _exact(float(biases[neuron]))
        activation = activations[neuron]
        if activation is LINEAR or (key := read.tobytes() + factors.tobytes()) not in sums:
            total = _weighted([values[each] for each in read.tolist()], factors.tolist())
            if activation is LINEAR or (activation is RELU and _only_adds_ramps(total, bias)):
                values.append(total | {TRUE: total.get(TRUE, 0) + bias})
                continue
            sums[key] = algebra.linear(algebra.wires(total), unit)
        sum_ = sums[key]._replace(offset=sums[key].offset + bias)
        if activation is RELU:
            values.append(algebra.relu(sum_))
        else:
            values.append({algebra.reaches(sum_, 0, strictly=True): 1})
    return values


def _weighted(values: list[Value], weights: list[float]) -> Value:
    total: Value = defaultdict(int)
    for value, weight in zip(values, map(_exact, weights), strict=True):
        for term, factor in value.items():
            total[term] += weight * factor
    return total


def _only_adds_ramps(total: Value, bias: Number) -> bool:
    """Such a neuron is a relay, and its ramps are best left for their partners to cancel."""
    is_positive = bias >= 0 and all(weight >= 0 for weight in total.values())
    return is_positive and any(isinstance(term, Ramp) and not term.is_product for term in total)


def _exact(value: float) -> Number:
    return int(value) if value.is_integer() else Fraction(value)


def _not_always_false(netlist: Netlist, wires: list[Wire]) -> Iterator[tuple[Wire, Bits | None]]:
    """Those that can be true, each with such a vector, and those that are undecided, with None."""
    if not (wires := [wire for wire in dict.fromkeys(wires) if wire != FALSE]):
        return
    aig = Aig(netlist.source_count)
    literals, solver = aig.include(netlist, aig.inputs), Solver(aig, UNLIMITED)
    for wire in wires:
        solver.load_cones(literals[wire])
        answer = solver.compare(literals[wire], FALSE, _CONFLICTS)
        if answer is Answer.DIFFERENT:
            known = solver.counterexample()
            yield wire, np.array([known.get(each >> 1, 0) for each in aig.inputs], dtype=np.uint8)
        elif answer is Answer.UNDECIDED:
            yield wire, None


def _refuse_other_values(network: Network, vectors: list[Bits]) -> None:
    """Spare the long way round, if an output is plainly no bit where a presumption fails."""
    if vectors and forward.has_exact_sums(network):
        sinks = forward.outputs(network, np.array(vectors))
        for row, sink in np.argwhere((sinks != 0) & (sinks != 1)).tolist():
            raise _not_a_bit(network, sink, vectors[row])


def _not_a_bit(network: Network, sink: int, vector: Bits | None) -> NandnetError:
    name = network.sink_names[sink]
    hint = "to read it as a bit, end the network with a step layer: `Layer(w, b, 'step')`"
    if vector is None:
        return NandnetError(f"`{name}` could not be proved to be always 0 or 1", hint=hint)
    value = float(forward.outputs(network, vector[None])[0, sink])
    shown = f"just off {value:g}" if value in (0, 1) else repr(value).removesuffix(".0")
    ones = [f"`{network.source_names[bit]}`" for bit in np.flatnonzero(vector)]
    where = f"the inputs that are 1 are {summarise(ones)}" if ones else "every input is 0"
    return NandnetError(
        f"this network is no logic circuit: `{name}` is {shown}, not 0 or 1, when {where}",
        hint=hint,
    )
