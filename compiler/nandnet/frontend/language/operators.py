"""What each operator means: the width of its result, and the step that it adds to a module.

On numbers alone, an operator is Python's and is worked out at once.
"""

import operator as python
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any

from nandnet.frontend.language import circuits
from nandnet.frontend.language.modules import MAX_WIDTH, ElaboratedModule, Slots, check_width
from nandnet.frontend.language.operands import (
    Bits,
    InvertedNumber,
    Operand,
    Value,
    bus,
    check_number,
    fit,
    least_width,
    number,
    one_bit,
    significant,
    width_error,
    written_bus,
)
from nandnet.frontend.language.syntax import Span
from nandnet.ir import FALSE
from nandnet.logic.arithmetic import Arithmetic, extend
from nandnet.support.errors import counted

# About how many gates one bit of each circuit takes, for the limit on gates.
XOR_GATES, MUX_GATES, ADDER_GATES = 4, 3, 9

_ON_NUMBERS: dict[str, Callable[[Any, Any], int]] = {
    "+": python.add,
    "-": python.sub,
    "*": python.mul,
    "/": python.floordiv,
    "%": python.mod,
    "**": python.pow,
    "<<": python.lshift,
    ">>": python.rshift,
    "&": python.and_,
    "|": python.or_,
    "^": python.xor,
    "==": python.eq,
    "!=": python.ne,
    "<": python.lt,
    "<=": python.le,
    ">": python.gt,
    ">=": python.ge,
}
_INVERTED = {"nand": "&", "nor": "|", "xnor": "^", "~": "&"}
_COMPARISONS = {"==", "!=", "<", "<=", ">", ">="}


def apply(module: ElaboratedModule, operator: str, operands: Sequence[Operand], at: Span) -> Value:
    if operator == "-" and len(operands) == 1:
        operands = [Operand(0, operands[0].node), *operands]
    if operator in ("and", "or", "not"):
        return _logical(module, operator, operands, at)
    numbers = [value for value, _ in operands if isinstance(value, int)]
    if len(numbers) == len(operands):
        return _fold(operator, numbers, at)
    if operator in ("+", "*") and isinstance(operands[0].value, tuple):
        return _longer_list(operator, operands, at)
    if operator in circuits.GATES:
        return _bitwise(module, operator, operands, at)
    if operator == "+":
        return _add(module, operands, at)
    if operator in ("<<", ">>"):
        return _shift(module, operator, operands[0], operands[1], at)
    a, b = map(bus, operands)
    width = max(len(a), len(b))
    if operator in _COMPARISONS:
        circuit = partial(circuits.compare, operator)
        return Bits(module.compute(circuit, (a, b), 1, XOR_GATES * width, at))
    if operator == "-":
        return Bits(module.compute(Arithmetic.subtract, (a, b), width + 1, ADDER_GATES * width, at))
    if operator == "*":
        return _multiply(module, a, b, at)
    raise at.error(
        f"`{operator}` works only on numbers that are known at compile time",
        "for a power of two, use `1 << n`, `a >> 3` or a slice such as `a[2:0]`",
    )


def choose(
    module: ElaboratedModule, condition: Slots, if_true: Operand, if_false: Operand, at: Span
) -> Bits:
    branches = (if_true, if_false)
    if any(isinstance(branch.value, Bits) for branch in branches):
        width = max(map(least_width, branches))
    else:
        width = max(len(written_bus(branch)) for branch in branches)
    a, b = (significant(fit(branch, width, "the other branch")) for branch in branches)
    live = max(len(a), len(b))
    result = module.compute(circuits.choose, (condition, a, b), live, MUX_GATES * live, at)
    shapes = {branch.value.element for branch in branches if isinstance(branch.value, Bits)}
    return Bits(_padded(result, width), shapes.pop() if len(shapes) == 1 else ())


def equally_wide(operator: str, operands: Sequence[Operand]) -> list[Slots]:
    """The operands of a bitwise operator. Only a number may be narrower than the others."""
    signals = [(each, len(each.value.slots)) for each in operands if isinstance(each.value, Bits)]
    for operand, width in signals:
        if width != signals[0][1]:
            (narrow, few), (wide, many) = sorted([signals[0], (operand, width)], key=lambda s: s[1])
            fix = f"repeat({narrow.at.quote}, {many})"
            if few > 1:
                fix = f"concat(repeat(0, {many - few}), {narrow.at.quote})"
            raise width_error(
                operand.at,
                f"`{operator}` needs equally wide operands, but `{wide.at.quote}` has {many:,} bits"
                f" and `{narrow.at.quote}` has {counted(few, 'bit')}",
                f"write `{fix}` or `{wide.text}[{f'{few - 1}:0' if few > 1 else 0}]`",
            )
    width = max(map(least_width, operands))
    return [fit(operand, width, "the other operand") for operand in operands]


def move(
    module: ElaboratedModule,
    how: circuits.Move,
    slots: Slots,
    distance: Operand,
    width: int,
    at: Span,
) -> Bits:
    """Shift or rotate to a result of `width` bits, by a number or by a bus."""
    check_width(width, at)
    if isinstance(distance.value, int):
        module.spend(at, slots=width)
        return Bits(how(slots, distance.value))
    stages = significant(bus(distance))
    gates = MUX_GATES * max(width, len(slots) * len(stages))
    return Bits(module.compute(partial(circuits.barrel, how), (slots, stages), width, gates, at))


