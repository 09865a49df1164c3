"""The operators that work place by place: gates, choices, shifts and rotations.

A signed value stands for its bits with the sign repeated for ever, as a number does in Python.
"""

import operator as python
from collections.abc import Callable, Sequence
from functools import partial, reduce

from nandnet.frontend.language.bits import (
    Bits,
    Bounds,
    Slots,
    aligned,
    constant,
    extend,
    significant,
)
from nandnet.frontend.language.modules import Site
from nandnet.frontend.language.operands import (
    MAX_WIDTH,
    InvertedNumber,
    Operand,
    Value,
    check_width,
    width_error,
)
from nandnet.ir import FALSE, Builder, Bus, Wire
from nandnet.support.errors import counted

# About how many gates one bit of each circuit takes, for the limit on gates.
XOR_GATES, MUX_GATES = 4, 3

Move = Callable[[Bits, int], Bits]
"""Moves bits by a fixed distance, which takes no gates."""

GATES: dict[str, Callable[[Builder, Sequence[Wire]], Wire]] = {
    "~": lambda builder, wires: builder.not_(wires[0]),
    "&": lambda builder, wires: builder.all(wires),
    "|": lambda builder, wires: builder.any(wires),
    "^": lambda builder, wires: builder.parity(wires),
    "nand": lambda builder, wires: builder.nand(builder.all(wires[:-1]), wires[-1]),
    "nor": lambda builder, wires: builder.not_(builder.any(wires)),
    "xnor": lambda builder, wires: builder.not_(builder.parity(wires)),
    "<->": lambda builder, wires: builder.not_(builder.parity(wires)),
    "->": lambda builder, wires: builder.nand(wires[0], builder.not_(wires[1])),
}
_ON_NUMBERS = {"&": python.and_, "|": python.or_, "^": python.xor}
_INVERTED = {"nand": "&", "nor": "|", "xnor": "^", "~": "&"}

# Gates


def apply(operator: str, site: Site, operands: Sequence[Operand]) -> Value:
    bits = [x.slots for x, _ in operands if type(x) is Bits and len(x.slots) == 1 and not x.signed]
    if len(bits) == len(operands):  # Most gates are on single bits, which need none of the rest.
        return Bits(gate(site, operator, bits))
    numbers = [value for value, _ in operands if isinstance(value, int)]
    if len(numbers) == len(operands):
        return _fold(operator, numbers)
    words = equally_wide(operator, operands)
    width, buses = max(map(Operand.least_width, operands)), [each.slots for each in words]
    # An AND with an unsigned value is never negative.
    if words[0].signed and (operator != "&" or all(map(_is_signed, operands))):
        known = Bounds.of_bus(max(each.bounds.width(signed=True) for each in words), signed=True)
        return Bits(gate(site, operator, buses), signed=True, known=known)
    if operator not in _ON_NUMBERS:
        return Bits(gate(site, operator, buses))
    # Zeros at the top stay known, so that `(a + b) & 0xff` fits in eight bits.
    extreme = min if operator == "&" else max
    live = extreme(len(significant(each)) for each in buses)
    used = extreme(each.bounds.width() for each in words if each.bounds.low >= 0)
    slots = gate(site, operator, [each[:live] for each in buses])
    return Bits(extend(slots, width), known=Bounds.of_bus(used))


def logical(operator: str, site: Site, operands: Sequence[Operand]) -> Value:
    bits = [operand.one_bit(f"`{operator}`") for operand in operands]
    if all(isinstance(operand.value, int) for operand in operands):
        truths = [bool(operand.value) for operand in operands]
        return int({"and": all(truths), "or": any(truths), "not": not truths[0]}[operator])
    return Bits(gate(site, {"and": "&", "or": "|", "not": "~"}[operator], bits))


def gate(site: Site, operator: str, buses: Sequence[Slots]) -> Slots:
    """One gate for each place of equally wide buses."""
    width = len(buses[0])
    gates = width * max(1, len(buses) - 1) * (XOR_GATES if operator in ("^", "xnor") else 1)
    return site.compute(partial(_gates, operator), buses, width, gates, operator)


def equally_wide(operator: str, operands: Sequence[Operand]) -> list[Bits]:
    """The operands of a gate. Only a number or a signed value may be narrower than the others."""
    buses = [each for each in operands if isinstance(each.value, Bits) and not _is_signed(each)]
    for operand in buses[1:]:
        if operand.least_width() != buses[0].least_width():
            narrow, wide = sorted([buses[0], operand], key=Operand.least_width)
            few, many = narrow.least_width(), wide.least_width()
            fix = f"repeat({narrow.at.quote}, {many})"
            if few > 1:
                fix = f"concat(repeat(0, {many - few}), {narrow.at.quote})"
            raise width_error(
                operand.at,
                f"`{operator}` needs equally wide operands, but `{wide.at.quote}` has {many:,} bits"
                f" and `{narrow.at.quote}` has {counted(few, 'bit')}",
                f"write `{fix}` or `{wide.text}[{f'{few - 1}:0' if few > 1 else 0}]`",
            )
    return aligned(_words(operands))


