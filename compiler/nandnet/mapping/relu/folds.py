"""Folding linear neurons into their readers.

A reader can add up a linear neuron's terms itself. That saves a layer, and the neuron too if every
reader does so. It also makes the reader's partial sums larger, so it is done only while they stay
within the whole numbers that floating point holds exactly.
"""

from collections.abc import Sequence
from itertools import pairwise

from nandnet.ir import Neurons
from nandnet.layout import reconnected, without_unread
from nandnet.mapping.relu.ramps import Fold, Row, as_neurons

_FEW_TERMS = 24
"""Without relays, a sum of so few is folded even if it is early. More would make weights many."""


def closed(neurons: Neurons, rows: Sequence[Row]) -> tuple[Neurons, list[Row]]:
    """The same neurons and their rows, with the cuts at cells closed."""
    joined, units = reconnected(neurons)
    known = dict(zip(units[neurons.source_count :].tolist(), rows, strict=False))
    columns, data = joined.weights.indices.tolist(), joined.weights.data.astype(int).tolist()
    spans = pairwise(joined.weights.indptr.tolist())
    found = []
    for unit, ((start, stop), bias) in enumerate(
        zip(spans, joined.biases.astype(int).tolist(), strict=True), joined.source_count
    ):
        weights: dict[int, int] = {}
        for column, weight in zip(columns[start:stop], data[start:stop], strict=True):
            weights[column] = weights.get(column, 0) + weight
        found.append(known.get(unit, Row({}, 0))._replace(weights=weights, bias=bias))
    return joined, found


def folded(neurons: Neurons, rows: Sequence[Row], *, relays: bool, largest: int) -> Neurons:
    """No partial sum of a folded row passes ±`largest`, in whatever order it is added up."""
    folder = _Folder(neurons.source_count, relays, largest)
    for row in rows:
        folder.add(row)
    sinks, first = neurons.output_units.tolist(), neurons.source_count
    for sink in range(len(sinks) - len(neurons.interface.cut_points), len(sinks)):
        if (unit := _copied_unit(folder.rows[sinks[sink]])) >= first:
            sinks[sink] = unit  # A kept wire that is a ramp needs no neuron after it.
    return without_unread(as_neurons(neurons.interface, folder.rows[first:], sinks))


class _Folder:
    def __init__(self, source_count: int, relays: bool, largest: int) -> None:
        self._relays, self._largest = relays, largest
        self.rows = [Row({}, 0)] * source_count
        """By unit."""
        self._layers = [0] * source_count

    def add(self, row: Row) -> None:
        row = self._with(row, set(filter(self._is_trivial, row.weights)))
        latest = max(map(self._layers.__getitem__, row.weights), default=0)
        if row.fold is Fold.AS_RELAY and len(row.weights) == 1:
            latest = -1  # Its own readers will say whether it is late.
        wider = self._with(row, {unit for unit in row.weights if self._folds(unit, latest)})
        self.rows.append(row := wider if self._reach(wider) <= self._largest else row)
        layer = 1 + max(map(self._layers.__getitem__, row.weights), default=0)
        self._layers.append(layer - self._is_trivial(len(self._layers)))

    def _is_trivial(self, unit: int) -> bool:
        """A constant, a copy or a NOT."""
        row = self.rows[unit]
        return row.fold is not Fold.NEVER and len(row.weights) <= 1

    def _folds(self, unit: int, latest: int) -> bool:
        row = self.rows[unit]
        if row.fold is Fold.IF_LATE:
            is_short = not self._relays and len(row.weights) <= _FEW_TERMS
            return is_short or self._layers[unit] == latest
        return row.fold is Fold.ALWAYS

    def _with(self, row: Row, units: set[int]) -> Row:
        """The row with the terms of these units in their place."""
        weights: dict[int, int] = {}
        bias = row.bias
        for unit, weight in row.weights.items():
            inner = self.rows[unit] if unit in units else Row({unit: 1}, 0)
            bias += weight * inner.bias
            for source, factor in inner.weights.items():
                weights[source] = weights.get(source, 0) + weight * factor
        return row._replace(weights={unit: w for unit, w in weights.items() if w}, bias=bias)

    def _reach(self, row: Row) -> int:
        terms = [row.bias, *(w * self.rows[unit].highest for unit, w in row.weights.items())]
        return (sum(map(abs, terms)) + abs(sum(terms))) // 2


def _copied_unit(row: Row) -> int:
    """The unit that the row only copies, or -1."""
    return next(iter(row.weights)) if [*row.weights.values(), row.bias] == [1, 0] else -1
