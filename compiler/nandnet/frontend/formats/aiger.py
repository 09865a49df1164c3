"""AIGER 1.9, binary and ASCII: a graph of two-input ANDs whose edges may invert.

A literal is twice a variable's number, plus 1 if inverted; 0 and 1 are the constants. After the
header come inputs, latches, outputs, properties, ANDs, symbols and a comment. The binary form
leaves out what the order implies, and stores each AND as two differences, seven bits to a byte.
"""

import codecs
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from nandnet.frontend.formats.assembly import assemble
from nandnet.frontend.formats.functions import two_input_product
from nandnet.frontend.formats.lines import Lines, whole_numbers
from nandnet.frontend.formats.wiring import Latch, Pin, Place, Wiring, check_port_bits
from nandnet.ir import FALSE, MAX_GATES, Builder, Design, Port
from nandnet.support.errors import Location, NandnetError
from nandnet.support.files import read_bytes

_SYMBOL = re.compile(r"([ilobcjf])([0-9]{1,18})\s+(.+)")
_AND = [[two_input_product(a_is, b_is) for b_is in (1, 0)] for a_is in (1, 0)]
"""Indexed by whether each operand is inverted."""
_And = tuple[int, int, int, Place]
"""Its own literal, and those of its operands."""


@dataclass(frozen=True)
class _Header:
    variables: int
    inputs: int
    latches: int
    outputs: int
    ands: int
    bad_states: int = 0
    constraints: int = 0
    justice: int = 0
    fairness: int = 0


def read_aiger(path: Path) -> Design:
    return _AigerReader(path).design()


