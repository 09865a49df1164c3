"""From sums to comparisons, by counting columns of bits.

A neuron adds many bits at once, so a sum needs no full adders. Its columns are taken in *blocks*,
as many at a time as one neuron's limits allow, and a block's total x is put into binary in one of
two ways:

binary  The top digit is x ≥ 2^k. Take it off, and the rest gives the next digit. That is one
        comparison for each digit, each a layer after the last.
unary   The carry into a column is the count of x' ≥ 2^k, x' ≥ 2·2^k, …, where x' is the total of
        the columns below. A digit is its column, plus the carry in, less twice the carry out. That
        is about one comparison for each bit that is added, in two layers.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from nandnet.ir import FALSE, TRUE, Bus, Cell, Design, DesignBuilder, NoRemainder, Wire
from nandnet.logic.adders import add_columns
from nandnet.logic.cells.linear import ZERO, Divider, Linear
from nandnet.logic.cells.sum_merging import merged_sums
from nandnet.logic.cells.sums import Comparison, Sum, WeightedSum
from nandnet.logic.cells.synthesis import rebuild

MAX_MAGNITUDE = (1 << 22) - 1
"""The most that a neuron's weights add up to. Doubled, with the bias, it is exact in float32."""
_FULL_ADDER = 3
_MOST_UNARY_BITS = 256
"""In a block. Its weights grow with the square of this."""
_MOST_UNARY_COLUMNS = 16
"""The same for every sum, so that one's low block waits only for the low block of another."""
_MOST_RIPPLED_BLOCKS = 4
_MOST_COLUMNS_OF_GATES = 200
"""A mapper makes a slightly smaller adder from gates, but takes a second for each hundred."""
_BLOCK_OF_LOOKAHEAD = (2,) * 6
"""Blocks that are narrower leave too much to the gates between them."""

Columns = list[list[Wire]]
"""Bits to add. Those in column k count 2^k."""


@dataclass(frozen=True)
class Counting:
    """The way to count, and the bounds on one comparison."""

    unary: bool
    fan_in: int = MAX_MAGNITUDE
    weight: int = MAX_MAGNITUDE
    total: int = MAX_MAGNITUDE

    def allows(self, fan_in: int, heaviest: int, total: int) -> bool:
        return fan_in <= self.fan_in and heaviest <= self.weight and total <= self.total

    def fits(self, heights: Sequence[int]) -> bool:
        """Whether a block with columns of these heights keeps to the bounds, if its start does."""
        bits, span = sum(heights), len(heights)
        total = sum(height << place for place, height in enumerate(heights))
        if not self.unary:
            digits = total.bit_length()
            return self.allows(bits + digits - 1, 1 << digits >> 1, total + (1 << digits))
        last_digit = (total >> span - 1) + (total >> span)
        heaviest = max(2, (1 << span) - 1)  # A wire may stand in every column.
        is_small = bits <= _MOST_UNARY_BITS and span <= _MOST_UNARY_COLUMNS
        return is_small and self.allows(max(bits, last_digit), heaviest, total)


