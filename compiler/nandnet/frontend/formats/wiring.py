"""What all netlist files have in common: gates, listed in any order, that name their wires.

A reader notes each port, latch and gate as it meets it, and `assemble` then makes the design.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar, cast

from nandnet.frontend.formats.functions import Function, buffer
from nandnet.ir import Builder, Edge, Port, Wire
from nandnet.support.errors import Location, NandnetError

MAX_PORT_BITS = 1_000_000

Key = TypeVar("Key", bound=Hashable)
"""What a file calls a wire: a name or a number."""
Place = int
"""Where a file says something. Its reader's `locate` turns that into a Location."""
Gate = tuple[Key, Function, Sequence[Key], Place]
"""The wire that a gate drives, its function and its operands. A tuple, for there are millions."""
MultipleGate = tuple[Sequence[Key], Callable[..., Sequence[Wire]], Sequence[Key], Place]
"""The same with several outputs, such as an adder. Some of them may feed its other operands."""


@dataclass(frozen=True)
class Pin(Generic[Key]):
    """A port or register as the file lists it, most often one bit at a time."""

    port: Port
    keys: Sequence[Key]
    place: Place


class Level(NamedTuple, Generic[Key]):
    """A wire being high or low. For a clock, the edge that leads there."""

    wire: Key
    high: bool


@dataclass(frozen=True)
class Latch(Generic[Key]):
    """A stored bit. It takes `next` on its clock's edge or, with no clock, in every forward pass.

    A level-sensitive latch has no clock, is its own `next`, and changes only through its loads.
    """

    next: Key
    initial: bool | None
    place: Place
    clock: Level[Key] | None = None
    loads: tuple[tuple[Level[Key], Key], ...] = ()
    """Asynchronous sets, resets and loads: while a level holds, the bit follows a wire. The last
    one wins."""

    @property
    def is_level_sensitive(self) -> bool:
        return bool(self.loads) and not self.clock

    @property
    def load_wires(self) -> list[Key]:
        return [wire for level, value in self.loads for wire in (level.wire, value)]

    def renamed(self, new: Callable[[Key], Key]) -> "Latch[Key]":
        clock = self.clock and Level(new(self.clock.wire), self.clock.high)
        loads = tuple((Level(new(wire), high), new(value)) for (wire, high), value in self.loads)
        return Latch(new(self.next), self.initial, self.place, clock, loads)


@dataclass
class Wiring(Generic[Key]):
    name: str
    locate: Callable[[Place], Location]
    names: Mapping[Key, Sequence[str]] = field(default_factory=dict)
    """Names for numbered wires. A key that is a string is its own name."""
    constants: Mapping[Key, Wire] = field(default_factory=dict)
    """Wires that are 0 or 1 unless the file drives them."""
    inputs: list[Pin[Key]] = field(default_factory=list)
    outputs: list[Pin[Key]] = field(default_factory=list)
    registers: list[Pin[Key]] = field(default_factory=list)
    latches: dict[Key, Latch[Key]] = field(default_factory=dict)
    gates: list[Gate[Key]] = field(default_factory=list)
    cells: list[MultipleGate[Key]] = field(default_factory=list)
    copied: set[Key] = field(default_factory=set)
    """Wires that were built more than once, so that no one neuron can bear their names."""
    edge: Edge | None = None
    """The clock edge for which a forward pass stands, once the clock is left out."""
    notes: list[str] = field(default_factory=list)

    def input(self, name: str, key: Key, place: Place) -> None:
        self.inputs.append(Pin(Port(name), [key], place))

    def output(self, name: str, key: Key, place: Place) -> None:
        self.outputs.append(Pin(Port(name), [key], place))

    def latch(self, name: str, key: Key, latch: Latch[Key]) -> None:
        self.registers.append(Pin(Port(name), [key], latch.place))
        self.latches[key] = latch

    def new_key(self) -> Key:
        """For a wire that the file does not have."""
        return cast(Key, object())

    def add(self, function: Function, operands: Sequence[Key], place: Place) -> Key:
        """A gate that the file does not have. Returns its wire."""
        self.gates.append((key := self.new_key(), function, operands, place))
        return key

    def choose(self, level: Level[Key], then: Key, otherwise: Key, place: Place) -> Key:
        choices = (then, otherwise) if level.high else (otherwise, then)
        return self.add(Builder.mux, (level.wire, *choices), place)

    def loaded(self, latch: Latch[Key], value: Key) -> Key:
        """`value`, unless one of the latch's loads is active."""
        for level, forced in latch.loads:
            value = self.choose(level, forced, value, latch.place)
        return value

    def error(self, message: str, place: Place, hint: str | None = None) -> NandnetError:
        return NandnetError(message, self.locate(place), hint)

    def name_of(self, key: Key) -> str | None:
        return key if isinstance(key, str) else next(iter(self.names.get(key, ())), None)

    def spell(self, key: Key) -> str:
        """Where some wires have names, the numbers of the others are not the user's own."""
        name = self.name_of(key) or (not self.names and isinstance(key, int) and str(key))
        return f"`{name}`" if name else "(unnamed)"


