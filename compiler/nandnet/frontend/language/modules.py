"""An elaborated module: one choice of parameters, unrolled and checked, but not yet gates.

Each of its bits is a numbered slot. Slots 0 and 1 are the constants, as in a netlist. A module is
elaborated once however often it is called, and knows the size of all that it calls, so a design
that is too large is refused before any gate is made.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from math import prod
from typing import NamedTuple

from nandnet.frontend.language.syntax import Role, Span
from nandnet.ir import FALSE, FIRST_INPUT, MAX_GATES, TRUE, Port, PortKind, Wire, bit_names

MAX_WIDTH = 1 << 20
MAX_SLOTS = 40_000_000
_SLOTS_A_CALL = 16

Slots = Sequence[int]
"""Least significant first."""
Circuit = Callable[..., Sequence[Wire]]
"""Makes gates, given a builder and a bus for each operand."""
Terms = Sequence[tuple[int, "Bits"]]
"""Words to add, each after its weight."""


class Bounds(NamedTuple):
    """The least and the greatest that a value can be."""

    low: int
    high: int

    @classmethod
    def around(cls, values: Iterable[int]) -> Bounds:
        ordered = sorted(values)
        return cls(ordered[0], ordered[-1])

    @classmethod
    def of_bus(cls, width: int, *, signed: bool = False) -> Bounds:
        low = -1 << width - 1 if signed else 0
        return cls(low, low + (1 << width) - 1)

    def width(self, *, signed: bool = False) -> int:
        """The fewest bits that hold each value, a negative one in two's complement."""
        return max(1, *((~x).bit_length() + 1 if x < 0 else x.bit_length() + signed for x in self))


@dataclass(frozen=True, eq=False, slots=True)
class Bits:
    """A bus, or an array laid out flat. `element` is the shape of what one index picks.

    `signed` and `known` describe the number on a bus, or on each word of an array. `terms`, if
    there are any, add up to that number.
    """

    slots: Slots
    element: tuple[int, ...] = ()
    signed: bool = False
    known: Bounds | None = None
    terms: Terms = ()

    @classmethod
    def of(cls, number: int) -> Bits:
        known = Bounds(number, number)
        return cls(constant(number, known.width()), signed=number < 0, known=known)

    @property
    def stride(self) -> int:
        return prod(self.element)

    @property
    def count(self) -> int:
        return len(self.slots) // self.stride

    @property
    def is_constant(self) -> bool:
        return all(slot <= TRUE for slot in self.slots)

    @property
    def bounds(self) -> Bounds:
        if self.known:
            return self.known
        slots = self.slots if self.signed else significant(self.slots)
        return Bounds.of_bus(len(slots), signed=self.signed)

    def weighted_slots(self) -> Iterator[tuple[int, int]]:
        """What each bit that can be 1 adds to the number, and its slot."""
        sign = len(self.slots) - 1 if self.signed else None
        for place, slot in enumerate(self.slots):
            if slot != FALSE:
                yield (-1 if place == sign else 1) << place, slot

    def resized(self, width: int) -> Slots:
        """The low bits of the number, which is filled out with its sign."""
        if width <= len(self.slots):
            return self.slots[:width]
        return (
            *self.slots,
            *[self.slots[-1] if self.signed else FALSE] * (width - len(self.slots)),
        )

    def holding(self, known: Bounds, width: int, *, signed: bool = False) -> Bits:
        """The same number on another bus, given that it lies within `known`."""
        return Bits(self.resized(width), signed=signed, known=known)


def constant(value: int, width: int) -> Slots:
    return tuple(value >> place & 1 for place in range(width))


def extend(slots: Slots, width: int) -> Slots:
    """The bits, filled with zeros up to `width`."""
    return Bits(slots).resized(width)


def significant(slots: Slots) -> Slots:
    """The bits below those that are zero whatever the inputs."""
    width = len(slots)
    while width > 1 and slots[width - 1] == FALSE:
        width -= 1
    return slots[:width]