def most_total(largest_sum: int) -> int:
    """Weights are doubled when they are emitted, and their total then bounds every partial sum."""
    return min(largest_sum // 2, MAX_MAGNITUDE)


def as_comparisons(
    design: Design, counting: Counting, stays: Callable[[Cell, Bus], bool]
) -> Design:
    """An equal design with no names, whose cells are comparisons within the bounds, or stay."""
    builder = DesignBuilder(design.name)
    counter = ColumnCounter(builder, counting)
    outputs_of = cache(
        lambda x, bus: builder.cell(x, bus) if stays(x, bus) else counter.outputs(x, bus)
    )
    design = replace(design, names={})
    rebuild(design.with_cells(merged_sums(design)), builder, lambda x, bus: outputs_of(x.cell, bus))
    return builder.design()


def _value(total: WeightedSum, inputs: Bus) -> Linear:
    weights = {TRUE: total.constant}
    for weight, wire in zip(total.weights, inputs, strict=True):
        weights[wire] = weights.get(wire, 0) + weight
    kept = {wire: weight for wire, weight in weights.items() if weight and wire != FALSE}
    return Linear(kept, total.lowest, total.highest)


class ColumnCounter:
    """Builds cells from comparisons that keep to the bounds of one way of counting."""

    def __init__(self, builder: DesignBuilder, counting: Counting) -> None:
        self._builder, self._divider, self._counting = builder, Divider(builder), counting

    def outputs(self, cell: Cell, inputs: Bus) -> Sequence[Wire]:
        builder, counting = self._builder, self._counting
        if isinstance(cell, Comparison):
            number = _value(cell.in_lowest_terms(), inputs)
            sizes = [abs(weight) for wire, weight in number.weights.items() if wire != TRUE]
            if counting.allows(len(sizes), max(sizes, default=0), sum(sizes)):
                return self._divider.reaches(number, [1])
            total = cell.as_top_bit()
            return [total.top_digit(builder, self.outputs(total, inputs))]
        if isinstance(cell, Sum) and counting.fits([_FULL_ADDER]):
            columns = cell.columns(builder, inputs, cell.width)
            bits = sum(wire > TRUE for column in columns for wire in column)
            # Gates do better on a full adder, and in few layers on a counter's next value.
            if bits > max(_FULL_ADDER, cell.width + 1 if counting.unary else 0):
                return add_columns(builder, self._add(columns), shallow=False)
        return cell.to_gates(builder, inputs, shallow=False)

    def _add(self, given: Columns) -> Columns:
        """One row with the same value, or where carries would ripple far, two for gates to add."""
        columns = [[wire for wire in column if wire != FALSE] for column in given]
        while self._ripples_far(columns) and max(map(len, columns)) > 2:
            saved: Columns = [[] for _ in columns]
            self._count(columns, saved)
            columns = [left + new for left, new in zip(columns, saved, strict=True)]
        if not self._ripples_far(columns):
            self._count(columns, columns)
        elif len(columns) > _MOST_COLUMNS_OF_GATES and self._counting.fits(_BLOCK_OF_LOOKAHEAD):
            self._count(columns, columns, looks_ahead=True)
        return columns

    def _ripples_far(self, columns: Columns) -> bool:
        if not self._counting.unary:
            return False  # Layers are no object.
        blocks = _blocks([list(column) for column in columns], self._counting, height=1)
        return sum(1 for _ in blocks) > _MOST_RIPPLED_BLOCKS

    def _count(self, columns: Columns, results: Columns, *, looks_ahead: bool = False) -> None:
        """Move each block's total to `results`. If those are the columns, the carries ripple.

        To look ahead, they ripple through two gates for each block, which a mapper makes shallow.
        """
        ripples, late = results is columns, FALSE
        for first, block in _blocks(columns, self._counting, height=1 if ripples else 2):
            if self._counting.unary:
                total = self._in_unary(block, first, late, carry_in_unary=ripples)
                late = total[-1][-1] if looks_ahead and total[-1] else FALSE
            else:
                total = self._in_binary(block, first)
            for column, wires in zip(results[first:], total, strict=False):
                column += wires

    def _in_binary(self, block: Columns, first: int) -> Columns:
        rest, divisions = _total(block), []
        for place in reversed(range(rest.highest.bit_length())):
            division, rest = self._divider.divide(rest, 1 << place)
            divisions.append(division)
        self._builder.note(NoRemainder(first, divisions[-1]))
        return [list(each.quotient) for each in reversed(divisions)]

    def _in_unary(self, block: Columns, first: int, late: Wire, *, carry_in_unary: bool) -> Columns:
        """A carry that is left in unary is ready a layer sooner."""
        places = len(block) if carry_in_unary else _total(block).highest.bit_length()
        total, below, digits = ZERO, ZERO, []
        for place in range(places):
            if place < len(block):
                total = total.plus(Linear.count(block[place]), 1 << place)
            is_last = place == places - 1
            carry, remainder = self._divider.divide(total, 2 << place, late if is_last else FALSE)
            digit, _ = self._divider.divide(remainder.plus(below, -1).over(1 << place), 1)
            self._builder.note(NoRemainder(first + place, digit))
            digits.append(list(digit.quotient))
            below = remainder
        return [*digits, list(carry.quotient)]


def _total(columns: Columns) -> Linear:
    total = ZERO
    for place, column in enumerate(columns):
        total = total.plus(Linear.count(column), 1 << place)
    return total


def _blocks(columns: Columns, counting: Counting, height: int) -> Iterator[tuple[int, Columns]]:
    """Take blocks out of the columns, each with its first place, until none is above `height`."""
    for first, column in enumerate(columns):
        while len(column) > height:
            sizes = range(1, len(column) + 1)
            heights = [bisect_left(sizes, True, key=lambda size: not counting.fits([size]))]
            if heights[0] == len(column):
                for place in range(first + 1, len(columns)):
                    if not counting.fits([*heights, len(columns[place])]):
                        break
                    heights.append(len(columns[place]))
            block = []
            for place, taken in enumerate(heights, first):
                block.append(columns[place][:taken])
                del columns[place][:taken]
            yield first, block
