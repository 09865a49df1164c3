"""From a Wiring to a design.

This gathers bits into buses, builds every gate after its operands, and reports loops and badly
driven wires.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Generic

from nandnet.frontend.formats.clocks import remove_clocks
from nandnet.frontend.formats.false_loops import unroll_false_loops
from nandnet.frontend.formats.wiring import Key, Latch, Pin, Place, Wiring
from nandnet.ir import Design, DesignBuilder, Register, Wire, distinct_names, group_buses
from nandnet.support.errors import Location, NandnetError, counted, did_you_mean, summarise
from nandnet.support.ordering import Definition, LoopError, in_order, loop_report
from nandnet.support.packing import int_of_bits

_LOOP_HINT = "feedback must pass through a register"


def assemble(wiring: Wiring[Key]) -> Design:
    if not wiring.outputs:
        raise NandnetError("this circuit has no outputs", Location(wiring.locate(1).file))
    remove_clocks(wiring)
    try:
        return _Assembly(wiring).design()
    except NandnetError:
        if not unroll_false_loops(wiring, lambda opened: _Assembly(opened).design()):
            raise
    return _Assembly(wiring).design()


class _Assembly(Generic[Key]):
    """Builds the gates of a Wiring.

    A wire with no driver or two is an error only if an output or a latch needs it. So such a wire
    is a fault, every gate that reads a fault inherits it, and the sinks are checked last.
    """

    def __init__(self, wiring: Wiring[Key]) -> None:
        self.wiring = wiring
        self.builder = DesignBuilder(wiring.name)
        self.builder.notes += wiring.notes
        self.builder.loop_hint = _LOOP_HINT
        self.drivers = {gate[0]: gate for gate in wiring.gates}
        self.wires = {k: wire for k, wire in wiring.constants.items() if k not in self.drivers}
        self.faults: dict[Key, tuple[Key, Place]] = {}
        """For a wire that cannot be built: the wire to blame, and a place that reads that one."""

    def design(self) -> Design:
        registers = self._add_sources()
        forwards = {key: self.builder.forward() for cell in self.wiring.cells for key in cell[0]}
        self.wires |= {key: self._named(key, wire) for key, wire in forwards.items()}
        self._set_aside_twice_driven()
        reads = {key: gate[2] for key, gate in self.drivers.items()}
        try:
            self._build(in_order(reads))
        except LoopError as error:
            raise self._loop(error.args[0], reads) from None
        for keys, function, operands, place in self.wiring.cells:
            results = function(self.builder, *(self._sink(key, place) for key in operands))
            for key, wire in zip(keys, results, strict=True):
                self.builder.drive(forwards[key], wire, self._definition(key, place))
        for pin in _buses(self._distinct(self.wiring.outputs)):
            self.builder.output(pin.port, [self._sink(key, pin.place) for key in pin.keys])
        for register, latches in registers:
            self.builder.set_next(register, [self._sink(bit.next, bit.place) for bit in latches])
        return self.builder.design()

    # Ports and registers

    def _add_sources(self) -> list[tuple[Register, list[Latch[Key]]]]:
        inputs = _buses(self._distinct(self.wiring.inputs))
        for pin in inputs:
            self.wires.update(zip(pin.keys, self.builder.input(pin.port), strict=True))
        taken = {pin.port.name for pin in self.wiring.inputs + inputs}
        registers, unset = [], []
        for pin in _buses(self._distinct(self.wiring.registers, taken), taken):
            latches = [self.wiring.latches[key] for key in pin.keys]
            initial = int_of_bits([bool(latch.initial) for latch in latches])
            register = Register.of(pin.port, initial, self.wiring.edge)
            self.wires.update(zip(pin.keys, self.builder.register(register), strict=True))
            registers.append((register, latches))
            if any(latch.initial is None for latch in latches):
                unset.append(register.name)
        if unset:
            self.builder.notes.append(
                f"{counted(len(unset), 'register')} without an initial value will start at 0: "
                + summarise(unset, most=6)
            )
        return registers

    def _distinct(self, pins: list[Pin[Key]], taken: Iterable[str] = ()) -> list[Pin[Key]]:
        names = distinct_names([pin.port.name for pin in pins], taken, self.builder.notes)
        return [
            pin if name == pin.port.name else replace(pin, port=replace(pin.port, name=name))
            for pin, name in zip(pins, names, strict=True)
        ]

    # Gates

    def _set_aside_twice_driven(self) -> None:
        wiring = self.wiring
        sources = [key for pin in wiring.inputs + wiring.registers for key in pin.keys]
        sources += [key for cell in wiring.cells for key in cell[0]]
        distinct = len(self.drivers) + sum(key not in self.drivers for key in set(sources))
        if distinct == len(wiring.gates) + len(sources):
            return
        for key, count in Counter(sources + [gate[0] for gate in wiring.gates]).items():
            if count > 1:
                self.wires.pop(key, None)
                self.drivers.pop(key, None)

    def _build(self, keys: Iterable[Key]) -> None:
        """The readers' hot loop."""
        builder, wires, drivers = self.builder, self.wires, self.drivers
        for key in keys:
            _, function, operands, place = drivers[key]
            try:
                # Spelling out the common widths makes reading a tenth faster.
                if len(operands) == 2:
                    wire = function(builder, wires[operands[0]], wires[operands[1]])
                elif len(operands) == 1:
                    wire = function(builder, wires[operands[0]])
                else:
                    wire = function(builder, *map(wires.__getitem__, operands))
            except KeyError:
                missing = next(operand for operand in operands if operand not in wires)
                self.faults[key] = self.faults.get(missing, (missing, place))
            else:
                wires[key] = self._named(key, wire)

    def _named(self, key: Key, wire: Wire) -> Wire:
        if key not in self.wiring.copied:
            for name in (key,) if isinstance(key, str) else self.wiring.names.get(key, ()):
                wire = self.builder.name(name, wire)
        return wire

    def _sink(self, key: Key, place: Place) -> Wire:
        if key not in self.wires:
            raise self._fault(*self.faults.get(key, (key, place)))
        return self.wires[key]

    # Errors

    def _loop(self, loop: list[Key], reads: Mapping[Key, Sequence[Key]]) -> NandnetError:
        """Where some of its wires have names, a loop is told by those alone."""
        named = [key for key in loop if self.wiring.name_of(key)] or loop
        definitions = {key: self._definition(key, self.drivers[key][3]) for key in named}
        return loop_report(loop, reads, definitions.get, _LOOP_HINT)

    def _definition(self, key: Key, place: Place) -> Definition:
        name = self.wiring.name_of(key) or str(key)
        return Definition(name, partial(self.wiring.locate, place))

    def _fault(self, key: Key, reader: Place) -> NandnetError:
        wiring, name = self.wiring, self.wiring.spell(key)
        places = [
            pin.place for pin in wiring.inputs + wiring.registers for k in pin.keys if k == key
        ]
        places += [cell[3] for cell in wiring.cells for k in cell[0] if k == key]
        places = sorted(places + [gate[3] for gate in wiring.gates if gate[0] == key])
        if places:
            hint = f"it is first driven at {wiring.locate(places[0])}"
            return wiring.error(f"the wire {name} is driven twice", places[1], hint)
        known = (other for other in self.wires if isinstance(other, str))
        nearest = did_you_mean(key, known) if isinstance(key, str) else None
        return wiring.error(f"nothing drives the wire {name}", reader, nearest)


def _buses(pins: list[Pin[Key]], taken: set[str] | None = None) -> list[Pin[Key]]:
    """Join one-bit pins named `a[0]`, `a[1]`, … into the bus `a`, unless that name is taken."""
    if not any(pin.port.name.endswith("]") for pin in pins):
        return pins
    buses = []
    for port, positions in group_buses([pin.port.name for pin in pins]):
        members = [pins[position] for position in positions]
        keys = [key for member in members for key in member.keys]
        if 1 < port.width == len(keys) and port.name not in (taken or ()):
            buses.append(Pin(port, keys, members[0].place))
        else:
            buses += members
    return buses
