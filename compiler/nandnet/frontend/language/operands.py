"""What an expression can be: a number or a list known at compile time, or bits in the circuit.

A number has no width of its own until it meets bits. The rule that nothing is cut silently is
`fit`.
"""

from dataclasses import dataclass
from math import prod
from typing import NamedTuple, Self

from nandnet.frontend.language import syntax
from nandnet.frontend.language.modules import Slots, check_width
from nandnet.frontend.language.syntax import Span
from nandnet.ir import FALSE
from nandnet.logic.arithmetic import constant, extend
from nandnet.support.errors import NandnetError, counted

MAX_NUMBER_BITS = 1 << 16


@dataclass(frozen=True, slots=True)
class Bits:
    """A bus, or an array laid out flat. `element` is the shape of what one index picks."""

    slots: Slots
    element: tuple[int, ...] = ()

    @property
    def stride(self) -> int:
        return prod(self.element)

    @property
    def count(self) -> int:
        return len(self.slots) // self.stride


class Sized(int):
    """A number that spells out its width, as `0b0010` does."""

    width: int

    def __new__(cls, value: int, width: int) -> Self:
        number = super().__new__(cls, value)
        number.width = width
        return number


class InvertedNumber(int):
    """An inverted number, such as `~3`, whose ones go on as far as the bits that it meets."""


Value = int | Bits | tuple["Value", ...] | range


class Operand(NamedTuple):
    value: Value
    node: syntax.Expression

    @property
    def at(self) -> Span:
        return self.node.at

    @property
    def text(self) -> str:
        """The source, in brackets if an index or an operator could not follow it as it is."""
        node, text = self.node, self.at.quote
        if not isinstance(node, syntax.Operation | syntax.Ternary):
            return text
        last = node.if_false if isinstance(node, syntax.Ternary) else node.operands[-1]
        is_bracketed = text.endswith(")") and last.at.end < node.at.end
        return text if is_bracketed else f"({text})"


class WidthError(NandnetError):
    """An error that another width for some wire could have avoided."""


def width_error(at: Span, message: str, hint: str | None = None) -> WidthError:
    return WidthError(message, at.location, hint)


def show(number: int) -> str:
    return f"{number:d}" if number.bit_length() <= 64 else f"a {number.bit_length():,}-bit number"


def check_number(bits: int, at: Span) -> None:
    if bits > MAX_NUMBER_BITS:
        raise at.error(f"`{at.quote}` passes the limit of {MAX_NUMBER_BITS:,} bits in a number")


def number(operand: Operand, purpose: str) -> int:
    """A value that `purpose` needs to know at compile time."""
    if isinstance(operand.value, int):
        return operand.value
    if not isinstance(operand.value, Bits):
        raise operand.at.error(f"{purpose} must be a number, and `{operand.at.quote}` is a list")
    raise operand.at.error(
        f"{purpose} must be known at compile time, and `{operand.at.quote}` is a signal",
        "use numbers, parameters, loop variables and names made with `const`",
    )


def bus(operand: Operand) -> Slots:
    """The bits of a value. A number takes as few as it can."""
    value, at = operand.value, operand.at
    if isinstance(value, Bits):
        return value.slots
    if not isinstance(value, int):
        raise at.error(
            f"`{at.quote}` is a list, and bits are needed here",
            "pick an entry with `[index]`, or join bits with `concat(high, low)`",
        )
    if isinstance(value, InvertedNumber):
        raise at.error(f"`{at.quote}` has no width here", f"give it one: `{operand.text}[7:0]`")
    if value < 0:
        raise at.error(
            f"`{at.quote}` is negative, and values are unsigned",
            f"for all ones write `~0`, and for two's complement `{operand.text}[7:0]`",
        )
    return constant(value, max(1, value.bit_length()))


def written_bus(operand: Operand) -> Slots:
    """Like `bus`, but a binary or hexadecimal number keeps its leading zeros."""
    value = operand.value
    return constant(value, value.width) if isinstance(value, Sized) else bus(operand)


