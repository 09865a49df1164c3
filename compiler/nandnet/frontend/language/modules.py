"""An elaborated module, and how its calls are flattened into one design.

A module is elaborated once for each choice of parameters, into steps on numbered bits, its slots.
It knows the size of all that it calls, so what is too large is refused before any gate is made.
Flattening then runs the steps once for each call, with a wire of the design for each slot.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import chain, product, zip_longest
from typing import NamedTuple

from nandnet.frontend.language.operands import Bits, Slots, Terms, check_number, check_width
from nandnet.frontend.language.syntax import Role, Span
from nandnet.ir import (
    FALSE,
    FIRST_INPUT,
    MAX_GATES,
    NO_WIRE,
    TRUE,
    Bus,
    Design,
    DesignBuilder,
    Port,
    PortKind,
    Register,
    Wire,
    bit_names,
)
from nandnet.logic import sums
from nandnet.support.ordering import Definition
from nandnet.support.trampoline import Task, run

MAX_NAMED_DEPTH = 32
"""Wires in calls deeper than this get no names, whose total length would grow as a cube."""
MAX_SLOTS = 40_000_000
_SLOTS_A_CALL = 16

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
    notes: dict[str, None] = field(default_factory=dict)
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


# Flattening


def flatten(top: ElaboratedModule, prefix: str) -> Design:
    """A wire's name is `prefix` and its path.

    In `adder.full_adder[2].t`, the `[2]` counts the calls of `full_adder` in `adder` in the order
    of the text, and is left off when there is only one.
    """
    flattener = _Flattener(top.name, prefix)
    builder = flattener.builder
    builder.notes += top.notes
    inputs = [builder.input(_port(signal)) for signal in top.inputs]
    outputs = run(flattener.instance(top, inputs, path="", depth=0))
    for signal, bus in zip(top.outputs, outputs, strict=True):
        builder.output(_port(signal), bus)
    design, groups = builder.design(), flattener.names_by_depth
    outermost_first = chain.from_iterable(groups[depth] for depth in sorted(groups))
    return replace(design, names={name: design.names[name] for name in outermost_first})


class _Flattener:
    def __init__(self, name: str, prefix: str) -> None:
        self.builder = DesignBuilder(name)
        self.prefix = prefix
        self.has_forward_references = False
        self.names_by_depth: defaultdict[int, list[str]] = defaultdict(list)
        self.call_labels = cache(_call_labels)
        self.needed_sums = cache(_needed_sums)
        self.registers = cache(registers_of)

    def instance(
        self, module: ElaboratedModule, inputs: Sequence[Bus], path: str, depth: int
    ) -> Task[list[Bus]]:
        """The outputs of one call. `wires` holds the design's wire for each slot."""
        wires = [FALSE, TRUE] + [NO_WIRE] * (module.slot_count - FIRST_INPUT)
        for signal, bus in zip(module.inputs, inputs, strict=True):
            _write(wires, signal.slots, bus)
        state = [word for signal in self.registers(module) for word in _words(signal, path)]
        for register, slots, _ in state:
            _write(wires, slots, self.builder.register(register))
        for position, step in enumerate(module.steps):
            match step:
                case Primitive():
                    operands = [self._read(wires, slots) for slots in step.operands]
                    _write(wires, step.result, step.circuit(self.builder, *operands))
                case SumOfWords() if needed := self.needed_sums(module).get(position):
                    self._sum(step, *needed, wires)
                case Connection():
                    self._connect(step, wires, path, depth)
                case ModuleCall():
                    arguments = [self._read(wires, slots) for slots in step.arguments]
                    inner = f"{path}{self.call_labels(module)[position]}."
                    results = yield self.instance(step.module, arguments, inner, depth + 1)
                    for slots, bus in zip(step.results, results, strict=True):
                        _write(wires, slots, bus)
        for register, _, slots in state:
            self.builder.set_next(register, self._read(wires, slots))
        return [self._read(wires, signal.slots) for signal in module.outputs]

    def _read(self, wires: list[Wire], slots: Slots) -> Bus:
        bus = tuple(map(wires.__getitem__, slots))
        if NO_WIRE not in bus:
            return bus
        self.has_forward_references = True
        for slot in slots:
            if wires[slot] == NO_WIRE:
                wires[slot] = self.builder.forward()
        return self._read(wires, slots)

    def _sum(self, step: SumOfWords, terms: list[sums.Term], width: int, wires: list[Wire]) -> None:
        bus = self._read(wires, [slot for _, slot in terms])
        terms = [(weight, wire) for (weight, _), wire in zip(terms, bus, strict=True)]
        if step.is_comparison:
            _write(wires, step.result, [sums.is_positive(self.builder, terms, 0)])
        else:
            _write(wires, step.result[:width], sums.add(self.builder, terms, 0, width))

    def _connect(self, step: Connection, wires: list[Wire], path: str, depth: int) -> None:
        builder, signal = self.builder, step.signal
        sources = self._read(wires, step.values)
        if signal.role == "register":
            _write(wires, step.targets, sources)
            return
        for slot, source in zip(step.targets, sources, strict=True):
            name = f"{self.prefix}{path}{signal.bit_names[slot - signal.slots.start]}"
            if depth <= MAX_NAMED_DEPTH:
                self.names_by_depth[depth].append(name)
                source = builder.name(name, source)
            if self.has_forward_references:  # From here on, any wire may be a hop in a loop.
                (reference,) = self._read(wires, [slot])
                builder.drive(reference, source, Definition(name, lambda: step.at.location))
            else:
                wires[slot] = source


