"""Exact arithmetic: every result has room for its whole range, with a sign if it needs one.

Sums, differences, products and comparisons are all weighted sums of bits. A result remembers its
terms, so a sum that reads it adds those instead, and a whole chain shares one row of carries.
"""

import operator as python
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce
from itertools import product
from typing import Any

from nandnet.frontend.language import bitwise
from nandnet.frontend.language.bits import Bits, Bounds, Slots, Terms, aligned, extend, significant
from nandnet.frontend.language.modules import Site
from nandnet.frontend.language.operands import Operand, Value, check_number
from nandnet.frontend.language.syntax import Span
from nandnet.ir import FALSE

ADDER_GATES = 9
"""About how many gates it takes to add one more bit, for the limit on gates."""

_ON_NUMBERS: dict[str, Callable[[Any, Any], int]] = {
    "+": python.add,
    "-": python.sub,
    "*": python.mul,
    "/": python.floordiv,
    "%": python.mod,
    "**": python.pow,
    "<<": python.lshift,
    ">>": python.rshift,
    "==": python.eq,
    "!=": python.ne,
    "<": python.lt,
    "<=": python.le,
    ">": python.gt,
    ">=": python.ge,
}
_ZERO, _ONE = Bits.of(0), Bits.of(1)


def apply(operator: str, site: Site, operands: Sequence[Operand]) -> Value:
    if len(operands) == 1:
        operands = [Operand(0, operands[0].node), *operands]
    numbers = [value for value, _ in operands if isinstance(value, int)]
    if len(numbers) == len(operands):
        return _fold(operator, numbers, site.at)
    if operator in ("<<", ">>"):
        return bitwise.shift(operator, site, operands[0], operands[1])
    if operator == "+":
        return _add(site, operands)
    if operator == "**":
        return _power(site, operands[0].word(), operands[1])
    a, b = map(Operand.word, operands)
    if operator == "-":
        return _subtract(site, a, b)
    if operator == "*":
        return _multiply(site, a, b)
    if operator in ("/", "%"):
        return _divide(site, a, b)[operator == "%"]
    return Bits(_compare(site, operator, a, b))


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
    result = int(reduce(_ON_NUMBERS[operator], numbers))
    check_number(result.bit_length(), at)
    return result