def exact_bus(operand: Operand, *, plain_bits: bool = True) -> Slots:
    """The bits of a value whose width decides the result. `plain_bits` lets 0 and 1 be one bit."""
    value = operand.value
    if isinstance(value, int) and not isinstance(value, Sized) and (value > 1 or not plain_bits):
        raise operand.at.error(
            f"the width of `{operand.at.quote}` matters here, and it has none",
            f"write it in binary or hexadecimal, or slice it: `{operand.text}[7:0]`",
        )
    return written_bus(operand)


def least_width(operand: Operand) -> int:
    if isinstance(operand.value, InvertedNumber):
        return max(1, (~operand.value).bit_length())
    return len(bus(operand))


def significant(slots: Slots) -> Slots:
    """The bits below those that are zero whatever the inputs."""
    width = len(slots)
    while width > 1 and slots[width - 1] == FALSE:
        width -= 1
    return slots[:width]


def fit(operand: Operand, width: int, target: str, element: tuple[int, ...] = ()) -> Slots:
    """A value as exactly `width` bits: filled with zeros, but never cut."""
    value = operand.value
    if element and isinstance(value, Bits) and value.element not in ((), element):
        raise operand.at.error(f"`{operand.at.quote}` and {target} have words of different widths")
    if isinstance(value, Bits) and len(value.slots) == width:
        return value.slots
    if isinstance(value, InvertedNumber) and least_width(operand) <= width:
        return constant(value, width)
    needed = least_width(operand)
    if isinstance(value, InvertedNumber) or len(slots := significant(bus(operand))) > width:
        raise _too_wide(operand, needed, width, target)
    return extend(slots, width)


def one_bit(operand: Operand, user: str) -> Slots:
    """A truth value. Languages disagree on what a whole bus would mean."""
    if isinstance(operand.value, int) and not isinstance(operand.value, InvertedNumber):
        return constant(operand.value != 0, 1)
    slots, text = bus(operand), operand.at.quote
    if len(slots) > 1:
        bitwise = {"`not`": "~", "`and`": "&", "`or`": "|"}.get(user)
        raise operand.at.error(
            f"{user} takes one bit, and `{text}` has {len(slots):,}",
            f"write `any({text})` for “is not zero”"
            + (f", or use `{bitwise}` to work bit by bit" if bitwise else ""),
        )
    return slots


def as_array(operand: Operand) -> Bits:
    """Anything that can be indexed, as bits. A list's words are as wide as its widest entry."""
    value, node = operand
    if isinstance(value, Bits):
        return value
    if isinstance(value, int):
        return Bits(written_bus(operand))
    row_lengths = {len(row) if isinstance(row, tuple | range) else None for row in value}
    if len(row_lengths) != 1:
        raise node.at.error("a list that a bus indexes needs entries that are all of one length")
    words = [written_bus(Operand(entry, node)) for entry in entries(operand)]
    width = max(map(len, words), default=1)
    check_width(width * len(words), node.at)
    slots = [slot for word in words for slot in extend(word, width)]
    return Bits(slots, (*filter(None, row_lengths), width))


def entries(operand: Operand) -> list[Value]:
    """A list's entries, or those of a list of lists, row by row."""
    found: list[Value] = []
    for row in operand.value if isinstance(operand.value, tuple | range) else [operand.value]:
        found += row if isinstance(row, tuple | range) else [row]
        check_width(len(found), operand.at)
    return found


def _too_wide(operand: Operand, needed: int, width: int, target: str) -> WidthError:
    cut = f"{operand.text}[{width - 1}:0]" if width > 1 else f"{operand.text}[0]"
    hint = f"to keep the low {'bit' if width == 1 else f'{width:,} bits'}, write `{cut}`"
    if width == 1 and isinstance(operand.node, syntax.Operation) and operand.node.operator == "+":
        hint = f"in a module `+` adds, and OR is `|`; {hint}"
    return width_error(
        operand.at,
        f"`{operand.at.quote}` has {needed:,} bits, but {target} has {counted(width, 'bit')}",
        hint,
    )