@dataclass(frozen=True, eq=False)
class NamedBus:
    """A named bus or array. A register's next value takes the slots just after its own."""

    label: str
    role: Role
    slots: range
    at: Span
    value: Bits
    initial: Sequence[int] = ()

    @property
    def driven(self) -> range:
        """The slots that assignments fill."""
        if self.role == "register":
            return range(self.slots.stop, self.slots.stop + len(self.slots))
        return self.slots

    @property
    def words(self) -> list[Port]:
        *counts, width = self.value.count, *self.value.element
        places = product(*([f"[{index}]" for index in range(count)] for count in counts))
        kind: PortKind = "signed" if self.value.signed else "unsigned"
        return [Port(self.label + "".join(place), width, kind=kind) for place in places]

    @cached_property
    def bit_names(self) -> list[str]:
        return bit_names(self.words)


class Primitive(NamedTuple):
    circuit: Circuit
    operands: Sequence[Slots]
    result: range


class SumOfWords(NamedTuple):
    terms: Terms
    result: range
    is_comparison: bool
    """Whether the result says that the sum is above 0, instead of being its low bits."""


class Connection(NamedTuple):
    signal: NamedBus
    targets: range
    values: Slots
    at: Span


class Instance(NamedTuple):
    module: ElaboratedModule
    arguments: Sequence[Slots]
    results: Sequence[range]
    at: Span


Step = Primitive | SumOfWords | Connection | Instance


@dataclass(eq=False)
class ElaboratedModule:
    name: str
    caller: ElaboratedModule | None = None
    """The module that first needed this one. What it has used already counts towards the limits."""
    title: str = ""
    """The name with its parameters, for messages."""
    inputs: list[NamedBus] = field(default_factory=list)
    outputs: list[NamedBus] = field(default_factory=list)
    signals: list[NamedBus] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    notes: dict[str, None] = field(default_factory=dict)
    drivers: dict[int, Span] = field(default_factory=dict)
    """The assignment that drives each slot."""
    labels: Counter[str] = field(default_factory=Counter)
    slot_count: int = FIRST_INPUT
    total_gates: int = 0
    total_slots: int = 0

    def __post_init__(self) -> None:
        caller = self.caller
        self._gate_limit: int = caller._gate_limit - caller.total_gates if caller else MAX_GATES
        self._slot_limit: int = caller._slot_limit - caller.total_slots if caller else MAX_SLOTS

    def allocate(self, width: int, at: Span) -> range:
        self.spend(at, slots=width)
        self.slot_count += width
        return range(self.slot_count - width, self.slot_count)

    def compute(
        self, circuit: Circuit, operands: Sequence[Slots], width: int, gates: int, at: Span
    ) -> range:
        """The `width` bits of a circuit that takes about `gates` gates."""
        check_width(width, at)
        self.spend(at, gates=gates, slots=sum(map(len, operands)))
        result = self.allocate(width, at)
        self.steps.append(Primitive(circuit, operands, result))
        return result

    def add(self, terms: Terms, width: int, at: Span) -> range:
        check_width(width, at)
        self.steps.append(SumOfWords(terms, result := self.allocate(width, at), False))
        return result

    def is_positive(self, terms: Terms, at: Span) -> range:
        self.steps.append(SumOfWords(terms, result := self.allocate(1, at), True))
        return result

    def call(self, module: ElaboratedModule, arguments: Sequence[Slots], at: Span) -> list[range]:
        self.spend(at, gates=module.total_gates, slots=module.total_slots + _SLOTS_A_CALL)
        results = [self.allocate(len(output.slots), at) for output in module.outputs]
        self.steps.append(Instance(module, arguments, results, at))
        self.notes |= module.notes
        return results

    def spend(self, at: Span, *, gates: int = 0, slots: int = 0) -> None:
        self.total_gates += gates
        self.total_slots += slots
        if self.total_gates > self._gate_limit:
            raise at.error(f"with this, the circuit passes the limit of {MAX_GATES:,} gates")
        if self.total_slots > self._slot_limit:
            raise at.error(f"with this, the circuit passes the limit of {MAX_SLOTS:,} wires")


def check_width(width: int, at: Span) -> None:
    if width > MAX_WIDTH:
        raise at.error(f"`{at.quote}` passes the limit of {MAX_WIDTH:,} bits in a bus or array")
