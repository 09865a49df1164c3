"""The built-in functions."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from nandnet.frontend.language import arithmetic, bitwise
from nandnet.frontend.language.bits import Bits, Bounds, Slots
from nandnet.frontend.language.modules import Site
from nandnet.frontend.language.operands import (
    Operand,
    Sized,
    Value,
    check_number,
    check_width,
    show,
)
from nandnet.frontend.language.syntax import Span
from nandnet.support.errors import counted

MAX_PASSES = 1_000_000
"""The most values in a range, and the most passes through the bodies of loops."""

Operands = Sequence[Operand]


class BuiltIn(NamedTuple):
    evaluate: Callable[[Site, Operands], Value]
    usage: str
    fewest: int = 1
    most: int | None = None


def call(site: Site, name: str, operands: Operands) -> Value:
    function = FUNCTIONS[name]
    if not function.fewest <= len(operands) <= (function.most or len(operands)):
        raise site.at.error(
            f"`{name}` cannot take {counted(len(operands), 'argument')}", f"write {function.usage}"
        )
    return function.evaluate(site, operands)


def _all_bits(site: Site, buses: Sequence[Slots]) -> Slots:
    """Buses end to end, the first lowest."""
    check_width(width := sum(map(len, buses)), site.at)
    site.spend(slots=width)
    return [slot for each in buses for slot in each]


def _bits_or_number(slots: Slots, operands: Operands, at: Span) -> Value:
    """What is made of numbers alone is still known at compile time."""
    if not all(isinstance(operand.value, int) for operand in operands):
        return Bits(slots)
    check_number(len(slots), at)
    return Sized(int("".join(map(str, reversed(slots))), 2), len(slots))


def _reduce(operator: str, site: Site, operands: Operands) -> Value:
    bits_of = Operand.exact_bus if operator == "&" else Operand.bus
    slots = _all_bits(site, [bits_of(operand) for operand in operands])
    if all(isinstance(operand.value, int) for operand in operands):
        return {"&": min(slots), "|": max(slots), "^": sum(slots) % 2}[operator]
    return Bits(bitwise.gate(site, operator, [(slot,) for slot in slots]))


def _popcount(site: Site, operands: Operands) -> Value:
    slots = _all_bits(site, [operand.bus() for operand in operands])
    if all(isinstance(operand.value, int) for operand in operands):
        return sum(slots)
    site.spend(gates=arithmetic.ADDER_GATES * len(slots))
    terms = [(1, Bits((slot,))) for slot in slots]
    return Bits(site.add(terms, len(slots).bit_length()), known=Bounds(0, len(slots)), terms=terms)


def _majority(site: Site, operands: Operands) -> Value:
    """Of one bus's bits, or of several buses place by place."""
    if len(operands) == 1:
        return Bits((arithmetic.majority(site, operands[0].exact_bus()),))
    words = bitwise.equally_wide("majority", operands)
    columns = zip(*(each.slots for each in words), strict=True)
    slots = [arithmetic.majority(site, column) for column in columns]
    width, signed = max(each.bounds.width(signed=each.signed) for each in words), words[0].signed
    return Bits(slots, signed=signed, known=Bounds.of_bus(width, signed=signed))


def _concat(site: Site, operands: Operands) -> Value:
    buses = [*map(Operand.exact_bus, operands[:0:-1]), operands[0].bus()]
    return _bits_or_number(_all_bits(site, buses), operands, site.at)


def _repeat(site: Site, operands: Operands) -> Value:
    slots, times = operands[0].exact_bus(), operands[1].number("the count of `repeat`")
    if times < 1:
        raise operands[1].at.error(f"`repeat` needs a count of 1 or more, not {show(times)}")
    check_width(len(slots) * times, site.at)
    return Bits(_all_bits(site, [slots] * times))


def _rotate(how: bitwise.Move, site: Site, operands: Operands) -> Value:
    slots = operands[0].exact_bus(plain_bits=False)
    moved = bitwise.move(site, how, Bits(slots), operands[1])
    return _bits_or_number(moved.slots, operands, site.at)


def _signed(_site: Site, operands: Operands) -> Value:
    return Bits(operands[0].exact_bus(plain_bits=False), signed=True)


def _length(_site: Site, operands: Operands) -> Value:
    value = operands[0].value
    if isinstance(value, Bits):
        return value.count
    return len(operands[0].exact_bus() if isinstance(value, int) else value)


def _clog2(_site: Site, operands: Operands) -> Value:
    return max(0, operands[0].number("the argument of `clog2`") - 1).bit_length()


def _extreme(name: str, _site: Site, operands: Operands) -> Value:
    numbers = [operand.number(f"an argument of `{name}`") for operand in operands]
    return min(numbers) if name == "min" else max(numbers)


def _range(site: Site, operands: Operands) -> Value:
    numbers = [operand.number("an argument of `range`") for operand in operands]
    if numbers[2:] == [0]:
        raise operands[2].at.error("the step of a range cannot be 0")
    if (values := range(*numbers))[MAX_PASSES:]:
        raise site.at.error(
            f"`{site.at.quote}` passes the limit of {MAX_PASSES:,} values in a range"
        )
    return values


def _reversed(_site: Site, operands: Operands) -> Value:
    value = operands[0].value
    if isinstance(value, tuple | range):
        return value[::-1]
    if isinstance(value, Bits) and value.element:
        raise operands[0].at.error("`reversed` takes a bus, a list or a range, not an array")
    return Bits(operands[0].exact_bus()[::-1])


GATE_CALLS = {"and": "&", "or": "|", "xor": "^", "nand": "nand", "nor": "nor", "xnor": "xnor"}
_REDUCTIONS = "; for the bits of one bus there are `all`, `any` and `parity`"

FUNCTIONS = {
    **{
        name: BuiltIn(partial(bitwise.apply, operator), f"`{name}(a, b, …)`{_REDUCTIONS}", fewest=2)
        for name, operator in GATE_CALLS.items()
    },
    "any": BuiltIn(partial(_reduce, "|"), "`any(a)`"),
    "all": BuiltIn(partial(_reduce, "&"), "`all(a)`"),
    "parity": BuiltIn(partial(_reduce, "^"), "`parity(a)`"),
    "popcount": BuiltIn(_popcount, "`popcount(a)`"),
    "majority": BuiltIn(_majority, "`majority(a, b, c)`"),
    "concat": BuiltIn(_concat, "`concat(high, …, low)`"),
    "repeat": BuiltIn(_repeat, "`repeat(a, count)`", 2, 2),
    "rotl": BuiltIn(partial(_rotate, bitwise.rotate_left), "`rotl(a, distance)`", 2, 2),
    "rotr": BuiltIn(partial(_rotate, bitwise.rotate_right), "`rotr(a, distance)`", 2, 2),
    "reversed": BuiltIn(_reversed, "`reversed(a)`", 1, 1),
    "signed": BuiltIn(_signed, "`signed(a)`", 1, 1),
    "len": BuiltIn(_length, "`len(a)`", 1, 1),
    "clog2": BuiltIn(_clog2, "`clog2(N)`", 1, 1),
    "min": BuiltIn(partial(_extreme, "min"), "`min(M, N)`", 2),
    "max": BuiltIn(partial(_extreme, "max"), "`max(M, N)`", 2),
    "range": BuiltIn(_range, "`range(stop)` or `range(start, stop, step)`", 1, 3),
}
