"""Named buses and registers: the face that a netlist and a network both show."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from itertools import chain, islice
from typing import Any, Literal, Self, TypeVar

import numpy as np

from nandnet.support.errors import NandnetError, did_you_mean, summarise
from nandnet.support.packing import Integers

PortKind = Literal["unsigned", "signed", "real"]
Edge = Literal["rising", "falling"]

_Item = TypeVar("_Item")
_Port = TypeVar("_Port", bound="Port")
_INDEXED = re.compile(r"(.+)\[(0|[1-9][0-9]{0,8})\]")


@dataclass(frozen=True)
class Port:
    """A bus of `width` bits, least significant first, or else `width` real numbers.

    A signed bus holds two's complement. `first` and `step` only name the bits: bit i is
    `name[first + step * i]`, so that a source's `a[8:1]` or `a[0:7]` keeps its spelling.
    """

    name: str
    width: int = 1
    first: int = 0
    step: int = 1
    kind: PortKind = field(default="unsigned", kw_only=True)

    @property
    def signed(self) -> bool:
        return self.kind == "signed"

    @property
    def lowest(self) -> int:
        return -1 << self.width - 1 if self.signed else 0

    @property
    def highest(self) -> int:
        return self.lowest + (1 << self.width) - 1

    def holds(self, value: int) -> bool:
        return not (value - self.lowest) >> self.width

    def value_of(self, pattern: int) -> int:
        """The number that the low `width` bits of `pattern` stand for."""
        pattern &= (1 << self.width) - 1
        return pattern - (1 << self.width) if self.signed and pattern >> self.width - 1 else pattern

    def pattern_of(self, value: int) -> int:
        return value & (1 << self.width) - 1

    def values_of(self, patterns: Integers) -> Integers:
        """`value_of` for an array."""
        if not self.signed:
            return patterns
        whole = patterns.astype(np.int64 if self.width <= 64 else object)
        return np.where(whole >> self.width - 1, whole | self.lowest, whole)

    def patterns_of(self, values: Integers) -> Integers:
        """`pattern_of` for an array."""
        if not self.signed:
            return values
        if self.width > 64:
            return np.asarray(values.astype(object) & self.pattern_of(-1), dtype=object)
        return np.asarray(values.astype(np.int64).view(np.uint64) & self.pattern_of(-1))

    @property
    def bit_names(self) -> list[str]:
        if self.width == 1:
            return [self.name]
        return [f"{self.name}[{self.first + self.step * bit}]" for bit in range(self.width)]

    @property
    def bits(self) -> list["Port"]:
        """A port for each of its bits, or of its real numbers."""
        kind = "unsigned" if self.signed else self.kind
        return [Port(name, kind=kind) for name in self.bit_names]

    @property
    def summary(self) -> dict[str, object]:
        """As JSON, for reports and exports."""
        return {"name": self.name, "width": self.width, "kind": self.kind}

    def __str__(self) -> str:
        declared = self.name if self.width == 1 else f"{self.name}[{self.width}]"
        return f"signed {declared}" if self.signed else declared


@dataclass(frozen=True)
class Register(Port):
    """State: an extra input, paired with an extra output that is its value in the next cycle."""

    initial: int = 0
    """Its first value, which may be negative if it is signed. Its bit pattern may be given."""
    edge: Edge | None = field(default=None, kw_only=True, compare=False, repr=False)
    """The clock edge for which a forward pass stands, if the source names one."""
    states: tuple[tuple[str, int], ...] = field(default=(), kw_only=True, compare=False, repr=False)
    """The name and the code of each state, if a state table names them."""

    def __post_init__(self) -> None:
        if self.signed:
            object.__setattr__(self, "initial", self.value_of(self.initial))

    def name_of(self, code: int) -> str | None:
        return next((name for name, each in self.states if each == code), None)

    @classmethod
    def of(cls, port: Port, initial: int, edge: Edge | None = None) -> Self:
        return cls(port.name, port.width, port.first, port.step, initial, kind=port.kind, edge=edge)


@dataclass(frozen=True, eq=False, kw_only=True)
class Interface:
    """A circuit from outside. On both sides, the registers' bits follow the ports' bits."""

    name: str
    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]
    registers: tuple[Register, ...] = ()
    cuts: tuple[tuple[str, ...], ...] = ()
    """Within a compile, each set of wires at which the circuit was cut open. Such a *cut point* is
    one of the last sinks, for what drives it, and one of the last sources, for what reads it."""
    notes: tuple[str, ...] = ()
    """What the reader assumed about the source, for the report."""

    def interface_fields(self) -> dict[str, Any]:
        """The arguments that give a new circuit the same name, ports, registers and notes."""
        return {each.name: getattr(self, each.name) for each in fields(Interface)}

    @property
    def next_state(self) -> tuple[Port, ...]:
        """The registers as outputs, under names such as `next count`."""
        return tuple(replace(each, name=f"next {each.name}") for each in self.registers)

    @property
    def clock_edge(self) -> Edge | None:
        """All registers that name an edge name the same one."""
        return next((register.edge for register in self.registers if register.edge), None)

    @property
    def cut_points(self) -> tuple[str, ...]:
        """Those of the last cut, which is the next to be joined. None depends on a later one."""
        return self.cuts[-1] if self.cuts else ()

    @property
    def input_bits(self) -> int:
        return total_width(self.inputs)

    @property
    def output_bits(self) -> int:
        return total_width(self.outputs)

    @property
    def state_bits(self) -> int:
        return total_width(self.registers)

    @property
    def source_count(self) -> int:
        """The bits that go in: inputs, state and cut points."""
        return self.input_bits + self.state_bits + sum(map(len, self.cuts))

    @property
    def sink_count(self) -> int:
        return self.output_bits + self.state_bits + sum(map(len, self.cuts))

    @property
    def has_real_ports(self) -> bool:
        return any(port.kind == "real" for port in self.inputs + self.outputs)

    def carries_reals(self, port: Port) -> bool:
        return port.kind == "real"

    def with_scalar_ports(self) -> Self:
        """A copy in which a port of several real numbers is a port for each, as in a table."""
        if not self.has_real_ports:
            return self
        return replace(self, inputs=_scalars(self.inputs), outputs=_scalars(self.outputs))

    @property
    def initial_state(self) -> list[int]:
        return [(reg.initial >> bit) & 1 for reg in self.registers for bit in range(reg.width)]

    @property
    def source_names(self) -> list[str]:
        """The name of each bit that goes in: inputs, then state."""
        return [*bit_names(self.inputs + self.registers), *chain(*self.cuts)]

    @property
    def sink_names(self) -> list[str]:
        """The name of each bit that comes out: outputs, then next state."""
        return [*bit_names(self.outputs + self.next_state), *chain(*self.cuts)]


def _scalars(ports: Iterable[Port]) -> tuple[Port, ...]:
    return tuple(each for port in ports for each in (port.bits if port.kind == "real" else [port]))


def total_width(ports: Iterable[Port]) -> int:
    return sum(port.width for port in ports)


def bit_names(ports: Iterable[Port]) -> list[str]:
    return [name for port in ports for name in port.bit_names]


def bit_ranges(ports: Iterable[Port]) -> dict[str, range]:
    """Where each port's bits lie when the ports are laid side by side."""
    ranges, start = {}, 0
    for port in ports:
        ranges[port.name] = range(start, start + port.width)
        start += port.width
    return ranges


