"""Flattening: every step is run once for each instance of its module.

A wire's name is its path. In `adder.full_adder[2].t`, the `[2]` counts the calls of `full_adder`
in `adder` in the order of the text, and is left off when there is only one.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import zip_longest

from nandnet.frontend.language.modules import (
    Connection,
    ElaboratedModule,
    Instance,
    NamedBus,
    Primitive,
    Slots,
)
from nandnet.frontend.language.promises import FIRST_PROMISE, Label, PromisingBuilder
from nandnet.ir import FALSE, FIRST_INPUT, TRUE, Bus, Netlist, Port, Register, Wire
from nandnet.logic.arithmetic import Arithmetic
from nandnet.support.errors import NandnetError
from nandnet.support.trampoline import Task, run

MAX_NAMED_DEPTH = 32
"""Wires in calls deeper than this get no names, whose total length would grow as a cube."""

_UNSET = -1


def flatten(top: ElaboratedModule, prefix: str, *, shallow: bool) -> tuple[Netlist, bool]:
    """The netlist, and whether `shallow` makes a difference. `prefix` starts each wire's name."""
    flattener = _Flattener(top.name, prefix, shallow)
    return flattener.netlist(top), flattener.arithmetic.has_other_form


class _Flattener:
    def __init__(self, name: str, prefix: str, shallow: bool) -> None:
        self.builder = PromisingBuilder(name)
        self.arithmetic = Arithmetic(self.builder, shallow)
        self.prefix = prefix
        self.next_values: list[tuple[Register, Bus]] = []
        self.names_by_depth: defaultdict[int, list[str]] = defaultdict(list)
        self.call_labels = cache(_call_labels)
        self.registers = cache(_registers)

    def netlist(self, top: ElaboratedModule) -> Netlist:
        builder = self.builder
        builder.notes += top.notes
        inputs = [builder.input(_port(signal)) for signal in top.inputs]
        outputs = run(self._instance(top, inputs, path="", depth=0))
        builder.settle()
        for signal, bus in zip(top.outputs, outputs, strict=True):
            builder.output(_port(signal), list(map(builder.real, bus)))
        for register, bus in self.next_values:
            builder.set_next(register, list(map(builder.real, bus)))
        netlist = builder.finish()
        outermost_first = [self.names_by_depth[depth] for depth in sorted(self.names_by_depth)]
        names = {name: netlist.names[name] for group in outermost_first for name in group}
        return replace(netlist, names=names)

    def _instance(
        self, module: ElaboratedModule, inputs: Sequence[Bus], path: str, depth: int
    ) -> Task[list[Bus]]:
        wires = [FALSE, TRUE] + [_UNSET] * (module.slot_count - FIRST_INPUT)
        for signal, bus in zip(module.inputs, inputs, strict=True):
            _write(wires, signal.slots, bus)
        state = [word for signal in self.registers(module) for word in self._words(signal, path)]
        for register, slots, _ in state:
            _write(wires, slots, self.builder.register(register))
        for position, step in enumerate(module.steps):
            if isinstance(step, Primitive):
                self._compute(step, wires)
            elif isinstance(step, Connection):
                self._drive(step, wires, path, depth)
            else:
                arguments = [self._read(wires, slots) for slots in step.arguments]
                inner = f"{path}{self.call_labels(module)[position]}."
                results = yield self._instance(step.module, arguments, inner, depth + 1)
                for slots, bus in zip(step.results, results, strict=True):
                    _write(wires, slots, bus)
        self.next_values += [(register, self._read(wires, slots)) for register, _, slots in state]
        return [self._read(wires, signal.slots) for signal in module.outputs]

    def _words(self, signal: NamedBus, path: str) -> list[tuple[Register, range, range]]:
        """A register for each word of a signal, with the slots of its value and its next value."""
        words, width = [], signal.shape[-1]
        for place, (port, initial) in enumerate(zip_longest(signal.words, signal.initial)):
            bits = slice(place * width, (place + 1) * width)
            register = Register(path + port.name, width, initial=initial or 0)
            words.append((register, signal.slots[bits], signal.driven[bits]))
        return words

    def _read(self, wires: list[Wire], slots: Slots) -> Bus:
        bus = tuple(map(wires.__getitem__, slots))
        if _UNSET not in bus:
            return bus
        for slot in slots:
            if wires[slot] == _UNSET:
                wires[slot] = self.builder.promise()
        return self._read(wires, slots)

    def _compute(self, step: Primitive, wires: list[Wire]) -> None:
        operands = [self._read(wires, slots) for slots in step.operands]
        try:
            result = step.circuit(self.arithmetic, *operands)
        except NandnetError as error:
            raise step.at.error(error.message) from None
        _write(wires, step.result, result[: len(step.result)])

    def _drive(self, step: Connection, wires: list[Wire], path: str, depth: int) -> None:
        builder, signal = self.builder, step.signal
        sources = self._read(wires, step.values)
        if signal.role == "register":
            _write(wires, step.targets, sources)
            return
        is_kept = depth <= MAX_NAMED_DEPTH
        for slot, source in zip(step.targets, sources, strict=True):
            name = f"{self.prefix}{path}{signal.bit_names[slot - signal.slots.start]}"
            if is_kept:
                self.names_by_depth[depth].append(name)
            if wires[slot] == _UNSET:
                wires[slot] = source if source < FIRST_PROMISE else builder.promise()
            if wires[slot] >= FIRST_PROMISE:
                builder.fulfil(wires[slot], source, Label(name, step.at, is_kept))
            elif is_kept:
                builder.name(name, source)


def _write(wires: list[Wire], slots: range, bus: Sequence[Wire]) -> None:
    assert len(slots) == len(bus)
    wires[slots.start : slots.stop] = bus


def _port(signal: NamedBus) -> Port:
    return Port(signal.label, len(signal.slots))


def _registers(module: ElaboratedModule) -> list[NamedBus]:
    registers = (signal for signal in module.signals if signal.role == "register")
    return sorted(registers, key=lambda signal: signal.at.start)


def _call_labels(module: ElaboratedModule) -> dict[int, str]:
    """The label of each call, by its position among the steps."""
    calls = [
        (step, position) for position, step in enumerate(module.steps) if type(step) is Instance
    ]
    totals = Counter(step.module.name for step, _ in calls)
    seen: Counter[str] = Counter()
    labels = {}
    for step, position in sorted(calls, key=lambda call: call[0].at.start):
        name = step.module.name
        labels[position] = f"{name}[{seen[name]}]" if totals[name] > 1 else name
        seen[name] += 1
    return labels
