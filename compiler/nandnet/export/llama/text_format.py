"""The text that a model reads and writes: a line for each pass of the circuit.

    inputs=outputs,next state

Each port has a fixed number of digits, so every line has the same kind of token in each column.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from nandnet.ir import Interface, Port, find_port
from nandnet.support.errors import NandnetError
from nandnet.support.numerals import any_number_of_digits

VALUE_BITS = 4
_RADIXES = {2: "b", 10: "d", 16: "x"}


class Flag(IntEnum):
    """The bits of a token's code, after those of its value."""

    TEXT = VALUE_BITS
    """Set in every token but the start, whose code is 0."""
    DIGIT = 5
    SIGN = 6
    COMMA = 7
    EQUALS = 8
    NEWLINE = 9
    REFUSAL = 10
    END = 11


CODE_BITS = VALUE_BITS + len(Flag)


class TextToken(NamedTuple):
    text: str
    code: int
    is_written: bool = True
    """Whether the model writes it. No two such tokens have one code."""


UNKNOWN, START, END = "<unk>", "<s>", "</s>"
SPECIALS = UNKNOWN, START, END
"""The first tokens, as in Llama 2. A token for each byte follows, so no character is dropped."""
NEWLINE, REFUSAL = "<0x0A>", "<0x3F>"
"""The model's `?` is the byte's token and a typed `?` is another, so only its own ends the text."""


def vocabulary(radix: int) -> list[TextToken]:
    def token(text: str, flag: Flag | None = None, value: int = 0) -> TextToken:
        code = 1 << Flag.TEXT | (1 << flag if flag else 0) | value
        return TextToken(text, code, is_written=bool(flag) and text not in [*"ABCDEF"])

    bytes_with_a_meaning = {NEWLINE: Flag.NEWLINE, REFUSAL: Flag.REFUSAL}
    return [
        *(token(UNKNOWN), TextToken(START, 0, is_written=False), token(END, Flag.END)),
        *(token(x := f"<0x{byte:02X}>", bytes_with_a_meaning.get(x)) for byte in range(256)),
        *(token(",", Flag.COMMA), token("=", Flag.EQUALS), token("?")),
        *(token("+", Flag.SIGN), token("-", Flag.SIGN, 1)),
        *(token(f"{value:x}", Flag.DIGIT, value) for value in range(radix)),
        *(token(f"{value:X}", Flag.DIGIT, value) for value in range(10, radix)),
    ]


@dataclass(frozen=True)
class TextFormat:
    circuit: Interface
    radix: int
    until: str | None
    """The output that ends a clocked circuit's text, in the first cycle in which it is not 0."""

    def __post_init__(self) -> None:
        if not isinstance(self.radix, int) or self.radix not in _RADIXES:
            raise NandnetError(f"the radix cannot be {self.radix!r}", hint="choose 2, 10 or 16")
        if self.until is not None:
            if not self.circuit.registers:
                raise NandnetError(
                    f"`{self.circuit.name}` has no registers, so it has no cycles",
                    hint="leave out --until",
                )
            find_port(self.circuit.outputs, self.until, "output")

    @property
    def results(self) -> tuple[Port, ...]:
        return self.circuit.outputs + self.circuit.next_state

    @property
    def runs_on(self) -> bool:
        """Whether the model starts the next line itself, with the same inputs, or stops."""
        return bool(self.circuit.registers) and (self.until is not None or not self.circuit.inputs)

    @cached_property
    def columns(self) -> tuple[Flag, ...]:
        """The kind of each token of a line."""
        zeros = self.prompt([0] * len(self.circuit.inputs)) + self.answer([0] * len(self.results))
        kinds = {"0": Flag.DIGIT, "+": Flag.SIGN, ",": Flag.COMMA, "=": Flag.EQUALS}
        end = Flag.NEWLINE if self.circuit.registers else Flag.END
        return (*(kinds[character] for character in zeros), end)

    @cached_property
    def prompt_length(self) -> int:
        return len(self.prompt([0] * len(self.circuit.inputs)))

    @property
    def window(self) -> int:
        """The tokens that the model looks at: this line, and with registers the one before."""
        return len(self.columns) * (2 if self.circuit.registers else 1)

    @property
    def digit_bits(self) -> int:
        return (self.radix - 1).bit_length()

    def has_sign(self, port: Port) -> bool:
        """In binary and hex, a signed port is its two's complement."""
        return port.signed and self.radix == 10

    def number(self, port: Port, pattern: int) -> str:
        """The port's bits as text."""
        sign, spelling = "+" * self.has_sign(port), _RADIXES[self.radix]
        value, longest = (
            (port.value_of(pattern), port.lowest) if sign else (pattern, port.pattern_of(-1))
        )
        with any_number_of_digits():
            return format(value, f"{sign}0{len(format(longest, spelling))}{spelling}")

    def prompt(self, patterns: Sequence[int]) -> str:
        return ",".join(map(self.number, self.circuit.inputs, patterns)) + "=" * bool(patterns)

    def answer(self, patterns: Sequence[int]) -> str:
        return ",".join(map(self.number, self.results, patterns))