def by_port(ports: Iterable[_Port], items: Iterable[_Item]) -> Iterator[tuple[_Port, list[_Item]]]:
    """Each port with its share of `items`, which has one for each bit of the ports in turn."""
    rest = iter(items)
    return ((port, list(islice(rest, port.width))) for port in ports)


def find_port(ports: Sequence[Port], name: str, role: str) -> Port:
    """The port called `name`. `role` is what the error calls it: input, output or register."""
    for port in ports:
        if port.name == name:
            return port
    raise no_such_port(ports, name, role)


def no_such_port(ports: Sequence[Port], name: str, role: str) -> NandnetError:
    names = [port.name for port in ports]
    listing = f"the {role}s are {summarise(names)}" if names else None
    return NandnetError(f"there is no {role} `{name}`", hint=did_you_mean(name, names) or listing)


def group_buses(names: Sequence[str]) -> list[tuple[Port, list[int]]]:
    """Gather distinct bit names into ports, each with the positions of its bits in `names`.

    `a[0]`, `a[1]`, … become the bus `a`, by index, where its first bit was listed. Bits stay
    ports of their own if there is only one, if their indices have gaps, or if `a` is taken.
    """
    matches = [_INDEXED.fullmatch(name) for name in names]
    buses: dict[str, dict[int, int]] = {}
    for position, match in enumerate(matches):
        if match:
            buses.setdefault(match[1], {})[int(match[2])] = position
    taken = set(names)
    whole = {
        stem
        for stem, bits in buses.items()
        if stem not in taken and 1 < len(bits) == max(bits) - min(bits) + 1
    }
    ports = []
    for position, (name, match) in enumerate(zip(names, matches, strict=True)):
        if not match or match[1] not in whole:
            ports.append((Port(name), [position]))
        elif bits := buses.pop(match[1], None):
            ports.append((Port(match[1], len(bits), min(bits)), [bits[i] for i in sorted(bits)]))
    return ports


def distinct_names(
    names: Sequence[str], taken: Iterable[str] = (), notes: list[str] | None = None
) -> list[str]:
    """The same names, but one that is taken or came before is numbered: `y`, `y_2`, `y_3`."""
    uses, wanted = dict.fromkeys(taken, 1), set(names)
    if len(wanted) == len(names) and wanted.isdisjoint(uses):
        return list(names)
    distinct = []
    for name in names:
        choice = name
        while choice in uses or (choice != name and choice in wanted):
            uses[name] += 1
            choice = f"{name}_{uses[name]}"
        uses[choice] = 1
        distinct.append(choice)
    changes = [
        f"`{old}` to `{new}`" for old, new in zip(names, distinct, strict=True) if old != new
    ]
    if notes is not None:
        notes.append(f"repeated names were changed: {summarise(changes, most=6)}")
    return distinct
