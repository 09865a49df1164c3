"""What an expression can be: a number or a list known at compile time, or bits in the circuit.

A number has no width of its own until it meets bits. The rule that nothing is cut silently is
`fit`.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

from nandnet.frontend.language import syntax
from nandnet.frontend.language.modules import Bits, Bounds, Slots, check_width, constant
from nandnet.frontend.language.syntax import Span
from nandnet.support.errors import NandnetError, counted

MAX_NUMBER_BITS = 1 << 16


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


def word(operand: Operand) -> Bits:
    """A value as one number. An array is one unsigned bus, and a number takes the fewest bits."""
    value, at = operand.value, operand.at
    if isinstance(value, Bits):
        return Bits(value.slots) if value.element else value
    if not isinstance(value, int):
        raise at.error(
            f"`{at.quote}` is a list, and bits are needed here",
            "pick an entry with `[index]`, or join bits with `concat(high, low)`",
        )
    if isinstance(value, InvertedNumber):
        raise _no_width(operand)
    return Bits.of(value)


def written_word(operand: Operand) -> Bits:
    """Like `word`, but a binary or hexadecimal number keeps its leading zeros."""
    bits, value = word(operand), operand.value
    return bits.holding(bits.bounds, value.width) if isinstance(value, Sized) else bits


def bus(operand: Operand) -> Slots:
    """A value's bits, where they are not read as a number."""
    if isinstance(operand.value, int) and operand.value < 0:
        raise _no_width(operand)
    return written_word(operand).slots


def exact_bus(operand: Operand, *, plain_bits: bool = True) -> Slots:
    """The bits of a value whose width decides the result. `plain_bits` lets 0 and 1 be one bit."""
    value = operand.value
    if isinstance(value, int) and not isinstance(value, Sized) and (value > 1 or not plain_bits):
        raise operand.at.error(
            f"the width of `{operand.at.quote}` matters here, and it has none",
            f"write it in binary or hexadecimal, or slice it: `{operand.text}[7:0]`",
        )
    return bus(operand)


def least_width(operand: Operand) -> int:
    if isinstance(operand.value, InvertedNumber):
        return max(1, (~operand.value).bit_length())
    return len(word(operand).slots)


def fit(operand: Operand, place: Bits, name: str) -> Slots:
    """A value as the bits of `place`: filled out with its sign, but never cut."""
    value, width = operand.value, len(place.slots)
    if isinstance(value, Bits) and place.element and value.element:
        if value.element != place.element:
            raise operand.at.error(
                f"`{operand.at.quote}` and {name} have words of different widths"
            )
        if place.signed and not value.signed:
            raise operand.at.error(
                f"the words of {name} are signed, and those of `{operand.at.quote}` are not"
            )
    if isinstance(value, InvertedNumber):
        if least_width(operand) > width:
            raise _too_wide(operand, width, name)
        return constant(value, width)
    bits = word(operand)
    if len(bits.slots) > width and bits.bounds.width() > width:
        raise _too_wide(operand, width, name)
    # A slice names the very bits that it wants, which is how a signed value wraps.
    is_number = place.signed and not place.element and not isinstance(operand.node, syntax.Slice)
    if is_number and bits.bounds.width(signed=True) > width:
        raise width_error(
            operand.at,
            f"`{operand.at.quote}` can be {show(bits.bounds.high)}, but {name} is signed,"
            f" and holds {show(place.bounds.high)} at most",
            f"to let it wrap, write `{operand.text}[{width - 1}:0]`",
        )
    return bits.resized(width)


def one_bit(operand: Operand, user: str) -> Slots:
    """A truth value. Languages disagree on what a whole bus would mean."""
    if isinstance(operand.value, int) and not isinstance(operand.value, InvertedNumber):
        return constant(operand.value != 0, 1)
    slots, text = word(operand).slots, operand.at.quote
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
        return Bits(bus(operand))
    row_lengths = {len(row) if isinstance(row, tuple | range) else None for row in value}
    if len(row_lengths) != 1:
        raise node.at.error("a list that a bus indexes needs entries that are all of one length")
    words = [written_word(Operand(entry, node)) for entry in entries(operand)]
    check_width(max((len(each.slots) for each in words), default=1) * len(words), node.at)
    words = aligned(words or [Bits.of(0)])
    known = Bounds.around(end for each in words for end in each.bounds)
    element = (*filter(None, row_lengths), len(words[0].slots))
    return Bits([slot for each in words for slot in each.slots], element, words[0].signed, known)


def aligned(words: Sequence[Bits]) -> list[Bits]:
    """The same numbers, equally wide, and all signed if one is."""
    signed = any(each.signed for each in words)
    width = max(len(each.slots) + (signed and not each.signed) for each in words)
    return [each.holding(each.bounds, width, signed=signed) for each in words]


def entries(operand: Operand) -> list[Value]:
    """A list's entries, or those of a list of lists, row by row."""
    found: list[Value] = []
    for row in operand.value if isinstance(operand.value, tuple | range) else [operand.value]:
        found += row if isinstance(row, tuple | range) else [row]
        check_width(len(found), operand.at)
    return found


def _no_width(operand: Operand) -> NandnetError:
    at = operand.at
    return at.error(f"`{at.quote}` has no width here", f"give it one: `{operand.text}[7:0]`")


def _too_wide(operand: Operand, width: int, target: str) -> WidthError:
    needed = least_width(operand)
    cut = f"{operand.text}[{width - 1}:0]" if width > 1 else f"{operand.text}[0]"
    hint = f"to keep the low {'bit' if width == 1 else f'{width:,} bits'}, write `{cut}`"
    if width == 1 and isinstance(operand.node, syntax.Operation) and operand.node.operator == "+":
        hint = f"in a module `+` adds, and OR is `|`; {hint}"
    return width_error(
        operand.at,
        f"`{operand.at.quote}` has {needed:,} bits, but {target} has {counted(width, 'bit')}",
        hint,
    )
