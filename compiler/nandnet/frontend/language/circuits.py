"""The gates behind each operator. Sums, products and comparisons come from `netlist.words`."""

from collections.abc import Callable, Sequence
from itertools import zip_longest

from nandnet.ir import FALSE, Builder, Bus, Wire
from nandnet.logic.arithmetic import Arithmetic, constant, equal, extend

Gate = Callable[[Builder, Sequence[Wire]], Wire]
Move = Callable[[Sequence[int], int], Bus]
"""Moves bits by a fixed distance. That takes no gates, so it serves for slots as for wires."""

GATES: dict[str, Gate] = {
    "~": lambda builder, wires: builder.not_(wires[0]),
    "&": Builder.all,
    "|": Builder.any,
    "^": Builder.parity,
    "nand": lambda builder, wires: builder.nand(builder.all(wires[:-1]), wires[-1]),
    "nor": lambda builder, wires: builder.not_(builder.any(wires)),
    "xnor": lambda builder, wires: builder.not_(builder.parity(wires)),
    "<->": lambda builder, wires: builder.not_(builder.parity(wires)),
    "->": lambda builder, wires: builder.nand(wires[0], builder.not_(wires[1])),
}


def bitwise(gate: Gate, arithmetic: Arithmetic, *buses: Bus) -> list[Wire]:
    return [gate(arithmetic.builder, column) for column in zip(*buses, strict=True)]


def majority(arithmetic: Arithmetic, *buses: Bus) -> list[Wire]:
    """At each place, whether more than half of the buses have a 1."""
    half = constant(len(buses) // 2, len(buses).bit_length())
    counts = map(arithmetic.popcount, zip(*buses, strict=True))
    return [arithmetic.less_than(half, count) for count in counts]


def total(width: int, arithmetic: Arithmetic, *buses: Bus) -> Bus:
    """Three or more terms share one chain of carries."""
    if len(buses) == 2:
        return arithmetic.add(*buses)
    columns: list[list[Wire]] = [[] for _ in range(width)]
    for bus in buses:
        for column, wire in zip(columns, bus, strict=False):
            column.append(wire)
    return arithmetic.sum_columns(columns)


def compare(operator: str, arithmetic: Arithmetic, a: Bus, b: Bus) -> list[Wire]:
    if operator in ("==", "!="):
        holds = equal(arithmetic.builder, a, b)
    else:
        holds = (
            arithmetic.less_than(a, b) if operator in ("<", ">=") else arithmetic.less_than(b, a)
        )
    return [arithmetic.builder.not_(holds) if operator in ("!=", ">=", "<=") else holds]


def choose(arithmetic: Arithmetic, condition: Bus, if_true: Bus, if_false: Bus) -> Bus:
    pairs = zip_longest(if_true, if_false, fillvalue=FALSE)
    return tuple(arithmetic.builder.mux(condition[0], a, b) for a, b in pairs)


def select(width: int, arithmetic: Arithmetic, array: Bus, index: Bus) -> Bus:
    """One word of an array, or zero past its end, by a tree of multiplexers.

    Over constants, the builder's folding and sharing turn the tree into a decision diagram.
    """
    words = [array[start : start + width] for start in range(0, len(array), width)]
    for wire in index:
        pairs = zip_longest(words[1::2], words[::2], fillvalue=())
        words = [choose(arithmetic, (wire,), odd, even) for odd, even in pairs]
    return words[0]


def overwrite(arithmetic: Arithmetic, array: Bus, index: Bus, word: Bus) -> list[Wire]:
    """The array, with `word` in place of the one at `index`."""
    result: list[Wire] = []
    for place, start in enumerate(range(0, len(array), len(word))):
        is_here = equal(arithmetic.builder, index, constant(place, place.bit_length()))
        result += choose(arithmetic, (is_here,), word, array[start : start + len(word)])
    return result


def barrel(move: Move, arithmetic: Arithmetic, bus: Bus, distance: Bus) -> Bus:
    """Move by a distance that is itself a bus: its bit k moves by 2^k, or not at all."""
    for k, wire in enumerate(distance):
        bus = choose(arithmetic, (wire,), move(bus, 1 << k), bus)
    return bus


def shift_left(bits: Sequence[int], distance: int) -> Bus:
    return extend((), distance) + tuple(bits)


def shift_right(bits: Sequence[int], distance: int) -> Bus:
    return extend(bits[distance:], len(bits))


def rotate_left(bits: Sequence[int], distance: int) -> Bus:
    return rotate_right(bits, -distance)


def rotate_right(bits: Sequence[int], distance: int) -> Bus:
    distance %= len(bits)
    return (*bits[distance:], *bits[:distance])