def majority(site: Site, slots: Slots) -> int:
    """Whether more than half of some bits are 1."""
    site.spend(gates=bitwise.XOR_GATES * len(slots))
    terms = [(1, Bits((slot,))) for slot in slots]
    return site.is_positive([*terms, (-(len(slots) // 2), _ONE)])[0]


def _sum(site: Site, terms: Terms, known: Bounds, signed: bool, live: int, width: int) -> Bits:
    """A result of `width` bits, or more for a sign. Unsigned, all but `live` are plainly zero."""
    if signed:
        live = width = max(width, known.width(signed=True))
    return Bits(extend(site.add(terms, live), width), (), signed, known, terms)


def _add(site: Site, operands: Sequence[Operand]) -> Bits:
    words = list(map(Operand.word, operands))
    sizes = [each.bounds.width() for each in words]
    site.spend(gates=ADDER_GATES * (sum(sizes) - min(sizes)))
    # The width follows from the operands' widths, which a reader knows, not from their ranges.
    live = sum(
        max(1, abs(value)) if isinstance(value, int) else 2 ** len(significant(each.slots)) - 1
        for (value, _), each in zip(operands, words, strict=True)
    ).bit_length()
    width = max(live, *(len(each.slots) for each in words))
    known = Bounds(*map(sum, zip(*(each.bounds for each in words), strict=True)))
    signed = any(each.signed for each in words)
    return _sum(site, [(1, each) for each in words], known, signed, live, width)


def _subtract(site: Site, a: Bits, b: Bits) -> Bits:
    width = max(len(a.slots), len(b.slots)) + 1
    site.spend(gates=ADDER_GATES * max(a.bounds.width(), b.bounds.width()))
    known = Bounds(a.bounds.low - b.bounds.high, a.bounds.high - b.bounds.low)
    return _sum(site, [(1, a), (-1, b)], known, True, width, width)


def _multiply(site: Site, a: Bits, b: Bits) -> Bits:
    """Long multiplication: `a`, once for each bit of `b`."""
    a, b = (b, a) if a.is_constant else (a, b)
    x, y = significant(a.slots), significant(b.slots)
    site.spend(gates=ADDER_GATES * (len(x) - x.count(FALSE)) * (len(y) - y.count(FALSE)))
    terms = []
    if b.is_constant:
        # Many copies of a sum's terms would cost more than as many copies of the sum.
        factor = sum(weight for weight, _ in b.weighted_slots())
        terms.append((factor, a if factor.bit_count() == 1 else replace(a, terms=())))
    else:
        for weight, slot in b.weighted_slots():
            row = bitwise.gate(site, "&", [x, [slot] * len(x)])
            terms.append((weight, Bits(extend(row, len(a.slots)), signed=a.signed)))
    known = Bounds.around(p * q for p, q in product(a.bounds, b.bounds))
    if a.signed == b.signed and tuple(a.slots) == tuple(b.slots):
        known = Bounds(max(0, known.low), known.high)
    live = len(x) + len(y) - (min(len(x), len(y)) == 1)
    return _sum(site, terms, known, a.signed or b.signed, live, len(a.slots) + len(b.slots))


def _compare(site: Site, operator: str, a: Bits, b: Bits) -> Slots:
    if operator in ("==", "!="):
        differences = bitwise.gate(site, "^", [each.slots for each in aligned([a, b])])
        gate = "nor" if operator == "==" else "|"
        return bitwise.gate(site, gate, [(slot,) for slot in differences])
    check_number(width := max(len(a.slots), len(b.slots)), site.at)
    site.spend(gates=bitwise.XOR_GATES * width)
    more, less = (a, b) if operator in (">", ">=") else (b, a)
    return site.is_positive([(1, more), (-1, less), (int("=" in operator), _ONE)])


def _power(site: Site, base: Bits, exponent: Operand) -> Bits:
    """By squaring and multiplying."""
    if (times := exponent.number("an exponent")) < 0:
        raise site.at.error("the right side of `**` is negative")
    check_number(len(base.slots) * times, site.at)
    result = base if times else _ONE
    for digit in f"{times:b}"[1:]:
        result = _multiply(site, result, result)
        result = _multiply(site, result, base) if digit == "1" else result
    return result


# Division


def _divide(site: Site, a: Bits, b: Bits) -> tuple[Bits, Bits]:
    """Python's `divmod`, except that dividing by 0 gives 0 and 0, as it does in NumPy."""
    low, high = b.bounds
    if low == high == 0:
        raise site.at.error("this divides by zero")
    if low == high > 0 and high.bit_count() == 1:
        places = high.bit_length() - 1
        return bitwise.shift_right(a, places), Bits(a.resized(places) or (FALSE,))
    if low >= 0:
        quotient, remainder = _divide_by_natural(site, a, b)
    else:  # Negating both operands keeps the quotient, and negates the remainder.
        x, y = (_negated_if(site, b.slots[-1], each) for each in (a, b))
        size = Bounds(max(0, -high), max(-low, high))
        quotient, remainder = _divide_by_natural(site, x, y.holding(size, size.width()))
        remainder = _negated_if(site, b.slots[-1], remainder)
    divisors = [each for each in (low, -1, 1, high) if each and low <= each <= high]
    quotients = [x // y for x, y in product(a.bounds, divisors)]
    if low <= 0 <= high:
        (is_zero,) = _compare(site, "==", b, _ZERO)
        quotient = bitwise.choose(site, is_zero, _ZERO, quotient)
        remainder = bitwise.choose(site, is_zero, _ZERO, remainder)
        quotients.append(0)
    signed, known = a.signed or b.signed, Bounds.around(quotients)
    rest = Bounds(min(0, low + 1), max(0, high - 1))
    return (
        quotient.holding(known, max(len(a.slots), known.width(signed=signed)), signed=signed),
        remainder.holding(rest, rest.width(signed=b.signed), signed=b.signed),
    )


def _divide_by_natural(site: Site, a: Bits, b: Bits) -> tuple[Bits, Bits]:
    """For a negative `a`, the quotient is `~(~a / b)` and the remainder `b - 1 - ~a % b`."""
    if a.bounds.low >= 0:
        return _long_division(site, a, b)
    sign = a.slots[-1]

    def inverted_if_negative(slots: Slots) -> Slots:
        return bitwise.gate(site, "^", [slots, [sign] * len(slots)])

    digits = a.resized(max(1, a.bounds.width(signed=True) - 1))
    quotient, remainder = _long_division(site, Bits(inverted_if_negative(digits)), b)
    rest = _subtract(site, _subtract(site, b, _ONE), remainder)
    quotient = Bits((*inverted_if_negative(quotient.slots), sign), signed=True)
    return quotient, bitwise.choose(site, sign, rest, remainder)


def _long_division(site: Site, a: Bits, b: Bits) -> tuple[Bits, Bits]:
    """Bring down each bit of `a` in turn, and take `b` from the remainder wherever it goes."""
    b = b.holding(b.bounds, b.bounds.width())
    most = max(1, (b.bounds.high - 1).bit_length())
    quotient, remainder = [], Bits(())
    for slot in reversed(a.resized(a.bounds.width())):
        remainder = Bits((slot, *remainder.slots))
        if remainder.bounds.high < b.bounds.low:
            quotient.append(FALSE)
            continue
        difference = _subtract(site, remainder, b)
        borrow, width = difference.slots[-1], min(most, len(remainder.slots))
        kept, reduced = Bits(remainder.slots[:width]), Bits(difference.slots[:width])
        remainder = bitwise.choose(site, borrow, kept, reduced)
        quotient += bitwise.gate(site, "~", [(borrow,)])
    return Bits(quotient[::-1]), remainder


def _negated_if(site: Site, condition: int, bits: Bits) -> Bits:
    return bitwise.choose(site, condition, _subtract(site, _ZERO, bits), bits)
