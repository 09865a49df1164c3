"""Reading a ReLU network with the help of the sums that its mapper folded away.

Gate by gate, a neuron that adds up other neurons' terms is a wide adder, which shares no wire with
the source. So the mapper also hands over its neurons *unfolded*, and each emitted neuron stands for
the unfolded one whose sum, multiplied out, is exactly its own. Those are narrow, and each becomes
one wire, which tells whether it is above 0.

Nothing is trusted. A neuron with no match keeps its own row, and wherever a wire is put in the
place of a value that could be no bit, it is left to prove that the value is one.
"""

import random
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from nandnet.ir import NO_WIRE, TRUE, Builder, Bus, Network, Neurons, Unfolded, Wire
from nandnet.layout import join
from nandnet.recovery import AtLeast, Logic, NeuronBuilder, Products
from nandnet.support.garbage_collection import no_cycle_collection


class _Row(NamedTuple):
    weights: dict[int, int]
    """By unit."""
    bias: int


@no_cycle_collection()
def unfolded_relu_logic(network: Network, unfolded: Unfolded) -> Logic:
    """The network's logic, on condition that the netlist's named wires are always 0."""
    builder = Builder(network.name)
    sources, at_least = tuple(builder.sources_like(network)), NeuronBuilder(builder).at_least
    reading = RampWires(network, unfolded, builder, sources, at_least)
    for wire in reading.presumed_false:
        builder.name(str(wire), wire)
    builder.sinks_like(network, reading.sinks)
    netlist, renumbered = builder.finish_with_wires()
    highest = np.array(reading.highest, dtype=np.float64)[reading.units]
    wires = np.where(highest > 1, NO_WIRE, np.array(reading.wires)[reading.units])
    return Logic(netlist, np.append(renumbered, NO_WIRE)[wires], lambda: highest)


class RampWires:
    """Wires for a network's `sinks`, which are right unless one that is `presumed_false` is not."""

    def __init__(
        self,
        network: Network,
        unfolded: Unfolded,
        builder: Builder,
        sources: Bus,
        at_least: AtLeast,
    ) -> None:
        self._builder, self._at_least = builder, at_least
        self._sums, self._products = _Sums(len(sources)), Products(builder)
        self.units = _matched(network, unfolded, self._sums)
        """For each of the network's units, its place in `wires` and `highest`."""
        self.wires, self.highest = list(sources), [1] * len(sources)
        is_whole = not (network.weights.data % 1).any() and not (network.biases % 1).any()
        self.presumed_false = [] if is_whole else [TRUE]
        for unit in range(len(sources), len(self._sums.rows)):
            wire, highest = self._read(unit)
            self.wires.append(wire)
            self.highest.append(highest)
        self.sinks = [self._bit(self.units[unit]) for unit in network.output_units.tolist()]

    def _read(self, unit: int) -> tuple[Wire, int]:
        """Its wire, unless it may be more than 1, and its highest value."""
        row = self._sums.rows[unit]
        if (lower := self._sums.lower_ramp(row)) is not None:
            return self._wire(lower), 1
        if unit in self._sums.linear:
            return self._linear(unit), 1
        top = row.bias + sum(w * self.highest[x] for x, w in row.weights.items() if w > 0)
        # Where an operand's 1 already cuts a ramp off, more makes no difference.
        product = {
            self._bit(x) if top + w > 0 else self._wire(x): w > 0 for x, w in row.weights.items()
        }
        if top > 1:
            return NO_WIRE, top
        wire = self._reaches(unit, 1)
        is_and = row.bias + sum(w for w in row.weights.values() if w > 0) == 1
        if is_and and len(product) == len(row.weights):
            self._products.record(wire, product)
        return wire, max(top, 0)

    def _linear(self, unit: int) -> Wire:
        """Products that exclude each other, as a table's rows do, need no proof to be a bit."""
        row = self._sums.rows[unit]
        wires = [*map(self._bit, row.weights)]
        is_count = (row.bias, *set(row.weights.values())) in ((0, 1), (1, -1))
        if is_count and [*self._products.runs(wires)] == [wires]:
            wire = self._products.any_of(tuple(wires))
            return self._builder.not_(wire) if row.bias else wire
        self.presumed_false += [self._reaches(unit, 2), self._reaches(unit, 1, sign=-1)]
        return self._reaches(unit, 1)

    def _bit(self, unit: int) -> Wire:
        if self.highest[unit] > 1:
            self.presumed_false.append(self._reaches(unit, 2))
        return self._wire(unit)

    def _wire(self, unit: int) -> Wire:
        """Made when it is first needed, since the upper ramp of a comparison needs none."""
        if self.wires[unit] == NO_WIRE:
            self.wires[unit] = self._reaches(unit, 1)
        return self.wires[unit]

    def _reaches(self, unit: int, level: int, sign: int = 1) -> Wire:
        """Whether the unit's sum, times the sign, is at least the level."""
        row = self._sums.rows[unit]
        terms = [(sign * weight, self._wire(x)) for x, weight in row.weights.items()]
        return self._at_least(terms, level - sign * row.bias)


