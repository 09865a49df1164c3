"""Products of bits, and the logic gates that are written with them.

A logic-gate network writes a gate as a polynomial, such as a + b - 2ab. A product of two bits is a
neuron that ANDs them. Once a polynomial in a, b and ab is seen to take only two values, one neuron
stands for it, so that the next layer's products are again products of bits.
"""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from nandnet.frontend.models.signals import FLOAT32_EPSILON, Signal
from nandnet.frontend.models.tracer import Tracer
from nandnet.ir import STEP
from nandnet.support.arrays import Indices

_AND, _XOR = 3, 4
"""Below these, a gate's kind is the one row of its truth table, a + 2b, in which it fires."""
_NEURONS = np.array([[-1, -1, 0, 1], [1, -1, 0, 0], [-1, 1, 0, 0], [1, 1, 0, -1], [1, 1, -2, 0]])
"""For each kind: the weights of a, b and ab, and the bias."""


class GateLayers:
    """Adds gates to a tracer. Equal gates are one neuron."""

    def __init__(self, tracer: Tracer) -> None:
        self._tracer = tracer
        self._units: dict[tuple[int, int, int], int] = {}
        """By its two operands and its kind."""
        self._factors = np.zeros((0, 2), dtype=np.int64)
        """For each unit up to the last AND, its operands if it is one, and else -1."""

    def __bool__(self) -> bool:
        return bool(self._units)

    def product(self, x: Signal, y: Signal) -> Signal | None:
        """None unless both read only bits, and one of them takes two values in each entry."""
        if not (self._tracer.reads_bits(x) and self._tracer.reads_bits(y)):
            return None
        x, y = sorted(map(self.recognised, (x, y)), key=lambda each: each.fan_in.max(initial=0))
        if (x.fan_in > 1).any():
            return None
        x, y = map(Signal.picked, (x, y), np.broadcast_arrays(x.places, y.places))
        # (c + d·u) · y = c·y + d·u·(y's offset) + Σ d·w · (u AND v), over each term w·v of y.
        own, terms = x.weights.tocoo(), y.weights.tocoo()
        bits, sizes = np.full(x.size, -1), np.zeros(x.size)
        bits[own.row], sizes[own.row] = own.col, own.data
        has_bit = bits[terms.row] >= 0
        rows, operands = terms.row[has_bit], np.sort([bits[terms.row], terms.col], axis=0)
        both = self._gates(operands[0, has_bit], operands[1, has_bit], np.full(len(rows), _AND))
        parts = [
            (terms.data * x.offsets[terms.row], terms.row, terms.col),
            (own.data * y.offsets[own.row], own.row, own.col),
            (terms.data[has_bit] * sizes[rows], rows, both),
        ]
        data, rows, units = (np.concatenate(each) for each in zip(*parts, strict=True))
        weights = csr_array((data, (rows, units)), shape=(x.size, self._tracer.unit_count))
        weights.eliminate_zeros()
        reach = x.reach * y.reach
        is_whole = x.is_whole & y.is_whole & (reach * FLOAT32_EPSILON <= 2)
        return Signal(
            shape=x.shape,
            weights=weights,
            offsets=x.offsets * y.offsets,
            reach=reach,
            error=x.worst_error * (y.reach + y.worst_error) + y.worst_error * x.reach,
            relative_error=np.where(is_whole, 0, FLOAT32_EPSILON),
            is_whole=is_whole,
        )

    def recognised(self, x: Signal) -> Signal:
        """The same values, with one neuron for each entry that is a gate."""
        if not self:
            return x
        rows = np.flatnonzero((x.fan_in == 2) | (x.fan_in == 3))
        last = x.weights.indices[x.weights.indptr[rows + 1] - 1]
        rows, last = rows[last < len(self._factors)], last[last < len(self._factors)]
        rows, last = rows[self._factors[last, 0] >= 0], last[self._factors[last, 0] >= 0]
        if not len(rows):
            return x
        a, b = self._factors[last].T
        of_a, of_b, of_both = sizes = np.array([x.weights[rows, each] for each in (a, b, last)])
        table = x.offsets[rows] + [0 * of_a, of_a, of_b, of_a + of_b + of_both]
        low, high = table.min(axis=0), table.max(axis=0)
        reads_no_more = np.count_nonzero(sizes, axis=0) == x.fan_in[rows]
        is_gate = reads_no_more & ((table == low) | (table == high)).all(axis=0)
        rows, table, low, high = rows[is_gate], table[:, is_gate], low[is_gate], high[is_gate]
        is_xor = (table == low).sum(axis=0) == 2
        rests = np.where(is_xor, table[0], np.median(table, axis=0))
        kinds = np.where(is_xor, _XOR, (table != rests).argmax(axis=0))
        units = self._gates(a[is_gate], b[is_gate], kinds, last[is_gate])
        shape = (len(rows), self._tracer.unit_count)
        gates = replace(
            x.picked(rows),
            weights=csr_array((low + high - 2 * rests, units, np.arange(len(rows) + 1)), shape),
            offsets=rests,
            reach=np.maximum(abs(low), abs(high)),
        )
        places = np.arange(x.size)
        places[rows] = x.size + np.arange(len(rows))
        return Signal.joined([x, gates]).picked(places.reshape(x.shape))

    def _gates(
        self, a: Indices, b: Indices, kinds: Indices, both: Indices | None = None
    ) -> Indices:
        """The unit of each gate. An XOR also reads `both`, the AND of its operands."""
        keys = list(zip(a.tolist(), b.tolist(), kinds.tolist(), strict=True))
        new = {key: k for k, key in enumerate(keys) if key[0] != key[1] and key not in self._units}
        if new:
            first, chosen = self._tracer.unit_count, list(new.values())
            sources = np.transpose([a, b, a if both is None else both])[chosen]
            weights, biases = np.hsplit(_NEURONS[kinds[chosen]], [3])
            sums = Signal.of_units(0, (first,)).sums_at(sources, weights).shifted(biases.ravel())
            self._tracer.layer(sums, STEP, is_optional=True)
            self._units.update(zip(new, range(first, first + len(new)), strict=True))
            factors = np.where(kinds[chosen, None] == _AND, sources[:, :2], -1)
            others = np.full((first - len(self._factors), 2), -1)
            self._factors = np.vstack([self._factors, others, factors])
        return np.array([self._units.get(key, key[0]) for key in keys], dtype=np.int64)
