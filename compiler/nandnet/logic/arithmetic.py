"""Unsigned arithmetic on buses.

Carries can ripple, which takes the fewest gates, or meet in a prefix tree, which takes the fewest
layers and so the fewest relays. `Arithmetic` builds either; the optimiser is given both.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

from nandnet.ir import FALSE, TRUE, Builder, Bus, Wire

_FULL_ADDER_GATES = 9


def constant(value: int, width: int) -> Bus:
    return tuple(TRUE if value >> bit & 1 else FALSE for bit in range(width))


def extend(bus: Sequence[Wire], width: int) -> Bus:
    """The bus, filled with zeros up to `width`."""
    return (*bus, *[FALSE] * (width - len(bus)))


def full_adder(builder: Builder, a: Wire, b: Wire, carry: Wire) -> tuple[Wire, Wire]:
    """The sum and the carry out."""
    differ = builder.xor(a, b)
    carry_out = builder.nand(builder.nand(a, b), builder.nand(differ, carry))
    return builder.xor(differ, carry), carry_out


def equal(builder: Builder, a: Bus, b: Bus) -> Wire:
    width = max(len(a), len(b))
    return builder.not_(builder.any(map(builder.xor, extend(a, width), extend(b, width))))


@dataclass
class Arithmetic:
    """The operations that have a small form and a shallow one."""

    builder: Builder
    shallow: bool = False
    has_other_form: bool = False
    """Whether anything was built that `shallow` makes a difference to."""

    def add(self, a: Bus, b: Bus, carry: Wire = FALSE) -> Bus:
        """One bit wider than the wider operand."""
        builder, width = self.builder, max(len(a), len(b))
        builder.expect(_FULL_ADDER_GATES * width)
        a, b = extend(a, width), extend(b, width)
        differ = list(map(builder.xor, a, b))
        passes = list(map(builder.or_, a, b)) if self.shallow else differ
        carries = self._carries([carry, *map(builder.and_, a, b)], [FALSE, *passes])
        return (*map(builder.xor, differ, carries), carries[-1])

    def subtract(self, a: Bus, b: Bus) -> Bus:
        """One bit wider than the wider operand; a negative result wraps."""
        # a - b = ~(~a + b), whose carry out is the borrow.
        negate = self.builder.not_
        *difference, borrow = self.add(tuple(map(negate, extend(a, len(b)))), b)
        return (*map(negate, difference), borrow)

    def less_than(self, a: Bus, b: Bus) -> Wire:
        builder, width = self.builder, max(len(a), len(b))
        not_a, b = tuple(map(builder.not_, extend(a, width))), extend(b, width)
        wins, ties_or_wins = map(builder.and_, not_a, b), map(builder.or_, not_a, b)
        return self._carries([FALSE, *wins], [FALSE, *ties_or_wins])[-1]

    def multiply(self, a: Bus, b: Bus) -> Bus:
        """As wide as both operands together."""
        rows = [(shift, wire) for shift, wire in enumerate(a) if wire != FALSE]
        terms = [(shift, wire) for shift, wire in enumerate(b) if wire != FALSE]
        self.builder.expect((_FULL_ADDER_GATES + 2) * len(rows) * len(terms))
        columns: list[list[Wire]] = [[] for _ in a + b]
        for i, x in rows:
            for j, y in terms:
                columns[i + j].append(self.builder.and_(x, y))
        return self.sum_columns(columns)

    def popcount(self, bus: Bus) -> Bus:
        self.builder.expect(_FULL_ADDER_GATES * len(bus))
        return self.sum_columns([bus, *[()] * (len(bus).bit_length() - 1)])

    def sum_columns(self, columns: Sequence[Sequence[Wire]]) -> Bus:
        """The sum of the wires in column k times 2^k, modulo 2^len(columns).

        Full adders take three wires from the front of a column and put their results at the
        back, which makes a tree. The two wires left in each column go to one ordinary adder.
        """
        queues = [deque(wire for wire in column if wire != FALSE) for column in columns]
        for queue, above in zip(queues, [*queues[1:], deque()], strict=True):
            while len(queue) > 2:
                # A half adder first, on an odd column, keeps carries from rippling upwards.
                wires = 2 if len(queue) % 2 else 3
                operands = extend([queue.popleft() for _ in range(wires)], 3)
                total, carry = full_adder(self.builder, *operands)
                queue.append(total)
                above.append(carry)
        a, b = zip(*(extend(queue, 2) for queue in queues), strict=True)
        return self.add(a, b)[:-1]

    def _carries(self, makes: list[Wire], passes: list[Wire]) -> list[Wire]:
        """The carry out of each place, which `makes` one or `passes` on the one below."""
        builder = self.builder
        start = next((i for i, wire in enumerate(makes) if wire != FALSE), len(makes))
        count = len(makes) - start
        self.has_other_form |= count > 2
        if self.shallow:
            # Sklansky's tree: each upper half of a block reads the top of its lower half.
            spans = [1 << k for k in range(count.bit_length())]
            pairs = [(i, i // span * span - 1) for span in spans for i in range(count) if i & span]
        else:
            pairs = [(i, i - 1) for i in range(1, count)]
        for upper, lower in ((start + i, start + j) for i, j in pairs):
            carried = builder.nand(passes[upper], makes[lower])
            makes[upper] = builder.nand(builder.not_(makes[upper]), carried)
            if self.shallow:
                passes[upper] = builder.and_(passes[upper], passes[lower])
        return makes
