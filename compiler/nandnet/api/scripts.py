"""A Nand2Tetris test script, run on a network's weights.

A forward pass gives the outputs and the next state. `tick` sets that state aside and `tock` takes
it up, which are the two halves of the course's clock.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from operator import eq, ge, gt, le, lt, ne
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from lark import Token

from nandnet.frontend.formats.lines import Lines
from nandnet.frontend.nand2tetris.course_file import CourseFile
from nandnet.frontend.nand2tetris.flattening import Flattener, notes_on
from nandnet.frontend.nand2tetris.library import ROM, Chip, Library
from nandnet.ir import Interface, Network, Values, bit_ranges, forward, no_such_port
from nandnet.layout import lay_out
from nandnet.mapping import perceptrons
from nandnet.runtime import Engine
from nandnet.support.arrays import Indices
from nandnet.support.errors import Location, NandnetError, counted
from nandnet.support.packing import int_of_bits

_WORD_BITS = 16
_MOST_REPEATS, _MOST_WAITS = 1_000_000, 10_000
_SKIPPED = {"output-file", "echo", "clear-echo", "breakpoint", "clear-breakpoints"}
_RELATIONS = {"<>": ne, "<=": le, ">=": ge, "=": eq, "<": lt, ">": gt}
_VARIABLE = re.compile(r"([^\[\]]+)(\[(\d{0,9})\])?")
_COLUMN = re.compile(r"([^%]+)(?:%([BDXS])\d+\.(\d{1,3})\.\d+)?", re.IGNORECASE)
_NUMBER = re.compile(r"%B([01]+)|%X([0-9A-F]+)|(?:%D)?([-+]?[0-9]{1,400})", re.IGNORECASE)


class ComparedCell(NamedTuple):
    """A cell of the table that is expected, beside what the network gave."""

    column: str
    expected: str
    found: str
    agrees: bool


class ComparedRow(NamedTuple):
    at: Location
    cells: list[ComparedCell]


class _Bench:
    """A chip's pins and state. Its network is made when first run, once it has its program."""

    def __init__(self, chip: Chip | None, network: Network | None) -> None:
        self.chip, self._network, self._flattener = chip, network, Flattener()
        face = network or chip
        assert face
        self.ports = face.inputs + face.outputs
        self.inputs = Interface(name=face.name, inputs=face.inputs, outputs=face.outputs)
        self.pins = np.zeros(self.inputs.input_bits + self.inputs.output_bits, np.uint8)
        self.state = np.array(network.initial_state if network else [0] * face.state_bits, np.uint8)
        self.latched, self.time, self.is_high = self.state, 0, False
        self._words: dict[tuple[str, int], tuple[Indices, Values]] = {}
        self._last: tuple[Values, Values] | None = None

    def load(self, chip: Chip) -> None:
        """The same chip with another program."""
        self.chip, self._network, self._last = chip, None, None

    def evaluate(self) -> Values:
        """Set the output pins, and return the next state."""
        if self._network is None:
            assert self.chip
            self._network = lay_out(perceptrons(self._flattener.leaf(self.chip).gates), "skip")
        split = self.inputs.input_bits
        sources = np.concatenate([self.pins[:split], self.state])
        if self._last is None or not np.array_equal(sources, self._last[0]):
            sinks = forward.outputs(self._network, sources[None])[0] > 0.5
            self._last = sources, sinks.astype(np.uint8)
        self.pins[split:], following = np.split(self._last[1], [self.inputs.output_bits])
        return following.copy()

    def tick(self) -> None:
        self.latched, self.is_high = self.evaluate(), True

    def tock(self) -> None:
        self.state, self.time, self.is_high = self.latched, self.time + 1, False
        self.evaluate()

    def get(self, variable: str) -> Values:
        """As in the course, a part shows its new value from the tick on."""
        places, inverted = self._find(variable)
        return self.pins[places] if inverted is None else self.latched[places] ^ inverted

    def set(self, variable: str, value: int) -> None:
        places, inverted = self._find(variable)
        if not -(1 << len(places) - 1) <= value < 1 << len(places):
            raise NandnetError(f"{value} does not fit in {counted(len(places), 'bit')}")
        bits = np.array([value >> bit & 1 for bit in range(len(places))], np.uint8)
        if inverted is not None:
            self.state[places] = self.latched[places] = bits ^ inverted
        elif places[0] < self.inputs.input_bits:
            self.pins[places] = bits
        else:
            raise NandnetError(f"`{variable}` is an output, so a script cannot set it")

    def _find(self, variable: str) -> tuple[Indices, Values | None]:
        """The bits of a pin, or else those of the state, and which of these are stored inverted."""
        found = _VARIABLE.fullmatch(variable)
        name, brackets, index = found.groups() if found else (variable, None, None)
        if (bits := bit_ranges(self.ports).get(name)) and int(index or 0) < len(bits):
            return np.array([bits[int(index)]] if index else bits), None
        if not brackets or bits:
            raise no_such_port(self.ports, variable, "pin")
        if (key := (name, int(index or 0))) not in self._words:
            self._words[key] = self._word(*key)
        return self._words[key]

    def _word(self, name: str, address: int) -> tuple[Indices, Values]:
        """Where a part keeps the word that it shows at this address, however it is built.

        It is run on 64 states at once, in which each stored bit spells its own number.
        """
        if not (found := self.chip and self.chip.find(name)):
            hint = "the script looks inside that part, so the chip must be .hdl, and use it"
            raise NandnetError(f"`{self.inputs.name}` has no part `{name}` with a state", hint=hint)
        gates = self._flattener.leaf(found[0]).for_outputs
        bits = bit_ranges(gates.inputs).get("address", range(0))
        if address >> len(bits):
            raise NandnetError(f"`{name}` has no word {address}")
        sources = np.zeros(gates.source_count, np.int64)
        sources[bits] = [-(address >> bit & 1) for bit in range(len(bits))]
        sources[gates.input_bits :] = np.arange(gates.state_bits) + 1
        engine = Engine(gates, gates.output_wires[: gates.output_bits])
        spelled = engine.evaluate(sources.view(np.uint64)[:, None], 1)[:, 0].view(np.int64)
        places = np.where(spelled < 0, ~spelled, spelled) - 1
        if len({*places} & {*range(gates.state_bits)}) != gates.output_bits:
            raise NandnetError(f"the outputs of `{name}` are not bits that it stores")
        return found[1] + places, (spelled < 0).astype(np.uint8)


