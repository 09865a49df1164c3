"""The one way to make a netlist. It folds constants and shares equal gates as it goes.

Each gate is the known small form in NANDs. Because double negations cancel and equal gates are
shared, the forms compose: a half adder comes out as 5 gates and a full adder as 9.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice

import numpy as np

from nandnet.ir.netlist import FALSE, FIRST_INPUT, TRUE, Netlist, cone
from nandnet.ir.ports import Interface, Port, Register, by_port
from nandnet.ir.witnesses import Witness
from nandnet.support.arrays import Indices
from nandnet.support.deadline import check_deadline
from nandnet.support.errors import NandnetError

Wire = int
Bus = tuple[Wire, ...]
"""Wires, least significant first."""

NO_WIRE = -1
MAX_GATES = 8_000_000
_GATES_BETWEEN_CHECKS = (1 << 14) - 1


class GateLimitError(NandnetError):
    """More than `MAX_GATES` would be needed."""


class Builder:
    """Collects ports, registers and gates in any order; `finish` makes the netlist."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._wires: dict[int, Wire] = {~wire: wire for wire in range(FIRST_INPUT)}
        """In order, by key: `a << 32 | b` for a gate, and a negative number for any other wire."""
        self._cancels: dict[Wire, Wire] = {FALSE: TRUE, TRUE: FALSE}
        self._inputs: list[tuple[Port, Bus]] = []
        self._outputs: list[tuple[Port, Bus]] = []
        self._registers: list[tuple[Register, Bus]] = []
        self._next: dict[str, Bus] = {}
        self._cuts: list[tuple[str, ...]] = []
        self._cut_sources: list[Wire] = []
        self._cut_sinks: list[Wire] = []
        self._names: dict[str, Wire] = {}
        self.notes: list[str] = []

    # Ports

    def input(self, port: Port) -> Bus:
        self._inputs.append((port, bus := self._sources(port.width)))
        return bus

    def output(self, port: Port, bus: Sequence[Wire]) -> None:
        assert len(bus) == port.width
        self._outputs.append((port, tuple(bus)))

    def register(self, register: Register) -> Bus:
        """The register's present value. Give it a next value with `set_next`."""
        self._registers.append((register, bus := self._sources(register.width)))
        return bus

    def set_next(self, register: Register, bus: Sequence[Wire]) -> None:
        assert len(bus) == register.width
        self._next[register.name] = tuple(bus)

    def cut(self, names: tuple[str, ...]) -> Bus:
        """The sources of a cut's points. `sinks_like` takes their drivers, after the rest."""
        self._cuts.append(names)
        self._cut_sources += (bus := self._sources(len(names)))
        return bus

    def sources_like(self, circuit: Interface) -> list[Wire]:
        """Take over another circuit's inputs, registers and notes. Returns their wires."""
        self.notes += circuit.notes
        buses = [*map(self.input, circuit.inputs), *map(self.register, circuit.registers)]
        return [wire for bus in [*buses, *map(self.cut, circuit.cuts)] for wire in bus]

    def sinks_like(self, circuit: Interface, wires: Iterable[Wire]) -> None:
        """Take over another circuit's outputs and next state, driven by `wires`."""
        rest = iter(wires)
        for port, bus in by_port(circuit.outputs, rest):
            self.output(port, bus)
        for register, bus in by_port(circuit.registers, rest):
            self.set_next(register, bus)
        self._cut_sinks += islice(rest, len(self._cut_sources))

    def name(self, name: str, wire: Wire) -> Wire:
        """Name a wire. It stays in the netlist, even if nothing reads it."""
        self._names.setdefault(name, wire)
        return wire

    # Gates

    def nand(self, a: Wire, b: Wire) -> Wire:
        if a > b:
            a, b = b, a
        if a == FALSE:
            return TRUE
        if a == TRUE:
            a = b
        if (opposite := self._cancels.get(b)) is not None:
            if a == b:
                return opposite
            if a == opposite:
                return TRUE
        wires = self._wires
        gate = wires.setdefault(a << 32 | b, new := len(wires))
        if a == b and gate == new:
            self._cancels[gate] = a
        if new > MAX_GATES or not new & _GATES_BETWEEN_CHECKS:
            self.expect(1)
        return gate

    def not_(self, a: Wire) -> Wire:
        return self.nand(a, a)

    def and_(self, a: Wire, b: Wire) -> Wire:
        if min(a, b) == TRUE or a == b:
            return max(a, b)
        return self.not_(self.nand(a, b))

    def or_(self, a: Wire, b: Wire) -> Wire:
        if min(a, b) == FALSE or a == b:
            return max(a, b)
        return self.nand(self.not_(a), self.not_(b))

    def xor(self, a: Wire, b: Wire) -> Wire:
        if min(a, b) <= TRUE:
            return self.not_(max(a, b)) if min(a, b) == TRUE else max(a, b)
        both = self.nand(a, b)
        return self.nand(self.nand(a, both), self.nand(b, both))

    def mux(self, select: Wire, if_true: Wire, if_false: Wire) -> Wire:
        if if_true == if_false or select <= TRUE:
            return if_true if select else if_false
        if if_true == TRUE:
            return self.or_(select, if_false)
        if if_false == TRUE:
            return self.nand(select, self.not_(if_true))
        return self.nand(self.nand(select, if_true), self.nand(self.not_(select), if_false))

    def all(self, wires: Iterable[Wire]) -> Wire:
        return _tree(self.and_, wires, TRUE)

    def any(self, wires: Iterable[Wire]) -> Wire:
        return _tree(self.or_, wires, FALSE)

    def parity(self, wires: Iterable[Wire]) -> Wire:
        return _tree(self.xor, wires, FALSE)

    def literal(self, wires: Sequence[Wire] | Mapping[int, Wire], literal: int) -> Wire:
        """The wire for a literal, which is twice a node's place in `wires`, plus 1 for its NOT."""
        wire = wires[literal >> 1]
        return self.not_(wire) if literal & 1 else wire

    def include(self, netlist: Netlist, sources: Sequence[Wire]) -> list[Wire]:
        """Copy a netlist's gates, fed from `sources`. Returns the copy of each of its wires."""
        wires = [FALSE, TRUE, *sources]
        for a, b in zip(*netlist.operands.T.tolist(), strict=True):
            wires.append(self.nand(wires[a], wires[b]))
        return wires

    def sinks_of(self, netlist: Netlist, sources: Sequence[Wire]) -> list[Wire]:
        """As `include`, but returns only the copies of the outputs and of the next state."""
        wires = self.include(netlist, sources)
        return [wires[wire] for wire in netlist.output_wires.tolist()]

    def expect(self, gates: int) -> None:
        """Refuse work that would pass the limit on gates or on time, before it is begun."""
        check_deadline()
        if len(self._wires) + gates > MAX_GATES:
            raise GateLimitError(f"the circuit needs more than {MAX_GATES:,} gates, the limit")

    def note(self, witness: Witness) -> None:
        """Say why some wires are the digits of a sum. Only the proof's builder listens."""

    # The result

    def finish(self) -> Netlist:
        """The netlist of the gates that an output, a register or a name needs."""
        return self.finish_with_wires()[0]

    def finish_with_wires(self) -> tuple[Netlist, Indices]:
        """The netlist, and its number for each of the builder's wires, or else NO_WIRE."""
        operands, sinks = self._operands(), self._sink_wires()
        roots = np.array(sinks + list(self._names.values()), dtype=np.int32)
        gates = np.flatnonzero(cone(0, operands.clip(0), roots) & (operands[:, 1] != NO_WIRE))
        kept = np.concatenate([[FALSE, TRUE, *self._source_wires()], gates])
        renumbered = np.full(len(operands), NO_WIRE, dtype=np.int32)
        renumbered[kept] = np.arange(len(kept))
        wires = renumbered[roots]
        netlist = Netlist(
            **self._interface().interface_fields(),
            operands=renumbered[operands[gates]],
            output_wires=wires[: len(sinks)],
            names=dict(zip(self._names, wires[len(sinks) :].tolist(), strict=True)),
        )
        return netlist, renumbered

    def _interface(self) -> Interface:
        return Interface(
            name=self._name,
            inputs=tuple(port for port, _ in self._inputs),
            outputs=tuple(port for port, _ in self._outputs),
            registers=tuple(register for register, _ in self._registers),
            cuts=tuple(self._cuts),
            notes=tuple(self.notes),
        )

    def _source_wires(self) -> list[Wire]:
        return [
            wire for _, bus in self._inputs + self._registers for wire in bus
        ] + self._cut_sources

    def _sink_wires(self) -> list[Wire]:
        next_state = [(register, self._next[register.name]) for register, _ in self._registers]
        return [wire for _, bus in self._outputs + next_state for wire in bus] + self._cut_sinks

    def _operands(self) -> Indices:
        """(wires, 2): what each gate reads, and NO_WIRE for any other wire."""
        keys = np.fromiter(self._wires, dtype=np.int64, count=len(self._wires))
        operands = np.stack(np.divmod(keys, 1 << 32), axis=1, dtype=np.int32)
        operands[keys < 0] = NO_WIRE
        return operands

    def _sources(self, width: int) -> Bus:
        self.expect(width)
        bus = tuple(range(len(self._wires), len(self._wires) + width))
        self._wires.update((~wire, wire) for wire in bus)
        return bus


def _tree(gate: Callable[[Wire, Wire], Wire], wires: Iterable[Wire], empty: Wire) -> Wire:
    """Join wires in a balanced tree."""
    level = list(wires) or [empty]
    while len(level) > 1:
        odd_one = level[-1:] if len(level) % 2 else []
        level = [*map(gate, level[::2], level[1::2]), *odd_one]
    return level[0]
