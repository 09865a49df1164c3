"""From the weights of ReLU, linear and step layers back to logic, exactly, for any real weights.

The network is first read with the presumptions that hold in a compiled one, which keep its gates
as few and as plain as those of its source. A SAT solver then checks each presumption, and that
every output is exactly 0 or 1. Where a presumption fails, the network is read again without it.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise, starmap

import numpy as np

from nandnet.ir import (
    FALSE,
    LINEAR,
    NO_WIRE,
    RELU,
    TRUE,
    Activation,
    Builder,
    Netlist,
    Network,
    Wire,
    cone,
    exact,
    forward,
)
from nandnet.logic.budget import Budget, Exhausted
from nandnet.logic.cells.tables import RowTable
from nandnet.logic.graphs.aig import Aig
from nandnet.logic.sat.cadical import Answer, Solver
from nandnet.logic.truth_tables import every_row
from nandnet.recovery.piecewise import Algebra, Number, Presumption, Ramp, Value
from nandnet.recovery.steps import Logic
from nandnet.support.arrays import Bits, Indices, Reals
from nandnet.support.errors import NandnetError, summarise
from nandnet.support.garbage_collection import no_cycle_collection

_CONFLICTS = 200_000
"""For one question."""
_STEPS, _STEPS_PER_GATE = 25_000_000, 200
"""For all the questions about one reading."""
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
def recover_gates(network: Network) -> Logic:
    """A unit that is no bit has no wire."""
    if network.source_count <= _MOST_TABULATED and not forward.has_exact_sums(network):
        return _tabulated(network)
    doubted: set[int] = set()

    def unless_doubted(unit: int) -> bool:
        return unit not in doubted

    for may_presume in (unless_doubted, unless_doubted, lambda _: False):
        reading = (reader := _ValueReader(network, may_presume)).read()
        failed = dict(_not_always_false(reading.netlist, list(reading.presumed_false)))
        if not failed:
            break
        _refuse_other_values(network, [each for each in failed.values() if each is not None])
        doubted.update(*map(reading.presumed_false.__getitem__, failed))
    for wire, vector in _not_always_false(reading.netlist, reading.not_bits):
        raise _not_a_bit(network, reading.not_bits.index(wire), vector)
    return Logic(*_without_unused_gates(reading.netlist, reading.wires), reader.highest_values)


def _without_unused_gates(netlist: Netlist, wires: Indices) -> tuple[Netlist, Indices]:
    needed = cone(netlist.first_gate, netlist.operands, netlist.output_wires)
    renumbered = np.where(needed, np.cumsum(needed) - 1, NO_WIRE)
    return netlist.pruned(), np.append(renumbered, NO_WIRE)[wires]


def output_bits(network: Network, vectors: Bits) -> Bits:
    try:
        return exact.exact_outputs(network, vectors)
    except exact.NotABit as error:
        raise _not_a_bit(network, *error.args) from None


def _tabulated(network: Network) -> Logic:
    builder, rows = Builder(network.name), every_row(network.source_count).astype(np.uint8)
    sources, table = builder.sources_like(network), RowTable(rows, output_bits(network, rows))
    builder.sinks_like(network, table.to_gates(builder, tuple(sources), shallow=False))
    netlist, wires = builder.finish(), np.full(network.unit_count, NO_WIRE)
    wires[network.output_units] = netlist.output_wires
    return Logic(netlist, wires, lambda: np.full(network.unit_count, np.inf))


class _ValueReader:
    def __init__(self, network: Network, may_presume: Callable[[int], bool]) -> None:
        self._network, self._builder = network, Builder(network.name)
        self._algebra = Algebra(self._builder, may_presume)
        self._values: list[Value] = [{wire: 1} for wire in self._builder.sources_like(network)]
        self._sums: dict[bytes, tuple[Ramp, list[Presumption]]] = {}
        """By row, so that neurons that differ only in their biases share the work."""
        self._presumed_false: dict[Wire, set[int]] = defaultdict(set)

    def read(self) -> _Reading:
        network, builder = self._network, self._builder
        self._read_neurons()
        sinks, not_bits = zip(*map(self._sink, network.output_units.tolist()), strict=True)
        builder.sinks_like(network, sinks)
        for wire in [*self._presumed_false, *not_bits]:
            builder.name(f"check {wire}", wire)
        netlist, renumbered = builder.finish_with_wires()
        wires = np.array([self._algebra.known_wire(value) for value in self._values])
        wires[network.output_units] = sinks
        return _Reading(
            netlist,
            np.append(renumbered, NO_WIRE)[wires],
            {int(renumbered[wire]): units for wire, units in self._presumed_false.items()},
            renumbered[list(not_bits)].tolist(),
        )

    def highest_values(self) -> Reals:
        origins, places = np.unique(self._network.origins(), return_inverse=True)
        return np.array([*map(self._highest, origins.tolist())], dtype=np.float64)[places]

    def _highest(self, unit: int) -> Number:
        """Term by term, or where that presumes nothing more, from the wires that they add up to."""
        value = self._values[unit]
        tops = (w * x.at(x.peak) if isinstance(x, Ramp) else w for x, w in value.items() if w > 0)
        if (bound := sum(tops) + min(value.get(TRUE, 0), 0)) <= 1 or len(value) == 1:
            return bound
        sum_, presumptions = self._algebra.sum_of(value, reader=unit)
        return bound if presumptions else min(bound, sum_.at(sum_.peak))

    def _read_neurons(self) -> None:
        network, values = self._network, self._values
        weights, origins = network.weights, network.origins()
        neurons = zip(
            origins[network.source_count :].tolist(),
            starmap(slice, pairwise(weights.indptr.tolist())),
            map(_exact, network.biases.tolist()),
            np.repeat(np.array(network.layer_activations, object), network.layer_sizes),
            strict=True,
        )
        for origin, row, bias, activation in neurons:
            if origin < len(values):
                values.append(values[origin])
            else:
                read = origins[weights.indices[row]]
                values.append(self._neuron(read, weights.data[row], bias, activation))

    def _neuron(self, read: Indices, weights: Reals, bias: Number, activation: Activation) -> Value:
        algebra = self._algebra
        if activation == LINEAR or (row := read.tobytes() + weights.tobytes()) not in self._sums:
            total = _weighted([self._values[each] for each in read.tolist()], weights.tolist())
            if activation == LINEAR or (activation == RELU and _only_adds_ramps(total, bias)):
                return total | {TRUE: total.get(TRUE, 0) + bias}
            self._sums[row] = algebra.sum_of(total, reader=len(self._values))
        sum_, presumptions = self._sums[row]
        sum_ = sum_._replace(offset=sum_.offset + bias)
        for failure, first_reader, only_lowers in presumptions:
            if only_lowers and failure != FALSE:
                failure = self._builder.and_(failure, algebra.reaches(sum_, 0, strictly=True))
            self._presumed_false[failure].add(first_reader)
        if activation == RELU:
            return algebra.relu(sum_)
        return {algebra.reaches(sum_, 0, strictly=True): 1}

    def _sink(self, unit: int) -> tuple[Wire, Wire]:
        """Whether the unit is 1, and whether it is anything but 0 or 1."""
        algebra, builder = self._algebra, self._builder
        sum_, presumptions = algebra.sum_of(self._values[unit], reader=unit)
        for each in presumptions:
            self._presumed_false[each.failure].add(each.first_reader)
        from_0, from_1 = (algebra.reaches(sum_, level) for level in (0, 1))
        past_0, past_1 = (algebra.reaches(sum_, level, strictly=True) for level in (0, 1))
        between = FALSE if past_0 == from_1 else builder.and_(past_0, builder.not_(from_1))
        return from_1, builder.any([builder.not_(from_0), between, past_1])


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
    literals = aig.include(netlist, aig.inputs)
    solver = Solver(aig, budget := Budget(steps=_STEPS + _STEPS_PER_GATE * len(aig)))
    for wire in wires:
        answer = Answer.UNDECIDED
        with suppress(Exhausted):
            budget.spend(1)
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
