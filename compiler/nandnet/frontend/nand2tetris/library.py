"""The chips of a folder, with their pins checked and connected.

Within a chip, a net is a number: the two constants, the bits of its inputs, and then the bits of
each part's outputs. Any other pin is only a name for some of those.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from importlib import resources
from itertools import chain, count
from pathlib import Path
from typing import Any

from lark import Token

from nandnet.frontend import language
from nandnet.frontend.nand2tetris.course_file import CourseFile
from nandnet.ir import FALSE, FIRST_INPUT, TRUE, Design, DesignBuilder, Netlist, Port, by_port
from nandnet.logic.cells.synthesis import synthesise
from nandnet.logic.cells.tables import look_up
from nandnet.support.errors import Location, counted, did_you_mean, summarise

ROM = "ROM32K"
_CONSTANTS = {"false": FALSE, "true": TRUE, "0": FALSE, "1": TRUE}
_MAX_PIN_BITS, _MAX_DEPTH = 1024, 100
_OPEN = -1

Pins = dict[str, list[int]]
"""The net of each bit of each pin."""


@dataclass(frozen=True)
class Part:
    chip: "Chip"
    inputs: list[int]
    outputs: list[int]
    locate: Callable[[], Location]


@dataclass(frozen=True, eq=False)
class Chip:
    name: str
    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]
    gates: Netlist | None = None
    """Of a built-in chip, which has no parts."""
    parts: Sequence[Part] = ()
    pins: Pins = field(default_factory=dict)

    @cached_property
    def state_bits(self) -> int:
        return self.gates.state_bits if self.gates else sum(x.chip.state_bits for x in self.parts)

    @cached_property
    def nands(self) -> int:
        return self.gates.gate_count if self.gates else sum(x.chip.nands for x in self.parts)

    def find(self, name: str) -> "tuple[Chip, int] | None":
        """The first chip of this name within this one, and where its bits start in the state."""
        start = 0
        for part in self.parts if name != self.name else ():
            if part.chip.state_bits and (found := part.chip.find(name)):
                return found[0], start + found[1]
            start += part.chip.state_bits
        return (self, 0) if name == self.name else None


class Library:
    """A chip is looked for in the folder, and then among the built-in ones."""

    def __init__(self, folder: Path, program: Sequence[int] = ()) -> None:
        self.files = {x.stem: x for x in sorted(folder.glob("*.[hH][dD][lL]"))}
        self.chips: dict[str, Chip] = {}
        self._program, self._open = program, list[str]()

    def read(self, path: Path) -> Chip:
        file = CourseFile(path, "chip")
        name, inputs, outputs, built_in, parts = file.tree.children
        if built_in:
            kind = built_in.children[0] or name  # The course's own Mux16 says `BUILTIN Mux`.
            chip = self.built_in(name if name == f"{kind}16" else kind, file)
            return replace(chip, name=path.stem)
        self._open.append(path.stem)
        chips = [self._part(part.children[0], file) for part in parts.children]
        self._open.pop()
        return _Connector(file, inputs, outputs).chip(parts.children, chips)

    def built_in(self, name: Token, file: CourseFile) -> Chip:
        text = resources.files(__package__).joinpath("built_in.bool").read_text(encoding="utf-8")
        if name not in (names := re.findall(r"module chip_(\w+)", text)):
            hint = did_you_mean(name, [*names, *self.files]) or f"put {name}.hdl beside this file"
            raise file.error(f"there is no chip `{name}`", name, hint)
        gates = _built_in_gates(text, str(name))
        if name == ROM and self._program:
            builder = DesignBuilder(ROM)
            address = tuple(builder.sources_like(gates))
            builder.sinks_like(gates, look_up(builder, self._program, gates.output_bits, address))
            gates = synthesise(builder.design())
        return Chip(str(name), gates.inputs, gates.outputs, gates)

    def _part(self, name: Token, file: CourseFile) -> Chip:
        if name in self._open:
            circle = " → ".join([*self._open[self._open.index(name) :], name])
            raise file.error(f"the chip `{name}` is a part of itself: {circle}", name)
        if len(self._open) > _MAX_DEPTH:
            raise file.error(f"parts are nested more than {_MAX_DEPTH} deep, the limit", name)
        if name not in self.chips:
            path = self.files.get(name)
            self.chips[str(name)] = self.read(path) if path else self.built_in(name, file)
        return self.chips[name]


@cache
def _built_in_gates(text: str, name: str) -> Netlist:
    design = language.parse(text, top=f"chip_{name}", params={})
    assert isinstance(design, Design)
    return synthesise(replace(design, names={}, notes=())).pruned()


class _Connector:
    """Parts come in any order, so all their outputs are connected before any input."""

    def __init__(self, file: CourseFile, inputs: Any, outputs: Any) -> None:
        self.file, self.nets = file, count(FIRST_INPUT)
        self.pins: Pins = {}
        self.inputs = tuple(self._declare(x, self.nets) for x in inputs.children)
        self.outputs = tuple(self._declare(x, None) for x in outputs.children)

    def chip(self, trees: list[Any], chips: list[Chip]) -> Chip:
        driven = [*map(self._drive, trees, chips)]
        for port in self.outputs:
            self.pins[port.name] = _or_false(self.pins[port.name])
        parts = [
            Part(chip, self._feed(tree, chip), outputs, partial(self.file.locate, tree.children[0]))
            for tree, chip, outputs in zip(trees, chips, driven, strict=True)
        ]
        return Chip(self.file.lines.path.stem, self.inputs, self.outputs, None, parts, self.pins)

    def _declare(self, pin: Any, nets: Iterator[int] | None) -> Port:
        name, size = pin.children
        if name in self.pins:
            raise self.file.error(f"there are two pins called `{name}`", name)
        if not 0 < (width := int(size or 1)) <= _MAX_PIN_BITS:
            raise self.file.error(f"a pin has 1 to {_MAX_PIN_BITS:,} bits", name)
        self.pins[str(name)] = [next(nets) if nets else _OPEN for _ in range(width)]
        return Port(str(name), width)

    def _drive(self, tree: Any, chip: Chip) -> list[int]:
        outputs = {port.name: nets for port, nets in by_port(chip.outputs, self.nets)}
        for pin, bits, bus in self._connections(tree, chip, outputs):
            name, low, high = bus.children
            if name in ("true", "false"):  # As in the course, `carry=false` drops the carry.
                continue
            if any(port.name == name for port in self.inputs):
                raise self.file.error(f"an output of `{chip.name}` cannot drive `{name}`", name)
            wire = self.pins.setdefault(str(name), [])
            if all(port.name != name for port in self.outputs) and (low or not wire):
                size = min(int(high or low) + 1, _MAX_PIN_BITS) if low else len(bits)
                wire += [_OPEN] * (size - len(wire))
            for bit, place in zip(bits, self._matching(pin, bits, bus), strict=True):
                if wire[place] not in (_OPEN, outputs[pin][bit]):
                    raise self.file.error(f"`{name}` is driven twice", name)
                wire[place] = outputs[pin][bit]
        return [*chain(*outputs.values())]

    def _feed(self, tree: Any, chip: Chip) -> list[int]:
        """As in the course, an input that is left open is false."""
        inputs = {port.name: [_OPEN] * port.width for port in chip.inputs}
        for pin, bits, bus in self._connections(tree, chip, inputs):
            name = bus.children[0]
            if name not in self.pins and name.lower() in _CONSTANTS:
                nets = [_CONSTANTS[name.lower()]] * len(bits)
            elif name in self.pins:
                nets = [self.pins[name][place] for place in self._matching(pin, bits, bus)]
            else:
                nets = [_OPEN]
            if _OPEN in nets:
                hint = None if name in self.pins else did_you_mean(name, self.pins)
                raise self.file.error(f"nothing drives the pin `{name}`", name, hint)
            for bit, net in zip(bits, nets, strict=True):
                if (old := inputs[pin][bit]) <= TRUE:  # A wire overrides a constant.
                    inputs[pin][bit] = net
                elif net not in (FALSE, TRUE, old):
                    raise self.file.error(f"the input `{pin}` is connected twice", pin)
        return _or_false([*chain(*inputs.values())])

    def _connections(self, tree: Any, chip: Chip, side: Pins) -> Iterator[tuple[Token, range, Any]]:
        """Those of one side of a part: its pin, the bits of that pin, and the other end."""
        names = [port.name for port in chip.inputs + chip.outputs]
        for left, right in (connection.children for connection in tree.children[1:]):
            if (pin := left.children[0]) not in names:
                hint = f"its pins are {summarise(names)}"
                raise self.file.error(f"`{chip.name}` has no pin `{pin}`", pin, hint)
            if pin in side:
                yield pin, self._bits(left, len(side[pin])), right

    def _matching(self, pin: Token, bits: range, bus: Any) -> range:
        name = bus.children[0]
        if len(places := self._bits(bus, len(self.pins[name]))) != len(bits):
            raise self.file.error(
                f"this connects {counted(len(bits), 'bit')} of the part's `{pin}`"
                f" to {counted(len(places), 'bit')} of `{name}`",
                name,
            )
        return places

    def _bits(self, bus: Any, width: int) -> range:
        name, low, high = bus.children
        bits = range(int(low), int(high or low) + 1) if low else range(width)
        if not bits:
            hint = f"write `{name}[{high}..{low}]`"
            raise self.file.error("a sub-bus names its low bit first", name, hint)
        if bits.stop > width:
            raise self.file.error(f"`{name}` has no bit {bits[-1]}: its last is {width - 1}", name)
        return bits


def _or_false(nets: list[int]) -> list[int]:
    return [FALSE if net == _OPEN else net for net in nets]