class LogicCones(Generic[Key]):
    """The gates and cells that a file has, by the wires that they drive."""

    def __init__(self, wiring: Wiring[Key]) -> None:
        self.wiring = wiring
        self.gates = {gate[0]: gate for gate in wiring.gates}
        self.cells = {key: cell for cell in wiring.cells for key in cell[0]}
        self.operands = {key: each[2] for key, each in (self.gates | self.cells).items()}

    def source(self, level: Level[Key]) -> Level[Key]:
        """The same level, of the wire behind any buffers and inverters."""
        for _ in self.gates:  # They may form a loop.
            gate = self.gates.get(level.wire)
            if gate is None or gate[1] not in (buffer, Builder.not_):
                break
            level = Level(gate[2][0], level.high == (gate[1] is buffer))
        return level

    def cone(self, roots: Iterable[Key]) -> dict[Key, None]:
        """These wires, and all that they depend on."""
        return reachable(roots, self.operands)

    def between(self, sources: Iterable[Key], cone: Iterable[Key]) -> list[Key]:
        """The wires of a cone that depend on `sources`."""
        fanout = defaultdict[Key, list[Key]](list)
        for wire in cone:
            for operand in self.operands.get(wire, ()):
                fanout[operand].append(wire)
        return [wire for wire in reachable(sources, fanout) if wire in self.operands]

    def copy(self, wires: Iterable[Key], view: dict[Key, Key]) -> None:
        """Build these wires again, from and into `view`, which has a stand-in for each wire."""
        wiring = self.wiring
        view |= (copies := {key: wiring.new_key() for key in wires})
        wiring.copied.update(copies)
        for key in copies:
            if key in self.gates:
                _, function, operands, place = self.gates[key]
                wiring.gates.append((view[key], function, [view[each] for each in operands], place))
            elif key == next(filter(copies.__contains__, self.cells[key][0])):
                keys, cell, operands, place = self.cells[key]
                outputs = [copies.get(each) or wiring.new_key() for each in keys]
                wiring.cells.append((outputs, cell, [view[each] for each in operands], place))


def reachable(roots: Iterable[Key], edges: Mapping[Key, Sequence[Key]]) -> dict[Key, None]:
    """An ordered set, so that the same file always gives the same design."""
    reached = dict.fromkeys(roots)
    for wire in (pending := list(reached)):
        for other in edges.get(wire, ()):
            if other not in reached:
                reached[other] = None
                pending.append(other)
    return reached


def check_port_bits(bits: int, location: Location) -> None:
    """For formats in which a few bytes can promise any number of ports."""
    if bits > MAX_PORT_BITS:
        raise NandnetError(
            f"{bits:,} port bits are more than {MAX_PORT_BITS:,}, the limit", location
        )