def _write(wires: list[Wire], slots: range, bus: Sequence[Wire]) -> None:
    assert len(slots) == len(bus)
    wires[slots.start : slots.stop] = bus


def _port(signal: NamedBus) -> Port:
    """An array is one unsigned bus."""
    return Port(signal.label, len(signal.slots)) if signal.value.element else signal.words[0]


def registers_of(module: ElaboratedModule) -> list[NamedBus]:
    registers = (signal for signal in module.signals if signal.role == "register")
    return sorted(registers, key=lambda signal: signal.at.start)


def _words(signal: NamedBus, path: str) -> Iterator[tuple[Register, range, range]]:
    """A register for each word of a signal, with the slots of its value and its next value."""
    for place, (port, initial) in enumerate(zip_longest(signal.words, signal.initial)):
        bits = slice(place * port.width, (place + 1) * port.width)
        register = Register(path + port.name, port.width, kind=port.kind, initial=initial or 0)
        yield register, signal.slots[bits], signal.driven[bits]


def _needed_sums(module: ElaboratedModule) -> dict[int, tuple[list[sums.Term], int]]:
    """By position among the steps: a sum's weighted slots, and how many of its bits are read.

    A sum inside another is not read at all, and one under a slice only up to the slice's top.
    """
    needed, read = {}, set[int]()
    for position, step in reversed(list(enumerate(module.steps))):
        match step:
            case Primitive(operands=buses) | ModuleCall(arguments=buses):
                read.update(*buses)
            case Connection():
                read.update(step.values)
            case SumOfWords() if used := read.intersection(step.result):
                terms = list(_weighted_slots(step.terms))
                needed[position] = terms, max(used) + 1 - step.result.start
                read.update(slot for _, slot in terms)
    return needed


def _weighted_slots(terms: Terms) -> Iterator[sums.Term]:
    """Each word's bits, from left to right. A word that is itself a sum gives its own terms."""
    pending = list(reversed(terms))
    while pending:
        factor, word = pending.pop()
        if word.terms:
            pending += [(factor * weight, each) for weight, each in reversed(word.terms)]
        else:
            yield from ((factor * weight, slot) for weight, slot in word.weighted_slots())


def _call_labels(module: ElaboratedModule) -> dict[int, str]:
    """The label of each call, by its position among the steps."""
    calls = [(step, place) for place, step in enumerate(module.steps) if type(step) is ModuleCall]
    totals = Counter(step.module.name for step, _ in calls)
    seen: Counter[str] = Counter()
    labels = {}
    for step, position in sorted(calls, key=lambda call: call[0].at.start):
        name = step.module.name
        labels[position] = f"{name}[{seen[name]}]" if totals[name] > 1 else name
        seen[name] += 1
    return labels
