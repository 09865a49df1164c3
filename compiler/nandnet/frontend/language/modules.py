"""An elaborated module, and the way to add steps to it.

A module is elaborated once for each choice of parameters, into steps on numbered bits, its slots.
It knows the size of all that it calls, so what is too large is refused before any gate is made.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import NamedTuple

from nandnet.frontend.language.bits import Bits, Slots, Terms
from nandnet.frontend.language.operands import check_number, check_width
from nandnet.frontend.language.syntax import Role, Span
from nandnet.ir import FIRST_INPUT, MAX_GATES, Check, Edge, Port, PortKind, Wire, bit_names

MAX_SLOTS = 40_000_000
_SLOTS_A_CALL = 16
"""A call with no wires still takes time, so it counts towards the limit."""

Circuit = Callable[..., Sequence[Wire]]
"""Makes gates, given a builder and a bus for each operand."""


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
    at: Span
    operator: str
    """For a schematic, if it has a symbol of its own."""


class SumOfWords(NamedTuple):
    terms: Terms
    result: range
    at: Span
    is_comparison: bool = False
    """Whether the result says that the sum is above 0, instead of being its low bits."""


class Connection(NamedTuple):
    signal: NamedBus
    targets: range
    values: Slots
    at: Span


class ModuleCall(NamedTuple):
    module: ElaboratedModule
    arguments: Sequence[Slots]
    results: Sequence[range]
    at: Span


Step = Primitive | SumOfWords | Connection | ModuleCall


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
    checks: list[tuple[Check, int]] = field(default_factory=list)
    """Each with the slot that is 1 where it holds."""
    notes: dict[str, None] = field(default_factory=dict)
    edge: Edge | None = None
    """Of the clock of an imported design."""
    drivers: dict[int, Span] = field(default_factory=dict)
    """The assignment that drives each slot."""
    labels: Counter[str] = field(default_factory=Counter)
    slot_count: int = FIRST_INPUT
    total_gates: int = 0
    total_slots: int = 0

    def __post_init__(self) -> None:
        caller = self.caller
        self.gate_limit: int = caller.gate_limit - caller.total_gates if caller else MAX_GATES
        self.slot_limit: int = caller.slot_limit - caller.total_slots if caller else MAX_SLOTS

    @cached_property
    def registers(self) -> list[NamedBus]:
        """In the order of the text, once the module is whole."""
        registers = (signal for signal in self.signals if signal.role == "register")
        return sorted(registers, key=lambda signal: signal.at.start)


class Site(NamedTuple):
    """Where steps are added: a module, and the text to blame if they pass a limit."""

    module: ElaboratedModule
    at: Span

    def compute(
        self,
        circuit: Circuit,
        operands: Sequence[Slots],
        width: int,
        gates: int,
        operator: str = "",
    ) -> range:
        """The `width` bits of a circuit that takes about `gates` gates."""
        check_width(width, self.at)
        self.spend(gates=gates, slots=sum(map(len, operands)))
        result = self.allocate(width)
        self.module.steps.append(Primitive(circuit, operands, result, self.at, operator))
        return result

    def add(self, terms: Terms, width: int) -> range:
        """The low bits of a sum. Each bit's weight is a number, so the limit on those applies."""
        check_number(width, self.at)
        self.module.steps.append(SumOfWords(terms, result := self.allocate(width), self.at))
        return result

    def is_positive(self, terms: Terms) -> range:
        result = self.allocate(1)
        self.module.steps.append(SumOfWords(terms, result, self.at, is_comparison=True))
        return result

    def call(self, callee: ElaboratedModule, arguments: Sequence[Slots]) -> list[Bits]:
        self.spend(gates=callee.total_gates, slots=callee.total_slots + _SLOTS_A_CALL)
        results = [self.allocate(len(output.slots)) for output in callee.outputs]
        self.module.steps.append(ModuleCall(callee, arguments, results, self.at))
        self.module.notes |= callee.notes
        outputs = zip(callee.outputs, results, strict=True)
        return [replace(output.value, slots=slots) for output, slots in outputs]

    def note(self, text: str) -> None:
        self.module.notes[text] = None

    def allocate(self, width: int) -> range:
        self.spend(slots=width)
        self.module.slot_count += width
        return range(self.module.slot_count - width, self.module.slot_count)

    def spend(self, *, gates: int = 0, slots: int = 0) -> None:
        module = self.module
        module.total_gates += gates
        module.total_slots += slots
        if module.total_gates > module.gate_limit:
            raise self.at.error(f"with this, the circuit passes the limit of {MAX_GATES:,} gates")
        if module.total_slots > module.slot_limit:
            raise self.at.error(f"with this, the circuit passes the limit of {MAX_SLOTS:,} wires")