def _words(operands: Sequence[Operand]) -> list[Bits]:
    """Among unsigned values, `~3` is as wide as the widest. Beside a signed one it is -4."""
    width = max(map(Operand.least_width, operands))
    signed = any(_is_signed(each) and type(each.value) is not InvertedNumber for each in operands)
    return [
        (Bits.of(value) if signed else Bits(constant(value, width)))
        if isinstance(value := operand.value, InvertedNumber)
        else operand.word()
        for operand in operands
    ]


def _is_signed(operand: Operand) -> bool:
    return isinstance(operand.value, InvertedNumber) or operand.word().signed


def _fold(operator: str, numbers: list[int]) -> int:
    result = int(reduce(_ON_NUMBERS[_INVERTED.get(operator, operator)], numbers))
    result = ~result if operator in _INVERTED else result
    is_inverted = operator in _INVERTED or InvertedNumber in map(type, numbers)
    return InvertedNumber(result) if result < 0 and is_inverted else result


def _gates(operator: str, builder: Builder, *buses: Bus) -> list[Wire]:
    return [GATES[operator](builder, column) for column in zip(*buses, strict=True)]


# Choices


def ternary(site: Site, select: int, branches: Sequence[Operand]) -> Bits:
    signals = [value for value, _ in branches if isinstance(value, Bits)]
    if_true, if_false = _words(branches) if signals else map(Operand.written_word, branches)
    chosen = choose(site, select, if_true, if_false)
    if len({(each.element, each.signed) for each in signals}) == 1 and signals[0].element:
        width = max(map(Operand.least_width, branches))
        return Bits(chosen.slots[:width], signals[0].element, signals[0].signed)
    return chosen


def choose(site: Site, select: int, if_true: Bits, if_false: Bits) -> Bits:
    a, b = aligned([if_true, if_false])
    live = max(len(significant(a.slots)), len(significant(b.slots)))
    buses = (select,), a.slots[:live], b.slots[:live]
    slots = site.compute(multiplexers, buses, live, MUX_GATES * live, "mux")
    known = Bounds.around([*a.bounds, *b.bounds])
    return Bits(extend(slots, len(a.slots)), signed=a.signed, known=known)


def multiplexers(builder: Builder, select: Bus, if_true: Bus, if_false: Bus) -> Bus:
    return tuple(builder.mux(select[0], a, b) for a, b in zip(if_true, if_false, strict=True))


# Shifts and rotations


def shift(operator: str, site: Site, value: Operand, distance: Operand) -> Bits:
    """`<<` grows to hold every bit, and `>>` keeps its operand's width."""
    bits, steps = value.word(), distance.word()
    if steps.bounds.high < 0:
        raise site.at.error(f"the right side of `{operator}` is negative")
    if steps.bounds.low < 0:
        site.note(f"`{distance.at.quote}` can be negative: shifting by it then gives 0")
    if operator == ">>":
        return move(site, shift_right, value.written_word(), distance)
    stages = len(significant(steps.slots))
    if isinstance(distance.value, int):
        check_width(len(bits.slots) + distance.value, site.at)
    elif 2**stages > MAX_WIDTH:
        needed = max(1, (len(bits.slots) - 1).bit_length())
        raise site.at.error(
            f"a {stages:,}-bit distance would make this wider than the limit of {MAX_WIDTH:,} bits",
            f"slice the distance: `{distance.text}[{needed - 1}:0]`",
        )
    return move(site, _shift_left, bits, distance)


def move(site: Site, how: Move, bits: Bits, distance: Operand) -> Bits:
    """By a number, or by a bus, each of whose bits moves by its own weight or not at all."""
    if isinstance(distance.value, int):
        moved = how(bits, distance.value)
        site.spend(slots=len(moved.slots))
        return moved
    for weight, slot in distance.word().weighted_slots():
        bits = choose(site, slot, how(bits, weight), bits)
    return bits


def _shift_left(bits: Bits, distance: int) -> Bits:
    if distance < 0:
        return Bits.of(0)
    known = Bounds(*(end << distance for end in bits.bounds))
    terms = [(1 << distance, bits)] if bits.terms else []
    return Bits((FALSE,) * distance + tuple(bits.slots), (), bits.signed, known, terms)


def shift_right(bits: Bits, distance: int) -> Bits:
    if distance < 0:
        return Bits.of(0)
    width = len(bits.slots)
    slots = bits.resized(width + min(distance, width))[-width:]
    return Bits(slots, signed=bits.signed, known=Bounds(*(end >> distance for end in bits.bounds)))


def rotate_left(bits: Bits, distance: int) -> Bits:
    return rotate_right(bits, -distance)


def rotate_right(bits: Bits, distance: int) -> Bits:
    distance %= len(bits.slots)
    return Bits((*bits.slots[distance:], *bits.slots[:distance]))
