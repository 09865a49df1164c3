"""Wires that can be z, or that have several drivers, as a value and an enable.

A neuron is only ever 0 or 1. A z spreads through buffers, multiplexers and latches, and each of
those gets a twin that carries the enable. The value is 0 wherever the enable is, so drivers of one
strength are resolved by OR, and a stronger 0 masks the weaker ones.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import filterfalse

from nandnet.frontend.formats.functions import and_, buffer, nor, or_
from nandnet.frontend.formats.wiring import Gate, Level, Place, Wiring, reachable
from nandnet.ir import FALSE, TRUE, Builder

_CONTROLS = {buffer: 0, Builder.mux: 1}
"""The gates that pass a z on, and how many of their first operands do not."""
_STRENGTHS = ("weak", "pull", "strong", "supply")
_STRONG = ["strong", "strong"]


@dataclass
class TriStates:
    """What a reader has found, beside the gates."""

    z: list[int] = field(default_factory=list)
    undriven: list[int] = field(default_factory=list)
    """Nets that nothing drives. They are z too, but give no output an enable."""
    strengths: dict[int, list[str]] = field(default_factory=dict)
    """How strongly these wires drive a 0 and a 1 onto the net that they feed."""
    wired: dict[int, str] = field(default_factory=dict)
    """Nets such as `wand`, on which drivers may disagree: `and` or `or`."""
    ports: list[tuple[int, int]] = field(default_factory=list)
    """The source and target of each buffer that only joins two nets at a port."""
    pads: dict[int, int] = field(default_factory=dict)
    """An input for each bit of an `inout`, which the design reads while it does not drive."""
    tests: list[tuple[int, int, Place]] = field(default_factory=list)
    """For `===`: a wire that is to be 1 while another is not z."""


class Resolution:
    """Rewires the nets. `floating` has the value and the enable of each that may be z."""

    def __init__(self, wiring: Wiring[int], found: TriStates) -> None:
        self.wiring, self.found = wiring, found
        self.passes_to = defaultdict[int, list[int]](list)
        sources = [*found.z, *found.strengths, *found.wired, *found.pads]
        for wire, function, operands, _ in wiring.gates if sources or found.tests else ():
            for operand in operands[_CONTROLS.get(function, len(operands)) :]:
                if operand not in found.pads:
                    self.passes_to[operand].append(wire)
        stored = self._latches_of_z()
        nets = reachable(
            [*sources, *stored, *found.undriven * bool(self.passes_to)], self.passes_to
        )
        self.drivers: dict[int, list[Gate[int]]] = {wire: [] for wire in nets}
        for gate in wiring.gates:
            if gate[0] in nets:
                self.drivers[gate[0]].append(gate)
        wiring.gates = [gate for gate in wiring.gates if gate[0] not in nets]
        self._join_at_ports()
        self.enables = {wire: wiring.new_key() for wire in nets}
        values = {
            wire: self._store(wire) if wire in stored else self._resolve(wire) for wire in nets
        }
        for result, wire, place in found.tests:
            enable = FALSE if wire in found.undriven else self._enable_of(wire)
            wiring.gates.append((result, buffer, [enable], place))
        self.floating = {
            wire: (values[wire], self.enables[wire]) for wire in self._can_float(stored)
        }

    def _latches_of_z(self) -> dict[int, None]:
        """A latch floats if its own block assigns z. One that reads a floating bus stores 0."""
        name_of = self.wiring.name_of
        unnamed = {wire: [*filterfalse(name_of, to)] for wire, to in self.passes_to.items()}
        assigned = reachable(self.found.z, unnamed)
        return {
            wire: None
            for wire, latch in self.wiring.latches.items()
            if assigned.keys() & {latch.next, *latch.load_wires}
        }

    def _join_at_ports(self) -> None:
        """Nets on both sides of a port are one net, so the outer one gets all the drivers."""
        joined: dict[int, int] = {}

        def net(wire: int) -> int:
            return net(joined[wire]) if wire in joined else wire

        for source, target in self.found.ports:
            if source in self.drivers and target in self.drivers and net(source) != net(target):
                kept, other = net(target), net(source)
                if other in self.found.pads:
                    continue
                pooled = self.drivers[kept] + self.drivers[other]
                self.drivers[kept] = [each for each in pooled if self._origin(each) != source]
                self.drivers[other], joined[other] = [(other, buffer, [kept], pooled[0][3])], kept
                if other in self.found.wired:
                    self.found.wired[kept] = self.found.wired[other]

    def _origin(self, gate: Gate[int]) -> int | None:
        """The wire behind a driver that is only buffers, as far as a name or a strength."""
        if gate[1] is not buffer:
            return None
        wire = gate[2][0]
        is_passed = not self.wiring.name_of(wire) and wire not in self.found.strengths
        earlier = self.drivers.get(wire) if is_passed else None
        return self._origin(earlier[0]) if earlier else wire

    def _strengths(self, gate: Gate[int]) -> list[str]:
        origin = self._origin(gate)
        return _STRONG if origin is None else self.found.strengths.get(origin, _STRONG)

    def _can_float(self, stored: Collection[int]) -> Iterable[int]:
        """A net can if all its drivers can."""
        floats = dict.fromkeys([*self.found.z, *stored, *self.found.pads])

        def lets_go(gate: Gate[int]) -> bool:
            passed = gate[2][_CONTROLS.get(gate[1], len(gate[2])) :]
            is_z = any(each in floats and each not in self.found.pads for each in passed)
            return is_z or "highz" in self._strengths(gate)

        while more := [
            wire
            for wire, gates in self.drivers.items()
            if gates and wire not in floats and all(map(lets_go, gates))
        ]:
            floats |= dict.fromkeys(more)
        return floats

    def _enable_of(self, wire: int) -> int:
        return TRUE if wire in self.found.pads else self.enables.get(wire, TRUE)

    def _store(self, wire: int) -> int:
        latch = self.wiring.latches[wire]
        enable = replace(
            latch,
            next=self._enable_of(latch.next),
            initial=None if latch.initial is None else True,
            loads=tuple((level, self._enable_of(data)) for level, data in latch.loads),
        )
        self.wiring.latch(f"{self.wiring.name_of(wire)}@enable", self.enables[wire], enable)
        return wire

    def _resolve(self, wire: int) -> int:
        """Drive the wire and its enable. Returns its value."""
        wiring, gates, is_pad = self.wiring, self.drivers[wire], wire in self.found.pads
        place = gates[0][3] if gates else 0
        if not gates and wire in self.found.undriven:
            wiring.gates.append((self.enables[wire], or_, [], place))
            return wire
        ones, zeros = (defaultdict[str, list[int]](list) for _ in range(2))
        enables, add = [], partial(wiring.add, place=place)
        for gate in gates:
            one, enable = wiring.add(*gate[1:]), self._twin(gate)
            zero = add(and_, [enable, add(Builder.not_, [one])])
            low, high = (
                "highz" if is_pad and each in ("weak", "pull") else each
                for each in self._strengths(gate)
            )
            zeros[low].append(zero)
            ones[high].append(one)
            driven = [each for each, level in ((zero, low), (one, high)) if level != "highz"]
            enables += [enable] if len(driven) == 2 else driven
        value = FALSE
        for level in (level for level in _STRENGTHS if level in ones or level in zeros):
            no_zero = add(nor, zeros[level])
            if self.found.wired.get(wire) == "and":
                value = add(and_, [add(or_, [value, *ones[level]]), no_zero])
            else:
                value = add(or_, [add(and_, [value, no_zero]), *ones[level]])
        wiring.gates.append((self.enables[wire], or_, enables, place))
        driving = Level(self.enables[wire], True)
        seen = wiring.choose(driving, value, self.found.pads[wire], place) if is_pad else value
        wiring.gates.append((wire, buffer, [seen], place))
        return value

    def _twin(self, gate: Gate[int]) -> int:
        _, function, operands, place = gate
        if (controls := _CONTROLS.get(function)) is None:
            return TRUE
        enables = map(self._enable_of, operands[controls:])
        return self.wiring.add(function, [*operands[:controls], *enables], place)