class Script:
    """With a `circuit`, that takes the place of the chip that the script loads."""

    def __init__(self, path: Path, circuit: Network | Path | None) -> None:
        self.file, self.path, self.circuit = CourseFile(path, "script"), path, circuit
        self.notes: tuple[str, ...] = ()
        self._chip_name, self._table_name = f"{path.stem.split('-')[0]}.hdl", f"{path.stem}.cmp"
        self._columns: list[re.Match[str]] = []

    def rows(self) -> Iterator[ComparedRow]:
        yield from self._run(self.file.tree.children)
        if not self._columns:
            raise NandnetError("this script has no `output-list`", Location(str(self.path)))
        if left := next(self._expected, None):
            raise NandnetError("the script ends before this row", left[0])

    @cached_property
    def _bench(self) -> _Bench:
        if isinstance(self.circuit, Network):
            return _Bench(None, self.circuit)
        return _Bench(self._chip(()), None)

    def _chip(self, program: Sequence[int]) -> Chip:
        path = (
            self.circuit if isinstance(self.circuit, Path) else self.path.parent / self._chip_name
        )
        library = Library(path.parent, program)
        if path.stem in ("Nand", "DFF") and not path.exists():  # These are given to the learner.
            return library.built_in(Token("NAME", path.stem), self.file)
        chip = library.read(path)
        self.notes = notes_on(chip, library)
        return chip

    @cached_property
    def _expected(self) -> Iterator[tuple[Location, list[str]]]:
        lines = Lines.read(self.path.parent / self._table_name)
        return (
            (Location(str(lines.path), number, text=line), line.strip().strip("|").split("|"))
            for number, line in lines.numbered()
            if line.strip()
        )

    def _run(self, commands: Sequence[Any]) -> Iterator[ComparedRow]:
        for command in commands:
            words = [each for each in command.children if isinstance(each, Token)]
            try:
                if command.data == "loop":
                    yield from self._loop(words, command.children[len(words) :])
                elif words == ["output"]:
                    yield self._output()
                else:
                    self._do([*map(str, words)])
            except NandnetError as error:
                raise error.at(error.location or self.file.locate(words[0])) from None

    def _do(self, words: list[str]) -> None:
        match [words[0].lower(), *words[1:]]:
            case ["load", name]:
                self._chip_name = name
                vars(self).pop("_bench", None)
            case ["compare-to", name]:
                self._table_name = name
            case ["output-list", *columns] if columns and all(map(_COLUMN.fullmatch, columns)):
                self._columns = [*filter(None, map(_COLUMN.fullmatch, columns))]
                self._next_row()  # The header.
            case ["set", variable, value]:
                self._bench.set(variable, _number(value))
            case ["eval"]:
                self._bench.evaluate()
            case ["tick" | "tock" | "ticktock" as edges]:
                if edges != "tock":
                    self._bench.tick()
                if edges != "tick":
                    self._bench.tock()
            case [_, "load", name] if words[0] == ROM and not isinstance(self.circuit, Network):
                chip = self._chip(_program(Lines.read(self.path.parent / name)))
                self._bench.load(chip)
            case [first, *_] if first not in _SKIPPED:
                raise NandnetError(f"`{' '.join(words)}` is no command for this chip")

    def _loop(self, words: list[Token], body: Sequence[Any]) -> Iterator[ComparedRow]:
        """A script that waits for a value is waiting for a key, so that key is held down."""
        condition = re.fullmatch(f"while (.+?) ?({'|'.join(_RELATIONS)}) ?(.+)", " ".join(words))
        if words[0] == "repeat" and len(words) == 2 and _number(words[1]) <= _MOST_REPEATS:
            for _ in range(_number(words[1])):
                yield from self._run(body)
            return
        if not condition:
            hint = f"write `repeat N`, with N up to {_MOST_REPEATS:,}, or `while out <> 75`"
            raise NandnetError("this is not a loop that ends", hint=hint)
        bench, (variable, relation, value) = self._bench, condition.groups()
        if relation == "<>" and bench.chip and bench.chip.find("Keyboard"):
            bench.set("Keyboard[]", _number(value))
        for _ in range(_MOST_WAITS):
            if not _RELATIONS[relation](_decimal(bench.get(variable)), _number(value)):
                return
            before = np.append(bench.pins, bench.state)
            yield from self._run(body)
            if np.array_equal(before, np.append(bench.pins, bench.state)):
                break
        found = str(_decimal(bench.get(variable)))
        wanted = value if relation == "<>" else f"not {relation} {value}"
        yield ComparedRow(
            self.file.locate(words[0]), [ComparedCell(variable, wanted, found, False)]
        )

    def _next_row(self) -> tuple[Location, list[str]]:
        if (row := next(self._expected, None)) is None:
            raise NandnetError(f"{self._table_name} has no row for this")
        if len(row[1]) != len(self._columns):
            raise NandnetError(f"the script lists {counted(len(self._columns), 'column')}", row[0])
        return row

    def _output(self) -> ComparedRow:
        at, cells = self._next_row()
        return ComparedRow(at, [*map(self._compare, self._columns, map(str.strip, cells))])

    def _compare(self, column: re.Match[str], expected: str) -> ComparedCell:
        """Binary and hexadecimal show the low digits, and a `*` stands for any."""
        (name, style, _), bench = column.groups(), self._bench
        if name == "time":
            found = f"{bench.time}{'+' * bench.is_high}"
        elif (style := (style or "B").upper()) in "DS":
            found = str(_decimal(bench.get(name)))
        else:
            digits = format(int_of_bits(bench.get(name)), "b" if style == "B" else "x")
            found = digits.zfill(len(expected))[-len(expected) :]
        pattern = re.escape(expected).replace(r"\*", ".") if expected.strip("*") else ".*"
        agrees = bool(expected and re.fullmatch(pattern, found, re.IGNORECASE))
        return ComparedCell(name, expected, found, agrees)


def _decimal(bits: Values) -> int:
    """A whole word is signed."""
    return int_of_bits(bits) - (int(bits[-1]) << _WORD_BITS) * (len(bits) == _WORD_BITS)


def _number(text: str) -> int:
    if not (found := _NUMBER.fullmatch(text)):
        raise NandnetError(f"`{text}` is not a number", hint="write it like -5, %B101 or %XFF")
    binary, hexadecimal, decimal = found.groups()
    return int(binary, 2) if binary else int(hexadecimal, 16) if hexadecimal else int(decimal)


def _program(lines: Lines) -> list[int]:
    words = [(number, line.strip()) for number, line in lines.numbered("//") if line.strip()]
    for number, word in words:
        if len(word) != _WORD_BITS or word.strip("01"):
            raise lines.error(f"an instruction is {_WORD_BITS} binary digits", number)
    return [int(word, 2) for _, word in words]
