"""Asynchronous sets, resets and loads, found from what a block does while each control is active.

`always @(posedge clk or negedge reset)` reaches this point as flip-flops on one stand-in clock,
whose data is the whole block, tests of `reset` included. Assuming that a control is active and
folding constants leaves, for each bit, what it loads, or the bit itself if it holds its value.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import filterfalse
from typing import NamedTuple

from nandnet.frontend.formats.functions import Function, buffer
from nandnet.frontend.formats.wiring import Gate, Latch, Level, LogicCones, Place, Wiring, reachable
from nandnet.ir import FALSE, TRUE, Builder, Port

_Levels = tuple[Level[int], ...]


class Edges(NamedTuple):
    """What a stand-in clock stands for."""

    controls: Sequence[Level[int]]
    clock: Level[int]
    place: Place


def find_loads(wiring: Wiring[int], edges: Mapping[int, Edges]) -> None:
    if not edges:
        return
    logic, readers = LogicCones(wiring), defaultdict[int, list[Gate[int]]](list)
    for gate in wiring.gates:
        for operand in gate[2]:
            readers[operand].append(gate)
    if misread := [each for clock, each in edges.items() if readers[clock]]:
        message = "a memory that has an asynchronous control cannot be written from another block"
        raise wiring.error(message, misread[0].place)

    @cache
    def assuming(levels: _Levels) -> dict[int, int]:
        return _folded(wiring, readers, {wire: int(high) for wire, high in levels})

    def with_loads(key: int, latch: Latch[int], events: Edges) -> Latch[int]:
        def value(*levels: Level[int]) -> int:
            return assuming(tuple(map(logic.source, levels))).get(latch.next, latch.next)

        controls, clock, place = events
        if len(controls) == 1 and value(*controls) == latch.next != value(clock):
            controls, clock = [clock], controls[0]  # The block tests it under another name.
        released = [Level(wire, not high) for wire, high in controls]
        values = [value(*released[:at], control) for at, control in enumerate(controls)]
        is_fixed = {latch.next, *(wire for wire, _ in controls)} & {FALSE, TRUE}
        holds = logic.source(Level(latch.next, True)) == (key, True)
        is_unaffected = latch.next == value(*controls) and not holds
        is_dual = logic.source(clock).wire in [logic.source(each).wire for each in controls]
        if not is_fixed and (is_dual or is_unaffected):
            names = " and ".join(wiring.spell(wire) for wire, _ in (clock, *controls))
            message = f"{wiring.spell(key)} is loaded on the edges of {names}, as no flip-flop is"
            hint = "test each asynchronous control first, and give it its own branch"
            raise wiring.error(message, place, hint)
        loads = list(zip(controls, values, strict=True))
        while loads and loads[-1][1] == key:
            loads.pop()
        data = value(*released[: len(loads)])
        live = [load for load in reversed(loads) if load[0] not in ((FALSE, True), (TRUE, False))]
        return replace(latch, next=data, clock=clock, loads=tuple(live))

    for key, latch in wiring.latches.items():
        if latch.clock and latch.clock.wire in edges:
            wiring.latches[key] = with_loads(key, latch, edges[latch.clock.wire])


def read_clocks_after_their_edges(wiring: Wiring[int]) -> None:
    """In `always @(posedge clk) if (clk)`, the edge has happened. A named wire may lag behind."""
    logic, inside = LogicCones(wiring), defaultdict[int, list[int]](list)
    for wire in filterfalse(wiring.name_of, logic.operands):
        for operand in logic.operands[wire]:
            inside[operand].append(wire)

    @cache
    def at_edge(clock: Level[int]) -> dict[int, int]:
        while clock.wire not in wiring.names and clock.wire in logic.gates:
            _, function, operands, _ = logic.gates[clock.wire]
            if function is not buffer:
                break
            clock = Level(operands[0], clock.high)
        wires = reachable(inside[clock.wire], inside)
        view = {each: each for wire in wires for each in logic.operands[wire]}
        logic.copy(wires, view := view | {clock.wire: int(clock.high)})
        return view

    for key, latch in wiring.latches.items():
        if latch.clock and latch.next in (view := at_edge(latch.clock)):
            wiring.latches[key] = replace(latch, next=view[latch.next])


def _folded(
    wiring: Wiring[int], readers: Mapping[int, list[Gate[int]]], assumed: dict[int, int]
) -> dict[int, int]:
    """The constant or the other wire that wires then equal. A named wire is not passed over."""
    same = {wire: value for wire, value in assumed.items() if wire not in (FALSE, TRUE)}
    for wire in (pending := list(same)):
        for output, function, operands, _ in readers.get(wire, ()):
            if same.get(output) in (FALSE, TRUE):
                continue
            wires = [FALSE, TRUE, *(same.get(each, each) for each in operands)]
            result = _fold(function, tuple(map(wires.index, wires[2:])))
            if result is None or (result > TRUE and output in wiring.names):
                continue
            if same.get(output, output) != wires[result]:
                same[output] = wires[result]
                pending.append(output)
    return same


@cache
def _fold(function: Function, operands: tuple[int, ...]) -> int | None:
    """Which of its operands a gate equals, where 0 and 1 are constants and the rest unknown."""
    builder = Builder("fold")
    wires = [FALSE, TRUE, *builder.input(Port("unknown", len(operands)))]
    result = function(builder, *(wires[operand] for operand in operands))
    return wires.index(result) if result in wires else None
