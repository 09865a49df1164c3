"""From an elaborated module to one design.

Each call of a module is an instance, for which its steps run with a new wire for each slot.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, zip_longest

from nandnet.frontend.language.bits import Slots, Terms
from nandnet.frontend.language.modules import (
    Connection,
    ElaboratedModule,
    ModuleCall,
    NamedBus,
    Primitive,
    SumOfWords,
)
from nandnet.ir import (
    FALSE,
    FIRST_INPUT,
    NO_WIRE,
    TRUE,
    Assertions,
    Bus,
    Check,
    Design,
    DesignBuilder,
    Edge,
    Port,
    Register,
    Wire,
)
from nandnet.logic.cells import sums
from nandnet.support.ordering import Definition
from nandnet.support.trampoline import Task, run

MAX_NAMED_DEPTH = 32
"""Wires in calls deeper than this get no names, whose total length would grow as a cube."""


def design_of(top: ElaboratedModule, prefix: str) -> Design:
    """A wire's name is `prefix` and its path.

    In `adder.full_adder[2].t`, the `[2]` counts the calls of `full_adder` in `adder` in the order
    of the text, and is left off when there is only one.
    """
    instantiation = _Instantiation(top, prefix)
    design, groups = instantiation.builder.design(), instantiation.names_by_depth
    outermost_first = chain.from_iterable(groups[depth] for depth in sorted(groups))
    return replace(design, names={name: design.names[name] for name in outermost_first})


def assertions_of(top: ElaboratedModule) -> Assertions:
    instantiation = _Instantiation(top, "")
    checks, wires = zip(*instantiation.checks, strict=True)
    instantiation.builder.output(Port("all checks", len(wires)), wires)
    return Assertions(instantiation.builder.design(), checks)


class _Instantiation:
    def __init__(self, top: ElaboratedModule, prefix: str) -> None:
        self.builder = builder = DesignBuilder(top.name)
        self.checks: list[tuple[Check, Wire]] = []
        self.prefix = prefix
        self.has_forward_references = False
        self.edge: Edge | None = None
        self.names_by_depth: defaultdict[int, list[str]] = defaultdict(list)
        self.call_labels = cache(_call_labels)
        self.needed_sums = cache(_needed_sums)
        builder.notes += top.notes
        inputs = [builder.input(_port(signal)) for signal in top.inputs]
        outputs = run(self.instance(top, inputs, path="", depth=0))
        for signal, bus in zip(top.outputs, outputs, strict=True):
            builder.output(_port(signal), bus)

    def instance(
        self, module: ElaboratedModule, inputs: Sequence[Bus], path: str, depth: int
    ) -> Task[list[Bus]]:
        """The outputs of one call. `wires` holds the design's wire for each slot."""
        wires = [FALSE, TRUE] + [NO_WIRE] * (module.slot_count - FIRST_INPUT)
        for signal, bus in zip(module.inputs, inputs, strict=True):
            _write(wires, signal.slots, bus)
        self.edge = self.edge or module.edge
        if module.edge not in (None, self.edge):
            raise module.registers[0].at.error(
                f"`{module.name}` acts on the {module.edge} edge of its clock,"
                f" and another module on the {self.edge} edge",
                "connect them in Verilog, where a design may use both edges",
            )
        state = [word for signal in module.registers for word in _words(signal, path, module.edge)]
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
        for check, slot in module.checks:
            label = f"{check.label} in `{path[:-1]}`" if path else check.label
            self.checks.append((replace(check, label=label), self._read(wires, [slot])[0]))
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


def _words(
    signal: NamedBus, path: str, edge: Edge | None
) -> Iterator[tuple[Register, range, range]]:
    """A register for each word of a signal, with the slots of its value and its next value."""
    for place, (port, initial) in enumerate(zip_longest(signal.words, signal.initial)):
        bits = slice(place * port.width, (place + 1) * port.width)
        register = Register.of(replace(port, name=path + port.name), initial or 0, edge)
        yield register, signal.slots[bits], signal.driven[bits]


def _needed_sums(module: ElaboratedModule) -> dict[int, tuple[list[sums.Term], int]]:
    """By position among the steps: a sum's weighted slots, and how many of its bits are read.

    A sum inside another is not read at all, and one under a slice only up to the slice's top.
    """
    needed, read = {}, {slot for _, slot in module.checks}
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
