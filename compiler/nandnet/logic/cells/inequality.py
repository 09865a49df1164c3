"""A linear inequality over bits as gates: the logic of one threshold neuron.

A decision diagram, heaviest input first, is small and shallow for the weights that are usual.
Where it would be large, the weights are added up in binary and the sum compared, which costs
gates in proportion to the bits of the weights. Neither enumerates the inputs.

The comparisons of `counting` ask about one sum many times over. Its carries share their low
columns, and its binary digits, which are compared from the top down, come from one adder.
"""

from bisect import bisect_left, insort
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from nandnet.ir import FALSE, TRUE, Builder, Bus, Wire
from nandnet.logic.adders import count_column
from nandnet.logic.cells.sums import Comparison, WeightedSum

_FEWEST_IN_A_DIGIT = 4
_FEWEST_IN_COLUMNS = 12

_Interval = tuple[int, int, int]
"""The least and greatest threshold that give one function, and that function's number."""


class _Digit(NamedTuple):
    """A wire that tells whether a sum reaches a threshold."""

    weights: Mapping[Wire, int]
    threshold: int
    lower: Bus = ()
    """If they are known, the digits of sum - threshold in two's complement, below its sign."""


class Inequalities:
    """Builds inequalities, and shares adders among those that are digits or carries of one sum."""

    def __init__(self, builder: Builder) -> None:
        self._builder = builder
        self._digits: dict[Wire, _Digit] = {}
        self._columns: dict[Bus, tuple[Wire, Bus]] = {}

    def at_least(self, weights: Mapping[Wire, int], threshold: int) -> Wire:
        """Whether the sum of weight · wire reaches `threshold`. The latest wire comes last."""
        if lower := self._digits_left(weights, threshold):
            self._digits[lower[-1]] = _Digit(weights, threshold, lower[:-1])
            return lower[-1]
        wire = self._build(weights, threshold)
        if len(weights) >= _FEWEST_IN_A_DIGIT:
            self._digits[wire] = _Digit(weights, threshold)
        return wire

    def _digits_left(self, weights: Mapping[Wire, int], threshold: int) -> Bus:
        """If this takes a sum's top digit off and asks for the next one, all the digits left."""
        if not (above := self._digits.get(latest := next(reversed(weights), FALSE))):
            return ()
        scale = 2 * (above.threshold - threshold)
        if scale <= 0 or scale.bit_count() > 1 or latest in above.weights:
            return ()
        if weights != {**above.weights, latest: -scale}:
            return ()
        if 1 << len(above.lower) == scale:
            return above.lower
        excess = WeightedSum(tuple(above.weights.values()), -above.threshold)
        if not -scale <= excess.lowest <= excess.highest < scale:
            return ()
        return self._add(excess, tuple(above.weights), scale.bit_length() - 1)

    def _build(self, weights: Mapping[Wire, int], threshold: int) -> Wire:
        builder = self._builder
        threshold -= sum(weight for weight in weights.values() if weight < 0)
        # Heaviest first, and of equal weights, the latest.
        terms = sorted([(abs(weight), wire) for wire, weight in weights.items()], reverse=True)
        sizes = tuple([size for size, _ in terms])
        if not 0 < threshold <= (total := sum(sizes)):
            return TRUE if threshold <= 0 else FALSE
        inputs = [wire if weights[wire] > 0 else builder.not_(wire) for _, wire in terms]
        rows = min(threshold, total - threshold) >= sizes[0] and len(sizes) // len(set(sizes))
        is_tall = rows > 2 and len(sizes) >= _FEWEST_IN_COLUMNS
        if is_tall or (diagram := _diagram(sizes, threshold)) is None:
            top = Comparison(sizes[::-1], 1 - threshold).as_top_bit()
            return self._add(top, tuple(inputs[::-1]), top.width)[-1]
        wires = [FALSE, TRUE]
        for index, without, with_ in diagram:
            # The function is monotone, so `without` implies `with_` and needs no select.
            wires.append(builder.or_(wires[without], builder.and_(inputs[index], wires[with_])))
        return wires[-1]

    def _add(self, total: WeightedSum, inputs: Bus, width: int) -> Bus:
        """A column at a time, so that sums whose low columns are alike share them."""
        digits: list[Wire] = []
        carries: Bus = ()
        for column in total.columns(self._builder, inputs, width):
            if (bits := (*sorted(column), *carries)) not in self._columns:
                self._columns[bits] = count_column(self._builder, bits)
            digit, carries = self._columns[bits]
            digits.append(digit)
        return tuple(digits)


@lru_cache(maxsize=1 << 12)
def _diagram(weights: tuple[int, ...], threshold: int) -> Sequence[tuple[int, int, int]] | None:
    """The reduced diagram's nodes as (input, low child, high child), or None if adding is cheaper.

    Children count from 2, after false and true. Each node remembers the whole interval of
    thresholds that it stands for, so equal functions are found before they are built.
    """
    most = 4 * sum(weight.bit_count() for weight in weights) + 16
    rest = [*accumulate(reversed(weights), initial=0)][::-1]
    far = 2 * rest[0] + 1
    known: list[list[_Interval]] = [[(-far, 0, TRUE), (total + 1, far, FALSE)] for total in rest]

    def find(index: int, needed: int) -> _Interval | None:
        node = known[index][bisect_left(known[index], (needed + 1,)) - 1]
        return node if needed <= node[1] else None

    nodes: list[tuple[int, int, int]] = []
    pending = [(0, threshold)]
    while pending:
        index, needed = pending[-1]
        weight = weights[index]
        low, high = find(index + 1, needed), find(index + 1, needed - weight)
        if low is None or high is None:
            pending.append((index + 1, needed if low is None else needed - weight))
            continue
        number = low[2]
        if low[2] != high[2]:
            number = len(nodes) + 2
            nodes.append((index, low[2], high[2]))
            if len(nodes) > most:
                return None
        insort(known[index], (max(low[0], high[0] + weight), min(low[1], high[1] + weight), number))
        pending.pop()
    return nodes
