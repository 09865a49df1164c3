"""An elaborated module: one choice of parameters, unrolled and checked, but not yet gates.

Each of its bits is a numbered slot. Slots 0 and 1 are the constants, as in a netlist. A module is
elaborated once however often it is called, and knows the size of all that it calls, so a design
that is too large is refused before any gate is made.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import NamedTuple

from nandnet.frontend.language.syntax import Role, Span
from nandnet.ir import FIRST_INPUT, MAX_GATES, Port, Wire, bit_names

MAX_WIDTH = 1 << 20
MAX_SLOTS = 40_000_000
_SLOTS_A_CALL = 16

Slots = Sequence[int]
"""Least significant first."""
Circuit = Callable[..., Sequence[Wire]]
"""Makes gates, given an `Arithmetic` and a bus for each operand."""


@dataclass(frozen=True, eq=False)
class NamedBus:
    """A named bus or array. A register's next value takes the slots just after its own."""

    label: str
    role: Role
    slots: range
    shape: tuple[int, ...]
    at: Span
    initial: Sequence[int] = ()

    @property
    def driven(self) -> range:
        """The slots that assignments fill."""
        if self.role == "register":
            return range(self.slots.stop, self.slots.stop + len(self.slots))
        return self.slots

    @property
    def words(self) -> list[Port]:
        *counts, width = self.shape
        places = product(*([f"[{index}]" for index in range(count)] for count in counts))
        return [Port(self.label + "".join(place), width) for place in places]

    @cached_property
    def bit_names(self) -> list[str]:
        return bit_names(self.words)


class Primitive(NamedTuple):
    circuit: Circuit
    operands: Sequence[Slots]
    result: range
    at: Span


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
    steps: list[Primitive | Connection | Instance] = field(default_factory=list)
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
        """The low `width` bits of a circuit, which takes about `gates` gates."""
        check_width(width, at)
        self.spend(at, gates=gates, slots=sum(map(len, operands)))
        result = self.allocate(width, at)
        self.steps.append(Primitive(circuit, operands, result, at))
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
