"""A stored bit can be the clock, reset or enable of another, or reset itself.

A simulator lets such effects spread in rounds, until nothing changes. Here each round is a copy of
the logic between the bits that may have changed and the controls that they reach, so that one
forward pass holds them all. Where only inputs are controls, there is one round and no copy.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Generic

from nandnet.frontend.formats.functions import buffer, inverter, two_input_product
from nandnet.frontend.formats.wiring import Key, Latch, Level, Wiring

_EDGES = {True: two_input_product(0, 1), False: two_input_product(1, 0)}
"""Whether a clock has risen, or fallen, given its levels before and after."""


class LogicCones(Generic[Key]):
    """The gates and cells that a file has, by the wires that they drive."""

    def __init__(self, wiring: Wiring[Key]) -> None:
        self.wiring = wiring
        self.gates = {gate[0]: gate for gate in wiring.gates}
        self.cells = {key: cell for cell in wiring.cells for key in cell[0]}
        self.operands = {key: each[2] for key, each in (self.gates | self.cells).items()}

    def source(self, level: Level[Key]) -> Level[Key]:
        """The same level, of the wire behind any buffers and inverters."""
        for _ in self.gates:  # They may form a loop.
            gate = self.gates.get(level.wire)
            if gate is None or gate[1] not in (buffer, inverter):
                break
            level = Level(gate[2][0], level.high == (gate[1] is buffer))
        return level

    def cone(self, roots: Iterable[Key]) -> dict[Key, None]:
        """These wires, and all that they depend on."""
        return reachable(roots, self.operands)

    def between(self, sources: Iterable[Key], cone: Iterable[Key]) -> list[Key]:
        """The wires of a cone that depend on `sources`."""
        fanout = defaultdict[Key, list[Key]](list)
        for wire in cone:
            for operand in self.operands.get(wire, ()):
                fanout[operand].append(wire)
        return [wire for wire in reachable(sources, fanout) if wire in self.operands]

    def copy(self, wires: Iterable[Key], view: dict[Key, Key]) -> None:
        """Build these wires again, from and into `view`, which has a stand-in for each wire."""
        wiring = self.wiring
        view |= (copies := {key: wiring.new_key() for key in wires})
        wiring.copied.update(copies)
        for key in copies:
            if key in self.gates:
                _, function, operands, place = self.gates[key]
                wiring.gates.append((view[key], function, [view[each] for each in operands], place))
            elif key == next(filter(copies.__contains__, self.cells[key][0])):
                keys, cell, operands, place = self.cells[key]
                outputs = [copies.get(each) or wiring.new_key() for each in keys]
                wiring.cells.append((outputs, cell, [view[each] for each in operands], place))


class Rounds(Generic[Key]):
    def __init__(self, logic: LogicCones[Key], latches: Mapping[Key, Latch[Key]]) -> None:
        self.logic, self.wiring, self.latches = logic, logic.wiring, latches
        self.triggers = {
            key: latch.load_wires + ([latch.clock.wire] if latch.clock else [])
            for key, latch in latches.items()
        }
        clocks = {latch.clock.wire for latch in latches.values() if latch.clock}
        late = {clock for clock in clocks if logic.cone([clock]).keys() & self.wiring.latches}
        needed = [wire for wires in self.triggers.values() for wire in wires]
        needed += [each.next for each in latches.values() if each.clock and each.clock.wire in late]
        self.originals = {wire: wire for wire in logic.cone(needed)}

    def settle(
        self, values: Mapping[Key, Key], before: Mapping[Key, Key], samples: Mapping[Key, Key]
    ) -> dict[Key, Key]:
        """The wires that the latches come to rest on, starting from `values`.

        A latch acts when a trigger differs from what it was `before`. A flip-flop takes its sample
        on an edge in the first round, and in later ones what the earlier rounds have left it.
        Around a loop the same latches act again and again, which ends once every control among
        them has had a round of its own.
        """
        values, changed, view = dict(values), dict(values), self.originals
        repeats = Counter[tuple[Key, ...]]()
        while True:
            view = view | changed
            self.logic.copy(self.logic.between(changed, self.originals), view)
            acting = tuple(
                key
                for key, wires in self.triggers.items()
                if any(view[wire] != before.get(wire) for wire in wires)
            )
            if not acting or repeats[acting] > len(self._controls(acting)):
                return values
            repeats[acting] += 1
            changed = {key: self._act(key, values[key], view, before, samples) for key in acting}
            values |= changed
            before, samples = view, {}

    def _act(
        self,
        key: Key,
        value: Key,
        view: Mapping[Key, Key],
        before: Mapping[Key, Key],
        samples: Mapping[Key, Key],
    ) -> Key:
        wiring, clock = self.wiring, self.latches[key].clock
        latch = self.latches[key].renamed(lambda wire: view.get(wire, wire))
        if clock and (levels := (before[clock.wire], view[clock.wire]))[0] != levels[1]:
            edge = Level(wiring.add(_EDGES[clock.high], levels, latch.place), True)
            value = wiring.choose(edge, samples.get(key, latch.next), value, latch.place)
        return wiring.loaded(latch, value)

    def _controls(self, keys: Iterable[Key]) -> set[Level[Key]]:
        latches = [self.latches[key] for key in keys]
        levels = [level for latch in latches for level, _ in latch.loads]
        return {*levels, *(latch.clock for latch in latches if latch.clock)}


def reachable(roots: Iterable[Key], edges: Mapping[Key, Sequence[Key]]) -> dict[Key, None]:
    """An ordered set, so that the same file always gives the same design."""
    reached = dict.fromkeys(roots)
    for wire in (pending := list(reached)):
        for other in edges.get(wire, ()):
            if other not in reached:
                reached[other] = None
                pending.append(other)
    return reached
