"""Adding columns of bits with NAND gates.

Carries can ripple, which takes the fewest gates, or meet in a prefix tree, which takes the fewest
layers and so the fewest relays.
"""

from bisect import insort
from collections import deque
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import NamedTuple

from nandnet.ir import FALSE, Builder, FullAdder, Wire

_FULL_ADDER_GATES = 9
_XOR_LAYERS, _CARRY_LAYERS = 3, 2


class _Addend(NamedTuple):
    wire: Wire
    ready: int = 0
    """Layers after the columns that were given."""


_Column = deque[_Addend]
"""The earliest first."""


def add_columns(
    builder: Builder, columns: Sequence[Sequence[Wire]], *, shallow: bool, top_only: bool = False
) -> list[Wire]:
    """The digits of the sum of the wires in column k times 2^k, modulo 2^len(columns).

    If `top_only`, the gates are the fewest for a reader of the last digit alone.
    """
    queues = [deque(_Addend(wire) for wire in column if wire != FALSE) for column in columns]
    builder.expect(_FULL_ADDER_GATES * (sum(map(len, queues)) - 2 * len(queues)))
    first = next((place for place, queue in enumerate(queues) if len(queue) > 1), 0)
    for place, (queue, above) in enumerate(zip(queues, [*queues[1:], deque()], strict=True)):
        height = 2
        if place == first and len(queue) % 2:  # A carry in, unless the columns above are tall too.
            height = 3 if len(above) <= 2 else 1
        _compress(builder, queue, above, height, place)
    a, b, third = zip(*([*_wires(queue), FALSE, FALSE, FALSE][:3] for queue in queues), strict=True)
    differ = list(map(builder.xor, a, b))
    # OR is shallower than XOR, and smaller too unless the XOR is needed for a bit of the sum.
    propagate = list(map(builder.or_, a, b)) if shallow or top_only else differ
    generate = list(map(builder.and_, a, b))
    carries = [FALSE] * first
    carries += _carries(builder, third[first], generate[first:-1], propagate[first:-1], shallow)
    digits = list(map(builder.xor, differ, carries))
    for place, carry in enumerate([*carries[first + 1 :], FALSE], first):
        builder.note(FullAdder(place, (a[place], b[place], carries[place]), digits[place], carry))
    return digits


def count_column(builder: Builder, wires: Sequence[Wire]) -> tuple[Wire, tuple[Wire, ...]]:
    """The lowest digit of the number of true wires, and the carries into the next column."""
    column, carries = deque(map(_Addend, wires or [FALSE])), _Column()
    _compress(builder, column, carries, height=1, place=0)
    return column[0].wire, tuple(carry for carry in _wires(carries) if carry != FALSE)


def _wires(column: _Column) -> Iterable[Wire]:
    return (addend.wire for addend in column)


def _compress(builder: Builder, column: _Column, above: _Column, height: int, place: int) -> None:
    """Leave `height` wires at most: two for the final adder, and in one column its carry in.

    Each full adder takes the three earliest wires, which makes a tree, with the last of them on its
    quick input. A half adder first, where one must be used, keeps carries from rippling upwards.

    SAT cannot match one tree with another, so a new order here stops `verify` from proving the
    products that were saved before.
    """
    while len(column) > height:
        is_half = (len(column) - height) % 2
        a, b = column.popleft(), column.popleft()
        c = _Addend(FALSE) if is_half else column.popleft()
        digit, carry = full_adder(builder, a.wire, b.wire, c.wire, place)
        ready = b.ready if is_half else max(b.ready + _XOR_LAYERS, c.ready)
        insort(column, _Addend(digit, ready + _XOR_LAYERS), key=attrgetter("ready"))
        insort(above, _Addend(carry, ready + _CARRY_LAYERS), key=attrgetter("ready"))


def full_adder(builder: Builder, a: Wire, b: Wire, c: Wire, place: int) -> tuple[Wire, Wire]:
    """The digit and the carry of three wires that count 2^place."""
    differ = builder.xor(a, b)
    carry = builder.nand(builder.nand(a, b), builder.nand(differ, c))
    digit = builder.xor(differ, c)
    builder.note(FullAdder(place, (a, b, c), digit, carry))
    return digit, carry


def _carries(
    builder: Builder, carry_in: Wire, generate: list[Wire], propagate: list[Wire], shallow: bool
) -> list[Wire]:
    """The carry into each column: the one below generates it, or propagates its own."""
    generate, propagate = [carry_in, *generate], [FALSE, *propagate]
    start = next((i for i, wire in enumerate(generate) if wire != FALSE), len(generate))
    count = len(generate) - start
    if shallow:
        # Sklansky's tree: each upper half of a block reads the top of its lower half.
        spans = [1 << k for k in range(count.bit_length())]
        pairs = [(i, i // span * span - 1) for span in spans for i in range(count) if i & span]
    else:
        pairs = [(i, i - 1) for i in range(1, count)]
    for upper, lower in ((start + i, start + j) for i, j in pairs):
        carried = builder.nand(propagate[upper], generate[lower])
        generate[upper] = builder.nand(builder.not_(generate[upper]), carried)
        if shallow:
            propagate[upper] = builder.and_(propagate[upper], propagate[lower])
    return generate
