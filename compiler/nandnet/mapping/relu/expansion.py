"""Reading a ReLU network with the help of the sums that its mapper folded away.

Gate by gate, a neuron that adds up other neurons' terms is a wide adder, which shares no wire with
the source. So the mapper also hands over its neurons *unfolded*, and each emitted neuron stands for
the unfolded one whose sum, multiplied out, is exactly its own. Nothing is trusted: a neuron with no
match keeps its own row, and each sum that was multiplied out is proved to be a bit.
"""

import random
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from nandnet.ir import LINEAR, RELU, Network, Port
from nandnet.mapping import Logic, Neurons, join
from nandnet.mapping.relu.ramps import Row, as_neurons
from nandnet.mapping.relu.recovery import recover_gates, without_unused_gates
from nandnet.support.arrays import Reals


def recover_expanded(network: Network, unfolded: Neurons) -> Logic:
    """Like `recover_gates`, for whole weights. An unfolded sum has 1/2 added to its bias."""
    sums, hints = _Sums(network.source_count), join(unfolded, "skip", set())
    units = list(range(network.source_count))
    for row, bias in zip(_rows(hints, units), hints.biases, strict=True):
        units.append(sums.unit(row, is_linear=bool(bias % 1)))
    units, sinks = units[: network.source_count], []
    for row, is_relay in zip(_rows(network, units), network.relays, strict=True):
        if len(units) >= network.layer_starts[-2]:
            found = sums.find(row, is_linear=True)
            sinks.append(row if found is None else Row({found: 1}, 0))
            units.append(0)
        else:
            units.append(next(iter(row.weights)) if is_relay else sums.unit(row))
    narrow = _as_network(network, sums.rows, [*sinks, *map(sums.rows.__getitem__, sums.linear)])
    logic = recover_gates(narrow)
    netlist, wires = logic.netlist, logic.wires[units]
    interface = network.interface_fields()
    netlist = replace(netlist, **interface, output_wires=netlist.output_wires[: len(sinks)])
    wires[network.output_units] = netlist.output_wires

    def highest_values() -> Reals:
        assert logic.highest_values
        highest = logic.highest_values()
        highest[list(sums.linear)] = highest[list(sums.linear)].clip(max=1)
        return highest[units]

    return Logic(*without_unused_gates(netlist, wires), highest_values)


def _rows(neurons: Neurons | Network, units: list[int]) -> Iterator[Row]:
    """Each row on the `units` that stand for its sources, which may be added as it goes."""
    columns, data = neurons.weights.indices.tolist(), neurons.weights.data.astype(int).tolist()
    for (start, stop), bias in zip(pairwise(neurons.weights.indptr), neurons.biases, strict=True):
        weights: dict[int, int] = {}
        for column, weight in zip(columns[start:stop], data[start:stop], strict=True):
            weights[units[column]] = weights.get(units[column], 0) + weight
        yield Row(weights, int(bias // 1))


def _as_network(network: Network, rows: list[Row], sinks: list[Row]) -> Network:
    """A layer for each ReLU, and then a linear one."""
    hidden = rows[network.source_count :]
    inputs, outputs = (*network.inputs, *network.registers), (Port("sums", len(sinks)),)
    units = np.arange(len(sinks)) + len(rows)
    neurons = as_neurons(network, [*hidden, *sinks], units.tolist())
    neurons.weights.sort_indices()
    return Network(
        name=network.name,
        inputs=inputs,
        outputs=outputs,
        layout="skip",
        weights=neurons.weights,
        biases=neurons.biases,
        layer_sizes=np.array([1] * len(hidden) + [len(sinks)]),
        output_units=units,
        layer_activations=(RELU,) * len(hidden) + (LINEAR,),
    )


class _Sums:
    """Rows with different sums. Each unit has a random value, by which an equal sum is found."""

    def __init__(self, source_count: int) -> None:
        self._random = random.Random(0)
        self._values = [self._random.getrandbits(64) for _ in range(source_count)]
        self._units: dict[tuple[int, bool], int] = {}
        self.rows = [Row({}, 0)] * source_count
        self.linear: dict[int, None] = {}

    def unit(self, row: Row, *, is_linear: bool = False) -> int:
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

    def find(self, row: Row, *, is_linear: bool) -> int | None:
        unit = self._units.get((self._value(row), is_linear))
        return unit if unit is not None and self._are_equal(row, self.rows[unit]) else None

    def _value(self, row: Row) -> int:
        return row.bias + sum(weight * self._values[unit] for unit, weight in row.weights.items())

    def _are_equal(self, a: Row, b: Row) -> bool:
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