def _matched(network: Network, unfolded: Unfolded, sums: "_Sums") -> list[int]:
    """Each unit's equal among the `sums`."""
    witness, units = join(unfolded, "skip", set()), list(range(network.source_count))
    for row, is_sum in zip(_rows(witness, units), witness.is_sum, strict=True):
        units.append(sums.unit(row, is_linear=bool(is_sum)))
    units = units[: network.source_count]
    for row, is_relay in zip(_rows(network, units), network.relays, strict=True):
        is_linear = len(units) >= network.layer_starts[-2]
        units.append(next(iter(row.weights)) if is_relay else sums.unit(row, is_linear=is_linear))
    return units


def _rows(neurons: Neurons | Network, units: list[int]) -> Iterator[_Row]:
    """Each row on the `units` that stand for its sources, which may be added as it goes."""
    columns, data = neurons.weights.indices.tolist(), neurons.weights.data.astype(int).tolist()
    for (start, stop), bias in zip(pairwise(neurons.weights.indptr), neurons.biases, strict=True):
        weights: dict[int, int] = {}
        for column, weight in zip(columns[start:stop], data[start:stop], strict=True):
            weights[units[column]] = weights.get(units[column], 0) + weight
        yield _Row({unit: w for unit, w in weights.items() if w}, int(bias))


class _Sums:
    """Rows with different sums. Each unit has a random value, by which an equal sum is found."""

    def __init__(self, source_count: int) -> None:
        self._random = random.Random(0)
        self._values = [self._random.getrandbits(64) for _ in range(source_count)]
        self._units: dict[tuple[int, bool], int] = {}
        self.rows = [_Row({}, 0)] * source_count
        self.linear: dict[int, None] = {}

    def unit(self, row: _Row, *, is_linear: bool = False) -> int:
        found = self.find(row, is_linear=True)
        if found is None and not is_linear:
            found = self.find(row, is_linear=False)
        if found is not None:
            return found
        self._units[self._value(row), is_linear] = unit = len(self.rows)
        self._values.append(self._value(row) if is_linear else self._random.getrandbits(64))
        self.rows.append(row)
        if is_linear:
            self.linear[unit] = None
        return unit

    def find(self, row: _Row, *, is_linear: bool) -> int | None:
        unit = self._units.get((self._value(row), is_linear))
        return unit if unit is not None and self._are_equal(row, self.rows[unit]) else None

    def lower_ramp(self, row: _Row) -> int | None:
        """If the row is relu(x) - relu(x - 1), which tells whether x is above 0, the first."""
        if row.bias or sorted(row.weights.values()) != [-1, 1]:
            return None
        upper, lower = sorted(row.weights, key=row.weights.__getitem__)
        less = self.rows[lower]._replace(bias=self.rows[lower].bias - 1)
        is_ramp = bool(less.weights) and lower not in self.linear
        return lower if is_ramp and self.find(less, is_linear=False) == upper else None

    def _value(self, row: _Row) -> int:
        return row.bias + sum(weight * self._values[unit] for unit, weight in row.weights.items())

    def _are_equal(self, a: _Row, b: _Row) -> bool:
        """Their difference comes to nothing as its sums are multiplied out, the latest first."""
        difference, constant, scale = dict(a.weights), a.bias, -1
        while True:
            constant += scale * b.bias
            for unit, weight in b.weights.items():
                difference[unit] = difference.get(unit, 0) + scale * weight
            difference = {unit: weight for unit, weight in difference.items() if weight}
            if (latest := max(difference, default=-1)) not in self.linear:
                return not difference and not constant
            b, scale = self.rows[latest], difference.pop(latest)
