"""Wires that can be z, as a value and an enable. A neuron is only ever 0 or 1.

A z spreads through buffers, multiplexers and latches, and each of those gets a twin that carries
the enable. The value is 0 wherever the enable is, so a bus is the OR of all its drivers.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace
from itertools import filterfalse

from nandnet.frontend.formats.functions import buffer, mux, or_
from nandnet.frontend.formats.settling import reachable
from nandnet.frontend.formats.wiring import Gate, Level, Wiring
from nandnet.ir import TRUE

_CONTROLS = {buffer: 0, mux: 1}
"""The gates that pass a z on, and how many of their first operands do not."""


def resolve_tri_states(
    wiring: Wiring[int], z: Collection[int], pads: Mapping[int, int]
) -> dict[int, tuple[int, int]]:
    """Returns the value and the enable of each wire that can float.

    `pads` has an input for each bit of an `inout`, which the design reads while it does not drive.
    """
    floating = _floating(wiring, z, pads)
    resolved = {wire: (wiring.new_key(), wiring.new_key()) for wire in floating}
    drivers = defaultdict[int, list[Gate[int]]](list)
    for gate in wiring.gates:
        if gate[0] in floating:
            drivers[gate[0]].append(gate)
    wiring.gates = [gate for gate in wiring.gates if gate[0] not in floating]

    def enable_of(wire: int) -> int:
        return resolved[wire][1] if wire in floating and wire not in pads else TRUE

    def twin(gate: Gate[int]) -> int:
        _, function, operands, place = gate
        if (controls := _CONTROLS.get(function)) is None:
            return TRUE
        enables = map(enable_of, operands[controls:])
        return wiring.add(function, [*operands[:controls], *enables], place)

    for wire, (value, enable) in resolved.items():
        if latch := wiring.latches.get(wire):
            loads = tuple((level, enable_of(data)) for level, data in latch.loads)
            name = f"{wiring.name_of(wire)}@enable"
            wiring.latch(name, enable, replace(latch, next=enable_of(latch.next), loads=loads))
            resolved[wire] = (wire, enable)
            continue
        place = drivers[wire][0][3] if drivers[wire] else 0
        values = [wiring.add(*gate[1:]) for gate in drivers[wire]]
        wiring.gates.append((value, or_, values, place))
        wiring.gates.append((enable, or_, [*map(twin, drivers[wire])], place))
        seen = (
            wiring.choose(Level(enable, True), value, pads[wire], place) if wire in pads else value
        )
        wiring.gates.append((wire, buffer, [seen], place))
    return resolved


def _floating(wiring: Wiring[int], z: Collection[int], pads: Collection[int]) -> dict[int, None]:
    """A latch only floats if its own block assigns z. One that reads a floating bus stores 0."""
    passes_to = defaultdict[int, list[int]](list)
    for wire, function, operands, _ in wiring.gates if z else ():
        for operand in operands[_CONTROLS.get(function, len(operands)) :]:
            passes_to[operand].append(wire)
    for pad in pads:
        passes_to.pop(pad, None)
    unnamed = {wire: [*filterfalse(wiring.name_of, to)] for wire, to in passes_to.items()}
    assigned = reachable(z, unnamed)
    stored = [
        wire
        for wire, latch in wiring.latches.items()
        if assigned.keys() & {latch.next, *latch.load_wires}
    ]
    return reachable([*z, *stored, *pads], passes_to)