def _fold(operator: str, numbers: list[int], at: Span) -> int:
    last = numbers[-1]
    if operator in ("/", "%") and last == 0:
        raise at.error("this divides by zero")
    if operator in ("**", "<<", ">>") and last < 0:
        raise at.error(f"the right side of `{operator}` is negative")
    if operator == "**":
        check_number((numbers[0].bit_length() - 1) * last if numbers[0] else 0, at)
    if operator == "<<":
        check_number(last, at)
    result = int(reduce(_ON_NUMBERS[_INVERTED.get(operator, operator)], numbers))
    check_number(result.bit_length(), at)
    if operator not in circuits.GATES:
        return result
    result = ~result if operator in _INVERTED else result
    return InvertedNumber(result) if result < 0 else result


def _longer_list(operator: str, operands: Sequence[Operand], at: Span) -> Value:
    """`[1, 2] + [0] * 6`, as in Python."""
    times = number(operands[1], "the count") if operator == "*" else 1
    joined: list[Value] = []
    for value, node in operands[:1] if operator == "*" else operands:
        if not isinstance(value, tuple):
            raise node.at.error(
                f"only a list can be added to a list, and `{node.at.quote}` is none"
            )
        joined += value
        check_width(max(1, len(joined)) * times, at)
    return tuple(joined) * max(0, times)


def _logical(
    module: ElaboratedModule, operator: str, operands: Sequence[Operand], at: Span
) -> Value:
    bits = [one_bit(operand, f"`{operator}`") for operand in operands]
    if all(isinstance(operand.value, int) for operand in operands):
        truths = [bool(operand.value) for operand in operands]
        return int({"and": all(truths), "or": any(truths), "not": not truths[0]}[operator])
    return Bits(gate(module, {"and": "&", "or": "|", "not": "~"}[operator], bits, at))


def gate(module: ElaboratedModule, operator: str, buses: Sequence[Slots], at: Span) -> Slots:
    """One gate for each place of equally wide buses."""
    width = len(buses[0])
    gates = width * max(1, len(buses) - 1) * (XOR_GATES if operator in ("^", "xnor") else 1)
    return module.compute(
        partial(circuits.bitwise, circuits.GATES[operator]), buses, width, gates, at
    )


def _bitwise(
    module: ElaboratedModule, operator: str, operands: Sequence[Operand], at: Span
) -> Bits:
    buses = equally_wide(operator, operands)
    width = len(buses[0])
    if width > 1 and operator in ("&", "|", "^"):
        # Zeros at the top stay known, so that `(a + b) & 0xff` fits in eight bits.
        live = (min if operator == "&" else max)(len(significant(each)) for each in buses)
        buses = [each[:live] for each in buses]
    return Bits(_padded(gate(module, operator, buses, at), width))


def _add(module: ElaboratedModule, operands: Sequence[Operand], at: Span) -> Bits:
    buses = [bus(operand) for operand in operands]
    terms = [significant(each) for each in buses]
    largest = sum(
        max(1, value) if isinstance(value, int) else 2 ** len(term) - 1
        for (value, _), term in zip(operands, terms, strict=True)
    )
    live = largest.bit_length()
    gates = ADDER_GATES * (sum(map(len, terms)) - min(map(len, terms)))
    result = module.compute(partial(circuits.total, live), terms, live, gates, at)
    return Bits(_padded(result, max(live, *map(len, buses))))


def _multiply(module: ElaboratedModule, a: Slots, b: Slots, at: Span) -> Bits:
    x, y = significant(a), significant(b)
    live = len(x) + len(y) - (min(len(x), len(y)) == 1)
    gates = ADDER_GATES * (len(x) - x.count(FALSE)) * (len(y) - y.count(FALSE))
    check_width(len(a) + len(b), at)
    return Bits(
        _padded(module.compute(Arithmetic.multiply, (x, y), live, gates, at), len(a) + len(b))
    )


def _shift(
    module: ElaboratedModule, operator: str, value: Operand, distance: Operand, at: Span
) -> Bits:
    """`<<` grows to hold every bit, and `>>` keeps its operand's width."""
    slots, stages = written_bus(value), significant(bus(distance))
    if operator == ">>":
        return move(module, circuits.shift_right, slots, distance, len(slots), at)
    if isinstance(distance.value, int):
        farthest = number(distance, "a distance")
    elif (farthest := 2 ** len(stages) - 1) >= MAX_WIDTH:
        raise at.error(
            f"a {len(stages):,}-bit distance would make this wider than the limit"
            f" of {MAX_WIDTH:,} bits",
            f"slice the distance: `{distance.text}[{max(1, (len(slots) - 1).bit_length()) - 1}:0]`",
        )
    slots = bus(value)
    return move(module, circuits.shift_left, slots, distance, len(slots) + farthest, at)


def _padded(slots: Slots, width: int) -> Slots:
    return slots if len(slots) == width else extend(slots, width)