class _AigerReader:
    """Wires are keyed by their even literal. In the binary form, a place is a byte offset."""

    def __init__(self, path: Path) -> None:
        self.data = read_bytes(path)
        self.offset = len(codecs.BOM_UTF8) if self.data.startswith(codecs.BOM_UTF8) else 0
        self.is_binary = self.data.startswith(b"aig", self.offset)
        if self.is_binary:
            self.lines, locate = self._binary_lines(), lambda at: Location(str(path), offset=at)
        else:
            text = Lines.read(path)
            self.lines, locate = text.numbered(), text.locate
        self.wiring = Wiring[int](path.stem, locate, constants={0: FALSE})
        self.place = 0
        self.header = self._header(len(self.data))
        self.inverted: dict[int, Place] = {}

    def design(self) -> Design:
        wiring, header = self.wiring, self.header
        for position in range(header.inputs):
            [literal] = [2 * (position + 1)] if self.is_binary else self._literals("an input", 1)
            wiring.input(f"i{position}", self._defined(literal), self.place)
        for position in range(header.latches):
            self._latch(position)
        counts = {"o": header.outputs, "b": header.bad_states, "c": header.constraints}
        for kind, count in counts.items():
            for position in range(count):
                [literal] = self._literals("an output", 1)
                wiring.output(f"{kind}{position}", self._sink(literal), self.place)
        self._skip_liveness()
        wiring.gates += [
            (own, _AND[a & 1][b & 1], (a & ~1, b & ~1), place)
            for own, a, b, place in (self._binary_ands() if self.is_binary else self._ascii_ands())
        ]
        self._read_symbols()
        if header.bad_states or header.constraints:
            wiring.notes.append("bad-state properties and constraints were read as outputs")
        wiring.gates += [(key, Builder.not_, [key - 1], at) for key, at in self.inverted.items()]
        return assemble(wiring)

    def _error(self, message: str, hint: str | None = None) -> NandnetError:
        return self.wiring.error(message, self.place, hint)

    def _literals(self, what: str, *counts: int) -> list[int]:
        literals = self._numbers(what, *counts)
        if max(literals) > (most := 2 * self.header.variables + 1):
            raise self._error(f"the literal {max(literals)} is out of range: the last is {most}")
        return literals

    def _defined(self, literal: int) -> int:
        if literal < 2 or literal % 2:
            raise self._error(f"the literal {literal} cannot be defined: it is odd or a constant")
        return literal

    def _words(self, what: str) -> list[str]:
        for self.place, line in self.lines:  # noqa: B020
            if words := line.split():
                return words
        raise self._error(f"the file is cut off: {what} is missing")

    def _numbers(self, what: str, *counts: int) -> list[int]:
        numbers = whole_numbers(self._words(what))
        if numbers is None or len(numbers) not in counts:
            wanted = " or ".join(map(str, counts)) + " number" + "s" * (counts != (1,))
            raise self._error(f"expected {what}, which is {wanted}")
        return numbers

    def _header(self, size: int) -> _Header:
        magic, *words = self._words("the header")
        numbers = whole_numbers(words)
        if magic not in ("aig", "aag") or numbers is None or not 5 <= len(numbers) <= 9:
            hint = "it must start with `aig` or `aag` and M I L O A"
            raise self._error("this is not AIGER", hint)
        header = _Header(*numbers)
        if header.inputs + header.latches + header.ands > header.variables:
            raise self._error("the header has more inputs, latches and ANDs than variables")
        if 2 * sum(numbers[2:]) > size:
            raise self._error(
                f"the header promises more than a file of {size:,} bytes can hold",
                "the file may be cut off",
            )
        if header.ands > MAX_GATES:
            raise self._error(f"{header.ands:,} gates are more than {MAX_GATES:,}, the limit")
        check_port_bits(header.inputs, self.wiring.locate(self.place))
        return header

    def _latch(self, position: int) -> None:
        if self.is_binary:
            literals = [2 * (self.header.inputs + position + 1), *self._literals("a latch", 1, 2)]
        else:
            literals = self._literals("a latch", 2, 3)
        own, next_state, reset = [*literals, 0][:3]
        if reset not in (0, 1, own):
            raise self._error(f"a latch resets to 0, 1 or its own literal, not to {reset}")
        latch = Latch(self._sink(next_state), None if reset == own else reset == 1, self.place)
        self.wiring.latch(f"l{position}", self._defined(own), latch)

    def _sink(self, literal: int) -> int:
        if literal % 2:
            self.inverted.setdefault(literal, self.place)
        return literal

    def _skip_liveness(self) -> None:
        sizes = [self._numbers("a justice size", 1)[0] for _ in range(self.header.justice)]
        for _ in range(sum(sizes) + self.header.fairness):
            self._literals("a justice or fairness literal", 1)
        if sizes or self.header.fairness:
            self.wiring.notes.append("justice and fairness properties were left out")

    def _read_symbols(self) -> None:
        wiring, symbols = self.wiring, {}
        sections = wiring.inputs, wiring.registers, wiring.outputs
        defaults = {pin.port.name for pins in sections for pin in pins}
        for self.place, line in self.lines:  # noqa: B020
            if match := _SYMBOL.fullmatch(line.strip()):
                symbols[default := f"{match[1]}{int(match[2])}"] = match[3]
                if default not in defaults and match[1] not in "jf":
                    raise self._error(f"this symbol names `{default}`, which the header lacks")
            elif line.lstrip().startswith("c"):
                break
            elif line.strip():
                hint = "the header's counts may be too low"
                raise self._error("expected a symbol such as `i0 name`, or `c` and a comment", hint)
        for pins in sections:
            pins[:] = [_renamed(pin, symbols.get(pin.port.name)) for pin in pins]

    def _ascii_ands(self) -> Iterator[_And]:
        for _ in range(self.header.ands):
            own, a, b = self._literals("an AND", 3)
            yield self._defined(own), a, b, self.place

    def _binary_ands(self) -> Iterable[_And]:
        count = self.header.ands
        if not count:
            return []
        data = np.frombuffer(self.data, np.uint8)[self.offset :]
        ends = np.flatnonzero(data < 0x80)[: 2 * count] + 1
        if len(ends) < 2 * count:
            message = f"the file is cut off after {len(ends) // 2:,} of its {count:,} ANDs"
            raise self.wiring.error(message, len(self.data))
        lengths = np.diff(ends, prepend=0)
        starts = ends - lengths
        differences = np.zeros(2 * count, np.int64)
        for byte in range(5):
            longer = lengths > byte
            differences[longer] += (data[starts[longer] + byte] & 0x7F).astype(np.int64) << 7 * byte
        own = 2 * (self.header.inputs + self.header.latches + 1 + np.arange(count))
        left = own - differences[::2]
        right = left - differences[1::2]
        places = self.offset + starts[::2]
        wrong = (left == own) | (right < 0) | (lengths.reshape(-1, 2) > 5).any(axis=1)
        if wrong.any():
            message = f"the AND {own[wrong][0]} reads a literal that is out of range"
            raise self.wiring.error(message, int(places[wrong][0]))
        self.offset += int(ends[-1])
        return zip(own.tolist(), left.tolist(), right.tolist(), places.tolist(), strict=True)

    def _binary_lines(self) -> Iterator[tuple[Place, str]]:
        while (start := self.offset) < len(self.data):
            end = self.data.find(b"\n", start)
            line = self.data[start:end] if end >= 0 else self.data[start:]
            # With no newline, `12` may be what is left of `123`. A comment can end anywhere.
            if end < 0 and not line.startswith(b"c"):
                raise self.wiring.error("the file is cut off in the middle of a line", start)
            self.offset = start + len(line) + 1
            yield start, line.decode(errors="replace")


def _renamed(pin: Pin[int], name: str | None) -> Pin[int]:
    return replace(pin, port=Port(name)) if name else pin
