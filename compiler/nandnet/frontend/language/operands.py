"""What an expression can be: a number or a list known at compile time, or bits in the circuit.

A number has no width of its own until it meets bits. The rule that nothing is cut silently is
`Operand.fit`.
"""

from __future__ import annotations

from typing import NamedTuple, Self

from nandnet.frontend.language import syntax
from nandnet.frontend.language.bits import Bits, Bounds, Slots, aligned, constant
from nandnet.frontend.language.syntax import Span
from nandnet.support.errors import NandnetError, counted

MAX_WIDTH = 1 << 20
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
    """A value and its text, so that each way of using it can say why it will not do."""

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

    def number(self, purpose: str) -> int:
        """A value that `purpose` needs to know at compile time."""
        if isinstance(self.value, int):
            return self.value
        if not isinstance(self.value, Bits):
            raise self.at.error(f"{purpose} must be a number, and `{self.at.quote}` is a list")
        raise self.at.error(
            f"{purpose} must be known at compile time, and `{self.at.quote}` is a signal",
            "use numbers, parameters, loop variables and names made with `const`",
        )

    def word(self) -> Bits:
        """As one number. An array is one unsigned bus, and a number takes the fewest bits."""
        value, at = self.value, self.at
        if isinstance(value, Bits):
            return Bits(value.slots) if value.element else value
        if not isinstance(value, int):
            raise at.error(
                f"`{at.quote}` is a list, and bits are needed here",
                "pick an entry with `[index]`, or join bits with `concat(high, low)`",
            )
        if isinstance(value, InvertedNumber):
            raise self._no_width()
        return Bits.of(value)

    def written_word(self) -> Bits:
        """Like `word`, but a binary or hexadecimal number keeps its leading zeros."""
        bits, value = self.word(), self.value
        return bits.holding(bits.bounds, value.width) if isinstance(value, Sized) else bits

    def bus(self) -> Slots:
        """A value's bits, where they are not read as a number."""
        if isinstance(self.value, int) and self.value < 0:
            raise self._no_width()
        return self.written_word().slots

    def exact_bus(self, *, plain_bits: bool = True) -> Slots:
        """The bits, where their width decides the result. `plain_bits` lets 0 and 1 be one bit."""
        if type(self.value) is int and (self.value > 1 or not plain_bits):
            raise self.at.error(
                f"the width of `{self.at.quote}` matters here, and it has none",
                f"write it in binary or hexadecimal, or slice it: `{self.text}[7:0]`",
            )
        return self.bus()

    def least_width(self) -> int:
        if isinstance(self.value, InvertedNumber):
            return max(1, (~self.value).bit_length())
        return len(self.word().slots)

    def fit(self, place: Bits, name: str) -> Slots:
        """A value as the bits of `place`: filled out with its sign, but never cut."""
        value, width, quote = self.value, len(place.slots), self.at.quote
        if isinstance(value, Bits) and place.element and value.element:
            if value.element != place.element:
                raise self.at.error(f"`{quote}` and {name} have words of different widths")
            if place.signed and not value.signed:
                raise self.at.error(f"`{quote}` and {name} have words of different signs")
        if isinstance(value, InvertedNumber):
            if self.least_width() > width:
                raise self._too_wide(width, name)
            return constant(value, width)
        bits = self.word()
        if len(bits.slots) > width and bits.bounds.width() > width:
            raise self._too_wide(width, name)
        # A slice names the very bits that it wants, which is how a signed value wraps.
        is_number = place.signed and not place.element and not isinstance(self.node, syntax.Slice)
        if is_number and bits.bounds.width(signed=True) > width:
            raise width_error(
                self.at,
                f"`{quote}` can be {show(bits.bounds.high)}, but {name} is signed,"
                f" and holds {show(place.bounds.high)} at most",
                f"to let it wrap, write `{self.text}[{width - 1}:0]`",
            )
        return bits.resized(width)

    def one_bit(self, user: str) -> Slots:
        """A truth value. Languages disagree on what a whole bus would mean."""
        if isinstance(self.value, int) and not isinstance(self.value, InvertedNumber):
            return constant(self.value != 0, 1)
        slots, text = self.word().slots, self.at.quote
        if len(slots) > 1:
            bitwise = {"`not`": "~", "`and`": "&", "`or`": "|"}.get(user)
            raise self.at.error(
                f"{user} takes one bit, and `{text}` has {len(slots):,}",
                f"write `any({text})` for “is not zero”"
                + (f", or use `{bitwise}` to work bit by bit" if bitwise else ""),
            )
        return slots

    def as_array(self) -> Bits:
        """Anything that can be indexed, as bits. A list's words are as wide as its widest entry."""
        value, node = self
        if isinstance(value, Bits):
            return value
        if isinstance(value, int):
            return Bits(self.bus())
        row_lengths = {len(row) if isinstance(row, tuple | range) else None for row in value}
        if len(row_lengths) != 1:
            raise node.at.error("a list that a bus indexes needs entries of one length")
        words = [Operand(entry, node).written_word() for entry in self.entries()]
        check_width(max((len(each.slots) for each in words), default=1) * len(words), node.at)
        words = aligned(words or [Bits.of(0)])
        slots = [slot for each in words for slot in each.slots]
        known = Bounds.around(end for each in words for end in each.bounds)
        element = (*filter(None, row_lengths), len(words[0].slots))
        return Bits(slots, element, words[0].signed, known)

    def entries(self) -> list[Value]:
        """A list's entries, or those of a list of lists, row by row."""
        found: list[Value] = []
        for row in self.value if isinstance(self.value, tuple | range) else [self.value]:
            found += row if isinstance(row, tuple | range) else [row]
            check_width(len(found), self.at)
        return found

    def _no_width(self) -> NandnetError:
        at = self.at
        return at.error(f"`{at.quote}` has no width here", f"give it one: `{self.text}[7:0]`")

    def _too_wide(self, width: int, target: str) -> WidthError:
        needed = self.least_width()
        cut = f"{self.text}[{width - 1}:0]" if width > 1 else f"{self.text}[0]"
        hint = f"to keep the low {'bit' if width == 1 else f'{width:,} bits'}, write `{cut}`"
        if width == 1 and isinstance(self.node, syntax.Operation) and self.node.operator == "+":
            hint = f"in a module `+` adds, and OR is `|`; {hint}"
        return width_error(
            self.at,
            f"`{self.at.quote}` has {needed:,} bits, but {target} has {counted(width, 'bit')}",
            hint,
        )


class WidthError(NandnetError):
    """An error that another width for some wire could have avoided."""


def width_error(at: Span, message: str, hint: str | None = None) -> WidthError:
    return WidthError(message, at.location, hint)


def show(number: int) -> str:
    return f"{number:d}" if number.bit_length() <= 64 else f"a {number.bit_length():,}-bit number"


def check_width(width: int, at: Span) -> None:
    if width > MAX_WIDTH:
        raise at.error(f"`{at.quote}` passes the limit of {MAX_WIDTH:,} bits in a bus or array")


def check_number(bits: int, at: Span) -> None:
    if bits > MAX_NUMBER_BITS:
        raise at.error(f"`{at.quote}` passes the limit of {MAX_NUMBER_BITS:,} bits in a number")
